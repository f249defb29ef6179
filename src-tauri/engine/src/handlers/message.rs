//! The user's messages, and the start of a new thread.

use drover_model::{
    AssignedTo, DelayCause, HumanEditCheck, Intent, Order, Origin, PlaceInLine, PostId, RunRow, Tally,
    TaskRow,
};
use drover_protocol::{
    Attachment, Canceller, Change, Delivery, Entry, HistoryKind, NewThread, Problem, SendMessage, TaskId,
    Timing, Trigger, session::Steer,
};
use drover_rules::{message, prompt, slash, text};
use drover_store::{AttachedTo, PostRow, VariablesOf};

use crate::{
    Result,
    context::Context,
    find,
    io::Effect,
    records::{phase, posts, questions, tasks, variables},
    runs,
    view::mentioned,
};

/// Cleans a message up as it was typed, and refuses one that holds nothing.
pub fn checked(typed: &str, attachments: &[Attachment]) -> Result<String> {
    Some(text::prose("message", typed)?)
        .filter(|text| !text.is_empty() || !attachments.is_empty())
        .ok_or_else(|| Problem::invalid("The message is empty.", "Say what the agent should do next."))
}

/// Posts a message. With no agent assigned or mentioned, the message waits for one.
pub fn send(
    cx: &mut Context,
    SendMessage { task, text, timing, attachments }: SendMessage,
) -> Result<PostId> {
    let timing = timing.unwrap_or(Timing::Now);
    let attachments = message::check_attachments(attachments)?;
    let task = find::task(cx.db, task)?;
    let text = checked(&text, &attachments)?;
    let recipients = cx.view().recipients(&task, &text)?;
    let first = recipients.first().map(|agent| agent.id);
    // A closed task's variables may have expired.
    if cx.db.variables(VariablesOf::Task(task.root_id()))?.is_empty() && !task.is_open() {
        variables::refresh(cx, VariablesOf::Task(task.root_id()), task.project)?;
    }
    tasks::go_on(cx, task.id)?;
    questions::drop_blocking(cx, task.id)?;
    // A CLI expands a command only at the start of a turn.
    let can_join = timing == Timing::Now && slash::parse(&text).is_none();
    let steered = cx.view().steerable_run(&task)?.filter(|run| can_join && Some(run.agent) == first);
    let named = mentioned(&text, &recipients);
    for agent in &recipients {
        if steered.as_ref().is_none_or(|run| run.agent != agent.id) {
            let trigger = if named.contains(agent) { Trigger::Mention } else { Trigger::Message };
            tasks::request_run(cx, task.id, Order::new(Origin::User, trigger, Some(agent.id)))?;
        }
    }
    if recipients.is_empty() && task.assignee != AssignedTo::Nobody {
        // So that it is seen to wait for its archived agent or its empty team.
        tasks::reopen(cx, &task)?;
    }
    end_declined_waits(cx, task.id)?;
    let post = posts::by_user(cx, task.id, first, text)?;
    cx.db.set_attachments(AttachedTo::Post(task.id, post.id), attachments)?;
    match steered {
        Some(run) => steer(cx, run, post.clone())?,
        None => note_runs_under_way(cx, &task, post.clone(), timing == Timing::Interrupt && first.is_some())?,
    }
    Ok(post.id)
}

/// Gives the agent of an active run a message: now if its CLI can take one, and otherwise after the run. It ends no pause.
pub fn tell_agent_of(cx: &mut Context, run: &RunRow, text: String) -> Result<()> {
    let task: TaskRow = cx.db.get(run.task)?;
    let post = posts::by_user(cx, task.id, Some(run.agent), text)?;
    match cx.view().steerable_run(&task)?.filter(|steerable| steerable.id == run.id) {
        Some(run) => steer(cx, run, post),
        None => {
            tasks::request_run(cx, task.id, Order::new(Origin::User, Trigger::Message, Some(run.agent)))?;
            note_runs_under_way(cx, &task, post, false)
        }
    }
}

/// Queues the runs that were put off by their agent's wait or by a person's edits.
fn end_declined_waits(cx: &mut Context, task: TaskId) -> Result<()> {
    for mut run in cx.db.unfinished_runs_of(task)? {
        if run
            .pending()
            .and_then(|pending| pending.delay())
            .is_some_and(|delay| delay.cause == DelayCause::Declined)
        {
            phase::queue(cx, &mut run)?;
            phase::update_pending(cx, &mut run, |pending| pending.edit_check = HumanEditCheck::Waived)?;
        }
    }
    Ok(())
}

/// Sends a message into a run that is working.
fn steer(cx: &mut Context, mut run: RunRow, post: PostRow) -> Result<()> {
    let attachments = cx.db.attachments(AttachedTo::Post(post.task, post.id))?;
    let text = prompt::from_user(&prompt::with_attachments(post.text.clone(), &attachments));
    cx.db.append(&mut run, cx.now, &Entry::Prompt { text: text.clone() })?;
    cx.db.save(&run)?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    cx.effects.push(Effect::Steer { run: run.uuid, steer: Steer { post: post.id.0, text, attachments } });
    let post =
        PostRow { run: Some(run.id), delivery: Some(Delivery::Sending), timing: Some(Timing::Now), ..post };
    Ok(cx.db.save(&post)?)
}

/// Marks a message as coming after the runs that already have their prompts, and interrupts those if the user says so.
fn note_runs_under_way(cx: &mut Context, task: &TaskRow, post: PostRow, interrupts: bool) -> Result<()> {
    let mut under_way = cx.db.unfinished_runs_of(task.id)?;
    under_way.retain(RunRow::is_launched);
    if under_way.is_empty() {
        return Ok(());
    }
    cx.db.save(&PostRow {
        timing: Some(if interrupts { Timing::Interrupt } else { Timing::AfterRun }),
        ..post
    })?;
    for run in under_way.iter().filter(|_| interrupts) {
        // The message's run is made now, so that it can take the folder over with no other task in between.
        crate::reconcile::one_task(cx, task.id)?;
        let place = PlaceInLine::first_for(&run.require_start()?.folder);
        for mut next in cx.db.unfinished_runs_of(task.id)? {
            if next.pending().is_some_and(|pending| pending.delay().is_none() && pending.blocker.is_none()) {
                phase::update_pending(cx, &mut next, |pending| pending.place = Some(place.clone()))?;
            }
        }
        runs::cancel(cx, run.id, Canceller::Redirected)?;
    }
    Ok(())
}

/// Archives the thread, and has the agents start afresh.
pub fn new_thread(cx: &mut Context, NewThread { task }: NewThread) -> Result<TaskId> {
    let task = find::task(cx.db, task)?;
    let runs = cx.db.unfinished_runs_of(task.id)?;
    if runs.iter().any(RunRow::is_active) {
        return Err(Problem::refused(
            format!("An agent is working on {}.", task.id),
            "Stop or pause it first.",
        ));
    }
    cx.db.drop_sessions(task.id)?;
    cx.db.set_plan(task.id, &[])?;
    let thread_after = cx.db.last_post_id(task.id)?;
    let is_at_loop_limit = cx.view().is_at_loop_limit(&task)?;
    cx.update_task(task.id, |task| {
        task.thread_after = thread_after;
        task.tally = Tally::default();
        // Its counts start again, but the user has not asked for it to go on.
        if is_at_loop_limit {
            task.intent = Intent::Paused;
        }
    })?;
    let message = "You began a new thread. Agents start afresh from here.".to_owned();
    cx.log(task.id, HistoryKind::Session, None, message)?;
    Ok(task.id)
}
