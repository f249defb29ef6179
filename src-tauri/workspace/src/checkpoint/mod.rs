//! Each folder has a store: a bare repository in the data folder, which reads none of the user's git
//! settings. A snapshot is a commit there with no date. Its tree holds the files that diffs show, and
//! its message lists the paths that were there but were not stored. Its parent, the *extras*, holds what
//! only a restore reads: the ignored files in its tree, and each repository's branches in its message.
//!
//! The only lock is the operating system's, which dies with the process. Git works on throw-away
//! copies of the index and references are renamed into place, so a kill leaves no lock file behind.

mod budget;
mod diff;
mod found;
mod history;
mod ignored;
mod ignored_changes;
mod last_listing;
mod loose;
mod memory;
mod own_edits;
mod plan;
mod prune;
mod remove;
mod restore;
mod scan;
mod scope;
mod snapshot;
mod stamp;
mod take;
mod tracked;
mod uncommitted;
mod work;

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    time::Instant,
};

use drover_protocol::limits::MIB;
use tempfile::TempDir;

pub use self::{
    ignored_changes::IgnoredChange,
    prune::{Spare, Trimmed},
    remove::Removed,
    snapshot::Snapshot,
    take::Checkpoint,
    work::Changed,
};
use crate::{
    Git, Result,
    files::{At, real_path},
    git::Call,
    stop::POLL_INTERVAL,
};

/// Outranks every `.gitattributes`, so that bytes go in and come out as they are.
const ATTRIBUTES: &str = "* -text -eol -filter -ident -working-tree-encoding !diff\n";
const SETTINGS: &str = "[core]\nfsync = objects\nfsyncMethod = batch\nlongpaths = true\n";

/// Git streams a larger file, and a diff shows none of its lines.
const LARGE_FILE_BYTES: u64 = 20 * MIB as u64;

/// What a checkpoint takes at most. The rest is skipped and listed.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub file_bytes: u64,
    /// For the new files of one checkpoint, for its changed ones, and for the history that it has to copy.
    pub new_bytes: u64,
    /// For the new files of one checkpoint, outside any repository.
    pub plain_files: usize,
    /// For all the ignored files that no build remakes.
    pub ignored_bytes: u64,
    pub ignored_files: usize,
    /// A history of up to this size is copied, even where it could be linked.
    pub unlinked_history_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 512 * MIB as u64,
            new_bytes: 2048 * MIB as u64,
            plain_files: 100_000,
            ignored_bytes: 1024 * MIB as u64,
            ignored_files: 20_000,
            // Git's objects are read-only, so only a program of root's can write into one, and into its links with it.
            unlinked_history_bytes: if drover_os::process::is_root() { 512 * MIB as u64 } else { 0 },
        }
    }
}

/// The stores of all folders, under `checkpoints` in the data folder.
#[derive(Clone)]
pub struct Checkpoints {
    git: Git,
    data: PathBuf,
    limits: Limits,
    last_listing: last_listing::LastListing,
}

impl Checkpoints {
    /// No checkpoint of a folder around `data` covers it, and only folders inside it can be removed.
    pub fn new(git: Git, data: &Path, limits: Limits) -> Self {
        Self { git, data: real_path(data), limits, last_listing: Default::default() }
    }

    /// The folder need not exist any more for its snapshots to be compared or dropped.
    pub fn of(&self, folder: &Path) -> Store {
        self.at(real_path(folder))
    }

    fn at(&self, folder: PathBuf) -> Store {
        Store {
            dir: self.root().join(digest(folder.as_os_str().as_encoded_bytes())),
            folder,
            all: self.clone(),
        }
    }

    /// Gives the checkpoints of a folder that has been moved to its new place.
    pub fn follow_move(&self, from: &Path, to: &Path) -> Result<()> {
        let (old, new) = (self.at(from.into()), self.of(to));
        if old.dir == new.dir || !old.dir.exists() {
            return Ok(());
        }
        let _locks = (old.lock()?, new.lock()?);
        if new.dir.exists() {
            // Other tasks have worked there, and their checkpoints stay.
            let fetch = new.call("fetch -q --no-tags --no-auto-gc --no-write-fetch-head").arg(&old.dir);
            return fetch.arg("refs/names/*:refs/names/*").run().map(drop);
        }
        fs::rename(&old.dir, &new.dir).at(&new.dir)
    }

    fn root(&self) -> PathBuf {
        self.data.join("checkpoints")
    }
}

/// One folder's checkpoints.
#[derive(Clone)]
pub struct Store {
    all: Checkpoints,
    folder: PathBuf,
    dir: PathBuf,
}

fn digest(bytes: &[u8]) -> String {
    sha1_smol::Sha1::from(bytes).digest().to_string()
}

impl Store {
    /// Waits until nobody else uses the store. It is held until the file is dropped.
    fn lock(&self) -> Result<File> {
        self.lock_with(File::try_lock)
    }

    fn lock_with(&self, lock: fn(&File) -> Result<(), TryLockError>) -> Result<File> {
        let (root, path) = (self.all.root(), self.dir.with_extension("lock"));
        drover_os::files::private_folder(&root).at(&root)?;
        let file = File::create(&path).at(&path)?;
        let started = Instant::now();
        loop {
            match lock(&file) {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error).at(&path),
                Err(TryLockError::WouldBlock) => self.all.git.check_stop(started)?,
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    fn create_if_absent(&self) -> Result<()> {
        if self.dir.exists() {
            return Ok(());
        }
        let new = TempDir::new_in(self.all.root()).at(&self.dir)?;
        self.call_in(new.path(), "init -q --bare --template= --object-format=sha1")
            .env("GIT_DIR", new.path())
            .run()?;
        let fill = |dir: &Path| {
            for folder in ["info", "tmp", "created", "refs/names"] {
                fs::create_dir_all(dir.join(folder))?;
            }
            fs::write(dir.join("config"), fs::read_to_string(dir.join("config"))? + SETTINGS)?;
            fs::write(dir.join("info/attributes"), ATTRIBUTES)?;
            for file in ["config", "HEAD", "info/attributes"] {
                File::options().append(true).open(dir.join(file))?.sync_data()?;
            }
            fs::rename(dir, &self.dir)
        };
        fill(new.path()).at(&self.dir)
    }

    fn call(&self, words: &'static str) -> Call {
        self.call_in(&self.dir, words)
    }

    fn call_in(&self, folder: &Path, words: &'static str) -> Call {
        let call = self.all.git.call(folder, words).env("GIT_DIR", &self.dir);
        // The store's indexes are Drover's own, so git may refresh them as it reads.
        let call = call.env("GIT_OPTIONAL_LOCKS", "1").config("core.protectNTFS", cfg!(windows).to_string());
        let call = call.config("core.bigFileThreshold", LARGE_FILE_BYTES.to_string());
        call.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1")
    }

    fn temporary(&self) -> Result<TempDir> {
        TempDir::new_in(self.dir.join("tmp")).at(&self.dir)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        crate::files::write_whole(&self.dir.join("tmp"), &self.dir.join(name), bytes.as_ref())
    }
}

/// The file in a store that keeps the snapshot called `name` from being pruned.
fn reference(name: &str) -> String {
    format!("refs/names/{}", digest(name.as_bytes()))
}
