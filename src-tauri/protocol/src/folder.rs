//! What passes between the engine and whatever touches folders for it. Clients never see these.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use crate::{
    BatchPreview, Changes, CommitOutcome, Comparison, Containment, DiskUse, GetDiffs, GetFile, LeftPath,
    MINUTE, MergeOutcome, MergeStyle, Millis, Moment, PullRequest, PullRequestText, Removal, RestorePreview,
    RunId, RuntimeKind, SkillHeader, SkillJob, TaskId, Time, Warning,
    github::{Address, Repository},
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShellPurpose {
    #[default]
    Wakeup,
    SetUp,
    Check,
}

/// A command of the user's, run under a keeper.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shell {
    /// Its processes carry this run's marker.
    pub run: RunId,
    pub command: String,
    #[serde(default)]
    pub purpose: ShellPurpose,
    pub folder: PathBuf,
    /// The task's folder, if it is a worktree or has checkpoints.
    pub work_folder: Option<WorkFolder>,
    /// On top of Drover's environment.
    pub env: BTreeMap<String, String>,
    /// `None` if the user has turned the sandbox off.
    pub sandbox: Option<Containment>,
    /// If this check passes on work that has changed tests, it runs once more with those as they were at the start.
    #[serde(default)]
    pub tries_old_tests: bool,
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

#[derive(Debug, Clone, PartialEq)]
pub struct ShellResult {
    pub end: ShellEnd,
    /// The end of what it printed on both streams, with secrets hidden.
    pub output: String,
    /// If it failed at the sandbox's wall: the path or socket that it needed, as `sandbox_open` takes it.
    pub wall: Option<String>,
    /// Set for a check, unless nothing records the folder's files.
    pub tree: Option<Checked>,
    /// Set if the check has passed, but fails with the tests as they were at the start.
    pub old_tests: Option<Warning>,
}

/// The ids of the files that a check ran on, and of those that it left. They differ if something changed meanwhile.
#[derive(Debug, Clone, PartialEq)]
pub struct Checked {
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ShellEnd {
    /// With 128 plus the signal, if one ended it.
    Exited(i32),
    TimedOut,
    Stopped,
}

/// How far the user has come in reviewing a task.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReviewMarks {
    /// The version of each file that has been viewed, by its path.
    pub viewed: BTreeMap<String, String>,
    pub last_review: Option<(Time, Comparison)>,
}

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

/// A task with evidence that an edit in its folder would outdate.
#[derive(Debug, Clone, PartialEq)]
pub struct Judged {
    pub task: TaskId,
    /// Its latest evidence.
    pub evidence: i64,
    pub work_folder: WorkFolder,
}
