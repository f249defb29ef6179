//! Checkpoints, and the requests and replies for reviewing a task's work. A checkpoint goes by its id or a
//! unique prefix. The reply to a command that changes files comes when they have been changed.

use crate::{
    ChangedFile, FileName, LastReview, LeftPath, MergeStyle, Removal, RestorePreview, RunId, Side, TaskId,
    Time,
};

codes! {
    pub enum Moment {
        Before = "before",
        After = "after",
        /// Taken ahead of a restore, so restoring it undoes that.
        Restore = "restore",
        /// Taken ahead of removing a folder that Drover made. Restoring it brings the folder back.
        Removal = "removal",
    }

    pub enum FolderKind {
        InPlace = "in_place",
        Worktree = "worktree",
        Scratch = "scratch",
    }

    pub enum FolderState {
        /// It has not been made yet.
        Planned = "planned",
        /// A worktree whose set-up command has yet to succeed.
        Bare = "bare",
        Ready = "ready",
        /// Its task is closed, but removing it would have lost something.
        Kept = "kept",
        Removed = "removed",
    }

    pub enum ReviewAction {
        Commit = "commit",
        Merge = "merge",
        PullRequest = "pr",
        Discard = "discard",
    }
}

plain! {
    pub struct Checkpoint {
        pub id: String,
        pub task: TaskId,
        /// Set on `before` and `after`, but for those around a takeover.
        pub run: Option<RunId>,
        pub moment: Moment,
        pub at: Time,
        pub folder: String,
        /// On `after`: how many files its run changed.
        pub files_changed: Option<u32>,
        /// On `restore`: the checkpoint that was restored.
        pub restored: Option<String>,
        /// The files and folders that it does not hold and that no build remakes.
        pub skipped: Vec<LeftPath>,
    }

    /// A folder that a task works in.
    pub struct Folder {
        pub task: TaskId,
        pub kind: FolderKind,
        pub state: FolderState,
        pub path: String,
        /// A worktree's own branch, and the one it started from and merges into.
        pub branch: Option<String>,
        pub base: Option<String>,
        /// The commit that merged it, if nothing has been done in it since.
        pub merged: Option<String>,
        /// In place: the commit that took its work, if nothing has been done in it since.
        pub committed: Option<String>,
        pub discarded: bool,
        /// Why it is `kept`.
        pub note: Option<String>,
    }

    /// The two states that a list of changes compares. Pass it back as it is.
    pub struct Comparison {
        pub folder: i64,
        /// It compares states in the repository: what a merge would bring, or what has landed on a batch's branch.
        pub unmerged: bool,
        pub from: String,
        pub to: String,
    }

    #[derive(Default)]
    pub struct Changes {
        /// Sorted by path.
        pub files: Vec<ChangedFile>,
        /// Files that have changed, but are no part of the work.
        pub left_out: Vec<LeftPath>,
        /// Null if there is nothing to compare.
        pub comparison: Option<Comparison>,
        /// Some of the work is missing from the list, as its checkpoints were pruned or never taken.
        pub partial: bool,
        /// Null until a run has started.
        pub folder: Option<Folder>,
        /// What can be done with the task's work once no run is unfinished.
        pub actions: Vec<ReviewAction>,
        /// The commit message that is used if none is given.
        pub message: String,
        /// Set for the whole task, once the user has reviewed the work in its present folder.
        pub last_review: Option<LastReview>,
    }

    pub struct Restored {
        /// The checkpoint that undoes it.
        pub undo: String,
        #[serde(flatten)]
        pub done: RestorePreview,
    }

    pub struct Discarded {
        pub outcome: Removal,
        /// The checkpoint that brings the folder back. Null if the folder had been deleted by hand.
        pub undo: Option<String>,
    }

    #[derive(Default)]
    pub struct DiskUse {
        pub checkpoints_bytes: u64,
        /// From `max_checkpoint_gb`.
        pub checkpoints_bytes_max: Option<u64>,
        pub worktrees_bytes: u64,
        pub scratch_bytes: u64,
        /// With its log. Most of it is transcripts.
        pub database_bytes: u64,
        /// The copies of the database that were made before upgrades.
        pub backups_bytes: u64,
        /// The folders of closed tasks that Drover would not remove.
        pub kept: Vec<Folder>,
    }

    /// Oldest first.
    pub struct ListCheckpoints {
        pub task: TaskId,
    }

    /// What the whole task changed, or one of its runs. While a run works, up to this moment.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct GetChanges {
        pub task: TaskId,
        pub run: Option<String>,
        /// For a worktree: what a merge would change on this branch.
        pub into: Option<String>,
        /// The files' `added`, `removed` and `binary` are not needed. Finding them takes as long as a diff.
        pub skip_counts: Option<bool>,
        /// Only what has changed since the user's last review. With none, that is all of the work.
        pub since_review: Option<bool>,
    }

    /// Finds out whether files have been edited since the check or the audit of a task, or of any that is ready for
    /// review. Other queries do not read the disk, and answer with what the last look found.
    #[ts(optional_fields)]
    pub struct LookAtWork {
        pub task: Option<TaskId>,
    }

    /// Runs the check again on a task whose work is complete, and then a loop's audit.
    pub struct CheckTask {
        pub task: TaskId,
    }

    /// The files' diffs, in order. The reply ends early at a few MiB, but always holds the first.
    #[ts(optional_fields)]
    pub struct GetDiffs {
        pub comparison: Comparison,
        pub files: Vec<FileName>,
        /// The unchanged lines to show around each change. Left out, it is 3.
        pub context: Option<u32>,
    }

    /// The whole of a changed file. For the old side of a renamed file, give its old path.
    pub struct GetFile {
        pub comparison: Comparison,
        pub path: String,
        pub side: Side,
    }

    pub struct PreviewRestore {
        pub checkpoint: String,
    }

    /// It walks the folders, so it can take seconds.
    pub struct GetDiskUse {}

    /// Refused while a run holds the folder. It reopens a closed task whose folder Drover made.
    pub struct RestoreCheckpoint {
        pub checkpoint: String,
    }

    /// Commits what a task changed in place.
    #[ts(optional_fields)]
    pub struct CommitTask {
        pub task: TaskId,
        pub message: Option<String>,
    }

    /// Merges a worktree's work. Unless that conflicts or fails the check, the task is then `done`. Each slow step is
    /// added to the task's history as it begins. A batch stays open while an item is. For an item, it accepts the warnings
    /// that it shows, and lands it on its batch's branch.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct MergeTask {
        pub task: TaskId,
        pub message: Option<String>,
        /// Left out, it is `squash`, and for a batch `as_they_are`.
        pub style: Option<MergeStyle>,
        /// A branch in place of the worktree's base.
        pub into: Option<String>,
        /// The comparison that the user has reviewed, from `GetChanges` with no `into`. The merge is refused if the work
        /// has changed since.
        pub reviewed: Option<Comparison>,
        /// Lands the work without the check.
        pub force: Option<bool>,
        pub skip_hooks: Option<bool>,
    }

    /// Brings the base into the worktree, and asks the agent to settle the conflicts, or to mend what has failed the last
    /// merge's check. The reply is the paths in conflict. With neither to do, the agent is not asked.
    #[ts(optional_fields)]
    pub struct HandOverConflict {
        pub task: TaskId,
        /// A branch in place of the worktree's base, which stays as it is.
        pub into: Option<String>,
    }

    /// Checkpoints and removes the task's worktree or scratch folder, and cancels the task. An item that has landed is
    /// taken off its batch's branch.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct DiscardTask {
        pub task: TaskId,
        /// Also takes out the items that have landed after it and depend on it. If there are any, it is refused without.
        pub with_dependants: Option<bool>,
    }

    #[ts(optional_fields)]
    pub struct LineComment {
        pub path: String,
        /// Left out, it is about the whole file.
        pub line: Option<u32>,
        /// The line is a removed one, so its number is from the old file.
        pub removed: Option<bool>,
        /// The line's text.
        pub quote: Option<String>,
        pub text: String,
    }

    /// Sends the comments to the agent as one message.
    #[ts(optional_fields)]
    pub struct SendComments {
        pub task: TaskId,
        pub comments: Vec<LineComment>,
        /// About the work as a whole.
        pub note: Option<String>,
        /// What the comments are about. It becomes the user's last review, as with `MarkReviewed`.
        pub reviewed: Option<Comparison>,
    }

    /// Removes closed tasks' folders without the usual wait, tries the kept ones again, and prunes.
    pub struct CleanUp {}
}
