//! Who works on a task, and who can take their place.

use drover_protocol::{Member, Provider, TaskKind, Team};
use drover_rules::{mention, provider, runtime};
use drover_store::{AgentRow, Owner, RuntimeRow, TaskRow, TeamRow};

use super::View;
use crate::Result;

pub fn provider_of(agent: &AgentRow) -> (i64, i64) {
    (agent.runtime, provider::account(&agent.env))
}

/// Those of `agents` that a post names.
pub fn mentioned(post: &str, agents: &[AgentRow]) -> Vec<AgentRow> {
    let keys: Vec<_> = agents.iter().map(|agent| agent.key.as_str()).collect();
    mention::find(post, &keys).into_iter().map(|index| agents[index].clone()).collect()
}

impl View<'_> {
    pub fn agents_in_use(&self) -> Result<Vec<AgentRow>> {
        Ok(self.db.agents()?.into_iter().filter(|agent| !agent.archived).collect())
    }

    /// Each with its role. An archived agent keeps its seat for when it is restored.
    pub fn seats(&self, team: &TeamRow) -> Result<Vec<(AgentRow, String)>> {
        let mut seats = Vec::new();
        for seat in team.seats.iter() {
            let agent: AgentRow = self.db.get(seat.agent)?;
            seats.extend((!agent.archived).then(|| (agent, seat.role.clone())));
        }
        Ok(seats)
    }

    pub fn team(&self, row: TeamRow) -> Result<Team> {
        let members = self.seats(&row)?.into_iter().map(|(agent, role)| Member { agent: agent.name, role });
        Ok(Team { members: members.collect(), name: row.name })
    }

    /// The task's team, leader first, or its one agent.
    pub fn members(&self, task: &TaskRow) -> Result<Vec<AgentRow>> {
        match task.team {
            Some(team) => Ok(self.seats(&self.db.get(team)?)?.into_iter().map(|(agent, _)| agent).collect()),
            None => Ok(task.assignee.map(|agent| self.db.get(agent)).transpose()?.into_iter().collect()),
        }
    }

    pub fn lead(&self, task: &TaskRow) -> Result<Option<AgentRow>> {
        Ok(self.members(task)?.into_iter().next())
    }

    pub fn assignee_name(&self, task: &TaskRow) -> Result<Option<String>> {
        self.name_of(task.assignee, task.team)
    }

    pub fn name_of(&self, agent: Option<i64>, team: Option<i64>) -> Result<Option<String>> {
        match team {
            Some(team) => Ok(Some(self.db.get::<TeamRow>(team)?.name)),
            None => self.agent_name(agent),
        }
    }

    /// Who gets a message from the user: those it mentions, else the agent that is waiting for an answer or
    /// has a loop's next turn, else the assignee. A chat's own agent always does.
    pub fn recipients(&self, task: &TaskRow, text: &str) -> Result<Vec<AgentRow>> {
        let agents = self.agents_in_use()?;
        let named = mentioned(text, &agents);
        if !named.is_empty() {
            let own = self.lead(task)?.filter(|_| task.kind == TaskKind::Chat);
            let own = own.filter(|own| named.iter().all(|agent| agent.id != own.id));
            return Ok(own.into_iter().chain(named).collect());
        }
        let asked =
            self.db.blocking_notice(task.id)?.map(|notice| self.db.get::<drover_store::RunRow>(notice.run));
        let is_loop = self.settings(Owner::from(task))?.is_loop();
        let next = self
            .db
            .unfinished_runs_of(task.id)?
            .into_iter()
            .find(|run| is_loop && run.state.is_pending() && !run.audit);
        let known = asked
            .transpose()?
            .or(next)
            .and_then(|run| agents.into_iter().find(|agent| agent.id == run.agent));
        Ok(known.or(self.lead(task)?).into_iter().collect())
    }

    /// `wanted`, and then all who could take their turn, best first: fallbacks, then the team. None of them is on
    /// a provider that the user must fix.
    pub fn stand_ins(&self, task: &TaskRow, wanted: impl IntoIterator<Item = i64>) -> Result<Vec<AgentRow>> {
        let team = if task.team.is_some() { self.members(task)? } else { Vec::new() };
        let mut found: Vec<AgentRow> = Vec::new();
        for first in wanted.into_iter().chain(team.iter().map(|member| member.id)) {
            let mut next = Some(first);
            while let Some(id) = next.filter(|id| found.iter().all(|agent| agent.id != *id)) {
                let agent: AgentRow = self.db.get(id)?;
                next = agent.fallback;
                found.push(agent);
            }
        }
        let broken = task.tally.streaks.broken.iter().map(|agent| Ok(provider_of(&self.db.get(*agent)?)));
        let broken = broken.collect::<Result<Vec<_>>>()?;
        found.retain(|agent| !agent.archived && !broken.contains(&provider_of(agent)));
        Ok(found)
    }

    pub fn providers(&self) -> Result<Vec<Provider>> {
        let (agents, mut providers) = (self.agents_in_use()?, Vec::new());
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
