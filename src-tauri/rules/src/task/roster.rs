//! Who works on a task, and who can take their place.

use std::collections::BTreeMap;

use drover_model::{AgentId, Delay, RuntimeId};
use drover_protocol::{Millis, Problem, RuntimeKind};

#[derive(Debug)]
pub struct Roster {
    /// Every agent, archived ones too.
    pub agents: BTreeMap<AgentId, AgentFacts>,
    pub runtimes: BTreeMap<RuntimeId, RuntimeFacts>,
    /// The task's team, leader first, or its one agent. None of them is archived.
    pub members: Vec<AgentId>,
    /// The agents that the user has, oldest first. It is empty unless an auditor may have to be chosen.
    pub listed: Vec<AgentId>,
    /// The member that the thread's last post has handed the turn to.
    pub mentioned: Option<AgentId>,
}

#[derive(Debug)]
pub struct AgentFacts {
    pub id: AgentId,
    pub name: String,
    pub archived: bool,
    pub fallback: Option<AgentId>,
    pub runtime: RuntimeId,
    /// Tells accounts on one runtime apart.
    pub account: i64,
    /// Until when, and why, its provider takes no work from this task.
    pub held: Option<Delay>,
}

#[derive(Debug)]
pub struct RuntimeFacts {
    pub name: String,
    pub kind: RuntimeKind,
    pub offline: Option<Offline>,
}

#[derive(Debug)]
pub struct Offline {
    pub since_awake: Millis,
    pub problem: Problem,
}

impl AgentFacts {
    fn provider(&self) -> (RuntimeId, i64) {
        (self.runtime, self.account)
    }
}

impl Roster {
    /// Looks up an agent that a row refers to. The database guarantees that there is one.
    pub fn agent(&self, id: AgentId) -> &AgentFacts {
        &self.agents[&id]
    }

    pub fn runtime(&self, id: RuntimeId) -> &RuntimeFacts {
        &self.runtimes[&id]
    }

    pub fn lead(&self) -> Option<AgentId> {
        self.members.first().copied()
    }

    /// Returns who has a loop's next turn.
    pub fn turn_holder(&self) -> Option<AgentId> {
        self.mentioned.or(self.lead())
    }

    /// Says whether the agent's provider takes work and its CLI is there.
    pub fn is_available(&self, agent: &AgentFacts) -> bool {
        agent.held.is_none() && self.runtime(agent.runtime).offline.is_none()
    }

    /// Lists `wanted` and then all who could take their turn, best first: their fallbacks, then `team`. Agents that
    /// are archived, or that share a provider with one of `broken`, are left out.
    pub fn stand_ins(&self, wanted: &[AgentId], team: bool, broken: &[AgentId]) -> Vec<&AgentFacts> {
        let members = if team { self.members.as_slice() } else { &[] };
        let mut found: Vec<&AgentFacts> = Vec::new();
        for first in wanted.iter().chain(members) {
            let mut next = Some(*first);
            while let Some(id) = next.filter(|id| found.iter().all(|agent| agent.id != *id)) {
                found.push(self.agent(id));
                next = self.agent(id).fallback;
            }
        }
        let is_broken =
            |agent: &AgentFacts| broken.iter().any(|id| self.agent(*id).provider() == agent.provider());
        found.retain(|agent| !agent.archived && !is_broken(agent));
        found
    }

    /// Chooses an auditor on another provider if one is available: a member, or else an agent on another CLI. With none,
    /// it is the agent that made the claim.
    pub fn auditor(&self, claimant: AgentId, broken: &[AgentId]) -> AgentId {
        let own = self.agent(claimant);
        let outsiders = self.listed.iter().filter(|agent| self.agent(**agent).runtime != own.runtime);
        let candidates = Vec::from_iter(self.members.iter().chain(outsiders).copied());
        let able = self.stand_ins(&candidates, false, broken);
        let fits = |candidate: &AgentFacts| {
            able.iter().any(|agent| agent.id == candidate.id)
                && candidate.provider() != own.provider()
                && self.is_available(candidate)
        };
        candidates.into_iter().find(|candidate| fits(self.agent(*candidate))).unwrap_or(claimant)
    }
}
