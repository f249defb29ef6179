//! What a run may touch.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{Env, placeholders::Placeholder};

/// What a run can do with a path, and with all under it that has no entry of its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Access {
    Read,
    Write,
    /// A secret or a socket of the user's. It looks empty.
    Hidden,
    /// An empty folder is in its place, and whatever is written there is thrown away.
    Empty,
    /// Another file or folder is in its place.
    Replaced {
        by: PathBuf,
        is_writable: bool,
    },
    /// A read-only file with this text is in its place.
    Text(String),
    /// A link to this path is in its place.
    Link(PathBuf),
    /// What is in the folder is read-only, but a program can add lock and temp files, and can replace the files named
    /// in `copies`. All of that is thrown away.
    Shadowed {
        copies: Vec<String>,
    },
    Device,
}

/// All that a run may touch. Whatever it does not name can be read, and not written.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Plan {
    /// Where the program starts.
    pub folder: PathBuf,
    pub home: PathBuf,
    /// Drover's data folder, which nothing opens.
    pub data: PathBuf,
    /// By real path, so a folder comes before what is in it.
    pub places: BTreeMap<PathBuf, Access>,
    /// The program's whole environment.
    #[serde(skip)]
    pub env: Env,
    /// Credentials that do not exist. They are hidden if they appear during the run.
    #[serde(skip)]
    pub(crate) missing_secrets: Vec<PathBuf>,
    /// Where the repository that the run may write to keeps its worktrees' state. The folder need not exist yet.
    #[serde(skip)]
    pub(crate) worktrees: Option<PathBuf>,
    /// Settings that do not exist. They are made for the length of the run, as only what exists can be read-only.
    #[serde(skip)]
    pub(crate) placeholders: Vec<Placeholder>,
}

impl Plan {
    /// Sets the access to what `path` leads to, if that exists.
    pub(crate) fn set(&mut self, path: impl AsRef<Path>, access: Access) {
        // Most do not, which one look shows. Resolving takes one for each part of the path.
        if path.as_ref().exists()
            && let Ok(real) = path.as_ref().canonicalize()
        {
            self.places.insert(real, access);
        }
    }

    /// Returns the innermost entry that holds this real path.
    pub fn place_of(&self, path: &Path) -> (&Path, &Access) {
        let found = path.ancestors().find_map(|around| self.places.get_key_value(around));
        found.map_or((Path::new("/"), &Access::Read), |(place, access)| (place, access))
    }

    /// Says whether the run sees the user's own file at this real path, and cannot change it.
    pub fn is_read_only(&self, path: &Path) -> bool {
        matches!(self.place_of(path).1, Access::Read | Access::Shadowed { .. })
    }

    /// Says whether the run sees something else in place of the user's own file at this real path.
    pub fn is_covered(&self, path: &Path) -> bool {
        match self.place_of(path).1 {
            Access::Hidden | Access::Empty | Access::Replaced { .. } | Access::Text(_) | Access::Link(_) => {
                true
            }
            Access::Read | Access::Write | Access::Shadowed { .. } | Access::Device => false,
        }
    }
}

/// Resolves the links in a path as far as it exists, and keeps the rest.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|around| {
        let rest = path.strip_prefix(around).ok()?;
        Some(around.canonicalize().ok()?.components().chain(rest.components()).collect())
    });
    resolved.unwrap_or_else(|| path.to_owned())
}
