//! Signs that someone is at work in a folder.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::Git;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unfinished {
    Merge,
    Rebase,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Touched {
    /// The file that was written last, from the folder. Ignored ones do not count.
    pub newest_edit: Option<(SystemTime, PathBuf)>,
    /// What git is in the middle of, and since when.
    pub unfinished: Option<(Unfinished, SystemTime)>,
}

impl Git {
    /// What cannot be read counts as untouched.
    pub fn last_touched(&self, folder: &Path) -> Touched {
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.hidden(false).ignore(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
        let edit = |entry: ignore::DirEntry| {
            let written = entry.metadata().ok().filter(|found| !found.is_dir())?.modified().ok()?;
            Some((written, entry.path().strip_prefix(folder).ok()?.to_owned()))
        };
        let markers = [
            ("rebase-merge", Unfinished::Rebase),
            ("rebase-apply", Unfinished::Rebase),
            ("MERGE_HEAD", Unfinished::Merge),
        ];
        let unfinished = self.repository(folder).ok().and_then(|repository| {
            let since = |name| repository.git_dir.join(name).metadata().ok()?.modified().ok();
            markers.into_iter().find_map(|(name, what)| Some((what, since(name)?)))
        });
        Touched { newest_edit: walk.build().flatten().filter_map(edit).max(), unfinished }
    }
}
