//! What Drover remembers of a worktree. It is kept in the data folder, out of the agent's reach, and outlasts the
//! worktree, which can be made again.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use drover_protocol::{Problem, TaskId};
use serde::{Deserialize, Serialize};

use super::Worktree;
use crate::{
    Result,
    files::{At, join, remove_tree, walk, write_whole},
    git::text,
};

/// How long the objects of a look stay, so that its diffs can still be read.
const SCRATCH_TIME: Duration = Duration::from_secs(60 * 60);

/// A worktree from an earlier format has none, and gets the default.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// Where the work started when it was last committed.
    pub starts: Vec<String>,
    /// The commit that the worktree was first made from.
    pub first_start: Option<String>,
    /// The branch held all of the work then.
    pub is_on_branch: bool,
    /// The files, and folders that end in `/`, that are no part of the work.
    pub leftovers: BTreeMap<String, Leftover>,
    /// While the set-up command or the check runs: the stamps of the files that were uncommitted before it.
    pub before_command: Option<BTreeMap<String, String>>,
    /// The commit that the set-up command last ran on.
    pub set_up_on: Option<String>,
    /// The commits on the branch that a restore has taken back. They are never pushed or merged.
    pub undone: BTreeSet<String>,
    /// The commits that were readied to be pushed.
    pub own_pushes: BTreeSet<String>,
    pub handover: Option<HandedOver>,
    pub away: Option<Away>,
    pub landing: Option<Landing>,
    /// The commit that the work last became.
    pub last_landed: Option<String>,
    pub taken_out: Option<TakenOut>,
    /// Where the branch stood at each checkpoint, by the checkpoint's name.
    pub checkpoints: BTreeMap<String, AtCheckpoint>,
}

impl Record {
    pub fn is_from_set_up(&self, path: &[u8]) -> bool {
        self.leftovers.get(&text(path)).is_some_and(|leftover| !leftover.is_from_check)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct AtCheckpoint {
    pub position: Position,
    pub undone: BTreeSet<String>,
    /// The index's lines for the conflicts that nobody had touched.
    pub conflicts: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Leftover {
    pub is_from_check: bool,
    /// Empty for what git ignored.
    pub stamp: String,
}

/// The last merge that was handed to the agent.
#[derive(Serialize, Deserialize)]
pub(super) struct HandedOver {
    pub commit: String,
    /// What the conflict markers call that commit.
    pub label: String,
    /// That commit is more of the work, which others have pushed, and not more of the base.
    #[serde(default)]
    pub is_work: bool,
    /// The stamps of the files in conflict, as git left them.
    pub conflicts: BTreeMap<String, String>,
}

/// The worktree holds another commit's files, for the hooks or the check.
#[derive(Serialize, Deserialize)]
pub(super) struct Away {
    pub commit: String,
    /// Git has written all of them.
    pub has_arrived: bool,
}

/// A commit that is about to land, and the tree of the work that it was made from.
#[derive(Serialize, Deserialize)]
pub(super) struct Landing {
    pub commit: String,
    pub work: String,
}

/// The items that a batch's branch was last written again without.
#[derive(Serialize, Deserialize)]
pub(super) struct TakenOut {
    pub items: Vec<TaskId>,
    pub rewritten: BTreeMap<String, String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Position {
    /// HEAD, and any commit that is being merged into it.
    pub heads: Vec<String>,
    pub starts: Vec<String>,
}

/// Returns the folder with the records of all the worktrees in `worktrees`.
pub fn records_beside(worktrees: &Path) -> PathBuf {
    worktrees.with_file_name("worktree-records")
}

impl Worktree {
    pub(super) fn record_folder(&self) -> PathBuf {
        records_beside(self.root.parent().unwrap_or(&self.root))
            .join(self.root.file_name().unwrap_or_default())
    }

    pub(super) fn record(&self) -> Result<Record> {
        let file = self.record_folder().join("record.json");
        match fs::read(&file) {
            Ok(bytes) => serde_json::from_slice(&bytes).at(&file),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Record::default()),
            Err(error) => Err(error).at(&file),
        }
    }

    pub(super) fn update_record(&self, change: impl FnOnce(&mut Record)) -> Result<()> {
        let (folder, mut record) = (self.record_folder(), self.record()?);
        change(&mut record);
        fs::create_dir_all(&folder).at(&folder)?;
        write_whole(
            &folder,
            &folder.join("record.json"),
            &serde_json::to_vec(&record).map_err(Problem::internal)?,
        )
    }

    /// Returns the same worktree, with a git that writes nothing into the user's repository.
    pub(super) fn only_looking(&self) -> Result<Self> {
        let scratch = self.record_folder().join("scratch");
        for file in walk(&scratch).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            // Git renews the time of an object that is written again.
            let age = file.metadata().ok().and_then(|found| found.modified().ok()?.elapsed().ok());
            if age.is_some_and(|age| age > SCRATCH_TIME) && file.file_name() != "alternates" {
                let _ = fs::remove_file(file.path());
            }
        }
        let info = scratch.join("objects/info");
        fs::create_dir_all(&info).at(&info)?;
        let borrowed = self.project.common_dir.join("objects");
        write_whole(&scratch, &info.join("alternates"), borrowed.as_os_str().as_encoded_bytes())?;
        Ok(Self { git: self.git.writing_to(&scratch), ..self.clone() })
    }

    pub(super) fn drop_scratch(&self) -> Result<()> {
        remove_tree(&self.record_folder().join("scratch"))
    }

    /// Returns a text that changes when the file at `path` is written or removed.
    pub(super) fn stamp(&self, path: &[u8]) -> String {
        let Ok(found) = join(&self.root, path).symlink_metadata() else { return "absent".into() };
        let written = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        format!("{} {}", found.len(), written.unwrap_or_default().as_nanos())
    }
}
