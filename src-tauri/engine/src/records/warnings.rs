//! What Drover has found in a task's work.

use drover_model::{RunKind, RunRow, TaskRow};
use drover_protocol::{TaskId, TaskKind, Warning, WarningCode, folder::Scan};
use drover_store::FolderRow;

use crate::{Result, context::Context};

/// Asks for a look at the work that `run` adds to or checks, unless that is nothing to review.
pub fn scan(cx: &Context, run: &RunRow, folder: &FolderRow) -> Result<Option<Scan>> {
    let task: TaskRow = cx.db.get(run.task)?;
    if run.kind != RunKind::Work || task.kind != TaskKind::Task || cx.db.practice_agent()? == Some(run.agent)
    {
        return Ok(None);
    }
    let check = cx.settings(&task)?.check_command().map(str::to_owned);
    Ok(Some(Scan {
        work: cx.view().work(folder, None)?.0,
        all_runs: cx.view().all_runs(folder)?,
        skips_diff: false,
        check,
    }))
}

/// Records what a scan has found, if there was one. What only the check can find stays.
pub fn note_scan(cx: &mut Context, task: TaskId, found: Option<Vec<Warning>>) -> Result<()> {
    found.map_or(Ok(()), |found| replace(cx, task, |code| code != WarningCode::OldTestsFail, found))
}

/// Records what a scan that skipped the diff has found.
pub fn note_ignored(cx: &mut Context, task: TaskId, found: Option<Vec<Warning>>) -> Result<()> {
    found.map_or(Ok(()), |found| replace(cx, task, |code| code == WarningCode::IgnoredChanged, found))
}

/// Drops the warnings about the ignored files, and the folders of those, that a restore has `written`.
pub fn note_restore(cx: &mut Context, id: TaskId, written: &[String]) -> Result<()> {
    let Some(task) = cx.db.task(id)? else { return Ok(()) };
    let is_written = |path: &String| {
        written.iter().any(|file| file == path || path.ends_with('/') && file.starts_with(path))
    };
    let mut kept = task.warnings;
    kept.retain(|warning| {
        warning.code == WarningCode::IgnoredChanged && !warning.file.as_ref().is_some_and(is_written)
    });
    note_ignored(cx, id, Some(kept))
}

/// Records what was found as an item landed. That look reads only the diff, so what is known of ignored files stays too.
pub fn note_landing_scan(cx: &mut Context, task: TaskId, found: Option<Vec<Warning>>) -> Result<()> {
    let is_replaced = |code| !matches!(code, WarningCode::OldTestsFail | WarningCode::IgnoredChanged);
    found.map_or(Ok(()), |found| replace(cx, task, is_replaced, found))
}

/// Records what came of the check with the tests as they were at the start.
pub fn note_old_tests(cx: &mut Context, task: TaskId, found: Option<Warning>) -> Result<()> {
    replace(cx, task, |code| code == WarningCode::OldTestsFail, Vec::from_iter(found))
}

fn replace(
    cx: &mut Context,
    id: TaskId,
    is_replaced: fn(WarningCode) -> bool,
    mut warnings: Vec<Warning>,
) -> Result<()> {
    let Some(task) = cx.db.task(id)? else { return Ok(()) };
    warnings.extend(task.warnings.iter().filter(|warning| !is_replaced(warning.code)).cloned());
    warnings.sort_by_key(|warning| warning.code);
    if warnings != task.warnings {
        cx.update_task(id, |task| task.warnings = warnings)?;
    }
    Ok(())
}
