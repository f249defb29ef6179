//! Runs a command of the user's under a keeper, and in the task's sandbox.

use std::time::Duration;

use drover_agents::keeper::Order;
use drover_os::System;
use drover_protocol::{
    Millis, Problem, ProblemCode, RunId,
    folder::{Shell, ShellEnd, ShellPurpose, ShellResult},
};
use drover_sandbox::{Program, wall};
use tokio::time::Instant;

use super::{
    DRAIN_TIME, at,
    hold::{self, FailedSandboxes},
    remote_command::blocking,
    supervised_process::{self, SupervisedProcess},
    worktree_variables,
};
use crate::{
    Result,
    machine::Machine,
    sandbox::{Contained, Occupant, Role},
};

const TAIL_BYTES: usize = 16 * 1024;

/// Returns once every process is gone. It is stopped when `stop` resolves.
pub async fn run(
    shell: Shell,
    machine: Machine,
    role: Role,
    time_max: Millis,
    stop: impl Future,
) -> Result<ShellResult> {
    let run = shell.run.clone();
    let mut cut_off = std::pin::pin!(async {
        let stopped = tokio::time::timeout(Duration::from_millis(time_max as u64), stop).await;
        if stopped.is_ok() { ShellEnd::Stopped } else { ShellEnd::TimedOut }
    });
    let mut failed_sandboxes = FailedSandboxes::default();
    let (process, contained) = loop {
        let (shell, machine) = (shell.clone(), machine.clone());
        let (mut process, contained) = blocking(move || start(shell, &machine, role)).await?;
        let Some(mut contained) = contained else { break (process, None) };
        let cut_short = tokio::select! {
            is_reached = hold::is_reached(&mut process) => {
                if is_reached {
                    contained.upkeep.start(process.keeper_id());
                    break (process, Some(contained));
                }
                failed_sandboxes.count(&mut process).await.map(|()| None)
            }
            end = &mut cut_off => Ok(Some(end)),
        };
        process.end(&run).await;
        contained.close().await;
        if let Some(end) = cut_short? {
            return Ok(ShellResult { end, output: String::new(), wall: None, tree: None, old_tests: None });
        }
    };
    let (end, mut output) = follow(process, &run, cut_off).await;
    let mut wall = None;
    if let Some(contained) = contained {
        let plan = &contained.sandbox.plan;
        if matches!(end, ShellEnd::Exited(code) if code != 0) {
            wall = wall::find(&output, plan).map(|wall| wall.opening(plan));
        }
        output.extend(contained.close().await.into_iter().map(|notice| format!("Drover: {notice}\n")));
    }
    Ok(ShellResult { end, output, wall, tree: None, old_tests: None })
}

fn start(shell: Shell, machine: &Machine, role: Role) -> Result<(SupervisedProcess, Option<Contained>)> {
    let Shell { run, command, purpose, folder, work_folder, env: own_env, sandbox, tries_old_tests: _ } =
        shell;
    let mut env = (*machine.env).clone();
    let project = work_folder.and_then(|found| found.worktree).map(|branch| branch.project);
    worktree_variables::apply(
        &mut env,
        &machine.home,
        &folder,
        project.as_deref(),
        purpose == ShellPurpose::SetUp,
    );
    env.extend(own_env.clone());
    let script = System::CURRENT.with_errors_in_output(&command);
    let (program, args) = System::CURRENT.shell(&script);
    let not_started = |error| {
        let message = format!("No command could be started in {}: {error}.", folder.display());
        Problem::new(ProblemCode::FolderUnusable, message, "Check that the folder is there.")
    };
    let Some(containment) = &sandbox else {
        return Ok((
            SupervisedProcess::start(&run, program, &args, &env, &folder).map_err(not_started)?,
            None,
        ));
    };
    folder.read_dir().map_err(not_started)?;
    let occupant = Occupant {
        containment,
        program: Program { path: program, args: &[], cli: None, known: None, own_env: &own_env },
        env: &env,
        folder: &folder,
        role,
        reads: Vec::from_iter(project),
        places: Vec::new(),
    };
    let (process, contained) =
        SupervisedProcess::await_sandbox(&run, &env, &folder, || Contained::new(occupant, machine));
    let (process, contained) = (process.map_err(not_started)?, contained?);
    let (program, args) = hold::around(program, args);
    process.start_sandbox(
        &run,
        contained.command(&program, &args),
        contained.sandbox.plan.env.clone(),
        &folder,
    );
    process.order(Order::Release);
    Ok((process, Some(contained)))
}

/// Waits for the command's end, and returns that with the last of what it has printed.
async fn follow(
    mut process: SupervisedProcess,
    run: &RunId,
    mut cut_off: impl Future<Output = ShellEnd> + Unpin,
) -> (ShellEnd, String) {
    process.order(Order::CloseInput);

    let mut output = String::new();
    let mut hear = |line: Option<super::lines::Line>| {
        if let Some(line) = line {
            output += &(line.text + "\n");
            keep_tail(&mut output);
        }
    };
    let (mut end, mut drained_at) = (None, None);
    while !(drained_at.is_some() && process.stdout.ended && process.stderr.ended) {
        tokio::select! {
            line = process.stdout.next(), if !process.stdout.ended => hear(line),
            line = process.stderr.next(), if !process.stderr.ended => hear(line),
            how = &mut cut_off, if end.is_none() => {
                end = Some(how);
                process.order(Order::Terminate);
            }
            status = process.keeper.wait(), if drained_at.is_none() => {
                let code = status.as_ref().ok().and_then(|status| status.code());
                supervised_process::clean_up_after_exit(run, status).await;
                end.get_or_insert(code.map_or(ShellEnd::Stopped, ShellEnd::Exited));
                drained_at = Some(Instant::now() + DRAIN_TIME);
            }
            () = at(drained_at) => break,
        }
    }
    (end.unwrap_or(ShellEnd::Stopped), output)
}

/// It cuts between words, as the second half of a secret would not be recognised and hidden.
fn keep_tail(output: &mut String) {
    if output.len() > TAIL_BYTES {
        let start = output.floor_char_boundary(output.len() - TAIL_BYTES);
        output.drain(..start + output[start..].find(char::is_whitespace).unwrap_or_default());
    }
}
