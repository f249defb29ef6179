use drover_protocol::{
    AddWakeup, Condition, GetTask, ListWakeups, Millis, RemoveWakeup, TaskId, TaskStatus, Time, Wakeup,
};

use crate::{
    Result,
    app::{App, Exit},
    input::{Choice, when},
    output::{Line, Out, Table, bold, dim, format},
};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Set a wake-up; the task waits for it at no cost, for up to 7 days
    Add {
        /// T-12 or 12
        task: TaskId,
        #[command(flatten)]
        when: When,
        /// The status that --when-task waits for
        #[arg(long, conflicts_with_all = ["at", "every", "when_sub_tasks", "when_command"], value_parser = Choice(TaskStatus::ALL, TaskStatus::code))]
        status: Option<TaskStatus>,
        /// How often it may fire, up to 20; once if left out
        #[arg(long)]
        times: Option<u32>,
        /// What the agent is told when it wakes
        #[arg(long, allow_hyphen_values = true)]
        note: Option<String>,
    },
    /// List the wake-ups that can still fire
    #[command(alias = "ls")]
    List {
        /// Only this task's: T-12 or 12
        task: Option<TaskId>,
    },
    /// Remove a wake-up
    Remove {
        /// Its number, from `wakeup list`
        wakeup: i64,
    },
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct When {
    /// At a time: 09:00, "2027-01-31 09:00", 30m, "in 2h", or RFC 3339
    #[arg(long, value_name = "TIME", value_parser = when::start_time)]
    at: Option<Time>,
    /// At an interval, such as 30m
    #[arg(long, value_name = "SPAN", value_parser = when::interval)]
    every: Option<Millis>,
    /// When another task is in review, or has the --status given
    #[arg(long, value_name = "TASK")]
    when_task: Option<TaskId>,
    /// When all its sub-tasks have completed, failed or closed
    #[arg(long)]
    when_sub_tasks: bool,
    /// When a command, tried in the task's folder, starts to succeed
    #[arg(long, value_name = "COMMAND")]
    when_command: Option<String>,
}

pub fn run(app: &App, command: Command) -> Result<Exit> {
    let (did, wakeup) = match command {
        Command::List { task } => {
            let wakeups = app.read(ListWakeups { task })?;
            return app.show(&wakeups, |out| print(out, &wakeups));
        }
        Command::Remove { wakeup } => ("Removed", app.change(RemoveWakeup { wakeup })?),
        Command::Add { task, when, status, times, note } => {
            let condition = match when {
                When { at: Some(at), .. } => Condition::At { at },
                When { every: Some(every_ms), .. } => Condition::Every { every_ms },
                When { when_task: Some(task), .. } => {
                    Condition::Status { task, status: status.unwrap_or(TaskStatus::InReview) }
                }
                When { when_command: Some(command), .. } => Condition::Command { command },
                When { .. } => Condition::SubTasks,
            };
            ("Set", app.change(AddWakeup { task, condition, note, times })?)
        }
    };
    let task = app.read(GetTask { task: wakeup.task })?.task;
    app.show(&wakeup, |out| {
        out.line(format::done(format!("{did} wake-up {}: {}.", wakeup.id, wakeup.words)));
        format::standing(out, &task);
    })
}

pub fn print(out: &Out, wakeups: &[Wakeup]) {
    let rows = wakeups.iter().map(|wakeup| {
        [
            bold(wakeup.id.to_string()),
            Line::from(wakeup.task.to_string()),
            Line::from(&wakeup.words),
            format::or_dash(wakeup.next_at.map(format::coming)),
            Line::from(wakeup.times_left.to_string()),
            Line::from(wakeup.agent.as_deref().unwrap_or("you")),
            Line::from(&wakeup.note),
        ]
    });
    let table = Table::new(["wake-up", "task", "wakes", "next", ">times", "set by", "note"]);
    table.rows(rows).print_or(out, "No wake-up is set.");
    for (id, tried) in wakeups.iter().filter_map(|wakeup| Some((wakeup.id, wakeup.last_try.as_ref()?))) {
        out.line(dim(format!("Wake-up {id}: {tried}")));
    }
}
