//! The task's own folder, and its repository.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::Request;
use crate::{Access, Plan};

/// What says, in a git folder, which programs git runs.
const GIT_SETTINGS: [&str; 6] =
    ["config", "config.worktree", "hooks", "commondir", "info/attributes", "info/exclude"];
/// The folders in a git folder that git writes as it works. Any other is some tool's, such as git-crypt's, and no
/// checkpoint holds it.
const GITS_FOLDERS: &str =
    "objects refs reftable logs info lfs modules worktrees rr-cache rebase-merge rebase-apply sequencer";
/// A user's own settings for a CLI in a project. Those that are committed stay writable, or git could not switch branches.
const LOCAL_SETTINGS: [&str; 2] = [".claude/settings.local.json", ".github/copilot/settings.local.json"];
/// How far down `modules` is searched for the git folders of submodules.
const DEPTH_MAX: usize = 8;

pub fn open(plan: &mut Plan, request: &Request) {
    if request.is_read_only {
        if !plan.is_read_only(request.top) {
            plan.set(request.top, Access::Read);
        }
        return;
    }
    plan.set(request.top, Access::Write);
    // A worktree of Drover's gets a git folder of its own from the host.
    if !request.top.starts_with(request.data) {
        open_repository(plan, request.top);
    }
    let settings = [request.top, request.folder]
        .into_iter()
        .flat_map(|folder| LOCAL_SETTINGS.map(|name| folder.join(name)));
    for path in settings.chain(request.containment.unsaved.iter().cloned()) {
        // A link could lead to something that is hidden.
        if let Some(real) = path.canonicalize().ok().filter(|real| !plan.is_covered(real)) {
            plan.places.insert(real, Access::Read);
        }
    }
}

/// Lets git work on the user's own repository, but not change what it runs. In their checkout, a restore brings back the
/// history.
pub fn open_repository(plan: &mut Plan, top: &Path) {
    let pointer = top.join(".git");
    let Some(own) = follow(&pointer, "gitdir:").or_else(|| pointer.canonicalize().ok()) else { return };
    let common = follow(&own.join("commondir"), "").unwrap_or_else(|| own.clone());
    if !common.join("objects").is_dir() {
        return;
    }
    plan.set(&pointer, Access::Read);
    plan.set(&common, Access::Write);
    // The user's other worktrees and other tasks' keep their state there.
    let worktrees = common.join("worktrees");
    plan.set(&worktrees, Access::Read);
    for (worktree, pointer) in worktrees_in(&worktrees) {
        if pointer.starts_with(top) {
            plan.set(worktree, Access::Write);
        }
    }
    plan.worktrees = Some(worktrees);
    plan.set(&own, Access::Write);
    if own != common {
        // They are the main checkout's.
        plan.set(common.join("HEAD"), Access::Read);
        plan.set(common.join("index"), Access::Read);
    }
    for entry in fs::read_dir(&common).into_iter().flatten().flatten() {
        let is_gits = GITS_FOLDERS.split_whitespace().any(|name| entry.file_name() == name);
        if !is_gits && entry.file_type().is_ok_and(|kind| kind.is_dir()) && !top.starts_with(entry.path()) {
            plan.set(entry.path(), Access::Read);
        }
    }
    // With no such folder, the run could make one.
    let _ = fs::create_dir(common.join("hooks"));
    let mut git_folders = vec![common, own.clone()];
    add_submodules(&own.join("modules"), DEPTH_MAX, &mut git_folders);
    for path in git_folders.iter().flat_map(|folder| GIT_SETTINGS.map(|name| folder.join(name))) {
        // Hooks that are linked to from the project's files are committed, and git has to be able to change them.
        if !path.is_symlink() {
            plan.set(path, Access::Read);
        }
    }
}

/// Lists the state of those worktrees that the run cannot have made, as their files are not writable to it.
pub(crate) fn others_worktrees(plan: &Plan, folder: &Path) -> Vec<PathBuf> {
    let others = worktrees_in(folder).filter(|(_, pointer)| *plan.place_of(pointer).1 != Access::Write);
    others.map(|(worktree, _)| worktree).filter(|worktree| !plan.places.contains_key(worktree)).collect()
}

/// Lists each worktree's folder in `.git/worktrees`, with the `.git` file of its checkout.
fn worktrees_in(folder: &Path) -> impl Iterator<Item = (PathBuf, PathBuf)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), follow(&entry.path().join("gitdir"), "")?)))
}

/// Reads a file that holds a path, from the folder that the file is in.
fn follow(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = file.is_file().then(|| fs::read_to_string(file).ok())??;
    file.parent()?.join(text.strip_prefix(prefix)?.trim()).canonicalize().ok()
}

fn add_submodules(folder: &Path, depth_left: usize, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if depth_left == 0 || !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            continue;
        } else if path.join("HEAD").is_file() {
            add_submodules(&path.join("modules"), depth_left - 1, found);
            found.push(path);
        } else {
            add_submodules(&path, depth_left - 1, found);
        }
    }
}
