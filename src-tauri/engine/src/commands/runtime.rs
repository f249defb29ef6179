use drover_protocol::{
    AddRuntime, EditRuntime, FailureReason, Problem, ProblemCode, RemoveRuntime, RuntimeKind,
    session::Failure,
};
use drover_rules::text;
use drover_store::{Ending, Json, RuntimeRow, Stage};

use crate::{Result, context::Context, find, run, runtimes};

/// A bare name stays one, so that it follows the PATH.
fn program(cx: &Context, typed: &str) -> Result<String> {
    text::argument(typed)?;
    let path = cx.world.expand(typed.trim());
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
        Some(old) if old.removed => RuntimeRow { id: old.id, ..new },
        Some(old) => {
            let message = format!("There is already a runtime called {}.", old.name);
            return Err(Problem::new(ProblemCode::AlreadyExists, message, "Choose another name."));
        }
    };
    runtimes::check(cx, runtime, true)
}

pub fn edit(cx: &mut Context, EditRuntime { runtime, enabled, path }: EditRuntime) -> Result<RuntimeRow> {
    let mut runtime = find::runtime(cx.db, &runtime)?;
    if let Some(path) = path {
        runtime.program = match (path.trim(), runtime.kind.built_in()) {
            ("", Some(cli)) => cli.kind.code().to_owned(),
            (path, _) => program(cx, path)?,
        };
    }
    runtime.enabled = enabled.unwrap_or(runtime.enabled);
    if !runtime.enabled {
        cut_off(cx, &runtime, "turned off")?;
    }
    runtimes::check(cx, runtime, true)
}

pub fn remove(cx: &mut Context, RemoveRuntime { runtime }: RemoveRuntime) -> Result<RuntimeRow> {
    let runtime = find::runtime(cx.db, &runtime)?;
    if runtime.kind.built_in().is_some() {
        return Err(Problem::refused(
            format!("{} is built in, so it cannot be removed.", runtime.name),
            format!("Turn it off with `drover runtime disable {}`.", runtime.name),
        ));
    }
    cut_off(cx, &runtime, "removed")?;
    runtimes::check(cx, RuntimeRow { removed: true, ..runtime }, true)
}

/// A run whose check has begun needs its runtime no more.
fn cut_off(cx: &mut Context, runtime: &RuntimeRow, how: &str) -> Result<()> {
    for run in cx
        .db
        .started_runs()?
        .into_iter()
        .filter(|run| run.runtime == runtime.id && *run.stage != Stage::Checking)
    {
        let words = format!("The runtime {} was {how} while this run was working.", runtime.name);
        run::end::stop(cx, run, Ending::Failed(Failure::new(FailureReason::RuntimeOffline, words)))?;
    }
    Ok(())
}
