//! The short way in: make a task and follow it.

mod live;

use std::{
    io::{self, IsTerminal},
    sync::mpsc,
    thread,
};

use drover_protocol::{AddTask, Assignee, Change, GetTask, StopTask, TaskId};
use drover_service::launch;
use live::Live;

use super::{wait, work};
use crate::{
    Result,
    app::{App, Exit},
    follow::{self, Follower},
    input::text,
    output::{Out, bold, dim, looks},
};

#[derive(clap::Args)]
pub struct Args {
    /// What to do, or - to read it from stdin
    #[arg(allow_hyphen_values = true)]
    prompt: String,
    /// An agent's or a runtime's name, in place of the default agent
    #[arg(long, short, alias = "assign")]
    agent: Option<String>,
    #[command(flatten)]
    options: work::Options,
}

pub fn run(app: &App, Args { prompt, agent, options }: Args) -> Result<Exit> {
    let assignee = Some(agent.map_or(Assignee::Default, |name| Assignee::Agent { name }));
    let command = AddTask { body: Some(text::or_stdin(prompt)?), assignee, ..options.into_task(true)? };
    // Ctrl-C simply ends the command until there may be a task to ask about.
    launch::ensure_engine(&app.home)?;
    follow::catch_interrupts()?;
    let id = app.change(command)?.id;
    let mut follower = Follower::new(app, None);
    let mut live = Live::new(app, id);
    let mut detail = app.read(GetTask { task: id })?;
    if !app.json {
        app.out.line(looks::heading(&detail.task));
        app.out
            .line(looks::or_dash(detail.task.assignee.as_ref()) + dim(" in ") + super::task::place(&detail));
        app.out.gap();
    }
    let exit = loop {
        // The task is read first: once it is at rest, its transcripts are whole.
        live.catch_up(&detail.task)?;
        if follow::take_interrupt() {
            live.finish();
            match ask(id) {
                Answer::Stop => drop(app.change(StopTask { task: id })?),
                Answer::Leave => return leave(app, id),
                Answer::Watch => Out::stderr().line(dim("Watching.")),
            }
        } else if let Some(exit) = wait::outcome(&mut follower, &detail.task) {
            break exit;
        } else {
            follower.pause(|change| *change == Change::Task { task: id } || live.is_of(change));
        }
        detail = app.read(GetTask { task: id })?;
    };
    live.finish();
    app.show(&detail.task, |out| {
        looks::standing(out, &detail.task);
        out.line(dim(format!("  {}", looks::totals(&detail.totals))));
    })?;
    Ok(exit)
}

fn leave(app: &App, id: TaskId) -> Result<Exit> {
    Out::stderr().line(format!(
        "{id} is left running. `drover wait {id}` waits for it, and `drover stop {id}` ends it."
    ));
    app.show(&app.read(GetTask { task: id })?.task, |_| {})?;
    Ok(Exit::Interrupted)
}

enum Answer {
    Stop,
    Leave,
    Watch,
}

fn ask(id: TaskId) -> Answer {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Answer::Leave;
    }
    let err = Out::stderr();
    loop {
        err.part(bold(format!("Stop {id}?")) + " [s]top it, [l]eave it running, or Enter to keep watching: ");
        let Some(line) = read_line() else {
            err.gap();
            return Answer::Leave;
        };
        match line.trim().to_lowercase().as_str() {
            "s" | "stop" | "y" | "yes" => return Answer::Stop,
            "l" | "leave" | "n" | "no" => return Answer::Leave,
            "" => return Answer::Watch,
            _ => {}
        }
    }
}

/// `None` on Ctrl-D or another Ctrl-C, which does not end a read.
fn read_line() -> Option<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || sender.send(io::stdin().lines().next()));
    while !follow::take_interrupt() {
        if let Ok(line) = lines.recv_timeout(follow::GLANCE) {
            return line?.ok();
        }
    }
    None
}
