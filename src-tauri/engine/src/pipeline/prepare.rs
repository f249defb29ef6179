//! From a claimed run to its CLI's launch, or to its check if that is all it is for.

use std::path::{Path, PathBuf};

use drover_model::{Ending, RunKey, RunKind, RunRow, Stage, Start, TaskRow};
use drover_protocol::{
    Canceller, Change, Entry, FailureReason, FolderKind, FolderState, Moment, SettingKey, ToolKind, display,
    folder::{Done, Job, SHELL_TIME, ShellEnd, ShellPurpose, ShellResult},
};
use drover_rules::{caps::Gauge, prompt, wall};
use drover_store::{CheckpointRow, FolderRow, JobRow};

use super::{check, launch};
use crate::{
    Result,
    context::Context,
    records::{folders, jobs, phase, shells, upkeep, walls, warnings},
    runs,
};

/// Names the set-up command in the transcript.
const SETUP: SettingKey = SettingKey::SetupCommand;

/// Starts a pending run that has been given a slot and the folder at `path`.
pub fn start(cx: &mut Context, mut run: RunRow, path: PathBuf) -> Result<()> {
    let _span = tracing::info_span!("run", id = %run.uuid, task = %run.task).entered();
    tracing::debug!(folder = %path.display(), "run starting");
    let task = cx.update_task(run.task, |task| {
        task.chosen_status = None;
        task.failed_run = None;
        task.step_errors = 0;
        task.tally.passed = false;
        if run.is_iteration() {
            task.tally.iterations += 1;
        }
    })?;
    let (folder, moved) = folders::enter(cx, &task, run.only_verifies())?;
    run.heartbeat_at = Some(cx.now);
    run.sandboxed = cx.settings(&task)?.is_sandboxed();
    if let Some(checked) = run.follows.filter(|_| run.is_late_check()) {
        // It stands for the run whose work it checks, and adds nothing to that work.
        run.signals.claimed = cx.db.get::<RunRow>(checked)?.signals.claimed;
        run.files_changed = Some(0);
    }
    cx.db.save(&run)?;
    phase::start(cx, &mut run, Start { at: cx.now, folder: path, folder_id: folder.id })?;
    if moved {
        leave_sessions(cx, &run)?;
    }
    if folder.kind == FolderKind::Worktree {
        let work_folder = cx.view().work_folder(&folder)?;
        return next(cx, run, &folder, Job::Open { work_folder });
    }
    open_plain_folder(cx, run, folder)
}

/// Makes sure that a folder which is no worktree is there. Only a scratch folder is made if it is not.
fn open_plain_folder(cx: &mut Context, run: RunRow, mut folder: FolderRow) -> Result<()> {
    let path = Path::new(&folder.path);
    let error = match &cx.disk.folder(path)?.real {
        Ok(_) => None,
        Err(_) if folder.kind == FolderKind::Scratch => {
            leave_sessions(cx, &run)?;
            cx.disk.make_folder(path)?.as_ref().err().map(|error| folders::describe_error(path, error))
        }
        Err(error) => Some(folders::describe_error(path, error)),
    };
    if let Some(words) = error {
        return fail(cx, run, words);
    }
    folder.state = FolderState::Ready;
    cx.db.save(&folder)?;
    checkpoint(cx, run, &folder)
}

/// Drops every agent's session, as those were about files that are no longer there.
fn leave_sessions(cx: &mut Context, run: &RunRow) -> Result<()> {
    if cx.db.session_run(run.task, run.agent)?.is_some() {
        let why = if run.fresh { "as you asked" } else { "as its folder is gone" };
        launch::log_new_session(cx, run, why)?;
    }
    Ok(cx.db.drop_sessions(run.task)?)
}

/// Saves the run, and begins its next job.
fn next(cx: &mut Context, mut run: RunRow, folder: &FolderRow, job: Job) -> Result<()> {
    cx.db.save(&run)?;
    phase::enter_stage(
        cx,
        &mut run,
        if matches!(job, Job::Shell(_)) { Stage::SettingUp } else { Stage::Preparing },
    )?;
    jobs::begin(cx, JobRow { run: Some(run.id), ..jobs::draft(folder, job) })
}

fn checkpoint(cx: &mut Context, run: RunRow, folder: &FolderRow) -> Result<()> {
    if run.kind == RunKind::Ask {
        // Whatever changes meanwhile is another's work.
        return diff_or_launch(cx, RunRow { files_changed: Some(0), ..run }, folder);
    }
    if !cx.settings_of(run.task)?.takes_checkpoints() {
        return diff_or_launch(cx, run, folder);
    }
    if !run.is_late_check() {
        launch::early(cx, &run)?;
    }
    let work_folder = cx.view().work_folder(folder)?;
    let scan = if run.is_late_check() { warnings::scan(cx, &run, folder)? } else { None };
    next(
        cx,
        run,
        folder,
        Job::Checkpoint { work_folder, name: cx.host.new_id(), moment: Moment::Before, since: None, scan },
    )
}

