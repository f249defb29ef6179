use drover_model::{AgentId, TeamId};
use serde::{Deserialize, Serialize};

use crate::{Db, Json, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub agent: AgentId,
    pub role: String,
}

record! {
    pub struct TeamRow in "teams" {
        pub id: TeamId,
        pub name: String,
        pub key: String,
        pub seats: Json<Vec<Seat>>,
        pub removed: bool,
    }
}

impl Db {
    pub fn teams(&self) -> Result<Vec<TeamRow>> {
        self.all("WHERE NOT removed ORDER BY key", ())
    }

    pub fn team_by_key(&self, key: &str) -> Result<Option<TeamRow>> {
        self.first("WHERE key = ? AND NOT removed", [key])
    }
}
