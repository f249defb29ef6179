//! Agents that take turns on a task. Teams and agents share one set of names.

plain! {
    pub struct Member {
        pub agent: String,
        /// What it is there for. Every member is told. It may be empty.
        pub role: String,
    }

    pub struct Team {
        pub name: String,
        /// The first is the leader.
        pub members: Vec<Member>,
    }

    pub struct AddTeam {
        pub name: String,
        pub members: Vec<Member>,
    }

    /// What is left out stays as it is.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct EditTeam {
        pub team: String,
        pub name: Option<String>,
        pub members: Option<Vec<Member>>,
    }

    #[ts(optional_fields)]
    pub struct RemoveTeam {
        pub team: String,
        /// The agent or team that takes its open tasks and its automations. With none, the tasks have no assignee.
        pub replacement: Option<String>,
    }

    pub struct ListTeams {}
}
