//! The models that a CLI offers.

plain! {
    pub struct Model {
        /// What a task's or an agent's `model` takes.
        pub id: String,
        pub name: String,
        pub description: String,
        /// The CLI uses it if no model is named.
        pub is_default: bool,
        /// The reasoning efforts that it takes, from least to most. Empty if it has none to choose from.
        pub efforts: Vec<String>,
    }

    /// Starts a CLI and asks it for its models. No prompt is sent, so it costs nothing, but it can take seconds.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct ListModels {
        /// An agent, whose variables and arguments are used, or a runtime. Left out, it is the default agent.
        pub agent: Option<String>,
    }
}
