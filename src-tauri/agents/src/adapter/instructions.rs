//! Finds a repository's instruction files, for the CLIs that stop reading them once they are told to
//! ignore the repository's settings.

use std::path::{Path, PathBuf};

/// From the repository's root down to `folder`. Outside a repository, `folder` alone.
pub fn folders(folder: &Path) -> Vec<&Path> {
    let depth = folder.ancestors().position(|ancestor| ancestor.join(".git").exists()).unwrap_or(0);
    let mut folders: Vec<_> = folder.ancestors().take(depth + 1).collect();
    folders.reverse();
    folders
}

/// In each of those folders, the first of `names` that is there.
pub fn files(folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    let first = |folder: &Path| names.iter().map(|name| folder.join(name)).find(|path| path.is_file());
    folders(folder).into_iter().filter_map(first).collect()
}
