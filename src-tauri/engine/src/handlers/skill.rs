//! Skills, and the agents that have them. Reading a source is slow, so adding one is a job.

use std::collections::BTreeMap;

use drover_model::{AgentId, JobId};
use drover_protocol::display::bare_name;
use drover_protocol::{
    AddSkill, AttachSkill, Change, Problem, ProblemCode, RemoveSkill, SkillHeader, SkillJob, SkillSource,
    folder::{Done, Job},
};
use drover_rules::{skill, text};
use drover_store::{Json, SkillRow};
use serde_json::json;

use super::assignee;
use crate::{Result, context::Context, find, io::Effect, records::jobs};

pub fn add(cx: &mut Context, add: AddSkill) -> Result<()> {
    let source = skill::source(&add, |path| cx.host.expand(path))?;
    let agents = add.agents.iter().map(|name| Ok(assignee::usable(cx, name)?.id.0)).collect::<Result<_>>()?;
    jobs::ask(cx, jobs::draft_global(Job::Skill(SkillJob::Read { source, agents })))
}

pub fn done(cx: &mut Context, id: JobId, job: &SkillJob, result: Result<Done>) -> Result<()> {
    let SkillJob::Read { source, agents } = job else { return Ok(()) };
    let added = match result {
        Ok(Done::Skill(Some(header))) => {
            keep(cx, header, source, &Vec::from_iter(agents.iter().copied().map(AgentId)))?
        }
        Ok(done) => Err(Problem::internal(format!("a skill was read as {done:?}"))),
        Err(problem) => Err(problem),
    };
    let reply = added.and_then(|row| Ok(json!(cx.view().skill(row)?)));
    cx.effects.push(Effect::Reply { job: id, reply });
    Ok(())
}

/// Stores a skill that has been read. The outer error is the engine's own.
fn keep(
    cx: &mut Context,
    header: SkillHeader,
    source: &SkillSource,
    agents: &[AgentId],
) -> Result<Result<SkillRow>> {
    let SkillHeader { name, description } = header;
    let key = text::key(&name);
    let same = cx.db.skills()?.into_iter().find(|row| *row.source == *source);
    if let Some(other) = cx.db.skill_by_key(&key)?.filter(|other| *other.source != *source) {
        if same.is_none() {
            forget(cx, source.clone())?;
        }
        let message = format!("There is already a skill called {}, from {}.", other.name, *other.source);
        let problem = Problem::new(ProblemCode::AlreadyExists, message, "Remove that one first.");
        return Ok(Err(problem.with_command(format!("drover skill remove {}", other.name))));
    }
    let mut row =
        SkillRow { id: 0, name, key, description, source: Json(source.clone()), agents: Json::default() };
    row = match same {
        Some(same) => SkillRow { id: same.id, agents: same.agents, ..row },
        None => cx.db.insert(row)?,
    };
    set_attached(cx, row, agents, true).map(Ok)
}

fn set_attached(cx: &mut Context, mut row: SkillRow, agents: &[AgentId], attached: bool) -> Result<SkillRow> {
    row.agents.retain(|agent| !agents.contains(agent));
    if attached {
        row.agents.extend(agents);
    }
    cx.db.save(&row)?;
    cx.changes.insert(Change::Agents);
    Ok(row)
}

pub fn attach(cx: &mut Context, AttachSkill { skill, agents, attached }: AttachSkill) -> Result<SkillRow> {
    let row = find::skill(cx.db, &skill)?;
    let id = |name: &String| {
        Ok(if attached { assignee::usable(cx, name)?.id } else { find::agent(cx.db, bare_name(name))?.id })
    };
    let agents = agents.iter().map(id).collect::<Result<Vec<_>>>()?;
    set_attached(cx, row, &agents, attached)
}

pub(super) fn set_for(cx: &mut Context, agent: AgentId, skills: BTreeMap<String, bool>) -> Result<()> {
    for (name, attached) in skills {
        set_attached(cx, find::skill(cx.db, &name)?, &[agent], attached)?;
    }
    Ok(())
}

pub fn remove(cx: &mut Context, RemoveSkill { skill }: RemoveSkill) -> Result<SkillRow> {
    let row = find::skill(cx.db, &skill)?;
    cx.db.remove_skill(row.id)?;
    forget(cx, row.source.0.clone())?;
    cx.changes.insert(Change::Agents);
    Ok(row)
}

fn forget(cx: &mut Context, source: SkillSource) -> Result<()> {
    jobs::begin(cx, jobs::draft_global(Job::Skill(SkillJob::Forget { source })))
}
