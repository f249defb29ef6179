//! Adding, editing and removing runtimes.

use drover_model::{Stage, StopReason};
use drover_protocol::{
    AddRuntime, Change, EditRuntime, FailureReason, LiftHold, Problem, ProblemCode, RemoveRuntime,
    RuntimeKind, session::Failure,
};
use drover_rules::text;
use drover_store::{AgentRow, Json, Origin, RuntimeRow};

use crate::{
    Result,
    context::Context,
    find,
    records::{known_agents, providers, runtimes},
    runs,
};

/// Reads a program as typed. A bare name stays one, so that it follows the PATH.
fn program(cx: &Context, typed: &str) -> Result<String> {
    text::argument(typed)?;
    let path = cx.host.expand(typed.trim());
    if !path.is_absolute() && path.components().count() != 1 {
        return Err(Problem::invalid(
            format!("“{typed}” is neither a command's name nor a full path."),
            "Give the name of a command on the PATH, or its full path.",
        ));
    }
    Ok(path.to_string_lossy().into_owned())
}

pub fn add(cx: &mut Context, AddRuntime { name, command }: AddRuntime) -> Result<RuntimeRow> {
    let Some((first, args)) = command.split_first() else {
        return Err(Problem::invalid(
            "The command is empty.",
            "Give the command that starts the agent in ACP mode.",
        ));
    };
    args.iter().try_for_each(|arg| text::argument(arg))?;
    let new = runtimes::new_row(&text::name(&name)?, RuntimeKind::Acp, &program(cx, first)?);
    let new = RuntimeRow { args: Json(args.to_vec()), ..new };
    let runtime = match cx.db.runtimes()?.into_iter().find(|runtime| runtime.key == new.key) {
        None => cx.db.insert(new)?,
        // The user's own command takes the place of one that Drover has found.
        Some(old) if old.removed || old.known().is_some() => RuntimeRow { id: old.id, ..new },
        Some(old) => {
            let message = format!("There is already a runtime called {}.", old.name);
            return Err(Problem::new(ProblemCode::AlreadyExists, message, "Choose another name."));
        }
    };
    runtimes::check(cx, runtime, runtimes::Probe::Now)
}

pub fn edit(cx: &mut Context, EditRuntime { runtime, enabled, path }: EditRuntime) -> Result<RuntimeRow> {
    let mut runtime = match known_agents::row_named(cx, &runtime)? {
        Some(row) => RuntimeRow { origin: Json(Origin::Found), ..row },
        None => find::runtime(cx.db, &runtime)?,
    };
    if let Some(path) = path {
        runtime.program = match (path.trim(), runtime.usual_program()) {
            ("", Some(usual)) => usual.to_owned(),
            (path, _) => program(cx, path)?,
        };
    }
    runtime.enabled = enabled.unwrap_or(runtime.enabled);
    if !runtime.enabled {
        cut_off(cx, &runtime, "turned off")?;
    }
    runtimes::check(cx, runtime, runtimes::Probe::Now)
}

pub fn remove(cx: &mut Context, RemoveRuntime { runtime, replacement }: RemoveRuntime) -> Result<RuntimeRow> {
    let runtime = find::runtime(cx.db, &runtime)?;
    if runtime.usual_program().is_some() {
        return Err(Problem::refused(
            format!("{} is built in, so it cannot be removed.", runtime.name),
            "Turn it off instead.",
        )
        .with_command(format!("drover runtime disable {}", runtime.name)));
    }
    if let Some(name) = replacement {
        let new = find::runtime(cx.db, &name)?;
        if new.id == runtime.id {
            return Err(Problem::invalid(
                format!("{} cannot replace itself.", new.name),
                "Name another runtime.",
            ));
        }
        for agent in cx.db.agents()?.into_iter().filter(|agent| agent.runtime == runtime.id) {
            cx.db.save(&AgentRow { runtime: new.id, ..agent })?;
        }
        providers::requeue_held_runs(cx)?;
        cx.touch_all(cx.db.tasks_with_runs_on(runtime.id)?);
        cx.changes.insert(Change::Agents);
    }
    cut_off(cx, &runtime, "removed")?;
    runtimes::check(cx, RuntimeRow { removed: true, ..runtime }, runtimes::Probe::Now)
}

/// Stops the runs on a runtime that has gone. One whose check has begun needs its runtime no more.
fn cut_off(cx: &mut Context, runtime: &RuntimeRow, how: &str) -> Result<()> {
    for run in cx.db.active_runs()? {
        if run.runtime == runtime.id && run.require_active()?.stage != Stage::Checking {
            let words = format!("The runtime {} was {how} while this run was working.", runtime.name);
            runs::stop(cx, run.id, StopReason::Failed(Failure::new(FailureReason::RuntimeOffline, words)))?;
        }
    }
    Ok(())
}

/// Lifts the hold on an agent's provider, or on all the accounts of a runtime.
pub fn lift_hold(cx: &mut Context, LiftHold { provider }: LiftHold) -> Result<()> {
    if let Ok(agent) = find::agent(cx.db, &provider) {
        return providers::lift_for(cx, &agent);
    }
    let runtime = find::runtime(cx.db, &provider)?;
    providers::lift_where(cx, |row| row.runtime == runtime.id)
}
