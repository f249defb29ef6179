//! Adding, editing and removing teams.

use drover_model::{AssignedTo, Order, Origin, TeamId};
use drover_protocol::{
    AddTeam, Assignee, Canceller, Change, EditTeam, Member, Problem, ProblemCode, RemoveTeam, Trigger,
    display::bare_name, limits,
};
use drover_rules::text;
use drover_store::{Json, Owner, Seat, TeamRow};

use super::{assignee, replace, task};
use crate::{Result, context::Context, find, records::providers, runs};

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
        let agent = assignee::usable(cx, &agent)?;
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
        id: TeamId::default(),
        name: String::new(),
        key: String::new(),
        seats: seats(cx, members)?,
        removed: false,
    };
    set_name(cx, &mut team, &name)?;
    cx.changes.insert(Change::Agents);
    Ok(cx.db.insert(team)?)
}

/// Changes a team. A member that leaves finishes the run that it has started, and takes no other.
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
    for task in cx.db.tasks_assigned_to(AssignedTo::Team(team.id))? {
        cx.touch(task.id);
        for run in cx.db.unfinished_runs_of(task.id)? {
            if run.is_pending() && sits(&before, run.agent) && !sits(&team, run.agent) {
                runs::cancel(cx, run.id, Canceller::LeftTeam)?;
            }
        }
    }
    providers::requeue_held_runs(cx)?;
    cx.changes.insert(Change::Agents);
    Ok(team)
}

/// Removes a team. The work that its tasks were in the middle of is owed to their next assignee.
pub fn remove(cx: &mut Context, RemoveTeam { team, replacement }: RemoveTeam) -> Result<TeamRow> {
    let team = find::team(cx.db, &team)?;
    let old = AssignedTo::Team(team.id);
    let new = assignee::resolve(
        cx,
        replacement.map_or(Assignee::Nobody, |name| Assignee::Agent { name }),
        Owner::default(),
    )?;
    if new == old {
        return Err(Problem::invalid(
            format!("{} cannot replace itself.", team.name),
            "Name an agent or another team.",
        ));
    }
    for row in cx.db.tasks_assigned_to(old)? {
        let is_going = cx.db.unfinished_runs_of(row.id)?.iter().any(|run| run.is_going());
        let is_asleep = cx.db.wakeups_of(row.id)?.iter().any(|wakeup| wakeup.run.is_some());
        // Closed ones lose it too, or they would be stuck with no members if they were reopened.
        let delay = task::reassign(cx, row.id, if row.is_open() { new } else { AssignedTo::Nobody })?;
        if is_going || is_asleep || row.orders().next().is_some() {
            cx.update_task(row.id, |task| {
                task.order(Order { delay, ..Order::new(Origin::Drover, Trigger::Assignment, None) })
            })?;
        }
    }
    if new != AssignedTo::Nobody {
        replace::automations_of(cx, old, new)?;
    }
    cx.db.save(&TeamRow { removed: true, ..team.clone() })?;
    cx.changes.insert(Change::Agents);
    Ok(team)
}
