//! From a claimed run to its CLI's launch.

use std::path::Path;

use drover_protocol::{
    Change, Entry, FailureReason, FolderKind, FolderState, HistoryKind, Moment, SettingKey, ToolKind,
    display,
    folder::{Done, Job, Opened, SHELL_TIME, Shell, ShellEnd, ShellResult},
    session::Failure,
};
use drover_rules::prompt;
use drover_store::{CheckpointRow, Ending, FolderRow, JobRow, Json, RunRow, Stage, TaskRow};

use super::{choose, job, upkeep};
use crate::{
    Result,
    context::Context,
    run::{end, start},
};

/// Names the set-up command in the transcript.
const SETUP: SettingKey = SettingKey::SetupCommand;
/// Tells the set-up command where the project's own checkout is.
const PROJECT_VARIABLE: &str = "DROVER_PROJECT";

/// `run` is `dispatched`, but is not saved yet.
pub fn prepare(cx: &mut Context, task: &TaskRow, mut run: RunRow) -> Result<()> {
    let (mut folder, moved) = choose::enter(cx, task)?;
    run.site = Some(folder.id);
    if moved {
        leave_sessions(cx, &run)?;
    }
    if folder.kind == FolderKind::Worktree {
        let site = cx.view().site(&folder)?;
        return next(cx, run, &folder, Job::Open { site });
    }
    let path = Path::new(&folder.path);
    let found = match cx.world.real_folder(path) {
        Err(_) if folder.kind == FolderKind::Scratch => {
            leave_sessions(cx, &run)?;
            cx.world.make_folder(path)
        }
        found => found.map(drop),
    };
    if let Err(error) = found {
        return fail(cx, run, choose::describe_error(path, &error));
    }
    folder.state = FolderState::Ready;
    cx.db.save(&folder)?;
    checkpoint(cx, run, &folder)
}

/// Every agent's session was about files that are no longer there.
fn leave_sessions(cx: &mut Context, run: &RunRow) -> Result<()> {
    if cx.db.session_run(run.task, run.agent)?.is_some() {
        let why = if run.fresh { "as you asked" } else { "as its folder is gone" };
        cx.log(
            run.task,
            HistoryKind::Session,
            Some((&run.uuid, None)),
            format!("Starting a new session, {why}."),
        )?;
    }
    Ok(cx.db.drop_sessions(run.task)?)
}

fn next(cx: &mut Context, mut run: RunRow, folder: &FolderRow, job: Job) -> Result<()> {
    run.stage = Json(if matches!(job, Job::Shell(_)) { Stage::SettingUp } else { Stage::Preparing });
    run.heartbeat_awake = cx.awake;
    cx.db.save(&run)?;
    job::begin(cx, JobRow { run: Some(run.id), ..job::draft(folder, job) })
}

fn checkpoint(cx: &mut Context, run: RunRow, folder: &FolderRow) -> Result<()> {
    if run.read_only {
        // Whatever changes meanwhile is another's work.
        return start::begin(cx, RunRow { files_changed: Some(0), ..run }, None);
    }
    if cx.settings(&cx.db.get::<TaskRow>(run.task)?)?.text(SettingKey::Checkpoints).is_none() {
        return launch(cx, run, folder);
    }
    start::early(cx, &run)?;
    let (site, name) = (cx.view().site(folder)?, cx.world.new_id());
    next(cx, run, folder, Job::Checkpoint { site, name, moment: Moment::Before, since: None })
}

/// An auditor's message holds the work's diff, so that is read first.
fn launch(cx: &mut Context, run: RunRow, folder: &FolderRow) -> Result<()> {
    if !run.audit {
        return start::begin(cx, run, None);
    }
    let (site, (work, _)) = (cx.view().site(folder)?, cx.view().work(folder, None)?);
    next(cx, run, folder, Job::Diff { site, work, bytes_max: prompt::DIFF_BYTES })
}

fn fail(cx: &mut Context, run: RunRow, words: String) -> Result<()> {
    give_up(cx, run, Ending::Failed(Failure::new(FailureReason::EnvironmentPrepareFailed, words)))
}

/// Ends a run whose CLI was never launched.
pub fn give_up(cx: &mut Context, run: RunRow, ending: Ending) -> Result<()> {
    end::finish(cx, RunRow { files_changed: Some(0), ..run }, Some(ending))
}

