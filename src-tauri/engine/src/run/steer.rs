//! Messages to an agent that is working.

use drover_protocol::{
    Canceller, Change, Delivery, Entry, Hold, RunState, TaskId, Timing, Trigger, session::Steer,
};
use drover_rules::prompt;
use drover_store::{AgentRow, AttachedTo, Ending, PostRow, RunRow, Stage, TaskRow};

use super::{create, end};
use crate::{Effect, Result, context::Context};

pub fn send(cx: &mut Context, mut run: RunRow, post: PostRow) -> Result<()> {
    let attachments = cx.db.attachments(AttachedTo::Post(post.task, post.id))?;
    let text = prompt::from_user(&prompt::with_attachments(post.text.clone(), &attachments));
    cx.db.append(&mut run, cx.now, &Entry::Prompt { text: text.clone() })?;
    cx.db.save(&run)?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    cx.effects.push(Effect::Steer { run: run.uuid, steer: Steer { post: post.id, text, attachments } });
    Ok(cx.db.save(&PostRow {
        run: Some(run.id),
        delivery: Some(Delivery::Sending),
        timing: Some(Timing::Now),
        ..post
    })?)
}

/// The caller saves `run`.
pub fn heard(cx: &mut Context, run: &mut RunRow, post: i64) -> Result<()> {
    if cx.db.deliver_steer(run, post)? {
        // What it has said of being done was before it knew.
        (run.said.claimed, run.said.wait) = (false, None);
        cx.touch(run.task);
    }
    Ok(())
}

/// The task's runs that have been launched, and so have their prompts.
pub fn under_way(cx: &Context, task: TaskId) -> Result<Vec<RunRow>> {
    let mut runs = cx.db.unfinished_runs_of(task)?;
    runs.retain(|run| !matches!(*run.stage, Stage::Preparing | Stage::SettingUp) && run.state.is_started());
    Ok(runs)
}

/// Stops `run`, and keeps its folder for the task's pending runs.
pub fn interrupt(cx: &mut Context, run: RunRow) -> Result<()> {
    for next in cx.db.unfinished_runs_of(run.task)? {
        if matches!(next.state, RunState::Queued | RunState::WaitingLocalDirectory) {
            cx.db.save(&create::keeping_folder(next, &run))?;
        }
    }
    end::stop(cx, run, Ending::Cancelled(Canceller::Redirected))
}

/// The run's CLI is gone. A message that it never heard gets the run that it would have had, had it been
/// sent for later.
pub fn take_back(cx: &mut Context, run: &RunRow) -> Result<()> {
    if !cx.db.release_steers(run)? {
        return Ok(());
    }
    let (task, agent): (TaskRow, AgentRow) = (cx.db.get(run.task)?, cx.db.get(run.agent)?);
    cx.touch(task.id);
    let is_off = matches!(task.hold, Some(Hold::Stopped | Hold::TakenOver))
        || task.status.is_closed()
        || task.archived;
    let Some(agent) = Some(agent).filter(|agent| !agent.archived).or(cx.view().lead(&task)?) else {
        return Ok(());
    };
    if !is_off && create::pending_for(cx, task.id, agent.id)?.is_none_or(|pending| pending.audit) {
        create::add(cx, create::waived(create::draft(cx, task.id, &agent, Trigger::Message)))?;
    }
    Ok(())
}
