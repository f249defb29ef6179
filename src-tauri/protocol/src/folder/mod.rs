//! What passes between the engine and whatever touches folders for it. Clients never see these.

mod done;
mod inspection;
mod job;
mod shell;

use std::{collections::BTreeSet, path::PathBuf};

use serde::{Deserialize, Serialize};

pub use self::{done::*, inspection::*, job::*, shell::*};
use crate::Time;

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
    /// A new branch starts where this work did, rather than at the base's tip.
    #[serde(default)]
    pub same_start: Option<Box<EarlierWork>>,
}

/// Another task's work in the same project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EarlierWork {
    /// `None` if it was done in place.
    pub worktree: Option<PathBuf>,
    pub started_at: Time,
    /// If it was done in place: that folder, and its snapshot from the start, which has the uncommitted edits.
    #[serde(default)]
    pub files: Option<(PathBuf, String)>,
}

/// The snapshots around some work. With no `to`, it is still going on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub from: String,
    pub to: Option<String>,
    /// The files that its run edited, if it can be shown to have changed no others.
    pub edits: Option<BTreeSet<String>>,
}

/// Work in a folder that others may have changed between its spans.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub spans: Vec<Span>,
    /// The snapshot that the files were rewound to since.
    pub restored: Option<String>,
}
