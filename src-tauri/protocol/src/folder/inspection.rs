//! What the host needs from the database to answer a query from the disk.

use std::{collections::BTreeMap, path::PathBuf};

use super::{Work, WorkFolder};
use crate::{
    BatchPreview, Changes, Comparison, DiskUse, GetDiffs, GetFile, RuntimeKind, TaskId, Time, github::Address,
};

/// The database's half of the answer to a query whose other half is on the disk.
#[derive(Debug, Clone, PartialEq)]
pub enum Inspection {
    /// With `unmerged`, what a merge would bring, and `work` only if the branch is gone.
    Changes {
        known: Box<Changes>,
        marks: ReviewMarks,
        folder: Option<(i64, WorkFolder)>,
        work: Work,
        unmerged: bool,
        into: Option<String>,
    },
    /// What the commits from `first` to `last` have changed.
    Commits {
        known: Box<Changes>,
        marks: ReviewMarks,
        folder: (i64, WorkFolder),
        first: String,
        last: String,
    },
    /// `wanted` is whether to look for a check, and for a set-up command.
    Batch {
        known: BatchPreview,
        project: PathBuf,
        wanted: (bool, bool),
    },
    Diffs {
        work_folder: WorkFolder,
        query: GetDiffs,
    },
    File {
        work_folder: WorkFolder,
        query: GetFile,
    },
    /// `projects` are the names and folders to look for its remote in, the likeliest first. `tasks` has the open task
    /// of each issue that has one.
    Issue {
        address: Option<Address>,
        projects: Vec<(String, PathBuf)>,
        tasks: BTreeMap<String, TaskId>,
    },
    Issues {
        project: (String, PathBuf),
        label: String,
        tasks: BTreeMap<String, TaskId>,
    },
    /// How to start the CLI that is to list its models.
    Models {
        kind: RuntimeKind,
        program: PathBuf,
        args: Vec<String>,
        env: BTreeMap<String, String>,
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

/// How far the user has come in reviewing a task.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReviewMarks {
    /// The version of each file that has been viewed, by its path.
    pub viewed: BTreeMap<String, String>,
    pub last_review: Option<(Time, Comparison)>,
}

/// A task with evidence that an edit in its folder would outdate.
#[derive(Debug, Clone, PartialEq)]
pub struct Judged {
    pub task: TaskId,
    /// Its latest evidence.
    pub evidence: i64,
    pub work_folder: WorkFolder,
}
