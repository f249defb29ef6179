//! Posts, and the agents that they wake.

use drover_protocol::{
    Attachment, Cause, HistoryKind, NewThread, PostKind, Problem, RunState, SendMessage, TaskId, Timing,
    Trigger, tally::Tally,
};
use drover_rules::{answer, beside, slash, text};
use drover_store::{AgentRow, AttachedTo, Db, Json, PostRow, RunRow, TaskRow};

use crate::{
    Result,
    context::Context,
    find, looping, notice,
    run::{create, follow, steer},
    view::mentioned,
};

pub fn message(typed: &str) -> Result<String> {
    message_with(typed, &[])
}

pub fn message_with(typed: &str, attachments: &[Attachment]) -> Result<String> {
    Some(text::prose("message", typed)?)
        .filter(|text| !text.is_empty() || !attachments.is_empty())
        .ok_or_else(|| Problem::invalid("The message is empty.", "Say what the agent should do next."))
}

/// Returns the post's id. With no agent assigned or mentioned, the message waits for one.
pub fn send(cx: &mut Context, SendMessage { task, text, timing, attachments }: SendMessage) -> Result<i64> {
    let (timing, attachments) = (timing.unwrap_or(Timing::Now), beside::check_attachments(attachments)?);
    let (task, text) = (find::task(cx.db, task)?, message_with(&text, &attachments)?);
    let recipients = cx.view().recipients(&task, &text)?;
    create::lift_hold(cx, &task)?;
    notice::settle_blocking(cx, task.id)?;
    if recipients.is_empty() {
        looping::pause_if_team(cx, &task)?;
    }
    let named = mentioned(&text, &recipients);
    let is_for =
        |run: &RunRow| timing == Timing::Now && recipients.first().is_some_and(|to| to.id == run.agent);
    // A CLI expands a command only at the start of a turn.
    let steered = cx.view().steerable_run(&task)?.filter(is_for).filter(|_| slash::parse(&text).is_none());
    for agent in recipients.iter().skip(usize::from(steered.is_some())) {
        let is_named = named.iter().any(|named| named.id == agent.id);
        let trigger = if is_named { Trigger::Mention } else { Trigger::Message };
        create::ensure_pending(cx, task.id, agent.id, trigger)?;
    }
    for run in cx.db.unfinished_runs_of(task.id)? {
        if run.state == RunState::Deferred && run.start_cause == Some(Cause::Declined) {
            create::queue(cx, create::waived(run))?;
        }
    }
    let id = by_user(cx, task.id, recipients.first(), text)?;
    cx.db.set_attachments(AttachedTo::Post(task.id, id), attachments)?;
    let post: PostRow = cx.db.get(id)?;
    if let Some(run) = steered {
        return steer::send(cx, run, post).map(|()| id);
    }
    for run in steer::under_way(cx, task.id)? {
        let interrupts = timing == Timing::Interrupt && !recipients.is_empty();
        cx.db.save(&PostRow {
            timing: Some(if interrupts { timing } else { Timing::AfterRun }),
            ..post.clone()
        })?;
        if interrupts {
            steer::interrupt(cx, run)?;
        }
    }
    Ok(id)
}

pub fn by_user(cx: &mut Context, task: TaskId, to: Option<&AgentRow>, text: String) -> Result<i64> {
    cx.update_task(task, |_| {})?;
    Ok(cx
        .db
        .insert(PostRow { recipient: to.map(|agent| agent.id), ..PostRow::by_user(task, cx.now, text) })?
        .id)
}

/// `kind` is `None` for the agent's last message.
pub fn by_agent(cx: &mut Context, run: &RunRow, kind: Option<PostKind>, text: String) -> Result<()> {
    let Some(task) = cx.db.task(run.task)? else { return Ok(()) };
    // In a loop a mention hands over the turn instead, when this run ends.
    let wakes = !cx.settings(&task)?.is_loop() && !run.audit && follow::is_wanted(cx, &task)?;
    let mut woken = 0;
    for agent in
        mentioned(&text, &cx.view().agents_in_use()?).iter().filter(|agent| wakes && agent.id != run.agent)
    {
        if create::pending_for(cx, task.id, agent.id)?.is_none() {
            create::add(cx, create::draft(cx, task.id, agent, Trigger::Mention))?;
            woken += 1;
        }
    }
    cx.update_task(task.id, |task| {
        let streaks = &mut task.tally.streaks;
        streaks.mentions += woken;
        streaks.talk = match kind {
            Some(PostKind::Talk) => streaks.talk + 1,
            Some(_) => 0,
            None => streaks.talk,
        };
    })?;
    Ok(cx.db.insert(PostRow { kind, ..PostRow::by_agent(run, cx.now, text) }).map(drop)?)
}

/// Posts the agent's last message, unless the run has posted those very words already. The caller saves `run`.
pub fn last_message(cx: &mut Context, run: &mut RunRow, text: String) -> Result<()> {
    let text = text::clipped(text);
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let find = |db: &Db| -> Result<_> {
        Ok(db.posts_of_run(run)?.into_iter().rfind(|post| words(&post.text) == words(&text)))
    };
    if find(cx.db)?.is_none() {
        by_agent(cx, run, None, text.clone())?;
    }
    run.said.last_message = find(cx.db)?.map(|post| post.id);
    Ok(())
}

/// What the task's agents have to show for it, by the last run in which one spoke.
pub fn result(db: &Db, task: TaskId) -> Result<Option<String>> {
    let Some(newest) = db.last_agent_post(task)? else { return Ok(None) };
    let Some(run) = newest.run.map(|run| db.get::<RunRow>(run)).transpose()? else {
        return Ok(Some(newest.text));
    };
    let posts = db.posts_of_run(&run)?;
    let last = posts.iter().find(|post| Some(post.id) == run.said.last_message).unwrap_or(&newest);
    let others = posts.iter().filter(|post| post.id != last.id && post.kind != Some(PostKind::Talk));
    Ok(Some(answer::result(&Vec::from_iter(others.map(|post| post.text.as_str())), &last.text)))
}

pub fn renew(cx: &mut Context, NewThread { task }: NewThread) -> Result<TaskId> {
    let task: TaskRow = find::task(cx.db, task)?;
    if cx.db.unfinished_runs_of(task.id)?.iter().any(|run| run.state.is_started()) {
        return Err(Problem::refused(
            format!("An agent is working on {}.", task.id),
            "Stop or pause it first.",
        ));
    }
    cx.db.drop_sessions(task.id)?;
    cx.db.set_plan(task.id, &[])?;
    let thread_after = cx.db.last_post_id(task.id)?;
    cx.update_task(task.id, |task| (task.thread_after, task.tally) = (thread_after, Json(Tally::default())))?;
    cx.log(
        task.id,
        HistoryKind::Session,
        None,
        "You began a new thread. Agents start afresh from here.".to_owned(),
    )?;
    Ok(task.id)
}
