//! Turns a name that the user has typed into an agent or a team that can be given work.

use drover_model::AssignedTo;
use drover_protocol::{Assignee, Change, Problem, ProblemCode, display::bare_name};
use drover_rules::text;
use drover_store::{AgentRow, Owner, RuntimeRow};

use crate::{
    Result,
    context::Context,
    find,
    records::{known_agents, runtimes},
};

/// Refuses a name that a team or another agent has.
pub fn claim_name(cx: &Context, agent: &AgentRow) -> Result<()> {
    if let Some(team) = cx.db.team_by_key(&agent.key)?.filter(|_| !agent.archived) {
        let message = format!("There is already a team called {}.", team.name);
        return Err(Problem::new(ProblemCode::AlreadyExists, message, "Choose another name."));
    }
    match cx.db.agent_by_key(&agent.key)? {
        Some(other) if !other.archived && !agent.archived && other.id != agent.id => Err(Problem::new(
            ProblemCode::AlreadyExists,
            format!("There is already an agent called {}.", other.name),
            "Choose another name, or edit that one.",
        )),
        _ => Ok(()),
    }
}

/// Stores an agent with nothing set but its name and its runtime.
pub fn new_agent(cx: &mut Context, name: &str, runtime: &RuntimeRow) -> Result<AgentRow> {
    let name = text::name(bare_name(name))?;
    let agent = AgentRow { key: text::key(&name), name, runtime: runtime.id, ..AgentRow::default() };
    claim_name(cx, &agent)?;
    cx.changes.insert(Change::Agents);
    Ok(cx.db.insert(agent)?)
}

/// Finds an agent that can be given work. A runtime's name makes an agent of that name if there is none.
pub fn usable(cx: &mut Context, name: &str) -> Result<AgentRow> {
    let name = bare_name(name);
    match find::agent(cx.db, name) {
        Ok(agent) if agent.archived => Err(Problem::refused(
            format!("The agent {} is archived.", agent.name),
            "Choose another, or restore it.",
        )
        .with_command(format!("drover agent restore {}", agent.name))),
        Ok(agent) => Ok(agent),
        Err(missing) => match known_agents::runtime(cx, name) {
            Ok(runtime) if runtime.key == text::key(name) => new_agent(cx, &runtime.name, &runtime),
            Ok(runtime) => usable(cx, &runtime.name),
            Err(problem) if problem.code == ProblemCode::NotFound => Err(missing),
            Err(problem) => Err(problem),
        },
    }
}

/// Finds who a task is given to: an agent, a team, or nobody.
pub fn resolve(cx: &mut Context, assignee: Assignee, owner: Owner) -> Result<AssignedTo> {
    if let Assignee::Agent { name } = &assignee
        && let Some(team) = cx.db.team_by_key(&text::key(bare_name(name)))?
    {
        return Ok(AssignedTo::Team(team.id));
    }
    Ok(agent_for(cx, assignee, owner)?.map_or(AssignedTo::Nobody, |agent| AssignedTo::Agent(agent.id)))
}

fn agent_for(cx: &mut Context, assignee: Assignee, owner: Owner) -> Result<Option<AgentRow>> {
    match assignee {
        Assignee::Nobody => Ok(None),
        Assignee::Agent { name } => usable(cx, &name).map(Some),
        Assignee::Default => {
            runtimes::heartbeat(cx)?;
            if let Some(agent) = cx.view().default_agent(owner)? {
                return Ok(Some(agent));
            }
            // One that is signed out would only fail, so it comes last.
            let online = cx.db.runtimes()?.into_iter().filter(RuntimeRow::can_be_default);
            let best = online.min_by_key(|runtime| runtime.health.problem.is_some());
            usable(cx, &best.ok_or_else(|| cx.view().no_default_runtime())?.name).map(Some)
        }
    }
}
