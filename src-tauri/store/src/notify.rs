//! How the user's `notify_command` last went.

use drover_protocol::{Problem, Time};

use crate::{Db, Json, Result};

impl Db {
    pub fn notify_failure(&self) -> Result<Option<(Time, Problem)>> {
        let sql = "SELECT at, problem FROM notify_failure";
        Ok(self.rows(sql, (), |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))?.pop())
    }

    pub fn set_notify_failure(&self, failure: Option<(Time, &Problem)>) -> Result<()> {
        self.execute("DELETE FROM notify_failure", ())?;
        if let Some((at, problem)) = failure {
            self.execute("INSERT INTO notify_failure VALUES (?, ?)", (at, Json(problem)))?;
        }
        Ok(())
    }
}
