//! Checkpoints, diffs, worktrees and merges, on the user's git (2.39 or later).
//!
//! Every call blocks, and any may be made from several threads at once. Nothing here knows of tasks
//! or runs: keeping agents out of a folder while it is restored, merged or removed is up to the caller.
//! Another thread can end a call early with a [`StopSignal`].

mod base;
mod check;
mod checkpoint;
mod commit;
mod diff;
mod files;
mod git;
mod ignored;
mod index;
mod patch;
mod private_git;
mod repository;
mod spelling;
mod stop;
mod summary;
#[cfg(all(test, unix))]
mod tests;
mod touched;
mod worktree;

pub use {
    check::{suggest_check, suggest_set_up},
    checkpoint::{
        Changed, Checkpoint, Checkpoints, IgnoredChange, Limits, Removed, Snapshot, Spare, Store, Trimmed,
    },
    commit::ToCommit,
    diff::{CONTEXT_LINES, StoredFile},
    files::{disk_use, remove_tree},
    git::Git,
    private_git::{GitMount, PrivateGit},
    repository::{checkout_of, repository_around},
    stop::StopSignal,
    summary::summarise,
    touched::{Touched, Unfinished},
    worktree::{Handover, MergeRequest, Pending, Runner, Worktree, item_message, records_beside},
};

type Result<T, E = drover_protocol::Problem> = std::result::Result<T, E>;
