//! Working beside an agent: redirecting it, attachments, taking over its session, and pull requests.

use std::collections::BTreeMap;

use crate::TaskId;

codes! {
    /// When a message reaches an agent that is working.
    pub enum Timing {
        /// In the same run, where its CLI can be steered.
        Now = "now",
        AfterRun = "after_run",
        /// Its run is stopped, and the next one carries the message.
        Interrupt = "interrupt",
    }
}

plain! {
    /// A copy that a client has made in the data folder, as a file can be larger than a request.
    pub struct Attachment {
        pub name: String,
        pub path: String,
        pub bytes: u64,
        /// Its media type, if it is an image that models take.
        pub image: Option<String>,
    }

    /// Stops the task, and holds its folder for as long as the caller holds the task's takeover lock.
    pub struct TakeOver {
        pub task: TaskId,
    }

    /// How to open an agent's session in its CLI's own interface.
    pub struct Interactive {
        pub agent: String,
        pub program: String,
        pub args: Vec<String>,
        pub env: BTreeMap<String, String>,
        pub folder: String,
    }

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
    }

    pub struct PullRequest {
        pub url: String,
        pub branch: String,
        pub base: String,
        /// It was open already, and has only been pushed to.
        pub updated: bool,
    }
}
