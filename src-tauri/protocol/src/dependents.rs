//! What would be left without an agent, a team or a runtime.

use crate::TaskId;

plain! {
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Dependency {
        Agent { name: String },
        Team { name: String },
        Runtime { name: String },
    }

    /// Lists what uses something that is about to be archived or removed.
    pub struct GetDependents {
        pub of: Dependency,
    }

    pub struct DependentTask {
        pub id: TaskId,
        pub title: String,
    }

    #[derive(Default)]
    pub struct Dependents {
        /// The open tasks that are assigned to it, or to an agent that runs on it.
        pub tasks: Vec<DependentTask>,
        pub automations: Vec<String>,
        /// The teams in which it, or an agent that runs on it, has a seat.
        pub teams: Vec<String>,
        /// The agents that fall back on it, or that run on it.
        pub agents: Vec<String>,
        /// The names that could take its place.
        pub replacements: Vec<String>,
    }
}
