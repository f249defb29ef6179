//! Reads how a git folder is laid out, without starting git.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::files::{real_path, relative, walk};

const POINTER_BYTES_MAX: u64 = 8192;
const SETUP_FILES: [&str; 9] = [
    "HEAD",
    "config",
    "config.worktree",
    "description",
    "shallow",
    "info/attributes",
    "info/exclude",
    "info/sparse-checkout",
    "objects/info/alternates",
];
const WORKTREE_FILES: [&str; 5] = ["HEAD", "commondir", "gitdir", "locked", "config.worktree"];

/// Reads a file that holds one short line. Opening a pipe would block.
pub(super) fn read_line(file: &Path) -> Option<String> {
    file.metadata().ok().filter(|found| found.is_file() && found.len() <= POINTER_BYTES_MAX)?;
    Some(fs::read_to_string(file).ok()?.trim_end().to_owned())
}

/// Reads a ref's file, unless it holds anything but an object's id. HEAD has one while it is on no branch.
pub(super) fn read_id(file: &Path) -> Option<String> {
    read_line(file).filter(|line| line.len() >= 40 && line.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

pub(super) fn has_head(git_folder: &Path) -> bool {
    let head = git_folder.join("HEAD");
    read_line(&head).is_some_and(|line| line.starts_with("ref: refs/")) || read_id(&head).is_some()
}

pub fn is_git_folder(folder: &Path) -> bool {
    folder.join("objects").is_dir() && folder.join("refs").is_dir() && has_head(folder)
}

/// Returns the folder that the text of a `.git` file points at.
pub(super) fn pointed_at(checkout: &Path, pointer: &str) -> Option<PathBuf> {
    Some(real_path(&checkout.join(pointer.strip_prefix("gitdir: ")?)))
}

/// Returns the git folder with a checkout's refs and objects, which all its worktrees share.
pub fn git_folder_of(checkout: &Path) -> Option<PathBuf> {
    let dot_git = checkout.join(".git");
    let own =
        if dot_git.is_dir() { real_path(&dot_git) } else { pointed_at(checkout, &read_line(&dot_git)?)? };
    let common = read_line(&own.join("commondir")).map(|path| real_path(&own.join(path)));
    Some(common.unwrap_or(own)).filter(|folder| is_git_folder(folder))
}

/// Lists the git folders of a repository's submodules, checked out or not, and of theirs.
pub(super) fn submodules(git_folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut entries = walk(&git_folder.join("modules")).into_iter();
    while let Some(entry) = entries.next() {
        if let Some(entry) =
            entry.ok().filter(|entry| entry.file_type().is_dir() && is_git_folder(entry.path()))
        {
            entries.skip_current_dir();
            found.extend(submodules(entry.path()));
            found.push(entry.into_path());
        }
    }
    found
}

/// Lists the folders that git keeps for linked worktrees, such as `worktrees/fix/`.
pub(super) fn worktrees(git_folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(git_folder.join("worktrees")).into_iter().flatten().flatten();
    let mut folders: Vec<_> =
        entries.filter_map(|entry| Some(format!("worktrees/{}/", entry.file_name().to_str()?))).collect();
    folders.sort();
    folders
}

/// Lists the files that a repository may have besides its refs and objects, and that git would not make again.
pub(super) fn setup_files(git_folder: &Path) -> Vec<String> {
    let mut files = Vec::from(SETUP_FILES.map(String::from));
    for worktree in worktrees(git_folder) {
        files.extend(WORKTREE_FILES.map(|name| format!("{worktree}{name}")));
    }
    let hooks = walk(&git_folder.join("hooks")).sort_by_file_name().into_iter().flatten();
    let hooks = hooks.filter_map(|entry| String::from_utf8(relative(git_folder, entry.path())?).ok());
    files.extend(hooks.filter(|path| !path.ends_with(".sample")));
    files
}
