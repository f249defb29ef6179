//! The checks and verdicts on a claim of done.

use drover_model::{EvidenceId, RunRow};
use drover_protocol::{Change, EvidenceKind, Moment, TaskId, folder::Judged};
use drover_rules::evidence::{self, Finding};
use drover_store::{AgentRow, EvidenceRow, PostRow};

use super::posts;
use crate::{Result, context::Context};

/// Keeps the evidence with the task, and tells the thread.
pub fn record(
    cx: &mut Context,
    run: &RunRow,
    kind: EvidenceKind,
    passed: bool,
    source: String,
    text: String,
    tree: Option<String>,
) -> Result<()> {
    if cx.db.task(run.task)?.is_none() {
        return Ok(());
    }
    posts::report(cx, PostRow::by_drover(run, cx.now, evidence::post(kind, passed, &source, &text)))?;
    cx.db.insert(EvidenceRow {
        id: EvidenceId::default(),
        task: run.task,
        run: run.id,
        kind,
        passed,
        at: cx.now,
        source,
        text,
        tree,
        outdated: false,
    })?;
    Ok(())
}

/// Records that the task's files have changed. A later look may find that they are as some evidence saw them after all.
pub fn outdate(cx: &mut Context, task: TaskId) -> Result<()> {
    note_tree(cx, task, None)
}

/// Outdates what was found before a run that has changed files, or that may have.
pub fn outdate_by(cx: &mut Context, run: &RunRow) -> Result<()> {
    let may_have_changed = run.files_changed.map_or(run.is_launched() && !run.is_audit(), |files| files > 0);
    let is_checked = cx.db.last_evidence(run.task)?.is_some_and(|last| last.run == run.id && !run.is_audit());
    if may_have_changed && !is_checked { outdate(cx, run.task) } else { Ok(()) }
}

/// Records which files the task's folder now holds.
pub fn note_tree(cx: &mut Context, task: TaskId, tree: Option<&str>) -> Result<()> {
    if cx.db.outdate_evidence(task, tree)? {
        cx.changes.insert(Change::Task { task });
    }
    Ok(())
}

/// Records what a look at the folders has found, unless a task has moved on since it began.
pub fn note_trees(cx: &mut Context, found: Vec<(Judged, String)>) -> Result<()> {
    for (judged, tree) in found {
        if cx.view().judged(judged.task)?.as_ref() == Some(&judged) {
            note_tree(cx, judged.task, Some(&tree))?;
        }
    }
    Ok(())
}

/// Records an auditor's verdict. The caller saves `run`.
pub fn verdict(cx: &mut Context, run: &mut RunRow, finding: Finding) -> Result<()> {
    let auditor = cx.db.get::<AgentRow>(run.agent)?.name;
    let passed = matches!(finding, Finding::Pass(_));
    run.signals.verdict = Some(passed);
    match finding {
        Finding::Pass(points) | Finding::Gaps(points) => {
            record(cx, run, EvidenceKind::Audit, passed, auditor, points, run.signals.judged_tree.clone())
        }
        // It is no evidence either way.
        Finding::CannotTell(points) => {
            posts::report(
                cx,
                PostRow::by_drover(run, cx.now, evidence::cannot_tell_post(&auditor, &points)),
            )?;
            run.signals.cannot_tell = Some(points);
            Ok(())
        }
    }
}

/// Turns an audit's pass into a failure if files changed during any attempt at it, or if its checkpoints could not
/// show that none did. A pass stands only for the files that were claimed. The caller saves `run`.
pub fn void_doubtful_pass(cx: &mut Context, run: &mut RunRow) -> Result<()> {
    if run.signals.verdict != Some(true) {
        return Ok(());
    }
    let mut earlier = cx.db.runs_of(run.task)?;
    earlier.retain(|other| other.id < run.id && other.start().is_some());
    let mut doubt = None;
    for attempt in [&*run].into_iter().chain(earlier.iter().rev().take_while(|other| other.is_audit())) {
        match attempt.files_changed {
            Some(0) => {}
            Some(_) => doubt = Some(evidence::CHANGED_IN_AUDIT),
            // With checkpoints turned off there is none before it either, and the user has chosen not to know.
            None if cx.db.checkpoint_of(attempt.id, Moment::Before)?.is_none() => {}
            None => doubt = doubt.or(Some(evidence::UNKNOWN_AFTER_AUDIT)),
        }
    }
    doubt.map_or(Ok(()), |why| verdict(cx, run, Finding::Gaps(why.to_owned())))
}
