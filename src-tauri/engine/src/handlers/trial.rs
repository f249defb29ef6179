//! Tries a runtime out with a hidden task, which is deleted when it ends. `drover_rules::trial` has its script.

use drover_model::{AssignedTo, RunRow, TaskRow};
use drover_protocol::{
    AddTask, Author, Change, DeleteTask, Priority, Problem, ProblemCode, SendMessage, Spend, TaskKind, Trial,
    TrialState, TryRuntime,
};
use drover_rules::{
    runtime,
    trial::{self, Next, Record},
};
use drover_store::{AgentRow, Json, Owner, RuntimeRow, TrialRow};

use super::{message, task};
use crate::{
    Result,
    context::Context,
    records::{known_agents, runtimes, sandbox_probe, tasks},
};

/// How much of the first run's transcript is read. A run that follows the prompt has a few dozen events.
const EVENTS_MAX: u32 = 5000;
const TEXT_BYTES_MAX: usize = 4000;

/// Returns the id of the trial's row.
pub fn start(cx: &mut Context, TryRuntime { runtime }: TryRuntime) -> Result<i64> {
    let runtime = known_agents::runtime(cx, &runtime)?;
    let earlier = cx.db.trial_of(runtime.id)?;
    if let Some(running) = earlier.as_ref().filter(|row| row.trial.state == TrialState::Running) {
        return Ok(running.id);
    }
    sandbox_probe::probe_if_failing(cx)?;
    runtimes::require_online(cx, runtime.id)?;
    let agent = set_up_agent(cx, &runtime, earlier.as_ref())?;
    let command = AddTask {
        title: Some(format!("A trial of {}", runtime::title(&runtime.name, runtime.kind))),
        body: Some(trial::prompt(runtime.kind)),
        priority: Some(Priority::Urgent),
        settings: Some(trial::SETTINGS.map(|(key, value)| (key, value.to_owned())).into()),
        ..AddTask::default()
    };
    let task = task::create(cx, command, TaskKind::Trial, None)?;
    cx.update_task(task.id, |task| task.assignee = AssignedTo::Agent(agent.id))?;
    tasks::request_run(cx, task.id, task::assignment(None))?;
    let trial = Json(Trial {
        runtime: runtime.name,
        task: task.id,
        state: TrialState::Running,
        findings: Vec::new(),
        problem: None,
        sandbox: cx.settings(&task)?.is_sandboxed(),
        spend: Spend::default(),
        started_at: cx.now,
    });
    cx.changes.insert(Change::Runtimes);
    Ok(match earlier {
        Some(row) => cx.db.save(&TrialRow { trial, ..row }).map(|()| row.id)?,
        None => cx.db.insert(TrialRow { id: 0, runtime: runtime.id, agent: agent.id, trial })?.id,
    })
}

/// Gives the trial's agent the model, variables and arguments of the user's own on that runtime, as those may be what
/// signs it in. It gets no instructions, skills or fallback.
fn set_up_agent(cx: &Context, runtime: &RuntimeRow, earlier: Option<&TrialRow>) -> Result<AgentRow> {
    let default = cx.view().default_agent(Owner::default())?;
    let mut own = default.into_iter().chain(cx.view().agents_in_use()?);
    let AgentRow { model, env, args, .. } = own.find(|agent| agent.runtime == runtime.id).unwrap_or_default();
    let agent = AgentRow {
        name: format!("{} (trial)", runtime.name),
        // No name has a key that starts with a space, so it cannot be named or clash with one of the user's.
        key: format!(" trial of {}", runtime.key),
        runtime: runtime.id,
        model,
        env,
        args,
        ..AgentRow::default()
    };
    let Some(earlier) = earlier else { return Ok(cx.db.insert(agent)?) };
    let agent = AgentRow { id: earlier.agent, ..agent };
    cx.db.save(&agent)?;
    Ok(agent)
}

/// Takes on each trial whose task has come to rest. Says whether there was one.
pub fn advance(cx: &mut Context) -> Result<bool> {
    for row in cx.db.running_trials()? {
        let task: TaskRow = cx.db.get(row.trial.task)?;
        if cx.db.is_taken_over(task.id)? {
            continue;
        }
        let runs = cx.db.runs_of(task.id)?;
        let activity = cx.activities.get(&task.id).unwrap_or(&task.standing.activity);
        let next = if task.deleted {
            Next::End(Some(Problem::new(ProblemCode::Stopped, "Its task was deleted.", "Try it again.")))
        } else {
            trial::next(&runs, activity, cx.db.get::<RuntimeRow>(row.runtime)?.kind)
        };
        match next {
            Next::Wait => continue,
            Next::End(problem) => end(cx, row, &task, &runs, problem)?,
            Next::SendSecondMessage => {
                let second = SendMessage::new(task.id, trial::SECOND_MESSAGE);
                if let Err(problem) = cx.attempt(|cx| message::send(cx, second))? {
                    end(cx, row, &task, &runs, Some(problem))?;
                }
            }
        }
        return Ok(true);
    }
    Ok(false)
}

/// Records what has worked, and removes the rest. What it spent stays in the usage totals.
fn end(
    cx: &mut Context,
    mut row: TrialRow,
    task: &TaskRow,
    runs: &[RunRow],
    problem: Option<Problem>,
) -> Result<()> {
    let mut entries = Vec::new();
    if let Some(first) = runs.first() {
        let events = cx.db.events(first.id, (0, u32::MAX), false, EVENTS_MAX, TEXT_BYTES_MAX)?;
        entries.extend(events.into_iter().map(|event| event.entry));
    }
    let gate = cx.db.irreversible_actions(task.id, Default::default(), 1)?.pop();
    let findings = trial::findings(&Record {
        runs,
        entries: &entries,
        gated: gate.and_then(|gate| gate.execution),
        posted: cx.db.posts(task.id)?.iter().any(|post| post.author == Author::Agent && post.kind.is_some()),
    });
    let has_passed = findings.iter().all(|finding| finding.worked);
    row.trial.state = if has_passed { TrialState::Passed } else { TrialState::Failed };
    row.trial.findings = findings;
    row.trial.problem = problem;
    row.trial.spend = cx.view().task(task.clone())?.spend;
    cx.db.save(&row)?;
    // Its copy of the user's variables must not outlast the originals.
    cx.db.save(&AgentRow { env: Json::default(), ..cx.db.get(row.agent)? })?;
    cx.changes.insert(Change::Runtimes);
    if !task.deleted {
        task::delete(cx, DeleteTask { task: task.id })?;
    }
    Ok(())
}
