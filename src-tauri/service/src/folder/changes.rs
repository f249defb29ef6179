//! Reads a task's work for review: its files, how far the user has come in them, and their content.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use drover_protocol::{
    ChangedFile, Changes, Comparison, FileContent, FileDiff, GetDiffs, GetFile, LastReview,
    folder::{ReviewMarks, Work, WorkFolder},
};
use drover_workspace::{CONTEXT_LINES, StoredFile, Worktree};

use super::Files;
use crate::{Result, attachment};

impl Files {
    pub(super) fn changes(
        &self,
        known: Changes,
        (folder, work_folder): (i64, &WorkFolder),
        work: &Work,
        unmerged: bool,
        into: Option<String>,
        skips_counts: bool,
    ) -> Result<Changes> {
        let pending =
            |worktree: Worktree| into.map_or_else(|| worktree.pending(), |into| worktree.pending_into(&into));
        if unmerged && let Some(pending) = pending(self.worktree(work_folder)?)? {
            let files = if skips_counts { pending.names()? } else { pending.changes()? };
            let comparison = Some(Comparison { folder, unmerged, from: pending.from, to: pending.to });
            return Ok(Changes { files, left_out: pending.left_out, comparison, partial: false, ..known });
        }
        let Some(changed) = self.store(work_folder).changed_by(work)? else { return Ok(known) };
        let (from, to) = (changed.from.to_string(), changed.to.to_string());
        let comparison = Some(Comparison { folder, unmerged: false, from, to });
        Ok(Changes { files: changed.files, left_out: changed.left_out, comparison, ..known })
    }

    pub(super) fn diffs(
        &self,
        work_folder: &WorkFolder,
        GetDiffs { comparison, files, context }: GetDiffs,
    ) -> Result<Vec<FileDiff>> {
        let Comparison { unmerged, from, to, .. } = comparison;
        let context = context.unwrap_or(CONTEXT_LINES);
        match unmerged {
            true => self.worktree(work_folder)?.pending_between(from, to)?.file_diffs(&files, context),
            false => self.store(work_folder).file_diffs(&from.parse()?, &to.parse()?, &files, context),
        }
    }

    /// Adds the user's marks to a list of changes. With `only_new`, it leaves out what they have reviewed.
    pub(super) fn with_marks(
        &self,
        work_folder: &WorkFolder,
        mut changes: Changes,
        ReviewMarks { viewed, last_review }: ReviewMarks,
        only_new: bool,
    ) -> Changes {
        let Some(now) = changes.comparison.clone() else { return changes };
        let is_alike = |then: &Comparison| (then.folder, then.unmerged) == (now.folder, now.unmerged);
        if let Some((at, then)) = last_review.filter(|(_, then)| is_alike(then)) {
            let since = Comparison { from: then.to.clone(), ..now.clone() };
            match self.new_since(work_folder, &then, &since, &changes.files) {
                Ok(files) => {
                    changes.last_review = Some(LastReview { at, changed: !files.is_empty() });
                    if only_new {
                        changes = Changes { files, comparison: Some(since), ..changes };
                    }
                }
                // It has been pruned. Showing all of the work hides nothing.
                Err(problem) => tracing::warn!("what was last reviewed cannot be read: {problem}"),
            }
        }
        for file in &mut changes.files {
            if file.version.is_empty() {
                file.version = now.to.clone();
            }
            file.viewed = viewed.get(&file.path) == Some(&file.version);
            file.generated = drover_warnings::is_generated(&file.path);
        }
        changes
    }

    /// Lists the changes `since` a review, in the files that are part of the work now or were `then`. Any other has come
    /// with the base, or from the user.
    fn new_since(
        &self,
        work_folder: &WorkFolder,
        then: &Comparison,
        since: &Comparison,
        files_now: &[ChangedFile],
    ) -> Result<Vec<ChangedFile>> {
        if since.from == since.to {
            return Ok(Vec::new());
        }
        let files_then = self.compare(work_folder, then)?;
        let of_work = BTreeSet::from_iter(files_now.iter().chain(&files_then).flat_map(ChangedFile::paths));
        let mut files = self.compare(work_folder, since)?;
        files.retain(|file| file.paths().any(|path| of_work.contains(path)));
        Ok(files)
    }

    fn compare(&self, work_folder: &WorkFolder, comparison: &Comparison) -> Result<Vec<ChangedFile>> {
        let Comparison { unmerged, from, to, .. } = comparison.clone();
        match unmerged {
            true => self.worktree(work_folder)?.pending_between(from, to)?.changes(),
            false => self.store(work_folder).changes(&from.parse()?, &to.parse()?),
        }
    }

    pub(super) fn file(
        &self,
        work_folder: &WorkFolder,
        GetFile { comparison, path, side }: GetFile,
    ) -> Result<FileContent> {
        let Comparison { unmerged, from, to, .. } = comparison;
        let stored = match unmerged {
            true => self.worktree(work_folder)?.pending_between(from, to)?.file(&path, side)?,
            false => self.store(work_folder).file(&from.parse()?, &to.parse()?, &path, side)?,
        };
        Ok(match stored {
            StoredFile::Missing => FileContent::Missing,
            StoredFile::TooLarge { bytes } => FileContent::TooLarge { bytes },
            StoredFile::Read(content) => {
                let bytes = content.len() as u64;
                match attachment::image_type(&content) {
                    Some(found) => FileContent::Image {
                        media_type: found.into(),
                        base64: BASE64_STANDARD.encode(content),
                        bytes,
                    },
                    None if content.contains(&0) => FileContent::Binary { bytes },
                    None => FileContent::Text { text: String::from_utf8_lossy(&content).into_owned() },
                }
            }
        })
    }
}
