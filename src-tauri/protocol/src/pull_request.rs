//! Pull requests for a worktree's work.

use crate::TaskId;

plain! {
    pub struct DraftPullRequest {
        pub task: TaskId,
    }

    pub struct PullRequestText {
        pub title: String,
        pub body: String,
    }

    /// Commits what a worktree holds to its branch, pushes that, and opens a pull request with `gh`.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct OpenPullRequest {
        pub task: TaskId,
        /// Left out, each is that of `DraftPullRequest`.
        pub title: Option<String>,
        pub body: Option<String>,
        /// A branch in place of the worktree's base.
        pub base: Option<String>,
        pub draft: Option<bool>,
        /// Commits without the hooks. The push still runs its own.
        pub skip_hooks: Option<bool>,
    }

    pub struct PullRequest {
        pub url: String,
        pub branch: String,
        pub base: String,
        /// It was open already, and has only been pushed to.
        pub updated: bool,
    }
}
