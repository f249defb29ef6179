//! From a claim of done to its verdict.

use drover_protocol::{EvidenceKind, NoticeKind, PostKind, Problem, RunState, SettingKey, Trigger};
use drover_rules::evidence::{self, Finding};
use drover_store::{AgentRow, EvidenceRow, PostRow, RunRow, TaskRow};

use crate::{Result, context::Context, notice, provider::Providers, run::create, view::provider_of};

/// Keeps the evidence with the task, and tells the thread.
pub fn record(
    cx: &mut Context,
    run: &RunRow,
    kind: EvidenceKind,
    passed: bool,
    source: String,
    text: String,
) -> Result<()> {
    if cx.db.task(run.task)?.is_none() {
        return Ok(());
    }
    tell_thread(cx, run, evidence::post(kind, passed, &source, &text))?;
    cx.db.insert(EvidenceRow {
        id: 0,
        task: run.task,
        run: run.id,
        kind,
        passed,
        at: cx.now,
        source,
        text,
    })?;
    Ok(())
}

fn tell_thread(cx: &mut Context, run: &RunRow, text: String) -> Result<()> {
    cx.db.insert(PostRow { kind: Some(PostKind::Report), ..PostRow::by_drover(run, cx.now, text) })?;
    cx.touch(run.task);
    Ok(())
}

/// `run` has claimed that the task is done, and has been through the check if there is one.
pub fn claimed(cx: &mut Context, run: &RunRow, task: &TaskRow) -> Result<()> {
    let checked = cx.db.last_evidence(task.id)?.filter(|evidence| evidence.run == run.id);
    if checked.is_none() && cx.settings(task)?.text(SettingKey::CheckCommand).is_some() {
        // Something came between the claim and its check, so it has to be made again.
        return super::next_turn(cx, task.id);
    }
    let passed = checked.is_none_or(|check| check.passed);
    if !passed || cx.settings(task)?.text(SettingKey::AuditByAgent).is_none() {
        return conclude(cx, task, passed);
    }
    let draft = create::draft(cx, task.id, &auditor(cx, run, task)?, Trigger::Audit);
    create::add(cx, create::keeping_folder(draft, run)).map(drop)
}

/// Whether the claim that `audit` was to judge still stands: no work has begun since, and none is about to.
pub fn is_current(cx: &Context, audit: &RunRow) -> Result<bool> {
    let outdates = |run: &RunRow| {
        let judged = run.audit && run.state == RunState::Completed;
        let worked = !run.audit && (run.started_at.is_some() || run.state.is_pending());
        run.id > audit.id && (judged || worked)
    };
    Ok(!cx.db.runs_of(audit.task)?.iter().any(outdates))
}

/// A member on another provider if one is free, else the agent that made the claim.
fn auditor(cx: &Context, claim: &RunRow, task: &TaskRow) -> Result<AgentRow> {
    let (claimant, providers): (AgentRow, _) = (cx.db.get(claim.agent)?, Providers::load(cx)?);
    let (members, able) = (cx.view().members(task)?, cx.view().stand_ins(task, [])?);
    for member in
        members.iter().filter(|member| able.contains(member) && provider_of(member) != provider_of(&claimant))
    {
        if providers.is_free(cx, member, task)? {
            return Ok(member.clone());
        }
    }
    Ok(members.into_iter().next().filter(|_| claimant.archived).unwrap_or(claimant))
}

/// Refuses a verdict from a run that has none to give.
pub fn expect_verdict(run: &RunRow) -> Result<()> {
    if !run.audit {
        return Err(Problem::refused("Only the auditor gives a verdict.", "Carry on with the task."));
    }
    if run.said.verdict.is_some() {
        return Err(Problem::refused("You have given your verdict.", "End your turn."));
    }
    Ok(())
}

pub fn verdict(cx: &mut Context, run: &mut RunRow, finding: Finding) -> Result<()> {
    let (auditor, passed) = (cx.db.get::<AgentRow>(run.agent)?.name, matches!(finding, Finding::Pass(_)));
    run.said.verdict = Some(passed);
    match finding {
        Finding::Pass(points) | Finding::Gaps(points) => {
            record(cx, run, EvidenceKind::Audit, passed, auditor, points)
        }
        // It is no evidence either way.
        Finding::CannotTell(points) => {
            tell_thread(cx, run, evidence::cannot_tell_post(&auditor, &points))?;
            run.said.cannot_tell = Some(points);
            Ok(())
        }
    }
}

/// `run` has given its verdict. A pass stands only for the files that were claimed and checked.
pub fn audited(cx: &mut Context, run: &RunRow, task: &TaskRow) -> Result<()> {
    if let Some(points) = &run.said.cannot_tell
        && !cx.db.has_waiting_messages(task.id)?
    {
        return notice::open(cx, run, NoticeKind::Question, evidence::cannot_tell_question(points)).map(drop);
    }
    let runs = cx.db.runs_of(task.id)?;
    let mut audits = runs.iter().rev().filter(|run| run.started_at.is_some()).take_while(|run| run.audit);
    let passed = run.said.verdict == Some(true);
    let void = passed && audits.any(|audit| audit.files_changed.is_some_and(|files| files > 0));
    if void {
        let auditor = cx.db.get::<AgentRow>(run.agent)?.name;
        record(cx, run, EvidenceKind::Audit, false, auditor, evidence::CHANGED_IN_AUDIT.to_owned())?;
    }
    conclude(cx, task, passed && !void)
}

/// Ends the loop, or reopens it.
fn conclude(cx: &mut Context, task: &TaskRow, passed: bool) -> Result<()> {
    cx.update_task(task.id, |task| {
        (task.tally.passed, task.tally.reopened) = (passed, if passed { 0 } else { task.tally.reopened + 1 });
    })?;
    if passed {
        crate::wakeup::drop_where(cx, task.id, |wakeup| wakeup.run.is_some())?;
    }
    let goes_on = (!passed && cx.settings(task)?.is_loop()) || cx.db.has_waiting_messages(task.id)?;
    if goes_on { super::next_turn(cx, task.id) } else { Ok(()) }
}
