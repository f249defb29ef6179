//! A home folder, a project and a data folder, with a git that reads nobody's settings.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use bstr::BString;
use drover_protocol::{FileName, LeftPath, LeftReason, MergeOutcome, MergeStyle, RestorePreview};
use tempfile::TempDir;

use crate::{Checkpoints, Git, Limits, MergeRequest, Snapshot, Store, ToCommit, Worktree};

pub const FILE_BYTES: usize = 200_000;

#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    File { bytes: BString, executable: bool },
    Link(OsString),
}

pub type Tree = BTreeMap<PathBuf, Entry>;

pub struct World {
    _temporary: TempDir,
    env: BTreeMap<String, String>,
    pub home: PathBuf,
    pub data: PathBuf,
    pub project: PathBuf,
    pub git: Git,
    pub checkpoints: Checkpoints,
}

impl World {
    /// `script` fills the project's folder.
    pub fn new(script: &str) -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let home = temporary.path().canonicalize().unwrap();
        let (data, project) = (home.join("app data"), home.join("my projèct"));
        fs::create_dir(&project).unwrap();
        let settings = "[user]\nname = Test\nemail = test@localhost\n[init]\ndefaultBranch = main\ntemplateDir =\n\
            [protocol \"file\"]\nallow = always\n[maintenance]\nauto = false\n";
        fs::write(home.join(".gitconfig"), settings).unwrap();
        let env = BTreeMap::from([
            ("PATH".into(), std::env::var("PATH").unwrap()),
            ("HOME".into(), home.display().to_string()),
            ("GIT_CONFIG_NOSYSTEM".into(), "1".into()),
        ]);
        let git = Git::new(env.clone());
        let limits = Limits { file_bytes: FILE_BYTES as u64, unlinked_history_bytes: 0, ..Limits::default() };
        let checkpoints = Checkpoints::new(git.clone(), &data, limits);
        let world = Self { _temporary: temporary, env, home, data, project, git, checkpoints };
        world.sh(script);
        world
    }

    /// A repository whose first commit holds what `script` makes.
    pub fn repository(script: &str) -> Self {
        Self::new(&format!("git init -q\n{script}\ncommit start"))
    }

    pub fn sh(&self, script: &str) -> String {
        self.sh_in(&self.project, script)
    }

    /// Scripts also have `commit MESSAGE`, `big FILE` for an oversize one, and `hook NAME SCRIPT`.
    pub fn sh_in(&self, folder: &Path, script: &str) -> String {
        let script = format!(
            r#"commit() {{ git add -A 2>/dev/null; git commit -q --allow-empty -m "$1"; }}
            big() {{ head -c {} /dev/urandom > "$1"; }}
            hook() {{ mkdir -p .git/hooks; printf '#!/bin/sh\n%s\n' "$2" > .git/hooks/$1; chmod +x .git/hooks/$1; }}
            {script}"#,
            FILE_BYTES + 1
        );
        let mut shell = Command::new("sh");
        shell.args(["-ec", &script]).current_dir(folder).env_clear().envs(&self.env);
        let output = shell.env("GIT_OPTIONAL_LOCKS", "0").output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }

    pub fn git_with(&self, variables: &[(&str, &str)]) -> Git {
        let mut env = self.env.clone();
        env.extend(variables.iter().map(|&(name, value)| (name.into(), value.into())));
        Git::new(env)
    }

    pub fn store(&self) -> Store {
        self.checkpoints.of(&self.project)
    }

    pub fn take(&self, name: &str) -> Snapshot {
        self.store().take(name).unwrap().snapshot
    }

    /// A store of the project with other limits.
    pub fn store_with(&self, limits: Limits) -> Store {
        Checkpoints::new(self.git.clone(), &self.data, limits).of(&self.project)
    }

    /// Runs `script` as a run would, and returns the snapshots before and after it.
    pub fn run(&self, script: &str) -> (Snapshot, Snapshot) {
        let number = fastrand::u64(..);
        let before = self.take(&format!("before {number}"));
        self.sh(script);
        (before, self.store().take_after(&format!("after {number}")).unwrap().snapshot)
    }

    pub fn root(&self, name: &str) -> PathBuf {
        self.data.join("worktrees").join(name)
    }

    pub fn worktree(&self, name: &str) -> Worktree {
        Worktree::new(&self.git, &self.project, &self.root(name), &format!("drover/{name}"), Some("main"))
            .unwrap()
    }

    /// An open worktree in which `script` has run.
    pub fn work(&self, name: &str, script: &str) -> Worktree {
        let worktree = self.worktree(name);
        self.sh_in(&worktree.open().unwrap().folder, script);
        worktree
    }
}

/// Restores as the engine does. Returns what was done, and the snapshot that undoes it.
pub fn restore(store: &Store, target: &Snapshot) -> (RestorePreview, Snapshot) {
    let undo = store.take_undo(&format!("undo {}", fastrand::u64(..)), target).unwrap().snapshot;
    (store.restore(target, &undo).unwrap(), undo)
}

/// The files and links in a folder, outside any `.git`.
pub fn files(folder: &Path) -> Tree {
    let mut tree = everything(folder);
    tree.retain(|path, _| !in_git(path));
    tree
}

/// Every byte of every repository in a folder: HEAD, index, branches, stash and objects.
pub fn repositories(folder: &Path) -> Tree {
    let mut tree = everything(folder);
    tree.retain(|path, _| in_git(path));
    tree
}

fn in_git(path: &Path) -> bool {
    path.iter().any(|part| part == ".git")
}

pub fn everything(folder: &Path) -> Tree {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let (path, found) = (entry.path(), entry.metadata().unwrap());
        let content = match fs::read_link(path) {
            Ok(link) => Entry::Link(link.into()),
            Err(_) if !found.is_file() => return None,
            Err(_) => Entry::File {
                bytes: fs::read(path).unwrap().into(),
                executable: found.permissions().mode() & 0o100 != 0,
            },
        };
        Some((path.strip_prefix(folder).unwrap().into(), content))
    };
    entries.filter_map(read).collect()
}

pub fn changed(store: &Store, from: &Snapshot, to: &Snapshot) -> Vec<String> {
    store.changes(from, to).unwrap().into_iter().map(|file| file.path).collect()
}

pub fn reasons(left: &[LeftPath]) -> Vec<(&str, LeftReason)> {
    left.iter().map(|left| (&left.path[..], left.reason)).collect()
}

pub fn named(path: &str) -> [FileName; 1] {
    [FileName { path: path.into(), old_path: None }]
}

pub fn whole(paths: &[&str]) -> ToCommit {
    ToCommit { whole: paths.iter().map(|&path| path.into()).collect(), ..ToCommit::default() }
}

pub fn request(style: MergeStyle, message: &str) -> MergeRequest<'_> {
    MergeRequest { style, message, into: None, reviewed: None, skips_hooks: false }
}

pub trait Merges {
    /// Merges into the base, with no check.
    fn merge(&self, style: MergeStyle, message: &str) -> crate::Result<MergeOutcome>;
}

impl Merges for Worktree {
    fn merge(&self, style: MergeStyle, message: &str) -> crate::Result<MergeOutcome> {
        self.land(&request(style, message), &mut ())
    }
}
