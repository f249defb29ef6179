//! Reading and accepting the plan that an agent has proposed.

use std::path::PathBuf;

use drover_protocol::{AcceptPlan, GetTask, Problem, TaskId};

use super::control;
use crate::{
    Result,
    app::{App, Exit},
    input::text,
    output::{Line, Out, dim},
};

#[derive(clap::Args)]
pub struct Args {
    /// T-12 or 12
    task: TaskId,
    /// Have the agent build it
    #[arg(long)]
    accept: bool,
    /// Have it build this version instead, from a UTF-8 file, or with -, from stdin
    #[arg(long, value_name = "FILE")]
    amended: Option<PathBuf>,
}

pub fn run(app: &App, Args { task, accept, amended }: Args) -> Result<Exit> {
    if accept || amended.is_some() {
        let plan = amended.map(|file| text::from_file(&file)).transpose()?;
        return control::steer(app, AcceptPlan { task, plan });
    }
    let detail = app.read(GetTask { task })?;
    let Some(plan) = detail.proposal else {
        let message = format!("{task} has no plan that waits to be accepted.");
        return Err(Problem::refused(message, detail.task.activity.message));
    };
    // The hint goes to stderr, so that stdout can be saved and amended.
    app.show(&plan, |out| {
        plan.lines().for_each(|line| out.code(line, Line::from));
        Out::stderr().line(dim(format!(
            "  Next: drover plan {task} --accept, drover plan {task} --amended FILE, or drover send {task} MESSAGE"
        )));
    })
}
