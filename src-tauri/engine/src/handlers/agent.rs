//! Adding and editing agents.

use drover_protocol::{AddAgent, AgentFields, Change, EditAgent, Problem, SettingKey, display::bare_name};
use drover_rules::text;
use drover_store::{AgentRow, Json};

use super::{
    assignee::{claim_name, new_agent, usable},
    replace, skill,
};
use crate::{
    Result,
    context::Context,
    find,
    records::{known_agents, providers},
};

fn set_fields(cx: &mut Context, mut agent: AgentRow, fields: AgentFields) -> Result<AgentRow> {
    let AgentFields { model, effort, instructions, env, args, max_concurrent_runs, fallback, skills } =
        fields;
    skill::set_for(cx, agent.id, skills.unwrap_or_default())?;
    if let Some(name) = fallback {
        agent.fallback = if name.trim().is_empty() { None } else { Some(usable(cx, &name)?.id) };
        if agent.fallback == Some(agent.id) {
            return Err(Problem::invalid(
                format!("{} cannot be its own fallback.", agent.name),
                "Name an agent on another provider.",
            ));
        }
    }
    if let Some(model) = model {
        agent.model = text::model(&model)?;
    }
    if let Some(effort) = effort {
        agent.effort = text::effort(&effort)?;
    }
    if let Some(instructions) = instructions {
        cx.db.set_instructions(agent.id, &text::prose("text of the instructions", &instructions)?)?;
    }
    for (name, value) in env.unwrap_or_default() {
        let name = text::variable(&name, value.as_deref().unwrap_or_default())?;
        agent.env.remove(&name);
        agent.env.extend(value.map(|value| (name, value)));
    }
    if let Some(args) = args {
        args.iter().try_for_each(|arg| text::argument(arg))?;
        agent.args = Json(args);
    }
    if let Some(slots) = max_concurrent_runs {
        agent.slots = (slots > 0).then_some(slots);
    }
    cx.db.save(&agent)?;
    cx.changes.insert(Change::Agents);
    Ok(agent)
}

pub fn add(cx: &mut Context, AddAgent { name, runtime, fields }: AddAgent) -> Result<AgentRow> {
    let runtime = known_agents::runtime(cx, &runtime)?;
    let agent = new_agent(cx, &name, &runtime)?;
    set_fields(cx, agent, fields)
}

pub fn edit(
    cx: &mut Context,
    EditAgent { agent, name, runtime, archived, replacement, fields }: EditAgent,
) -> Result<AgentRow> {
    let mut agent = find::agent(cx.db, &agent)?;
    if let Some(name) = name {
        let name = text::name(bare_name(&name))?;
        cx.db.rename_setting_value(SettingKey::DefaultAgent, &agent.name, &name)?;
        agent.key = text::key(&name);
        agent.name = name;
    }
    if let Some(runtime) = runtime {
        agent.runtime = known_agents::runtime(cx, &runtime)?.id;
    }
    agent.archived = archived.unwrap_or(agent.archived);
    claim_name(cx, &agent)?;
    let agent = set_fields(cx, agent, fields)?;

    providers::requeue_held_runs(cx)?;
    cx.touch_all(cx.db.tasks_with_runs_of(agent.id)?);
    if archived.is_some() {
        replace::touch_tasks_of(cx, agent.id)?;
    }
    if let Some(name) = replacement {
        if !agent.archived {
            return Err(Problem::invalid(
                "Only an agent that is archived is replaced.",
                "Archive it in the same command.",
            ));
        }
        let new = usable(cx, &name)?;
        replace::agent(cx, &agent, &new)?;
    }
    cx.changes.insert(Change::Everything);
    Ok(agent)
}

pub fn add_defaults(cx: &mut Context) -> Result<()> {
    let agents: Vec<_> = cx.db.agents()?.into_iter().filter(|agent| !agent.archived).collect();
    for runtime in cx.db.runtimes()?.into_iter().filter(|row| row.can_be_default()) {
        if !agents.iter().any(|agent| agent.runtime == runtime.id || agent.key == runtime.key) {
            new_agent(cx, &runtime.name, &runtime)?;
        }
    }
    Ok(())
}
