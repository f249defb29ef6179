//! Who works on a task, and what holds their providers.

use drover_model::{AssignedTo, Delay, DelayCause, RunRow, RuntimeId, TaskRow};
use drover_protocol::{Cause, Member, Provider, TaskKind, Team};
use drover_rules::{mention, provider, runtime, settings::Settings};
use drover_store::{AgentRow, Owner, ProviderRow, RuntimeRow, TeamRow};

use super::View;
use crate::Result;

/// Returns the model that an agent works on the task with. The task's own is a name that only its lead's CLI need know.
pub fn model_for(task: &TaskRow, lead: Option<&AgentRow>, agent: &AgentRow) -> Option<String> {
    let as_assigned = lead.is_none_or(|lead| lead.runtime == agent.runtime);
    task.model.clone().filter(|_| as_assigned).or(agent.model.clone())
}

pub fn provider_of(agent: &AgentRow) -> (RuntimeId, i64) {
    (agent.runtime, provider::account(&agent.env))
}

/// Returns those of `agents` that a post names.
pub fn mentioned(post: &str, agents: &[AgentRow]) -> Vec<AgentRow> {
    let keys: Vec<_> = agents.iter().map(|agent| agent.key.as_str()).collect();
    mention::find(post, &keys).into_iter().map(|index| agents[index].clone()).collect()
}

impl View<'_> {
    pub fn agents_in_use(&self) -> Result<Vec<AgentRow>> {
        Ok(self.db.agents()?.into_iter().filter(|agent| !agent.archived).collect())
    }

    /// Lists a team's members, each with its role. An archived agent keeps its seat for when it is restored.
    pub fn seats(&self, team: &TeamRow) -> Result<Vec<(AgentRow, String)>> {
        let mut seats = Vec::new();
        for seat in team.seats.iter() {
            let agent: AgentRow = self.db.get(seat.agent)?;
            if !agent.archived {
                seats.push((agent, seat.role.clone()));
            }
        }
        Ok(seats)
    }

    pub fn team(&self, row: TeamRow) -> Result<Team> {
        let members = self.seats(&row)?.into_iter().map(|(agent, role)| Member { agent: agent.name, role });
        Ok(Team { members: members.collect(), name: row.name })
    }

    /// Lists the task's team, leader first, or its one agent. Archived agents are left out.
    pub fn members(&self, task: &TaskRow) -> Result<Vec<AgentRow>> {
        Ok(match task.assignee {
            AssignedTo::Nobody => Vec::new(),
            AssignedTo::Agent(agent) => {
                Vec::from_iter(Some(self.db.get::<AgentRow>(agent)?).filter(|agent| !agent.archived))
            }
            AssignedTo::Team(team) => {
                self.seats(&self.db.get(team)?)?.into_iter().map(|(agent, _)| agent).collect()
            }
        })
    }

    pub fn lead(&self, task: &TaskRow) -> Result<Option<AgentRow>> {
        Ok(self.members(task)?.into_iter().next())
    }

    pub fn name_of(&self, assignee: AssignedTo) -> Result<Option<String>> {
        Ok(match assignee {
            AssignedTo::Nobody => None,
            AssignedTo::Agent(agent) => Some(self.db.get::<AgentRow>(agent)?.name),
            AssignedTo::Team(team) => Some(self.db.get::<TeamRow>(team)?.name),
        })
    }

    pub fn model_for(&self, task: &TaskRow, agent: &AgentRow) -> Result<Option<String>> {
        Ok(model_for(task, self.lead(task)?.as_ref(), agent))
    }

    /// Returns the reasoning effort, which goes with the model: the task's own is for its lead's CLI alone.
    pub fn effort_for(&self, task: &TaskRow, agent: &AgentRow) -> Result<Option<String>> {
        let as_assigned = self.lead(task)?.is_none_or(|lead| lead.runtime == agent.runtime);
        Ok(task.effort.clone().filter(|_| as_assigned).or(agent.effort.clone()))
    }

    /// Lists who gets a message from the user: those it mentions, else the agent that is waiting for an answer or
    /// has a loop's next turn, else the assignee. A chat's own agent always does.
    pub fn recipients(&self, task: &TaskRow, text: &str) -> Result<Vec<AgentRow>> {
        let agents = self.agents_in_use()?;
        let named = mentioned(text, &agents);
        if !named.is_empty() {
            let own = self.lead(task)?.filter(|_| task.kind == TaskKind::Chat);
            let own = own.filter(|own| named.iter().all(|agent| agent.id != own.id));
            return Ok(own.into_iter().chain(named).collect());
        }
        let asked = self.db.blocking_notices(task.id)?.pop().map(|notice| self.db.get::<RunRow>(notice.run));
        let is_loop = self.settings(Owner::from(task))?.is_loop();
        let next = self
            .db
            .unfinished_runs_of(task.id)?
            .into_iter()
            .find(|run| is_loop && run.is_pending() && !run.is_audit());
        let known = asked
            .transpose()?
            .or(next)
            .and_then(|run| agents.into_iter().find(|agent| agent.id == run.agent));
        Ok(known.or(self.lead(task)?).into_iter().collect())
    }

    /// Returns until when, and why, a provider takes no work on this model from a task with these settings.
    pub fn hold_on(&self, row: &ProviderRow, model: Option<&str>, settings: &Settings) -> Option<Delay> {
        let spared = provider::spared_until(&row.windows, model, settings, self.now);
        let mut model_holds = row.model_holds_at(self.now);
        model_holds.retain(|held| provider::applies(&held.hold, settings));
        let limited = provider::model_held_until(&model_holds, model);
        let whole = row.hold_at(self.now).filter(|hold| provider::applies(hold, settings)).map(|hold| {
            let cause = if hold.cause == Cause::UsageLimit {
                DelayCause::UsageLimit
            } else {
                DelayCause::ProviderUnreachable
            };
            Delay { until: hold.until, cause }
        });
        whole.max(spared.max(limited).map(|until| Delay { until, cause: DelayCause::UsageLimit }))
    }

    pub fn providers(&self) -> Result<Vec<Provider>> {
        let agents = self.agents_in_use()?;
        let mut providers = Vec::new();
        for row in self.db.providers()? {
            let users = agents.iter().filter(|agent| provider_of(agent) == (row.runtime, row.account));
            let current =
                row.windows.iter().filter(|window| window.resets_at.is_none_or(|reset| reset > self.now));
            let runtime: RuntimeRow = self.db.get(row.runtime)?;
            providers.push(Provider {
                title: runtime::title(&runtime.name, runtime.kind).to_owned(),
                runtime: runtime.name,
                agents: users.map(|agent| agent.name.clone()).collect(),
                hold: row.hold_at(self.now).cloned(),
                model_holds: row.model_holds_at(self.now),
                windows: current.cloned().collect(),
            });
        }
        providers.retain(|provider| {
            let is_held = provider.hold.is_some() || !provider.model_holds.is_empty();
            !provider.agents.is_empty() && (is_held || !provider.windows.is_empty())
        });
        Ok(providers)
    }
}
