//! The short way in: make a task and follow it.

mod gate;
mod live;
mod sandbox;
pub mod trust;

use drover_protocol::{
    AddTask, Adopt, Assignee, Change, GetChanges, GetTask, ListRuns, NextAction, Run, StartTour, StopTask,
    Task, TaskId,
};
use drover_service::launch;
use live::Live;

use super::{inbox, issue, project, wait, work};
use crate::{
    Result,
    app::{App, Exit},
    follow::{self, Follower},
    input::{
        keyboard::{self, Typed},
        text,
    },
    output::{Out, bold, dim, format},
};

#[derive(clap::Args)]
pub struct Args {
    /// What to do, the address of an issue on GitHub, or - to read it from stdin
    #[arg(allow_hyphen_values = true)]
    prompt: String,
    /// An agent's, a team's or a runtime's name, in place of the default agent
    #[arg(long, short, alias = "assign")]
    agent: Option<String>,
    #[command(flatten)]
    start: work::Start,
    #[command(flatten)]
    options: work::Options,
}

pub fn run(app: &App, Args { prompt, agent, start, options }: Args) -> Result<Exit> {
    let assignee = Some(agent.map_or(Assignee::Default, |name| Assignee::Agent { name }));
    let prompt = text::or_stdin(prompt)?;
    let mut command =
        start.apply(AddTask { body: Some(prompt.clone()), assignee, ..options.into_task(Adopt::Always)? });
    if let Some(open) = issue::take_up(app, &prompt, &mut command)? {
        Out::stderr().line(dim(format!("· {open} has that issue already.")));
        return watch_from_now(app, open);
    }
    // Ctrl-C simply ends the command until there may be a task to ask about.
    launch::ensure_engine(&app.client)?;
    follow::catch_interrupts()?;
    let (open, attended) = (!trust::is_set_for(&command), keyboard::is_attended());
    if open && attended {
        trust::ask(app, &command)?;
        if follow::is_interrupted() {
            return Ok(Exit::Interrupted);
        }
    }
    let Task { id, project, .. } = app.change(command)?;
    if let Some(name) = project.filter(|_| open && !attended) {
        trust::named(app, &name)?.iter().for_each(|project| project::mention_trust(&Out::stderr(), project));
    }
    watch(app, id, &[])
}

pub fn tour(app: &App) -> Result<Exit> {
    watch_from_now(app, app.change(StartTour {})?.id)
}

fn watch_from_now(app: &App, id: TaskId) -> Result<Exit> {
    follow::catch_interrupts()?;
    let mut earlier = app.read(ListRuns { task: id })?;
    earlier.retain(|run| run.state.is_final());
    watch(app, id, &earlier)
}

/// Follows the task, leaving out its `earlier` runs. Interrupts must have been caught.
pub fn watch(app: &App, id: TaskId, earlier: &[Run]) -> Result<Exit> {
    let mut follower = Follower::new(app, None);
    let mut live = Live::new(app, id, earlier);
    let mut detail = app.read(GetTask { task: id })?;
    if !app.json {
        app.out.line(format::heading(&detail.task));
        app.out
            .line(format::or_dash(detail.task.assignee.as_ref()) + dim(" in ") + super::task::place(&detail));
        app.out.gap();
    }
    let exit = loop {
        // The task is read first: once it is at rest, its transcripts are whole.
        live.catch_up(&detail)?;
        if follow::take_interrupt() {
            live.finish();
            match ask(id)? {
                Answer::Stop => drop(app.change(StopTask { task: id })?),
                Answer::Leave => return leave(app, id),
                Answer::Watch => Out::stderr().line(dim("Watching.")),
            }
        } else if let Some(NextAction::Decide { gate }) = &detail.task.activity.action
            && keyboard::is_attended()
        {
            live.finish();
            if !gate::ask(app, &follower, gate)? {
                Out::stderr().gap();
                detail = app.read(GetTask { task: id })?;
                break Exit::NeedsUser;
            }
        } else if sandbox::is_awaited(&detail.task) && keyboard::is_attended() {
            live.finish();
            if !sandbox::ask(app, &follower, &detail.task)? {
                break Exit::NeedsUser;
            }
        } else if let Some(exit) = wait::outcome(&mut follower, &detail.task) {
            break exit;
        } else {
            follower.pause(|change| *change == Change::Task { task: id } || live.is_of(change));
        }
        detail = app.read(GetTask { task: id })?;
    };
    live.finish();
    let notices = inbox::notices_of(app, id)?;
    app.show(&detail.task, |out| {
        format::standing(out, &detail.task);
        out.line(dim(format!("  {}", format::totals(&detail.totals))));
        let changes = app.read(GetChanges { task: id, ..GetChanges::default() });
        if let Some(changes) = changes.ok().filter(|changes| !changes.files.is_empty()) {
            out.gap();
            super::review::diff::print_overview(out, id, &changes);
        }
        // Having no check, or no change, is plain from the lines above.
        let mut warnings = detail.task.warnings.clone();
        warnings.retain(|warning| warning.file.is_some());
        format::warnings(out, "  ", &warnings);
        inbox::mention(out, &notices);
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

fn ask(id: TaskId) -> Result<Answer> {
    while keyboard::is_attended() {
        let question =
            bold(format!("Stop {id}?")) + " [s]top it, [l]eave it running, or Enter to keep watching: ";
        let Typed::Line(line) = keyboard::ask(question, || Ok(true))? else { break };
        match line.to_lowercase().as_str() {
            "s" | "stop" | "y" | "yes" => return Ok(Answer::Stop),
            "l" | "leave" | "n" | "no" => break,
            "" => return Ok(Answer::Watch),
            _ => {}
        }
    }
    Ok(Answer::Leave)
}
