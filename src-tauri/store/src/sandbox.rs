//! What the last probe of the sandbox found.

use drover_protocol::{Millis, Problem};

use crate::{Db, Json, Result};

impl Db {
    /// Returns why the sandbox cannot work, if it cannot.
    pub fn sandbox_problem(&self) -> Result<Option<Problem>> {
        let problem: Option<Json<Problem>> = self.value("SELECT problem FROM sandbox", ())?;
        Ok(problem.map(|problem| problem.0))
    }

    /// Returns when it was last probed, on the awake clock, if that probe failed.
    pub fn sandbox_failed_awake(&self) -> Result<Option<Millis>> {
        self.value("SELECT iif(problem IS NULL, NULL, probed_awake) FROM sandbox", ())
    }

    pub fn set_sandbox_problem(&self, problem: Option<&Problem>, awake: Millis) -> Result<()> {
        self.execute("UPDATE sandbox SET problem = ?, probed_awake = ?", (problem.map(Json), awake)).map(drop)
    }
}
