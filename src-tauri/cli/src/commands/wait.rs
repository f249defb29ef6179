use std::time::Duration;

use drover_protocol::{ActivityState, Change, FindTask, Task, TaskId};

use crate::{
    Result,
    app::{App, Exit},
    follow::Follower,
    input::when,
    output::{Out, format},
};

#[derive(clap::Args)]
pub struct Args {
    /// T-12 or 12
    task: TaskId,
    /// Give up after this long: 90, or 30m
    #[arg(long, value_name = "SECONDS", value_parser = when::timeout)]
    timeout: Option<Duration>,
}

pub fn run(app: &App, Args { task: id, timeout }: Args) -> Result<Exit> {
    app.look_at(Some(id))?;
    let (exit, task) = until_at_rest(app, id, timeout)?;
    app.show(&task, |out| format::standing(out, &task))?;
    if exit == Exit::TimedOut {
        Out::stderr().line(format!("Timed out. {id} carries on."));
    }
    Ok(exit)
}

pub fn until_at_rest(app: &App, id: TaskId, timeout: Option<Duration>) -> Result<(Exit, Task)> {
    let mut follower = Follower::new(app, timeout);
    loop {
        let task = app.read(FindTask { task: id })?;
        if let Some(exit) = outcome(&mut follower, &task) {
            return Ok((exit, task));
        }
        follower.pause(|change| *change == Change::Task { task: id });
    }
}

/// `None` while there is something to wait for.
pub fn outcome(follower: &mut Follower, task: &Task) -> Option<Exit> {
    use ActivityState::*;
    match task.activity.state {
        Completed => Some(Exit::Done),
        Error | Idle => Some(Exit::Failed),
        Paused | Gated | AwaitingUser => Some(Exit::NeedsUser),
        Running | Waiting | RateLimited => match (task.activity.stale, follower.timed_out()) {
            (true, true) => Some(Exit::Failed),
            (false, true) => Some(Exit::TimedOut),
            (stale, false) => follower.abandoned(stale).then_some(Exit::Failed),
        },
    }
}
