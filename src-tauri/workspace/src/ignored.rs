//! Which of a checkout's files git ignores.

use std::path::{Path, PathBuf};

use crate::{Git, Result, git::text};

impl Git {
    /// `path` is from `folder`, and starts with `./`.
    pub fn is_ignored(&self, folder: &Path, path: &Path) -> Result<bool> {
        let check = self.call(folder, "check-ignore --quiet --").without_fsmonitor();
        Ok(check.arg(path).answer()?.0)
    }

    /// The ignored files and folders inside the folder `path`. Both it and they are from `folder`.
    pub fn ignored_inside(&self, folder: &Path, path: &Path) -> Result<Vec<PathBuf>> {
        let list = self.call(folder, "ls-files -z -oi --exclude-standard --directory --").without_fsmonitor();
        let listed = list.env("GIT_LITERAL_PATHSPECS", "1").arg(path).records()?;
        let names: Vec<_> = listed.iter().map(|name| PathBuf::from(text(name))).collect();
        // Git lists a directory that merely holds ignored files too, just before them.
        let holds_next = |at: usize| names.get(at + 1).is_some_and(|next| next.starts_with(&names[at]));
        Ok((0..names.len()).filter(|at| !holds_next(*at)).map(|at| names[at].clone()).collect())
    }
}
