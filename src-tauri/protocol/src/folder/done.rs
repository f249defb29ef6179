//! What comes of a job.

use std::{collections::BTreeMap, path::PathBuf};

use super::ShellResult;
use crate::{
    CommitOutcome, LeftPath, MergeOutcome, PullRequest, Removal, RestorePreview, SkillHeader, Warning,
};

#[derive(Debug, Clone, PartialEq)]
pub enum Done {
    Opened(Opened),
    Shell(ShellResult),
    /// With none, it was forgotten.
    Skill(Option<SkillHeader>),
    /// `changed` is every changed path, if that was asked for.
    Saved {
        saved: Saved,
        changed: Option<Vec<String>>,
        warnings: Option<Vec<Warning>>,
    },
    TurnCommitted {
        warnings: Option<Vec<Warning>>,
    },
    /// `None` if nothing records what the work changed.
    Diff(Option<WorkDiff>),
    UndoTaken {
        saved: Saved,
        opened: Option<Opened>,
    },
    Restored(RestorePreview),
    Committed(CommitOutcome),
    /// `passed` is the merge's own check, if it has run one.
    Merged {
        outcome: MergeOutcome,
        passed: Option<ShellResult>,
    },
    /// An item has landed. With no `commit` it had nothing to add.
    Landed {
        commit: Option<NewCommit>,
        left_out: Vec<LeftPath>,
        warnings: Option<Vec<Warning>>,
        passed: Option<ShellResult>,
    },
    /// An item has a strong warning that the user has not accepted. These are all of its warnings.
    Warned(Vec<Warning>),
    /// `failure` says how the set-up command or the check has failed, if one has.
    BatchOpened {
        base: String,
        tree: String,
        failure: Option<String>,
    },
    /// `rewritten` has the new id of each commit that has one, by its old id.
    TakenOut {
        tree: String,
        rewritten: BTreeMap<String, String>,
    },
    ProjectMoved,
    Released,
    Published(PullRequest),
    /// `head` is the pull request's last commit, which the worktree now has. `prompt` is for the agent, if anything conflicts.
    CaughtUp {
        opened: Opened,
        head: String,
        has_new_commits: bool,
        prompt: Option<String>,
    },
    Notified,
    /// `prompt` is for the agent, if anything conflicts.
    HandedOver {
        opened: Opened,
        conflicts: Vec<String>,
        prompt: Option<String>,
    },
    /// `tip` is the last commit of a branch that went with the folder.
    Removed {
        outcome: Removal,
        saved: Option<Saved>,
        tip: Option<String>,
    },
    Trimmed {
        dropped: Vec<String>,
        over: bool,
    },
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct NewCommit {
    pub id: String,
    pub tree: String,
    pub files: u32,
    pub added: u32,
    pub removed: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Opened {
    /// Where the agent works: the project's place in the worktree.
    pub folder: PathBuf,
    /// It has just been made.
    pub fresh: bool,
    pub base: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct WorkDiff {
    pub text: String,
    /// The id of the folder's files at that moment.
    pub tree: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Saved {
    pub snapshot: String,
    pub skipped: Vec<LeftPath>,
}
