//! Commits work that was done in place.

use std::{collections::BTreeSet, io::Write, path::Path};

use drover_protocol::{CommitOutcome, Problem};
use tempfile::NamedTempFile;

use crate::{
    Git, Result,
    diff::{TreeEntry, parse_raw},
    files::{join, parents},
    git::text,
    index::{self, Index},
    repository::{Repository, when_unlocked},
    spelling::{from_folder, from_top},
};

/// Paths are from the task's folder.
#[derive(Default)]
pub struct ToCommit {
    /// These are committed as they are on the disk. A renamed file has both its names here.
    pub whole: Vec<String>,
    pub parts: Vec<Part>,
    /// Those of `whole` that also hold edits of the user's.
    pub mixed: Vec<String>,
}

/// A file without the user's edits, which stay on the disk.
pub struct Part {
    pub path: String,
    pub mode: String,
    pub bytes: Vec<u8>,
}

pub(crate) fn check_message(message: &str) -> Result<String> {
    if message.trim().is_empty() || message.contains('\0') {
        return Err(Problem::invalid(
            "The commit message is empty, or is not text.",
            "Say what the change does.",
        ));
    }
    Ok(message.trim().replace("\r\n", "\n") + "\n")
}

pub(crate) fn message_file(message: &str) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new().map_err(Problem::internal)?;
    file.write_all(message.as_bytes()).map_err(Problem::internal)?;
    Ok(file)
}

impl Git {
    /// Commits as the user and with their hooks. What is staged in other files stays staged, and a failure leaves the index as it was.
    /// A commit that had been made when a stop came, as during a post-commit hook, counts as a success.
    pub fn commit(&self, folder: &Path, work: &ToCommit, message: &str) -> Result<CommitOutcome> {
        let message = message_file(&check_message(message)?)?;
        let repository = self.repository(folder)?;
        let (top, prefix) = (&repository.top, text(&repository.prefix));
        let _turn = repository.wait_for_turn(self)?;
        repository.require_no_merge()?;

        let is_nested = |path: &&String| {
            parents(from_top(&prefix, path).as_bytes()).any(|parent| join(top, parent).join(".git").exists())
        };
        let left_out: Vec<_> = work.whole.iter().filter(is_nested).cloned().collect();
        let head_before = self.commit_of(top, "HEAD")?;
        let index = self.stage_work(&repository, head_before.as_deref(), work)?;
        if index.call("diff --cached --quiet").answer()?.0 {
            return Ok(CommitOutcome { left_out, ..CommitOutcome::default() });
        }
        let staged = index.tree()?;
        let commit = self.call(top, "commit -q --cleanup=whitespace -F").arg(message.path());
        let committed = commit.env("GIT_INDEX_FILE", index.file()).with_hooks().run();

        let git = self.finishing();
        let head = git.commit_of(top, "HEAD")?;
        if let Err(problem) = committed
            && !(problem.is_interruption() && head != head_before)
        {
            return Err(problem);
        }
        // The user's index gets what was committed, which a hook may have changed.
        let changes =
            parse_raw(git.call(top, "diff-tree -r -z --raw --root --no-commit-id HEAD --").records()?);
        when_unlocked(|| {
            let entries = changes.iter().map(|change| (&change.path, change.new.as_ref()));
            index::set(|words| git.call(top, words).without_hooks(), entries)
        })?;
        let files: Vec<_> = changes.iter().map(|change| from_folder(&prefix, &text(&change.path))).collect();
        // A hook that stages a file again takes it from the disk, with the user's edits.
        let by_hooks = git.paths_between(top, &staged, "HEAD")?;
        let parts = work.parts.iter().map(|part| &part.path);
        let staged_again = parts.filter(|path| by_hooks.contains(&from_top(&prefix, path).into_bytes()));
        let mixed =
            work.mixed.iter().chain(staged_again).filter(|path| files.contains(path)).cloned().collect();
        Ok(CommitOutcome { commit: head, files, mixed, left_out, ..CommitOutcome::default() })
    }

    /// Returns an index that holds HEAD and the work.
    fn stage_work(&self, repository: &Repository, head: Option<&str>, work: &ToCommit) -> Result<Index> {
        let (top, prefix) = (&repository.top, text(&repository.prefix));
        let index = Index::copy_of(self, repository)?;
        index
            .call("read-tree")
            .args(head.map_or(vec!["--empty"], |head| vec!["--reset", "-i", head]))
            .run()?;
        // What git does not list is unchanged, ignored or in another repository.
        let wanted: BTreeSet<_> = work.whole.iter().map(|path| from_top(&prefix, path)).collect();
        let dirty = index.status()?;
        index.stage(dirty.iter().map(|entry| &entry.path).filter(|path| wanted.contains(&text(path))))?;
        for Part { path, mode, bytes } in &work.parts {
            let path = from_top(&prefix, path);
            let id = self.call(top, "hash-object -w --stdin --path").arg(&path).input(bytes).line()?;
            index.set([(&path.into_bytes(), Some(&TreeEntry { mode: mode.clone(), id }))])?;
        }
        Ok(index)
    }
}
