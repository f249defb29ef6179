//! Finds the conflicts in a worktree that nobody has settled.

use std::{collections::BTreeSet, fs};

use bstr::ByteSlice;

use super::{Worktree, full_name, record::Record, work::Work};
use crate::{Result, files::join, git::text};

impl Worktree {
    /// A path in conflict is settled once it is staged, or has been written since the hand-over and holds no marker. So a
    /// binary or deleted file, in which git leaves no marker, is not settled by being left alone. The markers of a
    /// hand-over count even if they were committed.
    pub(super) fn unsettled(&self, record: &Record, work: &Work) -> Result<Vec<String>> {
        let handover = record.handover.as_ref();
        let mut paths = BTreeSet::new();
        for path in self.unmerged()? {
            let as_handed_over = handover.and_then(|handover| handover.conflicts.get(&text(&path)));
            let is_written = as_handed_over.is_some_and(|stamp| *stamp != self.stamp(&path));
            if !is_written || self.has_line(&path, "<<<<<<< ") || self.has_line(&path, ">>>>>>> ") {
                paths.insert(text(&path));
            }
        }
        let (label, marked) = match handover {
            Some(handover) => (
                handover.label.clone(),
                Vec::from_iter(handover.conflicts.keys().map(|path| path.clone().into())),
            ),
            // A worktree with no record may have had a hand-over all the same.
            None if record.starts.is_empty() => {
                (full_name(&self.base), self.git.paths_between(&self.root, &work.from, &work.tree)?)
            }
            None => Default::default(),
        };
        let marker = format!(">>>>>>> {label}");
        paths.extend(marked.iter().filter(|path| self.has_line(path, &marker)).map(|path| text(path)));
        Ok(paths.into_iter().collect())
    }

    pub(super) fn unmerged(&self) -> Result<BTreeSet<Vec<u8>>> {
        let entries = self.git.call(&self.root, "ls-files -z --unmerged").records()?;
        Ok(entries.iter().filter_map(|entry| Some(entry.split_once_str("\t")?.1.to_vec())).collect())
    }

    fn has_line(&self, path: &[u8], start: &str) -> bool {
        let file = join(&self.root, path);
        file.symlink_metadata().is_ok_and(|found| found.is_file())
            && fs::read(file).is_ok_and(|bytes| bytes.lines().any(|line| line.starts_with(start.as_bytes())))
    }
}
