//! What passes between the engine and whatever touches folders for it. Clients never see these.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{
    Changes, CommitOutcome, Containment, DiskUse, GetDiffs, LeftPath, MINUTE, MergeOutcome, MergeStyle,
    Millis, Moment, PullRequest, PullRequestText, Removal, RestorePreview, RunId, SkillHeader, SkillJob,
    TaskId,
};

/// The longest that a `Job::Shell` may take.
pub const SHELL_TIME: Millis = 30 * MINUTE;

/// A folder that tasks work in, and that has checkpoints.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkFolder {
    pub path: PathBuf,
    pub worktree: Option<Branch>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub project: PathBuf,
    pub name: String,
    /// With none, the branch that the project is on.
    pub base: Option<String>,
}

/// The snapshots around some work. With no `to`, it is still going on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub from: String,
    pub to: Option<String>,
}

/// Work in a folder that others may have changed between its spans.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub spans: Vec<Span>,
    /// The snapshot that the files were rewound to since.
    pub restored: Option<String>,
}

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
    /// Also finds what has changed `since` that snapshot.
    Checkpoint {
        work_folder: WorkFolder,
        name: String,
        moment: Moment,
        since: Option<String>,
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
        /// The snapshot that the evidence in the text is about.
        judged: Option<String>,
    },
    HandOver {
        work_folder: WorkFolder,
        message: String,
    },
    Discard {
        work_folder: WorkFolder,
        name: String,
    },
    /// A worktree's uncommitted work goes on its branch, with `message`.
    Remove {
        work_folder: WorkFolder,
        name: String,
        message: String,
    },
    /// `spare` is the folders and ids of the checkpoints that may go, in order.
    Trim {
        bytes_max: u64,
        spare: Vec<(PathBuf, String)>,
    },
}

/// A command of the user's, run under a keeper.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shell {
    /// Its processes carry this run's marker.
    pub run: RunId,
    pub command: String,
    pub folder: PathBuf,
    /// On top of Drover's environment.
    pub env: BTreeMap<String, String>,
    /// `None` if the user has turned the sandbox off.
    pub sandbox: Option<Containment>,
}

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
    },
    /// `None` if nothing records what the work changed.
    Diff(Option<String>),
    UndoTaken {
        saved: Saved,
        opened: Option<Opened>,
    },
    Restored(RestorePreview),
    Committed(CommitOutcome),
    Merged(MergeOutcome),
    Released,
    Published(PullRequest),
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

#[derive(Debug, Clone, PartialEq)]
pub struct Opened {
    /// Where the agent works: the project's place in the worktree.
    pub folder: PathBuf,
    /// It has just been made.
    pub fresh: bool,
    pub base: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Saved {
    pub snapshot: String,
    pub skipped: Vec<LeftPath>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ShellResult {
    pub end: ShellEnd,
    /// The end of what it printed on both streams, with secrets hidden.
    pub output: String,
    /// If it failed at the sandbox's wall: the path or socket that it needed, as `sandbox_open` takes it.
    pub wall: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ShellEnd {
    /// With 128 plus the signal, if one ended it.
    Exited(i32),
    TimedOut,
    Stopped,
}

/// The database's half of the answer to a query whose other half is on the disk.
#[derive(Debug, Clone, PartialEq)]
pub enum Inspection {
    /// With `unmerged`, what a merge would bring, and `work` only if the branch is gone.
    Changes {
        known: Box<Changes>,
        folder: Option<(i64, WorkFolder)>,
        work: Work,
        unmerged: bool,
    },
    Diffs {
        work_folder: WorkFolder,
        query: GetDiffs,
    },
    Preview {
        work_folder: WorkFolder,
        target: String,
    },
    Disk {
        known: DiskUse,
    },
    Check {
        project: PathBuf,
    },
}
