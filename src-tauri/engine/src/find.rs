//! Finds things by what the user typed, or says what there is instead.

use std::path::Path;

use drover_protocol::{Problem, ProblemCode, Scope, TaskId, display::excerpt};
use drover_rules::text;
use drover_store::{AgentRow, Db, Owner, ProjectRow, RunRow, RuntimeRow, TaskRow};

use crate::Result;

fn not_found(what: &str, typed: &str, known: Vec<String>, otherwise: &str) -> Problem {
    let advice = match known.as_slice() {
        [] => otherwise.to_owned(),
        known => format!("Choose from: {}.", excerpt(&known.join(", "), 300)),
    };
    Problem::new(ProblemCode::NotFound, format!("There is no {what} “{}”.", excerpt(typed, 200)), advice)
}

pub fn task(db: &Db, id: TaskId) -> Result<TaskRow> {
    db.task(id)?.ok_or_else(|| {
        Problem::new(
            ProblemCode::NotFound,
            format!("There is no task {id}."),
            "`drover task list` shows them all.",
        )
    })
}

pub fn run(db: &Db, typed: &str) -> Result<RunRow> {
    let prefix = text::key(typed);
    let mut found = if prefix.is_empty() { Vec::new() } else { db.runs_by_prefix(&prefix)? };
    match (found.pop(), found.pop()) {
        (Some(run), None) => Ok(run),
        (None, _) => Err(not_found("run", typed, Vec::new(), "`drover runs TASK` lists a task's runs.")),
        (Some(a), Some(b)) => Err(Problem::new(
            ProblemCode::Ambiguous,
            format!("More than one run starts with “{prefix}”, such as {} and {}.", a.uuid, b.uuid),
            "Give more of the id.",
        )),
    }
}

/// By name, or by its real path.
pub fn project(db: &Db, typed: &str) -> Result<ProjectRow> {
    let (projects, key) = (db.projects()?, text::key(typed));
    let found = projects
        .iter()
        .find(|project| project.key == key || Path::new(&project.path) == Path::new(typed.trim()));
    found.cloned().ok_or_else(|| {
        let names = projects.into_iter().map(|project| project.name).collect();
        not_found("project", typed, names, "Add one with `drover project add PATH`.")
    })
}

pub fn runtime(db: &Db, typed: &str) -> Result<RuntimeRow> {
    let runtimes: Vec<_> = db.runtimes()?.into_iter().filter(|runtime| !runtime.removed).collect();
    let key = text::key(typed);
    let named = |runtime: &&RuntimeRow| {
        runtime.key == key || runtime.kind.built_in().is_some_and(|cli| text::key(cli.title) == key)
    };
    runtimes.iter().find(named).cloned().ok_or_else(|| {
        not_found(
            "runtime",
            typed,
            runtimes.into_iter().map(|runtime| runtime.name).collect(),
            "Run `drover doctor`.",
        )
    })
}

/// An archived one too.
pub fn agent(db: &Db, typed: &str) -> Result<AgentRow> {
    if let Some(agent) = db.agent_by_key(&text::key(typed))? {
        return Ok(agent);
    }
    let names = db.agents()?.into_iter().filter(|agent| !agent.archived).map(|agent| agent.name).collect();
    Err(not_found("agent", typed, names, "Add one with `drover agent add NAME --runtime claude`."))
}

pub fn owner(db: &Db, scope: &Scope) -> Result<Owner> {
    Ok(match scope {
        Scope::Global => Owner::default(),
        Scope::Project { project: name } => Owner { project: Some(project(db, name)?.id), task: None },
        Scope::Task { task: id } => Owner::from(&task(db, *id)?),
    })
}
