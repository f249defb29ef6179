//! Starting, stopping, pausing and resuming.

use drover_protocol::{
    Call, Cause, Change, GetHistory, GetRun, GetTask, HistoryKind, ListRuns, PauseAll, PauseTask, StopAll,
    StopRun, StopTask, Task, TaskAction, TaskId,
};

use crate::{
    Result,
    app::{App, Exit},
    follow::Follower,
    output::{bold, format},
};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct StopArgs {
    /// T-12 or 12; there may be several
    #[arg(value_name = "TASK")]
    tasks: Vec<TaskId>,
    /// Only this run, by its id or a unique prefix
    #[arg(long)]
    run: Option<String>,
    /// Every task
    #[arg(long)]
    all: bool,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct PauseArgs {
    /// T-12 or 12
    task: Option<TaskId>,
    /// Every task that would go on by itself
    #[arg(long)]
    all: bool,
}

pub fn pause(app: &App, args: PauseArgs) -> Result<Exit> {
    if let Some(task) = args.task {
        return steer(app, PauseTask { task });
    }
    let tasks = app.change(PauseAll {})?;
    app.show(&tasks, |out| {
        if tasks.is_empty() {
            out.line("No task was active.");
        }
        tasks.iter().for_each(|task| format::standing(out, task));
    })
}

pub fn steer(app: &App, command: impl Call<Reply = Task> + Into<drover_protocol::Command>) -> Result<Exit> {
    let task = app.change(command)?;
    app.show(&task, |out| format::standing(out, &task))
}

fn stop_task(app: &App, task: TaskId) -> Result<Exit> {
    let had_work = app.read(GetTask { task })?.task.allows(TaskAction::Stop);
    let after = app.read(GetHistory { task, after: None })?.last().map(|event| event.id);
    let task = once_stopped(app, app.change(StopTask { task })?.id)?;
    // Only the history tells of a commit or a merge that was stopped.
    let events = app.read(GetHistory { task: task.id, after })?;
    app.show(&task, |out| {
        for event in events.iter().filter(|event| event.kind == HistoryKind::Files) {
            out.line(event.message.as_str());
        }
        if events.is_empty() && !had_work {
            out.line(format!("{} had nothing to stop.", task.id));
        }
        format::standing(out, &task);
    })
}

pub fn stop(app: &App, args: StopArgs) -> Result<Exit> {
    if !args.tasks.is_empty() {
        return app.each(&args.tasks, |task| stop_task(app, task));
    }
    if let Some(run) = args.run {
        let run = app.change(StopRun { run })?;
        once_stopped(app, run.task)?;
        let run = app.read(GetRun { run: run.id.0 })?;
        let line = format::run_state(&run) + "  " + bold(run.id.short()) + format!(" of {}", run.task);
        return app.show(&run, |out| out.line(line));
    }
    let tasks = app.change(StopAll {})?.into_iter().map(|task| once_stopped(app, task.id));
    let tasks = tasks.collect::<Result<Vec<_>>>()?;
    app.show(&tasks, |out| {
        if tasks.is_empty() {
            out.line("No task was active.");
        }
        tasks.iter().for_each(|task| out.line(format::done(format!("Stopped {}: {}", task.id, task.title))));
    })
}

/// Waits until the runs that were told to end, and a batch's landings, have no processes left.
fn once_stopped(app: &App, task: TaskId) -> Result<Task> {
    let stopped = || {
        let has_run = app.read(ListRuns { task })?.iter().any(|run| run.stopping);
        let detail = app.read(GetTask { task })?;
        let is_ending =
            |item: &Task| item.activity.reason == Cause::Stopping.into() || is_stopping_landing(item);
        let has_item =
            detail.sub_tasks.iter().chain([&detail.task]).filter(|task| task.is_item).any(is_ending);
        Ok((!has_run && !has_item).then_some(detail.task))
    };
    Follower::new(app, None).until(|change| *change == Change::Task { task }, stopped)
}

/// An item that has been stopped offers Resume while its landing ends.
fn is_stopping_landing(item: &Task) -> bool {
    item.activity.reason == Cause::Landing.into() && item.allows(TaskAction::Resume)
}
