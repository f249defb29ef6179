use drover_model::{AgentId, RuntimeId};
use drover_protocol::Trial;

use crate::{Db, Json, Result};

record! {
    /// A runtime's latest trial.
    pub struct TrialRow in "trials" {
        pub id: i64,
        pub runtime: RuntimeId,
        /// It is for this runtime's trials alone.
        pub agent: AgentId,
        pub trial: Json<Trial>,
    }
}

impl Db {
    /// Those of removed runtimes are left out.
    pub fn trials(&self) -> Result<Vec<TrialRow>> {
        self.all("WHERE NOT (SELECT removed FROM runtimes WHERE runtimes.id = runtime) ORDER BY runtime", ())
    }

    pub fn running_trials(&self) -> Result<Vec<TrialRow>> {
        self.all("WHERE trial ->> 'state' = 'running' ORDER BY runtime", ())
    }

    pub fn trial_of(&self, runtime: RuntimeId) -> Result<Option<TrialRow>> {
        self.first("WHERE runtime = ?", [runtime])
    }
}
