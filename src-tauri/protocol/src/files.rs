//! Differences between files, and the outcomes of changing them. Paths are relative, with `/` between their
//! parts, and end in `/` where they stand for a whole folder. In a package of a repository they can start with `../`.

codes! {
    pub enum FileStatus {
        Added = "added",
        Modified = "modified",
        Deleted = "deleted",
        Renamed = "renamed",
    }

    pub enum LineKind {
        Context = "context",
        Added = "added",
        Removed = "removed",
    }

    /// Why a path is left as it is.
    pub enum LeftReason {
        Ignored = "ignored",
        /// It was ignored at the checkpoint being restored.
        IgnoredThen = "ignored_then",
        Oversize = "oversize",
        /// It is one of more files than a checkpoint takes.
        Bulk = "bulk",
        Unreadable = "unreadable",
        /// Something that must stay is in its place.
        Blocked = "blocked",
        /// It changed after the undo checkpoint was taken.
        Changed = "changed",
        /// A repository with commits that exist nowhere else.
        UnsavedCommits = "unsaved_commits",
        /// It was ignored when the task began.
        IgnoredAtStart = "ignored_at_start",
        /// The set-up command made it.
        SetUp = "set_up",
        /// The check or a hook made it.
        Check = "check",
        /// It is a repository of its own.
        Nested = "nested",
        /// It changed while a run worked, but that run can be shown not to have changed it.
        NotTheRuns = "not_the_runs",
        /// It is a submodule whose files are older than the commit that the project names.
        Behind = "behind",
        /// The user has marked it `assume-unchanged` or `skip-worktree`.
        MarkedUnchanged = "marked_unchanged",
    }

    /// What a restore does about a branch, a tag or a stash entry that has lost its commit.
    pub enum RefOutcome {
        /// It was deleted, and is made again.
        Recreated = "recreated",
        /// It was rewound or rewritten, and is put back. `kept_as` names any commits that it had gained.
        PutBack = "put_back",
        /// It stays, as it may have commits of the user's. The old commit comes back as `kept_as`.
        Copied = "copied",
        /// It was deleted or rewritten while no run was at work, so it stays that way.
        Left = "left",
    }

    pub enum Side {
        Old = "old",
        New = "new",
    }

    pub enum MergeStyle {
        Squash = "squash",
        MergeCommit = "merge_commit",
        /// Keeps the commits, and adds a merge commit only if the target has moved.
        AsTheyAre = "as_they_are",
    }
}

plain! {
    pub struct ChangedFile {
        pub path: String,
        pub status: FileStatus,
        /// Where a renamed file was.
        pub old_path: Option<String>,
        /// Git's mode on each side that is stored: 100644, 100755 for an executable, 120000 for a link.
        pub old_mode: Option<String>,
        pub new_mode: Option<String>,
        pub added: u32,
        pub removed: u32,
        pub binary: bool,
        /// Stands for its content after the change.
        pub version: String,
        /// The user has marked this version as viewed.
        pub viewed: bool,
        /// A lock file, or one that a tool writes.
        pub generated: bool,
    }

    /// A `ChangedFile` will do.
    pub struct FileName {
        pub path: String,
        pub old_path: Option<String>,
    }

    pub struct FileDiff {
        pub hunks: Vec<Hunk>,
        pub binary: bool,
        /// The diff goes on past `limits::DIFF_BYTES` or `limits::DIFF_LINES`.
        pub cut: bool,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum FileContent {
        Text { text: String },
        Image { media_type: String, base64: String, bytes: u64 },
        Binary { bytes: u64 },
        /// It is past `limits::SHOWN_FILE_BYTES`.
        TooLarge { bytes: u64 },
        /// There is no such file on that side, or it was not saved.
        Missing,
    }

    pub struct Hunk {
        /// The `@@` line.
        pub header: String,
        pub lines: Vec<DiffLine>,
    }

    pub struct DiffLine {
        pub kind: LineKind,
        pub old_number: Option<u32>,
        pub new_number: Option<u32>,
        /// Without its line feed. A carriage return is kept.
        pub text: String,
        /// The file ends here without a line feed.
        pub no_newline: bool,
    }

    pub struct LeftPath {
        pub path: String,
        pub reason: LeftReason,
    }

    /// What a restore will do, or did.
    #[derive(Default)]
    pub struct RestorePreview {
        pub write: Vec<String>,
        pub delete: Vec<String>,
        pub left: Vec<LeftPath>,
        pub refs: Vec<RestoredRef>,
        /// The git folders that get back lost commits or files of their own.
        pub repaired: Vec<String>,
    }

    pub struct RestoredRef {
        /// Its git folder.
        pub repository: String,
        /// In full, such as `refs/heads/main`. Every stash entry is `refs/stash`.
        pub name: String,
        /// What it pointed at when the checkpoint was taken.
        pub commit: String,
        pub outcome: RefOutcome,
        /// The full name of a branch or tag that the restore adds.
        pub kept_as: Option<String>,
        /// All of this as a sentence.
        pub message: String,
    }

    #[derive(Default)]
    pub struct CommitOutcome {
        /// None if the paths held nothing to commit.
        pub commit: Option<String>,
        /// What the commit holds.
        pub files: Vec<String>,
        /// Those of them that also hold edits of the user's, which could not be told apart from the task's.
        pub mixed: Vec<String>,
        /// Files that have changed, and stay uncommitted.
        pub not_committed: Vec<LeftPath>,
        /// Paths that belong to a submodule or a nested repository.
        pub left_out: Vec<String>,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum MergeOutcome {
        Merged { commit: String, left_out: Vec<LeftPath> },
        /// The base branch already has all of the work.
        NothingToMerge,
        /// Nothing was changed.
        Conflict { paths: Vec<String> },
        /// The check failed on the commit that would have landed, so nothing was changed.
        CheckFailed { command: String, output: String },
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Removal {
        Removed,
        /// The folder holds ignored or skipped files that no build remakes, or commits that exist nowhere else.
        Kept { unsaved: Vec<LeftPath> },
    }
}

impl LeftReason {
    /// Says why in a few words, which follow the path.
    pub fn words(self) -> &'static str {
        match self {
            Self::Ignored => "ignored",
            Self::IgnoredThen => "ignored at that checkpoint",
            Self::Oversize => "too large for a checkpoint",
            Self::Bulk => "more than a checkpoint takes",
            Self::Unreadable => "cannot be read",
            Self::Blocked => "something that must stay is in its place",
            Self::Changed => "changed during the restore",
            Self::UnsavedCommits => "holds commits that are nowhere else",
            Self::IgnoredAtStart => "ignored when the task began",
            Self::SetUp => "made by the set-up command",
            Self::Check => "made by the check or a hook",
            Self::Behind => "a submodule that is behind its pointer",
            Self::MarkedUnchanged => "marked for git to overlook",
            Self::Nested => "a repository of its own",
            Self::NotTheRuns => "not changed by the agent",
        }
    }
}

impl ChangedFile {
    /// Both names of a renamed file.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.old_path.iter().chain([&self.path])
    }

    pub fn name(&self) -> FileName {
        FileName { path: self.path.clone(), old_path: self.old_path.clone() }
    }
}
