//! Keeps track of which runtimes are online.

use std::path::Path;

use drover_model::RuntimeId;
use drover_protocol::{BUILT_IN, Change, Health, RuntimeKind};
use drover_rules::text;
use drover_store::{Json, Origin, RuntimeRow};

use super::known_agents;
use crate::{Result, context::Context, io::Effect, view::offline_problem};

pub fn new_row(name: &str, kind: RuntimeKind, program: &str) -> RuntimeRow {
    RuntimeRow {
        id: RuntimeId::default(),
        name: name.to_owned(),
        key: text::key(name),
        kind,
        origin: Json(Origin::Own),
        program: program.to_owned(),
        args: Json::default(),
        enabled: true,
        removed: false,
        path: None,
        offline_awake: None,
        probing: false,
        health: Json::default(),
        checked_at: None,
    }
}

pub fn start(cx: &mut Context) -> Result<()> {
    let known = cx.db.runtimes()?;
    for cli in BUILT_IN.iter().filter(|cli| !known.iter().any(|runtime| runtime.kind == cli.kind)) {
        cx.db.insert(new_row(cli.kind.code(), cli.kind, cli.kind.code()))?;
    }
    known_agents::look_for_all(cx)?;
    check_all(cx, Probe::Routine)
}

/// When to ask a CLI about its health, besides when it has just appeared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Probe {
    No,
    /// Soon. What it said last time serves until then.
    Routine,
    Now,
}

pub fn probe_all(cx: &mut Context) -> Result<()> {
    known_agents::look_for_all(cx)?;
    check_all(cx, Probe::Now)
}

pub fn heartbeat(cx: &mut Context) -> Result<()> {
    check_all(cx, Probe::No)
}

fn check_all(cx: &mut Context, probe: Probe) -> Result<()> {
    let runtimes = cx.db.runtimes()?;
    cx.disk
        .need_programs(runtimes.iter().filter(|row| row.is_looked_for()).map(|row| row.program.as_str()))?;
    runtimes.into_iter().try_for_each(|runtime| check(cx, runtime, probe).map(drop))
}

/// Looks for the executable, which starts no process, and saves what has changed.
pub fn check(cx: &mut Context, mut runtime: RuntimeRow, probe: Probe) -> Result<RuntimeRow> {
    let found = match runtime.kind {
        _ if runtime.removed => None,
        RuntimeKind::Practice => Some(cx.host.own_program()),
        _ => cx.disk.program(&runtime.program)?,
    };
    let path = found.as_ref().map(|path| path.to_string_lossy().into_owned());
    let online = runtime.enabled && path.is_some();
    // A program that has shown itself to be another is asked again only by `drover doctor`, or once it has moved.
    let is_settled =
        probe == Probe::No || (probe == Probe::Routine && runtime.known().is_some() && !runtime.is_listed());
    if is_settled && path == runtime.path && online == runtime.is_online() {
        return Ok(runtime);
    }
    if let Some(known) = runtime.known() {
        runtime.args = Json(known.args.iter().map(|&arg| arg.to_owned()).collect());
    }
    if path.is_none() && runtime.path.is_some() {
        known_agents::note_presence(cx, &mut runtime, false)?;
    }
    let was = offline_problem(&cx.db.get(runtime.id)?);
    if path != runtime.path {
        runtime.health = Json::default();
    }
    runtime.offline_awake = (!online).then(|| runtime.offline_awake.unwrap_or(cx.awake));
    runtime.path = path;
    runtime.probing = online;
    runtime.checked_at = Some(cx.now);
    if let Some(program) = found.filter(|_| online) {
        // `drover doctor` tells of a task that is added in its terminal.
        let terminal_env =
            cx.terminal.as_ref().map(|terminal| terminal.variables.clone()).unwrap_or_default();
        let can_wait =
            probe == Probe::Routine && runtime.health.version.is_some() && runtime.health.problem.is_none();
        cx.effects.push(Effect::Probe {
            runtime: runtime.id,
            kind: runtime.kind,
            known: runtime.known(),
            program,
            terminal_env,
            can_wait,
        });
    } else if runtime.path.is_none() {
        runtime.health.problem = cx.host.login_shell_problem();
    }
    cx.db.save(&runtime)?;
    cx.changes.extend([Change::Runtimes, Change::Agents]);
    if offline_problem(&runtime) != was {
        cx.touch_all(cx.db.tasks_with_runs_on(runtime.id)?);
    }
    Ok(runtime)
}

pub fn probed(cx: &mut Context, runtime: RuntimeId, program: &Path, health: Health) -> Result<()> {
    let mut runtime: RuntimeRow = cx.db.get(runtime)?;
    if runtime.path.as_deref().map(Path::new) == Some(program) {
        known_agents::note_presence(cx, &mut runtime, health.version.is_some())?;
        cx.db.save(&RuntimeRow {
            health: Json(health),
            probing: false,
            checked_at: Some(cx.now),
            ..runtime
        })?;
        cx.changes.insert(Change::Runtimes);
    }
    Ok(())
}

/// Refuses a runtime that is offline. It looks again first, as the user may have installed it a moment ago.
pub fn require_online(cx: &mut Context, runtime: RuntimeId) -> Result<()> {
    let runtime = check(cx, cx.db.get(runtime)?, Probe::No)?;
    offline_problem(&runtime).map_or(Ok(()), Err)
}
