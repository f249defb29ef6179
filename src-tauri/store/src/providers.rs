use drover_model::RuntimeId;
use drover_protocol::{ModelHold, ProviderHold, Time, UsageWindow};

use crate::{Db, Json, Result};

record! {
    #[derive(Default)]
    pub struct ProviderRow in "providers" {
        pub id: i64,
        pub runtime: RuntimeId,
        pub account: i64,
        /// The last one, which may be over.
        pub hold: Json<Option<ProviderHold>>,
        /// How many tries in a row have found it unreachable.
        pub tries: u32,
        pub windows: Json<Vec<UsageWindow>>,
        /// Some may be over.
        pub model_holds: Json<Vec<ModelHold>>,
    }
}

impl ProviderRow {
    pub fn hold_at(&self, now: Time) -> Option<&ProviderHold> {
        self.hold.as_ref().filter(|hold| hold.until > now)
    }

    pub fn model_holds_at(&self, now: Time) -> Vec<ModelHold> {
        self.model_holds.iter().filter(|held| held.hold.until > now).cloned().collect()
    }
}

impl Db {
    /// Only those that have been held or have reported a window.
    pub fn providers(&self) -> Result<Vec<ProviderRow>> {
        self.all("ORDER BY id", ())
    }
}
