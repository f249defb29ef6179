use drover_protocol::display::bare_name;
use drover_protocol::{
    AddTeam, Assignee, Canceller, Change, EditTask, EditTeam, Member, Problem, ProblemCode, RemoveTeam,
    TaskFields, limits,
};
use drover_rules::text;
use drover_store::{Json, Seat, TeamRow};

use super::{agent, task};
use crate::{Result, context::Context, failover, find, run::end};

fn set_name(cx: &Context, team: &mut TeamRow, typed: &str) -> Result<()> {
    team.name = text::name(bare_name(typed))?;
    team.key = text::key(&team.name);
    let what = match cx.db.team_by_key(&team.key)? {
        Some(other) if other.id != team.id => "a team",
        _ if cx.db.agent_by_key(&team.key)?.is_some_and(|agent| !agent.archived) => "an agent",
        _ if find::runtime(cx.db, &team.key).is_ok() => "a runtime",
        _ => return Ok(()),
    };
    Err(Problem::new(
        ProblemCode::AlreadyExists,
        format!("There is already {what} called {}.", team.name),
        "Choose another name.",
    ))
}

fn seats(cx: &mut Context, members: Vec<Member>) -> Result<Json<Vec<Seat>>> {
    if members.len() > limits::TEAM_MEMBERS {
        let message =
            format!("The team has {} members; the limit is {}.", members.len(), limits::TEAM_MEMBERS);
        return Err(Problem::new(ProblemCode::TooLarge, message, "Leave some out."));
    }
    let mut seats: Vec<Seat> = Vec::new();
    for Member { agent, role } in members {
        let agent = agent::usable(cx, &agent)?;
        if seats.iter().any(|seat| seat.agent == agent.id) {
            return Err(Problem::invalid(
                format!("{} is in the team twice.", agent.name),
                "Name each member once.",
            ));
        }
        seats.push(Seat { agent: agent.id, role: text::role(&role)? });
    }
    Ok(Json(seats))
}

pub fn add(cx: &mut Context, AddTeam { name, members }: AddTeam) -> Result<TeamRow> {
    let mut team = TeamRow {
        id: 0,
        name: String::new(),
        key: String::new(),
        seats: seats(cx, members)?,
        removed: false,
    };
    set_name(cx, &mut team, &name)?;
    cx.changes.insert(Change::Agents);
    Ok(cx.db.insert(team)?)
}

/// A member that leaves finishes the run that it has started, and takes no other.
pub fn edit(cx: &mut Context, EditTeam { team, name, members }: EditTeam) -> Result<TeamRow> {
    let before = find::team(cx.db, &team)?;
    let mut team = before.clone();
    if let Some(members) = members {
        team.seats = seats(cx, members)?;
    }
    if let Some(name) = name {
        set_name(cx, &mut team, &name)?;
    }
    cx.db.save(&team)?;
    let sits = |team: &TeamRow, agent| team.seats.iter().any(|seat| seat.agent == agent);
    for task in cx.db.tasks_of_team(team.id)? {
        let mut runs = cx.db.unfinished_runs_of(task.id)?;
        runs.retain(|run| run.state.is_pending() && sits(&before, run.agent) && !sits(&team, run.agent));
        end::cancel_all(cx, runs, Canceller::LeftTeam)?;
    }
    failover::reconsider(cx)?;
    cx.changes.insert(Change::Agents);
    Ok(team)
}

pub fn remove(cx: &mut Context, RemoveTeam { team }: RemoveTeam) -> Result<TeamRow> {
    let team = find::team(cx.db, &team)?;
    // Closed ones too, which would be stuck with no members if they were reopened.
    for row in cx.db.tasks_of_team(team.id)? {
        let fields = TaskFields { assignee: Some(Assignee::Nobody), ..TaskFields::default() };
        task::edit(cx, EditTask { task: row.id, fields })?;
    }
    cx.db.save(&TeamRow { removed: true, ..team.clone() })?;
    cx.changes.insert(Change::Agents);
    Ok(team)
}
