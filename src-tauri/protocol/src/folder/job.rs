//! The slow things that can be done to a folder, and the terms on which they are done.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Shell, Work, WorkFolder};
use crate::{Comparison, MergeStyle, Moment, PullRequestText, SkillJob, TaskId, Warning, github::Repository};

/// Something slow to be done to a folder. Each `name` is the id of the checkpoint that the job takes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Job {
    /// Makes a worktree, or finds it as it was left.
    Open {
        work_folder: WorkFolder,
    },
    Shell(Shell),
    Skill(SkillJob),
    /// Also finds what has changed `since` that snapshot. After work in a worktree, it commits that on the branch.
    Checkpoint {
        work_folder: WorkFolder,
        name: String,
        moment: Moment,
        since: Option<String>,
        scan: Option<Scan>,
    },
    /// Commits a turn's work on a worktree's branch, where no checkpoint does.
    CommitTurn {
        work_folder: WorkFolder,
        scan: Option<Scan>,
    },
    /// Reads the task's work for an auditor: what a worktree would merge, and else `work`.
    Diff {
        work_folder: WorkFolder,
        work: Work,
        bytes_max: usize,
    },
    /// The first half of restoring the checkpoint `target`. A folder that is gone is made again, a
    /// worktree from the commit `tip` if its branch is gone too.
    TakeUndo {
        work_folder: WorkFolder,
        name: String,
        tip: Option<String>,
        target: String,
    },
    /// `target` and `undo` are snapshots, and `names` the ids of their checkpoints.
    Restore {
        work_folder: WorkFolder,
        target: String,
        undo: String,
        names: (String, String),
    },
    Commit {
        work_folder: WorkFolder,
        work: Work,
        message: String,
    },
    Merge {
        work_folder: WorkFolder,
        style: MergeStyle,
        message: String,
        #[serde(default)]
        terms: Box<MergeTerms>,
    },
    /// Makes a batch's branch, and runs the check on it.
    OpenBatch {
        work_folder: WorkFolder,
        terms: Box<MergeTerms>,
    },
    /// Writes a batch's branch again without the commits of `items`, if what is left passes the check.
    TakeOut {
        work_folder: WorkFolder,
        items: Vec<TaskId>,
        terms: Box<MergeTerms>,
    },
    /// Lasts until nobody holds the task's takeover lock. `since` is the snapshot from before.
    Takeover {
        task: TaskId,
        since: Option<String>,
    },
    Publish {
        work_folder: WorkFolder,
        text: PullRequestText,
        draft: bool,
        #[serde(default)]
        skips_hooks: bool,
        /// A branch in place of the worktree's base.
        into: Option<String>,
        /// The trees that the evidence in the text is about.
        #[serde(default)]
        judged_trees: Vec<String>,
        #[serde(default)]
        terms: Box<PushTerms>,
    },
    /// Merges into a worktree what others have pushed to its pull request, and then, `with_base`, that one's base.
    CatchUp {
        work_folder: WorkFolder,
        repository: Repository,
        base: String,
        with_base: bool,
        /// The pull request's newest commit that the worktree has.
        known_head: String,
    },
    /// Runs the user's `notify_command` with a test notification.
    TestNotify {
        command: String,
    },
    HandOver {
        work_folder: WorkFolder,
        into: Option<String>,
    },
    /// Ties a project's checkpoints and `worktrees` to the folder that it has been moved to.
    MoveProject {
        project: String,
        from: PathBuf,
        to: PathBuf,
        worktrees: Vec<WorkFolder>,
    },
    Discard {
        work_folder: WorkFolder,
        name: String,
    },
    /// A worktree's uncommitted work goes on its branch.
    Remove {
        work_folder: WorkFolder,
        name: String,
    },
    /// `spare` is the folders and ids of the checkpoints that may go, in order.
    Trim {
        bytes_max: u64,
        spare: Vec<(PathBuf, String)>,
    },
}

impl Job {
    /// Returns the terms of a job that may run the set-up command and the check by itself.
    pub fn terms(&self) -> Option<&MergeTerms> {
        match self {
            Self::Merge { terms, .. } | Self::OpenBatch { terms, .. } | Self::TakeOut { terms, .. } => {
                Some(terms)
            }
            _ => None,
        }
    }
}

/// Asks a job to look for warnings too.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scan {
    /// Where the folder is no worktree. Its open span ends at the job's checkpoint.
    pub work: Work,
    /// The same with the runs that have no diff, as they may have changed ignored files.
    #[serde(default)]
    pub all_runs: Work,
    /// Only ignored files are compared, which is quick.
    #[serde(default)]
    pub skips_diff: bool,
    pub check: Option<String>,
}

/// What has to hold for a merge to land, and where it goes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct MergeTerms {
    /// A branch in place of the worktree's base.
    pub into: Option<String>,
    pub reviewed: Option<Comparison>,
    pub skips_hooks: bool,
    pub check: Option<Shell>,
    /// The trees that have passed that check.
    pub passed: Vec<String>,
    /// Runs first, if the worktree has to be made again for the hooks or the check.
    pub set_up: Option<Shell>,
    pub item: Option<ItemTerms>,
}

/// What has to hold for an item to land, besides its check.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ItemTerms {
    /// Its commit names it, and so can be found again.
    pub task: TaskId,
    /// The strong warnings that it may land with.
    pub accepted: Vec<Warning>,
    /// A crash has cut it off. It may have landed, so it must be seen through whatever the item is doing now.
    pub is_resumed: bool,
}

impl ItemTerms {
    pub fn allow(&self, warnings: &[Warning]) -> bool {
        let mut strong = warnings.iter().filter(|warning| warning.strong);
        strong.all(|warning| self.accepted.iter().any(|accepted| accepted.is_same(warning)))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PushTerms {
    /// The address of the pull request, if it is known to be open. It is then only pushed to.
    pub open: Option<String>,
    pub keep_green: Option<bool>,
    /// Nobody has asked for this push, as the user lets Drover keep the pull request green.
    pub is_automatic: bool,
    /// The work is pushed only if it still has this tree, which has passed the check.
    pub checked_tree: Option<String>,
}
