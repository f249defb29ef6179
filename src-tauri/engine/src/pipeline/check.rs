//! Runs `check_command` as the last stage of a run, so that the run keeps its folder meanwhile.
//!
//! A check that the machine keeps from running is put off, and does not count as failed. Its run completes, and the
//! reconciler makes a late check: a run that has no agent's turn, and that waits like any other.

use drover_model::{Ending, Intent, RunRow, Stage, StopReason, TaskRow};
use drover_protocol::{
    Canceller, Change, Entry, EvidenceKind, SettingKey, ToolKind,
    folder::{Done, Job, Shell, ShellEnd, ShellPurpose},
};
use drover_rules::task::{Snapshot, blockers};
use drover_store::JobRow;

use crate::{
    Result,
    context::Context,
    records::{disk_space, evidence, jobs, phase, shells, walls, warnings},
    runs,
};

/// Names the command in the transcript.
const CHECK: SettingKey = SettingKey::CheckCommand;

/// Ends a run whose processes are gone and whose folder is saved, after a check if one is due.
pub fn then_finish(cx: &mut Context, run: RunRow, ending: Ending) -> Result<()> {
    if ending != Ending::Completed {
        return runs::finish(cx, run, ending);
    }
    let snapshot = cx.view().snapshot(cx.db.get(run.task)?)?;
    if run.require_active()?.can_be_cancelled() && is_due(cx, &snapshot, &run)? {
        return begin(cx, run);
    }
    // The turn was over before the user's Stop reached it. The loop must still end, unless they have asked for more.
    let was_stopped = run.stop_requested() == Some(&StopReason::Cancelled(Canceller::User));
    let task = &snapshot.task;
    if was_stopped
        && snapshot.settings.is_loop()
        && snapshot.unfinished.len() == 1
        && task.is_open()
        && task.intent == Intent::Go
    {
        cx.update_task(task.id, |task| task.intent = Intent::Stopped)?;
    }
    runs::finish(cx, run, ending)
}

/// Says whether a completed run is the task's last word, so that its work is ready to be checked.
fn is_due(cx: &Context, snapshot: &Snapshot, run: &RunRow) -> Result<bool> {
    let is_done = if snapshot.settings.is_loop() {
        run.signals.claimed
    } else {
        run.signals.wait.is_none()
            && cx.db.wakeups_of(run.task)?.iter().all(|wakeup| wakeup.run != Some(run.id))
    };
    let is_last = snapshot.unfinished.len() == 1 && !snapshot.owes_run();
    Ok(is_done && is_last && !run.is_audit() && blockers::may_add_runs(snapshot))
}

/// Begins the check, or begins it again after a restart has cut it off.
pub fn begin(cx: &mut Context, mut run: RunRow) -> Result<()> {
    let task: TaskRow = cx.db.get(run.task)?;
    let settings = cx.settings(&task)?;
    let Some(command) = settings.check_command().map(str::to_owned) else {
        return runs::finish(cx, run, Ending::Completed);
    };
    if cx.view().sandbox_problem(&settings)?.is_some()
        || disk_space::hold_if_low(cx, &run, &run.require_start()?.folder)?
    {
        return put_off(cx, run, String::new());
    }
    if run.require_active()?.stage != Stage::Checking {
        let call = Entry::ToolCall {
            id: CHECK.to_string(),
            tool: ToolKind::Command,
            name: CHECK.to_string(),
            summary: command.clone(),
            input: command.clone(),
        };
        cx.db.append(&mut run, cx.now, &call)?;
        cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    }
    cx.db.save(&run)?;
    // Whatever was to cut its agent off has come too late.
    phase::update_active(cx, &mut run, |active| {
        active.stop_requested = None;
        active.is_up = true;
    })?;
    phase::enter_stage(cx, &mut run, Stage::Checking)?;
    if cx.quitting {
        return Ok(());
    }
    let start = run.require_start()?;
    let (folder, marker) = (start.folder.clone(), run.uuid.clone());
    let shell = shells::describe(cx, &task, (ShellPurpose::Check, &command), folder, marker, Some(run.id))?;
    let shell = Shell { tries_old_tests: true, ..shell };
    jobs::begin(
        cx,
        JobRow { run: Some(run.id), ..jobs::draft(&cx.db.get(start.folder_id)?, Job::Shell(shell)) },
    )
}

/// Ends the run with its check still owed. `output` is what the check had printed, if it had begun.
fn put_off(cx: &mut Context, mut run: RunRow, output: String) -> Result<()> {
    if run.require_active()?.stage == Stage::Checking {
        cx.db.append(
            &mut run,
            cx.now,
            &Entry::ToolResult { id: CHECK.to_string(), output, is_error: true },
        )?;
    }
    cx.db.append(&mut run, cx.now, &Entry::Notice { text: "The check is put off.".to_owned() })?;
    runs::finish(cx, RunRow { owes_check: true, ..run }, Ending::Completed)
}

/// Records the check's result, and ends the run.
pub fn job_done(cx: &mut Context, mut run: RunRow, shell: &Shell, result: Result<Done>) -> Result<()> {
    let is_cut_off = match run.stop_requested().cloned() {
        Some(StopReason::Cancelled(Canceller::LowDisk)) => true,
        Some(StopReason::Cancelled(by)) => return runs::finish(cx, run, Ending::Cancelled(by)),
        // Drover is quitting, and runs the check again at its next start.
        Some(StopReason::Failed(_)) => {
            return phase::update_active(cx, &mut run, |active| active.stop_requested = None);
        }
        None => false,
    };
    if let Ok(Done::Shell(result)) = &result
        && result.end != ShellEnd::Exited(0)
        && (is_cut_off
            || disk_space::interrupt_if_low(cx, &run)?
            || walls::hold_if_new(cx, run.task, CHECK, result)?)
    {
        return put_off(cx, run, result.output.clone());
    }
    if is_cut_off && result.is_err() {
        return put_off(cx, run, String::new());
    }
    let (tree, old_tests) = match &result {
        Ok(Done::Shell(result)) => (result.tree.clone(), result.old_tests.clone()),
        _ => (None, None),
    };
    warnings::note_old_tests(cx, run.task, old_tests)?;
    let (passed, output) = match result {
        Ok(Done::Shell(result)) => drover_rules::evidence::of_check(result),
        Ok(other) => (false, format!("Drover did not expect the result {other:?}.")),
        Err(problem) => (false, problem.to_string()),
    };
    let entry = Entry::ToolResult { id: CHECK.to_string(), output: output.clone(), is_error: !passed };
    cx.db.append(&mut run, cx.now, &entry)?;
    evidence::outdate_by(cx, &run)?;
    let (before, after) = tree.map(|tree| (tree.before, tree.after)).unzip();
    evidence::record(cx, &run, EvidenceKind::Check, passed, shell.command.clone(), output, before)?;
    if after.is_some() {
        evidence::note_tree(cx, run.task, after.as_deref())?;
    }
    runs::finish(cx, run, Ending::Completed)
}
