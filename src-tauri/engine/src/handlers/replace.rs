//! Moves what uses an agent or a team to another, and tells the automations that gain or lose theirs.

use drover_model::{AgentId, AssignedTo, TaskRow};
use drover_protocol::{Cause, HistoryKind, PausedBy, SettingKey};
use drover_store::{AgentRow, AutomationRow, Json};

use crate::{Result, context::Context, records::automations};

/// Gives the open tasks and the automations of `old` to `new`. It starts nothing: only work that was owed goes on.
pub fn assignee(cx: &mut Context, old: AssignedTo, new: AssignedTo) -> Result<()> {
    let name = |assignee| Ok::<_, drover_protocol::Problem>(cx.view().name_of(assignee)?.unwrap_or_default());
    let message = format!("{} takes the place of {}.", name(new)?, name(old)?);
    for task in cx.db.tasks_assigned_to(old)?.into_iter().filter(TaskRow::is_open) {
        cx.update_task(task.id, |task| task.assignee = new)?;
        cx.log(task.id, HistoryKind::Status, None, message.clone())?;
    }
    automations_of(cx, old, new)
}

pub fn automations_of(cx: &mut Context, old: AssignedTo, new: AssignedTo) -> Result<()> {
    for row in cx.db.automations()?.into_iter().filter(|row| *row.assignee == old) {
        automations::save(cx, &AutomationRow { assignee: Json(new), ..row })?;
    }
    Ok(())
}

/// Puts `new` wherever `old` is used: on tasks and automations, in teams, as a fallback and as the default agent.
pub fn agent(cx: &mut Context, old: &AgentRow, new: &AgentRow) -> Result<()> {
    assignee(cx, AssignedTo::Agent(old.id), AssignedTo::Agent(new.id))?;
    for mut team in cx.db.teams()? {
        if team.seats.iter().any(|seat| seat.agent == new.id) {
            team.seats.retain(|seat| seat.agent != old.id);
        }
        for seat in team.seats.iter_mut().filter(|seat| seat.agent == old.id) {
            seat.agent = new.id;
        }
        cx.db.save(&team)?;
    }
    for other in cx.db.agents()?.into_iter().filter(|other| other.fallback == Some(old.id)) {
        cx.db.save(&AgentRow { fallback: (other.id != new.id).then_some(new.id), ..other })?;
    }
    Ok(cx.db.rename_setting_value(SettingKey::DefaultAgent, &old.name, &new.name)?)
}

/// Touches the tasks that an agent has or could take, as it has come or gone.
pub fn touch_tasks_of(cx: &mut Context, agent: AgentId) -> Result<()> {
    let mut assignees = vec![AssignedTo::Agent(agent)];
    for team in cx.db.teams()? {
        if team.seats.iter().any(|seat| seat.agent == agent) {
            assignees.push(AssignedTo::Team(team.id));
        }
    }
    for assignee in assignees {
        cx.touch_all(cx.db.tasks_assigned_to(assignee)?.into_iter().map(|task| task.id));
    }
    cx.touch_all(cx.db.tasks_blocked_by(Cause::NoParticipants)?);
    Ok(())
}

/// Makes a change to agents, teams or runtimes. An automation that it leaves with nobody to run comes into Needs you
/// at once, and one that its failures had paused for that reason goes on when it has somebody again.
pub fn minding_automations<T>(cx: &mut Context, change: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
    let mut stranded = Vec::new();
    for row in cx.db.automations()? {
        if cx.view().assignee_fault(*row.assignee)?.is_some() {
            stranded.push(row.id);
        }
    }
    let changed = change(cx)?;
    for mut row in cx.db.automations()? {
        match (stranded.contains(&row.id), cx.view().assignee_fault(*row.assignee)?.is_some()) {
            (false, true) => automations::save(cx, &AutomationRow { troubled_at: cx.now, ..row })?,
            (true, false) if row.paused == Some(PausedBy::Failures) => {
                automations::set_paused(cx, &mut row, None)?;
                automations::plan(cx, &mut row)?;
            }
            (true, false) => automations::save(cx, &row)?,
            (true, true) | (false, false) => {}
        }
    }
    Ok(changed)
}
