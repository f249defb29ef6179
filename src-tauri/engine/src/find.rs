//! Finds things by what the user typed, or says what there is instead.

use std::path::Path;

use drover_model::{NoticeId, RunRow, TaskRow};
use drover_protocol::{Problem, ProblemCode, Scope, TaskId, display::excerpt};
use drover_rules::text;
use drover_store::{
    AgentRow, AutomationRow, CheckpointRow, Db, GateRow, NoticeRow, Owner, ProjectRow, RuntimeRow, SkillRow,
    TeamRow,
};

use crate::Result;

fn not_found(what: &str, typed: &str, known: Vec<String>, command_to_add: &str) -> Problem {
    if known.is_empty() {
        return missing(what, typed, "Add one first.").with_command(command_to_add);
    }
    missing(what, typed, &format!("Choose from: {}.", excerpt(&known.join(", "), 300)))
}

fn missing(what: &str, typed: &str, advice: &str) -> Problem {
    Problem::new(ProblemCode::NotFound, format!("There is no {what} “{}”.", excerpt(typed, 200)), advice)
}

pub fn task(db: &Db, id: TaskId) -> Result<TaskRow> {
    db.task(id)?.ok_or_else(|| {
        Problem::new(
            ProblemCode::NotFound,
            format!("There is no task {id}."),
            "Check its number. It may have been deleted.",
        )
        .with_command("drover task list")
    })
}

fn by_prefix<T>(
    what: &str,
    typed: &str,
    command_to_list: &str,
    search: impl FnOnce(&str) -> drover_store::Result<Vec<T>>,
    id: impl Fn(&T) -> &str,
) -> Result<T> {
    let prefix = text::key(typed);
    let mut found = if prefix.is_empty() { Vec::new() } else { search(&prefix)? };
    match (found.pop(), found.pop()) {
        (Some(one), None) => Ok(one),
        (None, _) => Err(missing(what, typed, "Check its id.").with_command(command_to_list)),
        (Some(a), Some(b)) => Err(Problem::new(
            ProblemCode::Ambiguous,
            format!("More than one {what} starts with “{prefix}”, such as {} and {}.", id(&a), id(&b)),
            "Give more of the id.",
        )),
    }
}

pub fn run(db: &Db, typed: &str) -> Result<RunRow> {
    by_prefix("run", typed, "drover runs TASK", |prefix| db.runs_by_prefix(prefix), |run| &run.uuid.0)
}

pub fn gate(db: &Db, typed: &str) -> Result<GateRow> {
    by_prefix("gate", typed, "drover gates", |prefix| db.gates_by_prefix(prefix), |gate| &gate.uuid)
}

pub fn checkpoint(db: &Db, typed: &str) -> Result<CheckpointRow> {
    by_prefix(
        "checkpoint",
        typed,
        "drover checkpoints TASK",
        |prefix| db.checkpoints_by_prefix(prefix),
        |row| &row.uuid,
    )
}

pub fn notice(db: &Db, id: i64) -> Result<NoticeRow> {
    let advice = "Needs you lists those that still wait.";
    db.notice(NoticeId(id))?
        .ok_or_else(|| missing("unanswered question", &id.to_string(), advice).with_command("drover inbox"))
}

/// Finds a project by name, or by its real path.
pub fn project(db: &Db, typed: &str) -> Result<ProjectRow> {
    let (projects, key) = (db.projects()?, text::key(typed));
    let found = projects
        .iter()
        .find(|project| project.key == key || Path::new(&project.path) == Path::new(typed.trim()));
    found.cloned().ok_or_else(|| {
        let names = projects.into_iter().map(|project| project.name).collect();
        not_found("project", typed, names, "drover project add PATH")
    })
}

pub fn runtime(db: &Db, typed: &str) -> Result<RuntimeRow> {
    let runtimes: Vec<_> = db.runtimes()?.into_iter().filter(RuntimeRow::is_listed).collect();
    let key = text::key(typed);
    let named = |runtime: &&RuntimeRow| {
        runtime.key == key || runtime.kind.built_in().is_some_and(|cli| text::key(cli.title) == key)
    };
    runtimes.iter().find(named).cloned().ok_or_else(|| {
        not_found(
            "runtime",
            typed,
            runtimes.into_iter().map(|runtime| runtime.name).collect(),
            "drover doctor",
        )
    })
}

/// Finds an agent, which may be archived.
pub fn agent(db: &Db, typed: &str) -> Result<AgentRow> {
    let practice = db.practice_agent()?;
    if let Some(agent) = db.agent_by_key(&text::key(typed))?.filter(|agent| Some(agent.id) != practice) {
        return Ok(agent);
    }
    let names = db.agents()?.into_iter().filter(|agent| !agent.archived).map(|agent| agent.name).collect();
    Err(not_found("agent", typed, names, "drover agent add NAME --runtime claude"))
}

pub fn team(db: &Db, typed: &str) -> Result<TeamRow> {
    if let Some(team) = db.team_by_key(&text::key(typed))? {
        return Ok(team);
    }
    let names = db.teams()?.into_iter().map(|team| team.name).collect();
    Err(not_found("team", typed, names, "drover team add NAME --members A,B"))
}

pub fn automation(db: &Db, typed: &str) -> Result<AutomationRow> {
    let (rows, key) = (db.automations()?, text::key(typed));
    rows.iter().find(|row| row.key == key).cloned().ok_or_else(|| {
        let names = rows.into_iter().map(|row| row.name).collect();
        not_found("automation", typed, names, "drover automation add")
    })
}

pub fn skill(db: &Db, typed: &str) -> Result<SkillRow> {
    if let Some(skill) = db.skill_by_key(&text::key(typed))? {
        return Ok(skill);
    }
    let names = db.skills()?.into_iter().map(|skill| skill.name).collect();
    Err(not_found("skill", typed, names, "drover skill add FOLDER_OR_URL"))
}

pub fn owner(db: &Db, scope: &Scope) -> Result<Owner> {
    Ok(match scope {
        Scope::Global => Owner::default(),
        Scope::Project { project: name } => {
            Owner { project: Some(project(db, name)?.id), ..Owner::default() }
        }
        Scope::Task { task: id } => Owner::from(&task(db, *id)?),
    })
}
