//! What each input does. A handler records facts and touches the tasks that they bear on. It sets no status, makes no
//! run, and need not know what follows.

mod agent;
mod assignee;
pub mod automation;
mod batch;
mod cap;
mod chat;
mod commands;
mod control;
mod copies;
mod discard;
mod gate_answer;
mod gate_request;
mod guard;
mod issue;
mod item_landing;
mod job_outcome;
mod job_result;
mod landing;
mod lifecycle;
pub mod low_disk;
mod message;
mod notice;
mod notify;
mod output;
mod planning;
mod price;
mod project;
mod project_move;
mod project_removal;
pub mod pull_request;
mod replace;
mod review;
mod review_marks;
mod rule;
mod runtime;
mod sandbox;
mod setting;
mod skill;
mod sub_task;
pub mod takeover;
mod task;
mod team;
mod tools;
mod tour;
pub mod trial;
mod wakeup;

use self::automation::trigger;
pub use self::{commands::Reply, lifecycle::note_sleep};
use crate::{
    Result,
    context::Context,
    io::Input,
    pipeline::{edit_check, wrap_up},
    records::{disk_space, evidence, runtimes},
};

/// Hands an input to its handler. Returns the reply, for an input that has one.
pub fn apply(cx: &mut Context, input: Input) -> Result<Option<Reply>> {
    match input {
        Input::Command(command) => return commands::apply(cx, command).map(Some),
        Input::FromTerminal { command, terminal } => {
            cx.terminal = Some(terminal);
            return commands::apply(cx, command).map(Some);
        }
        Input::Tool { run, call } => return Ok(Some(Reply::of(tools::call(cx, &run, call)?))),
        Input::Webhook { automation, key, payload } => {
            return Ok(Some(Reply::of(trigger::webhook(cx, automation, key, &payload)?)));
        }
        Input::Started => lifecycle::start(cx)?,
        Input::CrashLoop => lifecycle::give_up(cx)?,
        Input::Tick => {
            runtimes::heartbeat(cx)?;
            disk_space::release_where_room(cx)?;
        }
        Input::DiskLow => low_disk::end_runs(cx)?,
        Input::Output { run, events, tool_in_flight } => output::record(cx, &run, events, tool_in_flight)?,
        Input::Judged { run, request, verdict, always, may_leave } => {
            gate_request::judged(cx, &run, request, verdict, always, may_leave)?
        }
        Input::FolderScanned { run, found } => edit_check::scanned(cx, &run, found)?,
        Input::Ended { run, outcome } => wrap_up::cli_ended(cx, &run, outcome)?,
        Input::JobDone { id, result } => job_result::done(cx, id, result)?,
        Input::JobProgress { id, message } => job_result::progress(cx, id, message)?,
        Input::TreesRead(found) => evidence::note_trees(cx, found)?,
        Input::Tried { wakeup, result } => wakeup::tried(cx, wakeup, result)?,
        Input::FilesChanged { automation, edits } => trigger::files_changed(cx, automation, edits)?,
        Input::Listening { automation, source, fault } => {
            trigger::note_listening(cx, automation, source, fault)?
        }
        Input::PullRequestSeen { task, address, answer } => pull_request::seen(cx, task, &address, answer)?,
        Input::LabelSeen { automation, label, answer } => {
            automation::label::seen(cx, automation, &label, answer)?
        }
        Input::Notified(failure) => notify::ended(cx, failure.as_ref())?,
        Input::Probed { runtime, program, health } => runtimes::probed(cx, runtime, &program, health)?,
    }
    Ok(None)
}
