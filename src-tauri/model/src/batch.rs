//! What a task remembers of its batch, and of where its work has landed.

use drover_protocol::{LandedCommit, Problem, Warning};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Single,
    Batch(Batch),
    /// Its `parent` and `root` are its batch.
    Item,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// How many it was made with.
    pub items: u32,
    pub base: BaseCheck,
    /// The last tree of its branch that has passed the check.
    pub green: Option<Green>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Green {
    pub command: String,
    pub tree: String,
}

/// Whether a batch's branch is there, and fit for its items to start from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BaseCheck {
    Due,
    /// It has passed, has no check, or is red and the user has chosen to go on.
    Settled,
    Red,
    /// The branch could not be made, or the set-up command has failed.
    Broken(Problem),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Landing {
    /// How far its work has come, if a merge has taken it.
    pub reached: Option<Reached>,
    /// An item's commits on its batch's branch, oldest first.
    pub commits: Vec<LandedCommit>,
    /// How many of those a merge of the batch has taken.
    pub merged: usize,
    /// How often an item has gone back to its agent, in all.
    pub hand_backs: u32,
    /// Why an item does not land until the user has had a say.
    pub setback: Option<Setback>,
    /// The strong warnings that the user has accepted.
    pub accepted: Vec<Warning>,
}

impl Landing {
    /// Records that a merge of its batch has taken an item's commits.
    pub fn note_merge(&mut self) {
        self.reached = Some(Reached::Target);
        self.merged = self.commits.len();
    }

    /// Forgets an item's commits, but for those that a merge has taken.
    pub fn take_back(&mut self) {
        self.commits.truncate(self.merged);
        self.reached = (self.merged > 0).then_some(Reached::Target);
        self.accepted.clear();
        self.setback = None;
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reached {
    BatchBranch,
    Target,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setback {
    StrongWarning,
    /// It has gone back to its agent as often as it may. This is why the last attempt failed.
    HandedBackTooOften(String),
    /// Something that its agent could not mend.
    Error(Problem),
}
