//! A module per group of commands, each with its own arguments.

pub mod agent;
pub mod automation;
pub mod batch;
pub mod chat;
pub mod config;
pub mod control;
mod dependents;
pub mod doctor;
mod engine;
pub mod gate;
pub mod inbox;
mod issue;
mod models;
mod night;
pub mod open;
pub mod plan;
pub mod price;
pub mod project;
mod report;
pub mod review;
pub mod rule;
pub mod run;
mod runs;
pub mod runtime;
pub mod search;
pub mod skill;
mod status;
pub mod takeover;
pub mod task;
pub mod team;
pub mod thread;
mod timeline;
mod trial;
pub mod usage;
pub mod wait;
pub mod wakeup;
mod work;

use clap::CommandFactory;
use drover_protocol::{OpenInSandbox, Problem, RaiseCap, ResumeTask, RunWithoutSandbox, WaiveGuard};

use crate::{
    Result,
    app::{App, Exit},
    args::{Cli, Command},
    output::Out,
};

pub fn dispatch(app: &App, command: Option<Command>) -> Result<Exit> {
    let Some(command) = command else { return status::welcome(app) };
    // These show whether a task's check still stands.
    match &command {
        Command::Status { task } => app.look_at(*task)?,
        Command::Report { task } | Command::Task(task::Command::Show { task }) => app.look_at(Some(*task))?,
        Command::Inbox | Command::Task(task::Command::List { .. }) => app.look_at(None)?,
        _ => {}
    }
    match command {
        Command::Run(args) => run::run(app, args),
        Command::Batch(args) => batch::run(app, args),
        Command::Tour => run::tour(app),
        Command::Status { task: None } => status::overall(app),
        Command::Status { task: Some(task) } => status::of_task(app, task),
        Command::Report { task } => report::run(app, task),
        Command::Task(command) => task::run(app, command),
        Command::Send(args) => thread::send(app, args),
        Command::Takeover(args) => takeover::run(app, args),
        Command::Pr(args) => review::publish::run(app, args),
        Command::Chat(args) => chat::run(app, args),
        Command::Automation(command) => automation::run(app, command),
        Command::Wakeup(command) => wakeup::run(app, command),
        Command::Thread { task } => thread::posts(app, task),
        Command::NewThread { task } => thread::renew(app, task),
        Command::Events { task, follow } => thread::events(app, task, follow),
        Command::Runs { task, full_id } => runs::list(app, task, full_id),
        Command::Timeline { task } => timeline::run(app, task),
        Command::Logs { run, search: Some(text), .. } => runs::search(app, run, text),
        Command::Logs { run, follow, .. } => runs::logs(app, run, follow),
        Command::Search(args) => search::run(app, args),
        Command::Plan(args) => plan::run(app, args),
        Command::Models { agent } => models::list(app, agent),
        Command::Viewed(args) => review::viewed::run(app, args),
        Command::Compare { tasks } => review::compare::run(app, tasks),
        Command::Wait(args) => wait::run(app, args),
        Command::Inbox => inbox::list(app),
        Command::Gates { task } => gate::list(app, task),
        Command::Approve(args) => gate::approve(app, args),
        Command::Deny(args) => gate::deny(app, args),
        Command::Answer { notice, text } => inbox::answer(app, notice, text),
        Command::Dismiss { notice } => inbox::dismiss(app, notice),
        Command::Rule(command) => rule::run(app, command),
        Command::Stop(args) => control::stop(app, args),
        Command::Pause(args) => control::pause(app, args),
        Command::Resume { task, without_guard: true, .. } => control::steer(app, WaiveGuard { task }),
        Command::Resume { task, without_sandbox: true, .. } => {
            control::steer(app, RunWithoutSandbox { task })
        }
        Command::Resume { task, open: true, .. } => control::steer(app, OpenInSandbox { task }),
        Command::Resume { task, raise_to: None, .. } => control::steer(app, ResumeTask { task }),
        Command::Resume { task, raise_to: value, .. } => control::steer(app, RaiseCap { task, value }),
        Command::Rerun { run, fresh } => runs::rerun(app, run, fresh),
        Command::Diff(args) => review::diff::run(app, args),
        Command::Open(args) => open::run(app, args),
        Command::Comment(args) => review::keep::comment(app, args),
        Command::Commit(args) => review::keep::commit(app, args),
        Command::Merge(args) => review::merge::run(app, args),
        Command::Check { task } => review::check::run(app, task),
        Command::Discard { task, yes } => review::keep::discard(app, task, yes),
        Command::Checkpoints { task } => review::restore::list(app, task),
        Command::Restore(args) => review::restore::run(app, args),
        Command::Disk { clean } => review::disk::run(app, clean),
        Command::Project(command) => project::run(app, command),
        Command::Agent(command) => agent::run(app, command),
        Command::Team(command) => team::run(app, command),
        Command::Skill(command) => skill::run(app, command),
        Command::Runtime(command) => runtime::run(app, command),
        Command::Doctor(args) => doctor::run(app, args),
        Command::Usage(args) => usage::run(app, args),
        Command::Price(command) => price::run(app, command),
        Command::Config(command) => config::run(app, command),
        Command::Start => engine::start(app),
        Command::Shutdown => engine::shutdown(app),
        Command::Daemon { supervised } => engine::daemon(app, supervised),
        Command::Completions { shell } => completions(app, shell),
    }
}

fn completions(app: &App, shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "drover", &mut script);
    let script = String::from_utf8_lossy(&script);
    app.show(&script, |out| out.raw(&script))
}

fn nothing_to_change(command: &str) -> Exit {
    let advice = format!("`drover {command} --help` lists what can be changed.");
    Out::stderr().problem(&Problem::invalid("No change was given.", advice));
    Exit::Usage
}