/// What a job found is recorded even if its run was stopped meanwhile.
pub(super) fn done(cx: &mut Context, row: &JobRow, run: i64, result: Result<Done>) -> Result<()> {
    let mut run: RunRow = cx.db.get(run)?;
    let mut folder: FolderRow = cx.db.get(row.folder.unwrap_or_default())?;
    let mut diff = None;
    let failure = match (&*row.job, result) {
        (_, Ok(Done::Diff(text))) => {
            diff = text;
            None
        }
        // The auditor is told that there is none, and can still read the files.
        (Job::Diff { .. }, Err(_)) => None,
        (_, Ok(Done::Opened(opened))) => {
            note_opened(cx, &mut folder, &opened)?;
            if opened.fresh {
                leave_sessions(cx, &run)?;
            }
            run.folder = Some(opened.folder.to_string_lossy().into_owned());
            None
        }
        (_, Ok(Done::Shell(result))) => set_up(cx, &mut run, &mut folder, result)?,
        (Job::Checkpoint { name, .. }, Ok(Done::Saved { saved, .. })) => {
            let before = super::checkpoint(cx, &folder, name, Moment::Before, saved);
            cx.db.insert(CheckpointRow { run: Some(run.id), ..before })?;
            upkeep::trim_soon(cx)?;
            None
        }
        (Job::Checkpoint { .. }, Err(problem)) => Some(format!(
            "No checkpoint could be taken. {problem} To work with no way to undo, set checkpoints to off."
        )),
        (_, Err(problem)) => Some(problem.to_string()),
        (_, Ok(done)) => Some(format!("Drover did not expect the result {done:?}.")),
    };
    match (run.ending.take(), failure, &*row.job) {
        _ if run.state.is_final() => Ok(()),
        (Some(told), ..) => give_up(cx, run, told.0),
        (_, Some(words), _) => fail(cx, run, words),
        (_, _, Job::Checkpoint { .. }) => launch(cx, run, &folder),
        (_, _, Job::Diff { .. }) => start::begin(cx, run, diff),
        _ if folder.state == FolderState::Bare => start_set_up(cx, run, folder),
        _ => checkpoint(cx, run, &folder),
    }
}

pub(super) fn note_opened(cx: &Context, folder: &mut FolderRow, opened: &Opened) -> Result<()> {
    let whole = !opened.fresh && matches!(folder.state, FolderState::Ready | FolderState::Kept);
    folder.state = if whole { FolderState::Ready } else { FolderState::Bare };
    folder.base = Some(opened.base.clone());
    Ok(cx.db.save(folder)?)
}

fn start_set_up(cx: &mut Context, mut run: RunRow, mut folder: FolderRow) -> Result<()> {
    let settings = cx.settings(&cx.db.get::<TaskRow>(run.task)?)?;
    let Some(command) = settings.text(SETUP).map(str::to_owned) else {
        folder.state = FolderState::Ready;
        cx.db.save(&folder)?;
        return checkpoint(cx, run, &folder);
    };
    let (id, name, summary, input) = (SETUP.to_string(), SETUP.to_string(), command.clone(), command.clone());
    cx.db.append(&mut run, cx.now, &Entry::ToolCall { id, tool: ToolKind::Command, name, summary, input })?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    let project =
        cx.view().site(&folder)?.worktree.map(|branch| branch.project.to_string_lossy().into_owned());
    let env = project.into_iter().map(|path| (PROJECT_VARIABLE.to_owned(), path)).collect();
    let shell =
        Shell { run: run.uuid.clone(), command, folder: run.folder.clone().unwrap_or_default().into(), env };
    next(cx, run, &folder, Job::Shell(shell))
}

/// Says why it failed, if it did. It then runs again ahead of the next run.
fn set_up(
    cx: &mut Context,
    run: &mut RunRow,
    folder: &mut FolderRow,
    ShellResult { end, output }: ShellResult,
) -> Result<Option<String>> {
    let mut last_lines: Vec<_> =
        output.lines().rev().filter(|line| !line.trim().is_empty()).take(3).collect();
    last_lines.reverse();
    let how = match end {
        ShellEnd::Exited(0) => None,
        ShellEnd::Exited(code) => Some(format!("exited with code {code}")),
        ShellEnd::TimedOut => Some(format!("did not finish within {}", display::duration(SHELL_TIME))),
        ShellEnd::Stopped => Some("was stopped".to_owned()),
    };
    let failure = how.map(|how| format!("{SETUP} {how}.\n{}", last_lines.join("\n")).trim_end().to_owned());
    let result = Entry::ToolResult { id: SETUP.to_string(), output, is_error: failure.is_some() };
    cx.db.append(run, cx.now, &result)?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    if failure.is_none() {
        folder.state = FolderState::Ready;
        cx.db.save(folder)?;
    }
    Ok(failure)
}
