//! The moments at which a run's timeline changes.

use drover_model::RunKey;
use drover_protocol::{Cause, Time};

use crate::{Db, Result};

impl Db {
    /// Does nothing if that is what the run was already doing.
    pub fn mark(&self, run: RunKey, at: Time, cause: Cause) -> Result<()> {
        let sql = "INSERT INTO marks (run, at, cause) SELECT ?1, ?2, ?3
                   WHERE ?3 IS NOT (SELECT cause FROM marks WHERE run = ?1 ORDER BY id DESC LIMIT 1)";
        self.execute(sql, (run, at, cause)).map(drop)
    }

    /// Oldest first.
    pub fn marks(&self, run: RunKey) -> Result<Vec<(Time, Cause)>> {
        self.rows("SELECT at, cause FROM marks WHERE run = ? ORDER BY id", [run], |row| row.try_into())
    }
}
