use std::collections::BTreeSet;

use drover_model::AgentId;
use drover_protocol::SkillSource;

use crate::{Db, Json, Result};

record! {
    pub struct SkillRow in "skills" {
        pub id: i64,
        pub name: String,
        pub key: String,
        pub description: String,
        pub source: Json<SkillSource>,
        pub agents: Json<BTreeSet<AgentId>>,
    }
}

impl Db {
    pub fn skills(&self) -> Result<Vec<SkillRow>> {
        self.all("ORDER BY key", ())
    }

    pub fn skills_of(&self, agent: AgentId) -> Result<Vec<SkillRow>> {
        self.all("WHERE ? IN (SELECT value FROM json_each(agents)) ORDER BY key", [agent])
    }

    pub fn skill_by_key(&self, key: &str) -> Result<Option<SkillRow>> {
        self.first("WHERE key = ?", [key])
    }

    pub fn remove_skill(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM skills WHERE id = ?", [id]).map(drop)
    }
}
