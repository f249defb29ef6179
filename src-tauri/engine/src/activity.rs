//! Keeps each task's stored activity, its event history and its timeline up to date.

use drover_protocol::{Cause, Execution, FailureReason, GateState, HistoryKind, Hold, RunState};
use drover_rules::{
    activity::{self, AtGate, Ended, Facts, Phase, Question, Unfinished},
    deadline::STALLED_AFTER,
    timeline,
};
use drover_store::{AgentRow, Ending, HistoryRow, Json, RunRow, RuntimeRow, Stage, TaskRow};

use crate::{Result, automation::firing, context::Context, runtimes};

pub fn refresh_touched(cx: &mut Context) -> Result<()> {
    while let Some(id) = cx.touched.pop_first() {
        let Some(task) = cx.db.task(id)? else { continue };
        let runs = cx.db.unfinished_runs_of(id)?;
        let facts = facts(cx, &task, &runs)?;
        for (run, Unfinished { phase, .. }) in runs.iter().zip(&facts.unfinished) {
            if let Some(cause) = timeline::cause(phase, run.gated_awake.is_some(), task.hold) {
                cx.db.mark(run.id, cx.now, cause)?;
            }
        }
        let mut next = activity::of(&facts, Some(&task.activity), cx.now);
        if next == *task.activity {
            continue;
        }
        if !activity::same(&next, &task.activity) {
            if next.reason == Cause::DirectoryBusy.into() {
                next.message = activity::folder_wait(cx.view().holder_for(id)?);
            }
            cx.db.insert(HistoryRow {
                id: 0,
                task: id,
                at: cx.now,
                kind: HistoryKind::Activity,
                state: Some(next.state),
                reason: Some(Json(next.reason)),
                run: None,
                message: next.message.clone(),
            })?;
        }
        let task = TaskRow { activity: Json(next), updated_at: cx.now, ..task };
        cx.db.save(&task)?;
        firing::follow(cx, &task)?;
    }
    Ok(())
}

pub fn is_stalled(cx: &Context, run: &RunRow) -> bool {
    run.state == RunState::Running
        && run.gated_awake.is_none()
        && cx.awake - run.heartbeat_awake >= STALLED_AFTER
}

fn facts(cx: &Context, task: &TaskRow, unfinished: &[RunRow]) -> Result<Facts> {
    Ok(Facts {
        kind: task.kind,
        wakeups: cx.view().wakeups(Some(task.id))?.into_iter().map(|it| (it.words, it.next_at)).collect(),
        status: task.status,
        hold: task.hold,
        read_only: cx.settings(task)?.is_read_only(),
        taken_over: cx.db.is_taken_over(task.id)?,
        assigned: task.assignee.is_some() || task.team.is_some(),
        tally: task.tally.0.clone(),
        cap: cx.view().cap_in_the_way(task)?,
        midnight: (task.hold == Some(Hold::DailySpendCap))
            .then(|| cx.view().today())
            .transpose()?
            .map(|day| day.end),
        unfinished: unfinished.iter().map(|run| of_unfinished(cx, run)).collect::<Result<_>>()?,
        last: task.last_run.map(|run| of_ended(cx, cx.db.get(run)?)).transpose()?,
        gate: at_gate(cx, task)?,
        question: question(cx, task)?,
        approved_action: approved_action(cx, task)?,
    })
}

fn at_gate(cx: &Context, task: &TaskRow) -> Result<Option<AtGate>> {
    let Some(gate) = cx.db.waiting_gates_of(task.id)?.into_iter().next() else { return Ok(None) };
    let (agent, action) = (cx.view().agent_of(gate.run)?, gate.action.summary());
    Ok(Some(AtGate { id: gate.uuid, agent, action, why: gate.why, parked: gate.state == GateState::Parked }))
}

fn question(cx: &Context, task: &TaskRow) -> Result<Option<Question>> {
    let Some(notice) = cx.db.blocking_notice(task.id)? else { return Ok(None) };
    Ok(Some(Question { agent: cx.view().agent_of(notice.run)?, kind: notice.kind, text: notice.text }))
}

fn approved_action(cx: &Context, task: &TaskRow) -> Result<Option<String>> {
    let execution = match task.hold {
        Some(Hold::ApprovedActionFailed) => Execution::Failed,
        Some(Hold::ApprovedActionUnknown) => Execution::Unknown,
        _ => return Ok(None),
    };
    Ok(cx.db.last_approved(task.id, execution)?.map(|gate| gate.action.summary()))
}

fn of_unfinished(cx: &Context, run: &RunRow) -> Result<Unfinished> {
    let phase = match (run.state, run.start_at.zip(run.start_cause)) {
        _ if run.ending.is_some() => Phase::Stopping,
        _ if *run.stage == Stage::Checking => Phase::Checking,
        (RunState::Dispatched, _) if *run.stage == Stage::SettingUp => Phase::SettingUp,
        (RunState::Dispatched, _) => Phase::Starting,
        (RunState::Running, _) => Phase::Working { stalled: is_stalled(cx, run) },
        (RunState::Deferred, Some((until, cause))) => Phase::Deferred { until, cause },
        (RunState::WaitingLocalDirectory, _) => Phase::WaitingForFolder,
        _ => {
            let runtime: RuntimeRow = cx.db.get(run.runtime)?;
            let problem = runtimes::offline_problem(&runtime);
            problem.map_or(Phase::Queued, |problem| Phase::Offline { runtime: runtime.name, problem })
        }
    };
    Ok(Unfinished {
        agent: cx.db.get::<AgentRow>(run.agent)?.name,
        attempt: run.attempt,
        audit: run.audit,
        phase,
    })
}

fn of_ended(cx: &Context, run: RunRow) -> Result<Ended> {
    let guard = match run.ending.as_deref() {
        Some(Ending::Failed(failure)) => failure.guard,
        _ => None,
    };
    let (failure, cancelled_by) = match run.ending.map(|ending| ending.0) {
        None => (None, None),
        Some(Ending::Failed(failure)) => (Some((failure.reason, failure.words)), None),
        Some(Ending::Cancelled(by)) => (Some((FailureReason::Cancelled, String::new())), Some(by)),
    };
    let (agent, runtime): (AgentRow, RuntimeRow) = (cx.db.get(run.agent)?, cx.db.get(run.runtime)?);
    let evidence = cx.db.last_evidence(run.task)?.filter(|evidence| evidence.run == run.id);
    let evidence = evidence.map(|evidence| (evidence.kind, evidence.passed));
    Ok(Ended { evidence, run: run.uuid, agent: agent.name, kind: runtime.kind, failure, guard, cancelled_by })
}
