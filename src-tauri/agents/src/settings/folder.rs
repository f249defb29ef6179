//! Lists the folders in which a CLI keeps one file for each rule, command or agent.

use std::{
    collections::HashSet,
    io,
    path::{Path, PathBuf},
};

use drover_protocol::session::Failure;

use super::{is_missing, unreadable};

/// A link in a repository may lead to the root of the disk, so a search ends after this many entries.
const ENTRIES_MAX: usize = 50_000;

/// What is in a folder, in order of name. Empty if there is no such folder.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let listed = folder.read_dir().and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
    let mut paths: Vec<_> = match listed {
        Ok(entries) => entries.iter().map(|entry| entry.path()).collect(),
        Err(error) if is_missing(&error) => Vec::new(),
        Err(error) => return Err(unreadable(folder.display(), error)),
    };
    paths.sort();
    Ok(paths)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// The files with this extension at any depth, in order of name, and an error for each part that was not searched.
pub fn search(top: &Path, extension: &str) -> Vec<Result<PathBuf, Failure>> {
    let mut found = Vec::new();
    // A link may lead back to a folder above it.
    let mut visited = HashSet::new();
    let mut waiting = vec![top.to_owned()];
    for _ in 0..ENTRIES_MAX {
        let Some(path) = waiting.pop() else { return found };
        if path.is_dir() {
            if visited.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                match entries(&path) {
                    Ok(inside) => waiting.extend(inside.into_iter().rev()),
                    Err(failure) => found.push(Err(failure)),
                }
            }
        } else if has_extension(&path, extension) {
            found.push(Ok(path));
        }
    }
    found.push(Err(unreadable(top.display(), format!("it holds more than {ENTRIES_MAX} files"))));
    found
}
