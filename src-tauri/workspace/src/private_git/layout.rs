//! Where the parts of the real git folder are, and which are copied, mounted or left out.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use drover_protocol::{Problem, ProblemCode};

use super::checkout::STATE_FOLDERS;
use crate::{
    Result,
    files::{real_path, walk},
};

/// The folder in the private one under which the real object stores are mounted.
const BORROWED: &str = "drover-borrowed";
/// What the private folder makes for itself, or must not have.
const NOT_SHARED: [&str; 13] = [
    BORROWED,
    "gc.log",
    "gc.pid",
    "lfs",
    "logs",
    "lost-found",
    "modules",
    "objects",
    "packed-refs",
    "refs",
    "reftable",
    "rr-cache",
    "worktrees",
];
const COPIED_FOLDERS: [&str; 2] = ["hooks", "info"];

#[derive(Debug, Clone, PartialEq)]
pub struct GitMount {
    pub source: PathBuf,
    pub target: PathBuf,
    pub is_writable: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Layout {
    pub root: PathBuf,
    /// The git folder that all worktrees share.
    pub common: PathBuf,
    /// The worktree's own folder in it, as `worktrees/NAME`.
    pub admin: String,
    /// When the worktree was made, which tells it from a later one at the same path.
    pub made_at: String,
}

impl Layout {
    pub fn of(root: &Path) -> Result<Self> {
        Self::read(&real_path(root)).ok_or_else(|| {
            Problem::new(
                ProblemCode::FolderUnusable,
                format!("{} is not a worktree, or its .git file leads nowhere.", root.display()),
                "If the project has moved, run `git worktree repair` in it.",
            )
        })
    }

    fn read(root: &Path) -> Option<Self> {
        let pointer = fs::read_to_string(root.join(".git")).ok()?;
        let admin = real_path(&root.join(pointer.strip_prefix("gitdir:")?.trim()));
        let common = real_path(&admin.join(fs::read_to_string(admin.join("commondir")).ok()?.trim()));
        let name = admin.strip_prefix(common.join("worktrees")).ok()?.to_str()?;
        Some(Self {
            root: root.into(),
            common,
            admin: format!("worktrees/{name}"),
            made_at: made_at(&admin)?,
        })
    }

    /// Whether git still has this very worktree.
    pub fn has_worktree(&self) -> bool {
        made_at(&self.real_admin()).as_ref() == Some(&self.made_at)
    }

    pub fn real_admin(&self) -> PathBuf {
        self.common.join(&self.admin)
    }

    /// The path of one of the worktree's own files, from the top of either git folder.
    pub fn in_admin(&self, name: &str) -> String {
        format!("{}/{name}", self.admin)
    }

    pub fn is_reftable(&self) -> bool {
        self.common.join("reftable").is_dir()
    }

    /// The files and links that the private folder has copies of.
    pub fn copied_files(&self) -> BTreeSet<String> {
        let mut files = BTreeSet::new();
        for path in self.shared().into_iter().filter(|path| !self.is_mounted(path)) {
            let entries = walk(&self.common.join(path)).into_iter().flatten();
            for entry in entries.filter(|entry| entry.file_type().is_file() || entry.path_is_symlink()) {
                let path = entry.path().strip_prefix(&self.common).ok().and_then(Path::to_str);
                // `info/refs` is a list of all refs, with the stash.
                files.extend(path.filter(|path| *path != "info/refs").map(String::from));
            }
        }
        files
    }

    pub fn mounts(&self, private: &Path, empty_file: &Path) -> Vec<GitMount> {
        let read_only = |source: PathBuf, target: PathBuf| GitMount { source, target, is_writable: false };
        let mut mounts =
            vec![GitMount { source: private.into(), target: self.common.clone(), is_writable: true }];
        for (store, target) in self.stores() {
            mounts.push(read_only(store.clone(), target.clone()));
            // The paths in a store's own list may lead nowhere in the sandbox. The private list names them all.
            if store.join("info/alternates").is_file() {
                mounts.push(read_only(empty_file.into(), target.join("info/alternates")));
            }
        }
        // Git LFS looks for what it lacks beside each borrowed store.
        let lfs = self.common.join("lfs/objects");
        if lfs.is_dir() {
            mounts.push(read_only(real_path(&lfs), self.common.join(BORROWED).join("0/lfs/objects")));
        }
        for path in self.shared().into_iter().filter(|path| self.is_mounted(path)) {
            mounts.push(read_only(self.common.join(&path), self.common.join(&path)));
        }
        let modules = self.real_admin().join("modules");
        mounts.push(GitMount { source: modules.clone(), target: modules, is_writable: true });
        mounts.push(read_only(self.root.join(".git"), self.root.join(".git")));
        mounts
    }

    /// The real object store and all that it borrows from, each with its path in the sandbox.
    pub fn stores(&self) -> Vec<(PathBuf, PathBuf)> {
        let mut stores = vec![real_path(&self.common.join("objects"))];
        let mut next = 0;
        while let Some(store) = stores.get(next).cloned() {
            let list = fs::read_to_string(store.join("info/alternates")).unwrap_or_default();
            for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
                let other = real_path(&store.join(line.trim_matches('"')));
                if other.is_dir() && !stores.contains(&other) {
                    stores.push(other);
                }
            }
            next += 1;
        }
        let targets = (0..).map(|number| self.common.join(format!("{BORROWED}/{number}/objects")));
        stores.into_iter().zip(targets).collect()
    }

    /// What the task gets of the top of the git folder, and of the worktree's own folder.
    fn shared(&self) -> Vec<String> {
        let is_of_main_checkout = |name: &str| name == "index" || name.starts_with("sharedindex.");
        let mut paths = names(&self.common);
        paths.retain(|name| is_shared(name) && !is_of_main_checkout(name));
        let own =
            names(&self.real_admin()).into_iter().filter(|name| is_shared(name) || name == "FETCH_HEAD");
        paths.extend(own.map(|name| self.in_admin(&name)));
        paths
    }

    /// Whether this is another tool's folder, which can be of any size.
    fn is_mounted(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        !COPIED_FOLDERS.contains(&name)
            && self.common.join(path).symlink_metadata().is_ok_and(|found| found.is_dir())
    }
}

fn is_shared(name: &str) -> bool {
    // Git writes the names of a checkout's state in capitals, as in `MERGE_HEAD`.
    let is_state = name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let is_temporary = name.ends_with(".lock") || name.starts_with("fsmonitor--daemon");
    !is_state && !is_temporary && !NOT_SHARED.contains(&name) && !STATE_FOLDERS.contains(&name)
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

/// Git writes `commondir` only when it makes the worktree.
fn made_at(admin: &Path) -> Option<String> {
    let time = admin.join("commondir").metadata().ok()?.modified().ok()?;
    Some(time.duration_since(std::time::UNIX_EPOCH).unwrap_or_default().as_nanos().to_string())
}
