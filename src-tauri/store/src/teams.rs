use serde::{Deserialize, Serialize};

use crate::{Db, Json, Result, TaskRow};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub agent: i64,
    pub role: String,
}

record! {
    pub struct TeamRow in "teams" {
        pub id: i64,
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

    pub fn tasks_of_team(&self, team: i64) -> Result<Vec<TaskRow>> {
        self.all("WHERE team = ? AND NOT deleted", [team])
    }
}
