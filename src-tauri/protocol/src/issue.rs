//! GitHub's issues, as work. They are read with the user's own `gh`.

use crate::TaskId;

plain! {
    /// What `AddTask` or a batch's item needs to take an issue on.
    pub struct Issue {
        /// It goes in their `issue`.
        pub url: String,
        pub title: String,
        /// The instruction, which quotes the issue and its comments.
        pub body: String,
        /// The project that has its repository as a remote.
        pub project: String,
        /// The open task that has it already.
        pub task: Option<TaskId>,
    }

    /// The reply is null, and nothing is asked of GitHub, unless the whole text is the address of an issue.
    #[ts(optional_fields)]
    pub struct ReadIssue {
        pub text: String,
        /// A project's name or a folder, to try before the other projects. A folder need not be a project yet.
        pub near: Option<String>,
    }

    /// The open issues with a label, oldest first. Those that have an open task are left out.
    pub struct ListIssues {
        /// A project's name, or the path of a folder that may not be in a project yet.
        pub project: String,
        pub label: String,
    }
}
