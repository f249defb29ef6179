//! Posts on a task's thread.

use drover_model::{AgentId, Order, Origin, RunRow};
use drover_protocol::{PostKind, TaskId, Trigger};
use drover_rules::text;
use drover_store::{Db, PostRow};

use crate::{Result, context::Context, view::mentioned};

/// Posts a message that waits for a run to carry it.
pub fn by_user(cx: &mut Context, task: TaskId, recipient: Option<AgentId>, text: String) -> Result<PostRow> {
    cx.mark_updated(task)?;
    Ok(cx.db.insert(PostRow { recipient, ..PostRow::by_user(task, cx.now, text) })?)
}

/// Posts Drover's own report, which the task's agents read too.
pub fn report(cx: &mut Context, post: PostRow) -> Result<()> {
    cx.touch(post.task);
    cx.db.insert(PostRow { kind: Some(PostKind::Report), ..post })?;
    Ok(())
}

/// Posts an agent's words, and orders a run for each agent that they mention. `kind` is `None` for its last message.
pub fn by_agent(cx: &mut Context, run: &RunRow, kind: Option<PostKind>, text: String) -> Result<()> {
    let Some(task) = cx.db.task(run.task)? else { return Ok(()) };
    // In a loop a mention hands over the turn instead, when this run ends.
    let wakes = !cx.settings(&task)?.is_loop() && !run.is_audit();
    let mut woken = mentioned(&text, &cx.view().agents_in_use()?);
    woken.retain(|agent| wakes && agent.id != run.agent);
    cx.update_task(task.id, |task| {
        for agent in woken {
            task.order(Order::new(Origin::Agent, Trigger::Mention, Some(agent.id)));
        }
        match kind {
            Some(PostKind::Talk) => task.tally.streaks.talk += 1,
            Some(_) => task.tally.streaks.talk = 0,
            None => {}
        }
    })?;
    cx.db.insert(PostRow { kind, ..PostRow::by_agent(run, cx.now, text) })?;
    Ok(())
}

/// Posts the agent's last message, unless the run has posted those very words already. The caller saves `run`.
pub fn last_message(cx: &mut Context, run: &mut RunRow, text: String) -> Result<()> {
    let text = text::clipped(text);
    let find = |db: &Db| -> Result<_> {
        let is_same = |post: &PostRow| post.text.split_whitespace().eq(text.split_whitespace());
        Ok(db.posts_of_run(run)?.into_iter().rfind(is_same))
    };
    if find(cx.db)?.is_none() {
        by_agent(cx, run, None, text.clone())?;
    }
    run.signals.last_message = find(cx.db)?.map(|post| post.id);
    Ok(())
}
