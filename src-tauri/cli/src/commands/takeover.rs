//! Opens an agent's session in this terminal.

use std::process::Command;

use drover_protocol::{
    Change, GetChanges, GetTask, Interactive, Problem, ResumeTask, TakeOver, Task, TaskId,
};
use drover_service::{launch, takeover};

use crate::{
    Result,
    app::{App, Exit},
    follow::{self, Follower},
    input::keyboard::{self, Typed},
    output::{Out, bold, dim, format},
};

#[derive(clap::Args)]
pub struct Args {
    /// T-12 or 12
    task: TaskId,
    /// The terminal closes with this command, so keep an error in view
    #[arg(long, hide = true)]
    own_window: bool,
}

pub fn run(app: &App, Args { task, own_window }: Args) -> Result<Exit> {
    match take_over(app, task) {
        Err(problem) if own_window => {
            Out::stderr().problem(&problem);
            keyboard::ask(dim("Press Enter to close. "), || Ok(true)).map(|_| Exit::Failed)
        }
        result => result,
    }
}

fn take_over(app: &App, task: TaskId) -> Result<Exit> {
    if !keyboard::is_attended() {
        return Err(Problem::refused(
            "Taking over needs a terminal.",
            "Run it in one, with no pipe or redirection.",
        ));
    }
    app.read(GetTask { task })?;
    let lock = takeover::lock(&app.home, task)?;
    let Interactive { agent, program, args, env, folder } = app.change(TakeOver { task })?;
    Out::stderr()
        .line(dim(format!("Opening {agent}'s session in {folder}. Other runs wait until you leave it.")));
    follow::pass_interrupts()?;
    let ran = Command::new(&program).args(args).envs(env).env("PWD", &folder).current_dir(&folder).status();
    follow::take_interrupts_back();
    drop(lock);
    let mut left = wait_for_checkpoint(app, task)?;
    let status = ran.map_err(|error| {
        Problem::refused(
            format!("{program} could not be started: {error}."),
            format!("Run `drover doctor`. `drover resume {task}` hands the task back."),
        )
    })?;
    if !status.success() {
        Out::stderr().line(dim(format!("The CLI ended with {status}.")));
    }
    if let Ok(changes) = app.read(GetChanges { task, ..GetChanges::default() })
        && !changes.files.is_empty()
    {
        super::review::diff::print_overview(&Out::stderr(), task, &changes);
    }
    if left.activity.reason.is_own_pause() && wants_to_hand_back(task, &agent)? {
        left = app.change(ResumeTask { task })?;
    }
    app.show(&left, |out| format::standing(out, &left))
}

fn wait_for_checkpoint(app: &App, task: TaskId) -> Result<Task> {
    launch::ensure_engine(&app.client)?;
    let left = || Ok(Some(app.read(GetTask { task })?.task).filter(|task| !task.taken_over));
    Follower::new(app, None).until(|change| *change == Change::Task { task }, left)
}

fn wants_to_hand_back(task: TaskId, agent: &str) -> Result<bool> {
    // The keys that closed the CLI must not answer this.
    keyboard::discard_type_ahead();
    loop {
        let question = bold(format!("Hand {task} back to {agent}?")) + " [y]es or [n]o: ";
        let Typed::Line(line) = keyboard::ask(question, || Ok(true))? else { return Ok(false) };
        match line.to_lowercase().as_str() {
            "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            _ => {}
        }
    }
}
