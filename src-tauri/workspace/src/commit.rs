//! Commits work that was done in place.

use std::{collections::BTreeSet, path::Path};

use bstr::ByteSlice;
use drover_protocol::{CommitOutcome, Problem};

use crate::{
    Git, Result,
    files::{join, parents},
    git::text,
    spelling::from_top,
};

pub(crate) fn check_message(message: &str) -> Result<String> {
    if message.trim().is_empty() || message.contains('\0') {
        return Err(Problem::invalid(
            "The commit message is empty, or is not text.",
            "Say what the change does.",
        ));
    }
    Ok(message.trim().replace("\r\n", "\n") + "\n")
}

impl Git {
    /// Commits `paths` (from `folder`; both names of a renamed file) as they are on disk, as the user
    /// and with their hooks. Other staged work stays staged, and a failure leaves the index as it was.
    /// A commit that had been made when a stop came, as during a post-commit hook, counts as a success.
    pub fn commit(&self, folder: &Path, paths: &[String], message: &str) -> Result<CommitOutcome> {
        let message = check_message(message)?;
        let repository = self.repository(folder)?;
        let (top, prefix) = (&repository.top, text(&repository.prefix));
        let _turn = repository.wait_for_turn(self)?;

        let (left_out, ours): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| {
            parents(from_top(&prefix, path).as_bytes()).any(|parent| join(top, parent).join(".git").exists())
        });
        let wanted: BTreeSet<_> = ours.iter().map(|path| from_top(&prefix, path)).collect();
        let mut dirty = self.status(top)?;
        dirty.retain(|entry| wanted.contains(&text(&entry.path)));
        if dirty.is_empty() {
            return Ok(CommitOutcome { commit: None, left_out });
        }

        let mut file = tempfile::NamedTempFile::new().map_err(Problem::internal)?;
        std::io::Write::write_all(&mut file, message.as_bytes()).map_err(Problem::internal)?;
        // `commit --only` takes only paths that git has heard of.
        let new: Vec<_> =
            dirty.iter().filter(|entry| entry.unstaged == b'?').map(|entry| &entry.path).collect();
        // A new file displaces the entries of a folder that it replaced, and the other way round.
        let gone: BTreeSet<_> =
            dirty.iter().filter(|entry| entry.unstaged == b'D').map(|entry| &entry.path[..]).collect();
        let mut displaced = self.call(top, "ls-files -z --stage").records()?;
        displaced.retain(|entry| entry.split_once_str("\t").is_some_and(|(_, path)| gone.contains(path)));
        // Git refuses to be named a file that has become a folder, and drops it for the files in there.
        let replaced: BTreeSet<_> = dirty.iter().flat_map(|entry| parents(&entry.path)).collect();
        let is_folder_now = |path: &[u8]| {
            replaced.contains(path) && join(top, path).symlink_metadata().is_ok_and(|found| found.is_dir())
        };
        let all: Vec<_> = dirty.iter().map(|entry| &entry.path).filter(|path| !is_folder_now(path)).collect();
        let head_before = self.commit_of(top, "HEAD")?;
        let commit = || {
            if !new.is_empty() {
                self.call(top, "add --intent-to-add").paths(&new).without_hooks().run()?;
            }
            let commit = self.call(top, "commit -q --only --cleanup=whitespace").paths(&all);
            commit.arg("-F").arg(file.path()).with_hooks().run()
        };
        let committed = commit();

        let git = self.finishing();
        let head = git.commit_of(top, "HEAD")?;
        match committed {
            Ok(_) => {}
            // Git moves the branch first, and may have been ended before it wrote the index.
            Err(problem) if problem.is_interruption() && head != head_before => {
                git.call(top, "reset -q --no-refresh").paths(&all).without_hooks().run()?;
            }
            Err(problem) => {
                if !new.is_empty() {
                    git.call(top, "rm -q --cached --force --ignore-unmatch")
                        .paths(&new)
                        .without_hooks()
                        .run()?;
                    git.call(top, "update-index -z --index-info")
                        .input_records(displaced)
                        .without_hooks()
                        .run()?;
                }
                return Err(problem);
            }
        }
        Ok(CommitOutcome { commit: head, left_out })
    }
}
