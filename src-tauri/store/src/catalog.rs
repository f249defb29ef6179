//! What the user sets up: projects, runtimes and agents.

use std::collections::BTreeMap;

use drover_model::{AgentId, ProjectId, RuntimeId};
use drover_protocol::{Health, KnownAgent, Millis, RuntimeKind, Time};
use serde::{Deserialize, Serialize};

use crate::{Db, Json, Result};

record! {
    pub struct ProjectRow in "projects" {
        pub id: ProjectId,
        pub name: String,
        pub key: String,
        pub path: String,
        pub in_repository: bool,
        /// Its files that can give agent CLIs hooks or MCP servers, and when that list last changed.
        pub repo_config: Json<Vec<String>>,
        pub repo_config_at: Time,
        pub removed: bool,
    }
}

/// How a runtime came to be.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// It is built in, or the user has added it.
    Own,
    /// It is for a known ACP agent, and no program has shown itself to be that agent.
    Candidate,
    Found,
}

record! {
    pub struct RuntimeRow in "runtimes" {
        pub id: RuntimeId,
        pub name: String,
        pub key: String,
        pub kind: RuntimeKind,
        pub origin: Json<Origin>,
        /// The executable to look for: a path, or a name on the PATH.
        pub program: String,
        pub args: Json<Vec<String>>,
        pub enabled: bool,
        pub removed: bool,
        /// Where it was last found.
        pub path: Option<String>,
        /// When it went offline, while it is.
        pub offline_awake: Option<Millis>,
        pub probing: bool,
        pub health: Json<Health>,
        pub checked_at: Option<Time>,
    }
}

record! {
    #[derive(Default)]
    pub struct AgentRow in "agents" {
        pub id: AgentId,
        pub name: String,
        pub key: String,
        pub runtime: RuntimeId,
        pub model: Option<String>,
        pub effort: Option<String>,
        pub env: Json<BTreeMap<String, String>>,
        pub args: Json<Vec<String>>,
        pub slots: Option<u32>,
        pub fallback: Option<AgentId>,
        pub archived: bool,
    }
}

impl RuntimeRow {
    pub fn is_looked_for(&self) -> bool {
        !self.removed && self.kind != RuntimeKind::Practice
    }

    /// The user can see it and give it agents. A candidate counts while it is being asked what it is.
    pub fn is_listed(&self) -> bool {
        self.is_looked_for() && (self.origin.0 != Origin::Candidate || self.probing)
    }

    /// Drover may give it work for which the user has named no agent. What it has only found waits to be named.
    pub fn can_be_default(&self) -> bool {
        self.is_listed() && self.is_online() && self.origin.0 == Origin::Own
    }

    pub fn known(&self) -> Option<&'static KnownAgent> {
        KnownAgent::named(&self.key).filter(|_| self.origin.0 != Origin::Own)
    }

    /// The executable that is looked for unless the user names another. A registered command has none.
    pub fn usual_program(&self) -> Option<&'static str> {
        self.kind.built_in().map(|cli| cli.kind.code()).or(self.known().map(|known| known.program))
    }

    pub fn is_online(&self) -> bool {
        self.offline_awake.is_none()
    }
}

impl Db {
    pub fn projects(&self) -> Result<Vec<ProjectRow>> {
        self.all("WHERE NOT removed ORDER BY key", ())
    }

    pub fn removed_project(&self, path: &str) -> Result<Option<ProjectRow>> {
        self.first("WHERE removed AND path = ? ORDER BY id DESC", [path])
    }

    /// Removed ones too, as agents may still name them.
    pub fn runtimes(&self) -> Result<Vec<RuntimeRow>> {
        self.all("ORDER BY id", ())
    }

    /// Oldest first, archived ones too. The agents of the tour and of trials are nobody's to choose, so they are left out.
    pub fn agents(&self) -> Result<Vec<AgentRow>> {
        let clause = "WHERE runtime NOT IN (SELECT id FROM runtimes WHERE kind = 'practice')
                        AND id NOT IN (SELECT agent FROM trials) ORDER BY id";
        self.all(clause, ())
    }

    /// As `agents`, with those of the tour and of trials.
    pub fn all_agents(&self) -> Result<Vec<AgentRow>> {
        self.all("ORDER BY id", ())
    }

    /// An agent in use comes before an archived one of the same name.
    pub fn agent_by_key(&self, key: &str) -> Result<Option<AgentRow>> {
        self.first("WHERE key = ? ORDER BY archived, id DESC", [key])
    }

    pub fn practice_agent(&self) -> Result<Option<AgentId>> {
        self.value(
            "SELECT min(id) FROM agents WHERE runtime = (SELECT id FROM runtimes WHERE kind = 'practice')",
            (),
        )
    }

    pub fn instructions(&self, agent: AgentId) -> Result<String> {
        self.value("SELECT instructions FROM agents WHERE id = ?", [agent])
    }

    pub fn set_instructions(&self, agent: AgentId, text: &str) -> Result<()> {
        self.execute("UPDATE agents SET instructions = ? WHERE id = ?", (text, agent)).map(drop)
    }
}
