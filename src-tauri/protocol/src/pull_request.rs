//! Pull requests for a worktree's work.

use crate::{Problem, TaskId, Time};

codes! {
    #[derive(Default)]
    pub enum PullRequestState {
        #[default]
        Open = "open",
        Merged = "merged",
        Closed = "closed",
    }

    pub enum CheckState {
        Pending = "pending",
        Passed = "passed",
        Failed = "failed",
    }

    pub enum ReviewState {
        Approved = "approved",
        ChangesRequested = "changes_requested",
        Commented = "commented",
    }
}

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
        /// Lets Drover push its fixes without asking. Left out, it stays as it is, and for a new one it is false.
        pub keep_green: Option<bool>,
    }

    /// Asks GitHub about a task's pull request now. The reply comes at once, and the task changes when GitHub has answered.
    #[ts(optional_fields)]
    pub struct FollowPullRequest {
        pub task: TaskId,
        pub keep_green: Option<bool>,
    }

    pub struct RemoteCheck {
        pub name: String,
        pub state: CheckState,
        pub url: Option<String>,
    }

    pub struct RemoteReview {
        pub author: String,
        pub state: ReviewState,
    }

    /// What GitHub last said of a pull request.
    #[derive(Default)]
    pub struct PullRequestNews {
        pub state: PullRequestState,
        pub draft: bool,
        /// Its last commit.
        pub head: String,
        pub base: String,
        /// Those of its last commit.
        pub checks: Vec<RemoteCheck>,
        /// Each reviewer's latest.
        pub reviews: Vec<RemoteReview>,
        /// It conflicts with its base.
        pub conflicts: bool,
    }

    pub struct PullRequestStatus {
        #[serde(flatten)]
        pub news: PullRequestNews,
        /// Drover still asks GitHub about it.
        pub followed: bool,
        /// `FollowPullRequest` is allowed.
        pub can_follow: bool,
        pub keep_green: bool,
        /// How often its agent has been sent to fix it since the user last had a word.
        pub rounds: u32,
        pub rounds_max: u32,
        /// When GitHub last answered.
        pub seen_at: Option<Time>,
        /// Null while GitHub is being asked, and once it is no longer followed.
        pub next_look_at: Option<Time>,
        /// Why GitHub could not be asked last time.
        pub problem: Option<Problem>,
    }

    pub struct PullRequest {
        pub url: String,
        pub branch: String,
        pub base: String,
        /// What was pushed.
        pub commit: String,
        /// It was open already, and has only been pushed to.
        pub updated: bool,
    }
}
