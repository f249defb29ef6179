use drover_protocol::display::bare_name;
use drover_protocol::{
    AddAgent, AgentFields, Assignee, Canceller, Change, EditAgent, Problem, ProblemCode, SettingKey,
};
use drover_rules::{runtime, text};
use drover_store::{AgentRow, Json, Owner, RunRow, RuntimeRow};

use crate::{Result, context::Context, find, run, runtimes};

fn claim_name(cx: &Context, agent: &AgentRow) -> Result<()> {
    if let Some(team) = cx.db.team_by_key(&agent.key)?.filter(|_| !agent.archived) {
        let message = format!("There is already a team called {}.", team.name);
        return Err(Problem::new(ProblemCode::AlreadyExists, message, "Choose another name."));
    }
    match cx.db.agent_by_key(&agent.key)? {
        Some(other) if !other.archived && !agent.archived && other.id != agent.id => Err(Problem::new(
            ProblemCode::AlreadyExists,
            format!("There is already an agent called {}.", other.name),
            "Choose another name, or change that one with `drover agent edit`.",
        )),
        _ => Ok(()),
    }
}

fn set_fields(cx: &mut Context, mut agent: AgentRow, fields: AgentFields) -> Result<AgentRow> {
    let AgentFields { model, instructions, env, args, max_concurrent_runs, fallback, skills } = fields;
    super::skill::set_for(cx, agent.id, skills.unwrap_or_default())?;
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
    let (name, runtime) = (text::name(bare_name(&name))?, find::runtime(cx.db, &runtime)?.id);
    let agent = AgentRow { key: text::key(&name), name, runtime, ..AgentRow::default() };
    claim_name(cx, &agent)?;
    set_fields(cx, cx.db.insert(agent)?, fields)
}

pub fn edit(
    cx: &mut Context,
    EditAgent { agent, name, runtime, archived, fields }: EditAgent,
) -> Result<AgentRow> {
    let mut agent = find::agent(cx.db, &agent)?;
    if let Some(name) = name {
        let name = text::name(bare_name(&name))?;
        cx.db.rename_setting_value(SettingKey::DefaultAgent, &agent.name, &name)?;
        (agent.key, agent.name) = (text::key(&name), name);
    }
    if let Some(runtime) = runtime {
        agent.runtime = find::runtime(cx.db, &runtime)?.id;
    }
    agent.archived = archived.unwrap_or(agent.archived);
    claim_name(cx, &agent)?;
    let agent = set_fields(cx, agent, fields)?;

    crate::failover::reconsider(cx)?;
    for run in cx.db.unfinished_runs()?.into_iter().filter(|run| run.agent == agent.id) {
        cx.touch(run.task);
        if agent.archived {
            run::end::cancel_all(cx, [run], Canceller::AgentArchived)?;
        } else if run.state.is_pending() {
            cx.db.save(&RunRow { runtime: agent.runtime, ..run })?;
        }
    }
    if agent.archived {
        crate::automation::edit::note_archived(cx, agent.id)?;
        for task in cx.db.tasks_assigned_to(agent.id)? {
            cx.update_task(task.id, |task| task.assignee = None)?;
        }
    }
    cx.changes.insert(Change::Everything);
    Ok(agent)
}

fn add_for(cx: &mut Context, runtime: &RuntimeRow) -> Result<AgentRow> {
    add(
        cx,
        AddAgent {
            name: runtime.name.clone(),
            runtime: runtime.name.clone(),
            fields: AgentFields::default(),
        },
    )
}

pub fn add_defaults(cx: &mut Context) -> Result<()> {
    let agents: Vec<_> = cx.db.agents()?.into_iter().filter(|agent| !agent.archived).collect();
    for runtime in cx.db.runtimes()?.into_iter().filter(|row| row.is_listed() && row.is_online()) {
        if !agents.iter().any(|agent| agent.runtime == runtime.id || agent.key == runtime.key) {
            add_for(cx, &runtime)?;
        }
    }
    Ok(())
}

/// An agent that can be given work. A runtime's name makes an agent of that name if there is none.
pub fn usable(cx: &mut Context, name: &str) -> Result<AgentRow> {
    let name = bare_name(name);
    match find::agent(cx.db, name) {
        Ok(agent) if agent.archived => Err(Problem::refused(
            format!("The agent {} is archived.", agent.name),
            format!("Choose another, or restore it with `drover agent restore {}`.", agent.name),
        )),
        Ok(agent) => Ok(agent),
        Err(missing) => match find::runtime(cx.db, name) {
            Ok(runtime) if runtime.key == text::key(name) => add_for(cx, &runtime),
            Ok(runtime) => usable(cx, &runtime.name),
            Err(_) => Err(missing),
        },
    }
}

/// Who a task is given to: an agent, a team, or neither.
pub fn for_task(cx: &mut Context, assignee: Assignee, owner: Owner) -> Result<(Option<i64>, Option<i64>)> {
    if let Assignee::Agent { name } = &assignee
        && let Some(team) = cx.db.team_by_key(&text::key(bare_name(name)))?
    {
        return Ok((None, Some(team.id)));
    }
    Ok((for_assignee(cx, assignee, owner)?.map(|agent| agent.id), None))
}

fn for_assignee(cx: &mut Context, assignee: Assignee, owner: Owner) -> Result<Option<AgentRow>> {
    match assignee {
        Assignee::Nobody => Ok(None),
        Assignee::Agent { name } => usable(cx, &name).map(Some),
        Assignee::Default => {
            runtimes::heartbeat(cx)?;
            if let Some(agent) = cx.view().default_agent(owner)? {
                return Ok(Some(agent));
            }
            // One that is signed out would only fail, so it comes last.
            let online = cx.db.runtimes()?.into_iter().filter(|row| row.is_listed() && row.is_online());
            let best = online.min_by_key(|runtime| runtime.health.problem.is_some());
            usable(cx, &best.ok_or_else(runtime::none_available)?.name).map(Some)
        }
    }
}
