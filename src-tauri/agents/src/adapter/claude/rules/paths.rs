//! The path in a `Read(…)` or `Edit(…)` rule: a gitignore pattern whose start says where it is anchored.
//!
//! | Written | Anchored at |
//! |---|---|
//! | `//x` | The file system's root |
//! | `~/x` | The home folder |
//! | `/x` | The folder that the settings are for |
//! | `x`, `./x` | The folder that Claude Code starts in. A single name matches at any depth |

use std::path::{Path, PathBuf};

use crate::adapter::{
    checkouts::Checkouts,
    paths::{matcher, normalize},
};

pub fn is_relative(pattern: &str) -> bool {
    !pattern.starts_with('/') && !pattern.starts_with("~/")
}

/// Whether the pattern would mean another place if its rule stood in another settings file.
pub fn depends_on_file(pattern: &str) -> bool {
    pattern.starts_with('/') && !pattern.starts_with("//")
}

/// Absolute patterns for every place that `pattern` stands for, in the worktree and in the user's own checkout.
/// `anchors` are the folders that its settings are for. The first is where Claude Code itself would look.
pub fn places(pattern: &str, anchors: &[PathBuf], checkouts: &Checkouts) -> Vec<String> {
    let under = |folders: &[PathBuf], rest: &str| {
        folders.iter().map(|folder| format!("{}/{rest}", literal(folder))).collect()
    };
    let absolute = if let Some(rest) = pattern.strip_prefix("//") {
        format!("/{rest}")
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        let Some(home) = &checkouts.home else { return Vec::new() };
        format!("{}/{rest}", literal(home))
    } else if let Some(rest) = pattern.strip_prefix('/') {
        return under(anchors, rest);
    } else {
        let rest = pattern.trim_start_matches("./");
        let is_name = !rest.trim_end_matches("/**").trim_end_matches('/').contains('/');
        let rest = if is_name { format!("**/{rest}") } else { rest.to_owned() };
        let mut folders = checkouts.starts();
        folders
            .extend(anchors.iter().filter(|anchor| checkouts.all().any(|folder| folder == *anchor)).cloned());
        return under(&folders, &rest);
    };
    let copy = in_worktree(&absolute, checkouts);
    [absolute].into_iter().chain(copy).collect()
}

/// A pattern for a part of the user's checkout also covers the worktree's copy of that part. One for the whole
/// checkout does not, as that is how a user keeps agents in their worktrees.
fn in_worktree(absolute: &str, checkouts: &Checkouts) -> Option<String> {
    let (worktree, own) = checkouts.roots()?;
    let part = absolute.strip_prefix(&literal(own))?.strip_prefix('/')?;
    (!part.trim_matches(['*', '/']).is_empty()).then(|| format!("{}/{part}", literal(worktree)))
}

/// Whether an absolute pattern covers `path` or a folder that it is in.
pub fn covers(pattern: &str, path: &Path) -> bool {
    let Ok(matcher) = matcher(pattern.trim_end_matches('/')) else { return false };
    normalize(path).ancestors().any(|path| matcher.is_match(with_slashes(path)))
}

/// A pattern for exactly this folder.
fn literal(folder: &Path) -> String {
    let mut pattern = String::new();
    for c in with_slashes(folder).trim_end_matches('/').chars() {
        if "\\[]*?".contains(c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}

/// Rules write `C:\Users` as `/c/Users`.
fn with_slashes(path: &Path) -> String {
    let path = path.to_string_lossy();
    match path.split_once(":\\").filter(|_| cfg!(windows)) {
        Some((drive, rest)) => format!("/{}/{}", drive.to_lowercase(), rest.replace('\\', "/")),
        None => path.into_owned(),
    }
}
