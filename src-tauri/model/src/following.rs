//! What Drover remembers of the things on GitHub that it follows.

use std::collections::{BTreeMap, BTreeSet};

use drover_protocol::{
    Millis, Problem, PullRequestNews, PullRequestState, Time,
    github::{Address, Finding},
};
use serde::{Deserialize, Serialize};

use crate::RunKey;

/// When to ask GitHub next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Polling {
    pub next_at: Time,
    /// It grows for as long as nothing changes.
    pub gap: Millis,
    /// A question is on its way. `next_at` is then when to give up on its answer.
    pub is_asking: bool,
    /// The user wants a fresher answer than that one.
    pub asks_again: bool,
}

/// A task's pull request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Following {
    pub address: Address,
    pub keep_green: bool,
    pub polling: Polling,
    pub news: PullRequestNews,
    pub seen_at: Option<Time>,
    /// Why the last look has failed.
    pub trouble: Option<Problem>,
    /// The pull request's newest commit that the worktree has.
    pub head: String,
    /// The commits that `head` has replaced. GitHub may go on naming them for a moment.
    pub earlier_heads: Vec<String>,
    /// The keys of the findings that have been taken up or passed over, so that none comes twice.
    pub known: BTreeSet<String>,
    /// What the agent has yet to be told.
    pub findings: Vec<Finding>,
    /// How often the agent has been sent to fix it since the user last had a word.
    pub rounds: u32,
    /// Since the last push the agent has worked only on fixes that Drover has sent it to make.
    pub is_fixing: bool,
    /// The worktree has work that the pull request lacks.
    pub has_unpushed_work: bool,
    /// The task's last run at the time of the last push.
    pub pushed_run: Option<RunKey>,
    pub pushed_at: Time,
    /// Why Drover could not catch up or push by itself last time. It tries again after the next look.
    pub failure: Option<Problem>,
    /// How often in a row that has happened.
    pub failures: u32,
}

impl Following {
    pub fn is_open(&self) -> bool {
        self.news.state == PullRequestState::Open
    }

    /// Says whether others have pushed commits that the worktree lacks.
    pub fn is_behind(&self) -> bool {
        self.news.head != self.head
    }
}

/// An automation's label.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LabelTrigger {
    pub name: String,
    /// When the user chose it.
    pub since: Time,
    pub polling: Polling,
    /// The issues whose label did not count, each with when it had last changed then.
    pub passed_over: BTreeMap<String, String>,
}
