//! Which part of a folder a checkpoint covers, and when that is too much.

use std::{fs, path::PathBuf};

use drover_protocol::{Problem, ProblemCode, limits::MIB};

use super::Store;
use crate::{
    Result,
    files::{missing, relative},
    git::{Call, text},
};

pub(super) struct Scope {
    /// Where ignore rules start: the top of the repository, or else the folder itself.
    pub top: PathBuf,
    /// The folder from `top`: empty, or ending in `/`.
    pub prefix: Vec<u8>,
    pub in_repository: bool,
    /// The data folder from the folder, if it is inside.
    pub data: Option<String>,
    global_excludes: Option<String>,
}

impl Scope {
    pub fn with_excludes(&self, call: Call) -> Call {
        match &self.global_excludes {
            Some(file) => call.config("core.excludesFile", file),
            None => call,
        }
    }
}

impl Store {
    /// Also makes the store if need be, and gives it the repository's `info/exclude`.
    pub(super) fn scope(&self) -> Result<Scope> {
        let (git, folder) = (&self.all.git, &self.folder);
        if !folder.is_dir() {
            return Err(missing(folder));
        }
        if *folder == self.all.data || folder.starts_with(self.all.root()) {
            return Err(Problem::refused(
                "Drover's data folder cannot be checkpointed.",
                "Choose another folder.",
            ));
        }
        self.create_if_absent()?;
        // A folder that the repository around it ignores would have nothing in its checkpoints.
        let ignored = || git.call(folder, "check-ignore -q .").answer().is_ok_and(|(yes, _)| yes);
        let (repository, global_excludes) = std::thread::scope(|scope| {
            let setting = scope.spawn(|| git.call(folder, "config --path core.excludesFile").line().ok());
            let repository =
                git.repository(folder).ok().filter(|found| found.prefix.is_empty() || !ignored());
            (repository, setting.join().ok().flatten())
        });
        let excludes =
            repository.as_ref().and_then(|found| fs::read(found.common_dir.join("info/exclude")).ok());
        self.write("info/exclude", excludes.unwrap_or_default())?;
        let in_repository = repository.is_some();
        let (top, prefix) =
            repository.map_or((folder.clone(), Vec::new()), |found| (found.top, found.prefix));
        let data = relative(folder, &self.all.data).map(|path| text(&path));
        Ok(Scope { top, prefix, in_repository, data, global_excludes })
    }

    /// Git lists a whole tree before it says anything, which in a home folder takes minutes. This
    /// walk stops at the limit.
    pub(super) fn refuse_huge_tree(&self) -> Result<()> {
        let (data, folder) = (self.all.data.clone(), &self.folder);
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false).git_ignore(true).require_git(false);
        walk.filter_entry(move |entry| entry.file_name() != ".git" && entry.path() != data);
        let sizes =
            walk.build().filter_map(|entry| entry.ok()?.metadata().ok()).filter(|found| !found.is_dir());
        let mut bytes = 0;
        for (before, size) in
            sizes.map(|found| found.len()).filter(|&size| size <= self.all.limits.file_bytes).enumerate()
        {
            bytes += size;
            self.check_growth(before + 1, bytes, false)?;
        }
        Ok(())
    }

    pub(super) fn check_growth(&self, files: usize, bytes: u64, in_repository: bool) -> Result<()> {
        let limits = self.all.limits;
        let limit = if bytes > limits.new_bytes {
            format!("{} MiB of new files", limits.new_bytes / MIB as u64)
        } else if files > limits.plain_files && !in_repository {
            format!("{} new files", limits.plain_files)
        } else {
            return Ok(());
        };
        Err(Problem::new(
            ProblemCode::TooLarge,
            format!("{} has more than {limit}, too much for a checkpoint.", self.folder.display()),
            "Choose a smaller folder, or name its bulky parts in a .gitignore file.",
        ))
    }
}
