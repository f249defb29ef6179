//! A provider is a runtime with one account. Its limits apply to every agent that uses it.

use crate::{Cause, Time};

plain! {
    pub struct UsageWindow {
        /// For people, such as "5 h" or "week".
        pub name: String,
        pub used_percent: f64,
        pub resets_at: Option<Time>,
        /// Set if it counts only some models, whose names all contain this.
        pub models: Option<String>,
    }

    /// No run starts on the provider meanwhile.
    pub struct ProviderHold {
        /// `usage_limit` or `provider_unreachable`.
        pub cause: Cause,
        pub since: Time,
        pub until: Time,
        /// In the CLI's own words.
        pub words: String,
        /// The run that met it was kept off paid credits, so it does not hold a task that may use them.
        #[serde(default)]
        pub avoids_credits: bool,
    }

    /// A usage limit that leaves the provider's other models free.
    pub struct ModelHold {
        /// As the CLI names them: a model, a family such as `opus`, or a vendor such as `anthropic/`.
        pub models: String,
        /// The choice of model that met the limit, which may be an alias. Null is the CLI's default.
        pub chosen: Option<String>,
        pub hold: ProviderHold,
    }

    pub struct Provider {
        pub runtime: String,
        pub title: String,
        pub agents: Vec<String>,
        pub hold: Option<ProviderHold>,
        pub model_holds: Vec<ModelHold>,
        /// As last reported, without those that have reset since.
        pub windows: Vec<UsageWindow>,
    }

    /// Lets runs try a held provider now.
    pub struct LiftHold {
        /// An agent, for its provider, or else a runtime, for all its accounts.
        pub provider: String,
    }
}