/// Launches the run. An auditor's message holds the work's diff, so for an audit that is read first.
fn diff_or_launch(cx: &mut Context, run: RunRow, folder: &FolderRow) -> Result<()> {
    if run.is_late_check() {
        return check::begin(cx, run);
    }
    if !run.is_audit() {
        return launch::begin(cx, run, None);
    }
    let work_folder = cx.view().work_folder(folder)?;
    let (work, _) = cx.view().work(folder, None)?;
    next(cx, run, folder, Job::Diff { work_folder, work, bytes_max: prompt::DIFF_BYTES })
}

fn fail(cx: &mut Context, run: RunRow, words: String) -> Result<()> {
    runs::finish_unlaunched(cx, run, Ending::failed(FailureReason::EnvironmentPrepareFailed, words))
}

/// Takes a run on from a job that was preparing it. What the job found is recorded even if the run has been stopped.
pub fn job_done(cx: &mut Context, row: &JobRow, run: RunKey, result: Result<Done>) -> Result<()> {
    let mut run: RunRow = cx.db.get(run)?;
    let mut folder: FolderRow = cx.db.get(row.require_folder()?)?;
    let mut diff = None;
    let mut is_at_wall = false;
    let failure = match (&*row.job, result) {
        (_, Ok(Done::Diff(found))) => {
            (diff, run.signals.judged_tree) = found.map(|found| (found.text, found.tree)).unzip();
            None
        }
        // The auditor is told that there is none, and can still read the files.
        (Job::Diff { .. }, Err(problem)) => {
            tracing::warn!(run = %run.uuid, "the auditor gets no diff: {problem}");
            None
        }
        (_, Ok(Done::Opened(opened))) => {
            folders::note_opened(cx, &mut folder, &opened)?;
            if opened.fresh {
                leave_sessions(cx, &run)?;
            }
            if run.is_active() {
                phase::update_active(cx, &mut run, |active| active.start.folder = opened.folder)?;
            }
            None
        }
        (_, Ok(Done::Shell(result))) => {
            is_at_wall = run.is_going() && walls::hold_if_new(cx, run.task, SETUP, &result)?;
            note_set_up(cx, &mut run, &mut folder, result)?
        }
        (Job::Checkpoint { name, .. }, Ok(Done::Saved { saved, warnings: found, .. })) => {
            warnings::note_scan(cx, run.task, found)?;
            let before = folders::checkpoint(cx, &folder, name, Moment::Before, saved);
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
    if !run.is_active() {
        return Ok(());
    }
    match (run.stop_requested().cloned(), failure, &*row.job) {
        (Some(reason), ..) => runs::finish_unlaunched(cx, run, reason.into()),
        _ if is_at_wall => runs::finish_unlaunched(cx, run, Ending::Cancelled(Canceller::SandboxWall)),
        (_, Some(words), _) => fail(cx, run, words),
        // Other runs may have used up its cap while its folder was prepared.
        _ if !run.is_late_check()
            && cx.view().budgets(&cx.db.get(run.task)?)?.iter().any(Gauge::is_reached) =>
        {
            runs::finish_unlaunched(cx, run, Ending::Cancelled(Canceller::Cap))
        }
        (_, _, Job::Checkpoint { .. }) => diff_or_launch(cx, run, &folder),
        (_, _, Job::Diff { .. }) => launch::begin(cx, run, diff),
        _ if folder.state == FolderState::Bare => set_up(cx, run, folder),
        _ => checkpoint(cx, run, &folder),
    }
}

fn set_up(cx: &mut Context, mut run: RunRow, mut folder: FolderRow) -> Result<()> {
    let task: TaskRow = cx.db.get(run.task)?;
    let settings = cx.settings(&task)?;
    let Some(command) = settings.setup_command().map(str::to_owned) else {
        folder.state = FolderState::Ready;
        cx.db.save(&folder)?;
        return checkpoint(cx, run, &folder);
    };
    let call = Entry::ToolCall {
        id: SETUP.to_string(),
        tool: ToolKind::Command,
        name: SETUP.to_string(),
        summary: command.clone(),
        input: command.clone(),
    };
    cx.db.append(&mut run, cx.now, &call)?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    let (path, marker) = (run.require_start()?.folder.clone(), run.uuid.clone());
    let shell = shells::describe(cx, &task, (ShellPurpose::SetUp, &command), path, marker, None)?;
    next(cx, run, &folder, Job::Shell(shell))
}

/// Records the set-up command's result, and returns why it failed if it did. It then runs again ahead of the next run.
fn note_set_up(
    cx: &mut Context,
    run: &mut RunRow,
    folder: &mut FolderRow,
    ShellResult { end, output, wall, .. }: ShellResult,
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
    let lacked = wall.map(|path| format!(" {}", wall::remark(&path))).unwrap_or_default();
    let failure =
        how.map(|how| format!("{SETUP} {how}.{lacked}\n{}", last_lines.join("\n")).trim_end().to_owned());
    let result = Entry::ToolResult { id: SETUP.to_string(), output, is_error: failure.is_some() };
    cx.db.append(run, cx.now, &result)?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    if failure.is_none() {
        folder.state = FolderState::Ready;
        cx.db.save(folder)?;
    }
    Ok(failure)
}
