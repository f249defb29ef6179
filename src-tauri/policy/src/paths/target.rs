//! The files that a path with wildcards and gaps can stand for.

use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use super::normal;
use crate::{
    review::Review,
    text::{among, is_gap},
};

pub const MAX_PATH: usize = 4096;

/// A real path and the wildcard components below it, in which `**` is any depth.
pub struct Target {
    pub base: PathBuf,
    pub pattern: Vec<String>,
}

impl Target {
    pub(super) fn whole(&self) -> PathBuf {
        self.pattern.iter().fold(self.base.clone(), |path, part| path.join(part))
    }

    /// Whether the target is this path or a directory above it.
    pub(super) fn reaches(&self, path: &Path) -> bool {
        let Ok(below) = path.strip_prefix(&self.base) else { return false };
        let mut names = below.iter().map(|name| name.to_string_lossy());
        let mut any_depth = false;
        self.pattern.iter().all(|part| {
            any_depth |= part == "**";
            let glob = WildMatch::new_case_insensitive(part);
            part == "**"
                || if any_depth {
                    names.any(|name| glob.matches(&name))
                } else {
                    // The shell's `*` passes over hidden files.
                    names.next().is_some_and(|name| {
                        glob.matches(&name) && (part.starts_with('.') || !name.starts_with('.'))
                    })
                }
        })
    }

    /// Whether the target picks files out of this directory, of which nothing more is known.
    pub(super) fn enters(&self, directory: &Path) -> bool {
        let depth = directory.strip_prefix(&self.base).map_or(0, |below| below.iter().count());
        let above =
            Self { base: self.base.clone(), pattern: self.pattern.iter().take(depth).cloned().collect() };
        let last = self.pattern.last().map_or("", String::as_str);
        if self.pattern.iter().any(|part| part == "**") {
            among(
                last.rsplit('.').next().unwrap_or_default(),
                "* csv json jsonl parquet db sqlite sqlite3 sql",
            )
        } else {
            self.base.starts_with(directory) || above.reaches(directory)
        }
    }
}

/// The component as a wildcard, if it is one. `[id]` is more often a route's name than a set of letters.
fn wildcard(name: &str) -> Option<String> {
    if name.chars().all(is_gap) {
        return Some("**".to_owned());
    }
    let mut glob = name.replace(is_gap, "*");
    if let Some((before, rest)) = glob.split_once('[')
        && let Some((set, after)) = rest.split_once(']')
        && (set.len() == 1 || set.contains(['!', '^', '-']))
    {
        glob = format!("{before}?{after}");
    }
    glob.contains(['*', '?']).then_some(glob)
}

impl Review<'_> {
    /// `None` if the place is not known until the command runs.
    pub(super) fn target(&self, path: &str, follow: bool) -> Option<Target> {
        if path.starts_with(is_gap) || path.len() > MAX_PATH {
            return None;
        }
        let (mut base, mut pattern) = (PathBuf::new(), Vec::new());
        let mut parts = Path::new(path).iter().peekable();
        while let Some(part) = parts.next() {
            let name = part.to_string_lossy();
            match wildcard(&name) {
                Some(glob) => pattern.push(glob),
                None if name == ".." && !pattern.is_empty() => drop(pattern.pop()),
                None if !pattern.is_empty() => pattern.push(name.into_owned()),
                None => {
                    base.push(part);
                    if let Some(to) = self.links.get(&base).filter(|_| follow || parts.peek().is_some()) {
                        base = Some(to).filter(|to| !to.contains(is_gap))?.into();
                    }
                }
            }
        }
        let disk = self.place.disk;
        let real = match (base.parent(), base.file_name()) {
            (Some(parent), Some(name)) if !follow && pattern.is_empty() => disk.resolve(parent).join(name),
            _ => disk.resolve(&base),
        };
        Some(Target { base: normal(&real), pattern })
    }
}
