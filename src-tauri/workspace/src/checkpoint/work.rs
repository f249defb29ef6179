//! What some spans of work changed, without what others changed between them.

use std::collections::BTreeSet;

use drover_protocol::{
    ChangedFile, FileStatus, LeftPath, LeftReason,
    folder::{Checked, Work},
};

use super::{Checkpoint, Snapshot, Store};
use crate::{Result, files::real_path};

pub struct Changed {
    pub from: Snapshot,
    pub to: Snapshot,
    pub files: Vec<ChangedFile>,
    /// What changed during a span whose run did not change it.
    pub left_out: Vec<LeftPath>,
    /// The snapshots around each stretch of the work.
    pub(super) spans: Vec<(Snapshot, Snapshot)>,
}

impl Store {
    /// Compares the start of the work with its end, in the files that any span touched. None if it has none.
    pub fn changed_by(&self, work: &Work) -> Result<Option<Changed>> {
        let mut spans: Vec<(Snapshot, Snapshot, Option<&BTreeSet<String>>)> = Vec::new();
        for span in &work.spans {
            let from = span.from.parse()?;
            let to = span.to.as_ref().map_or_else(|| self.now().map(|now| now.snapshot), |to| to.parse())?;
            match spans.last_mut() {
                Some((_, end, None)) if *end == from && span.edits.is_none() => *end = to,
                _ => spans.push((from, to, span.edits.as_ref())),
            }
        }
        let Some(((from, ..), (_, end, _))) = spans.first().zip(spans.last()) else { return Ok(None) };
        let (from, to) = (from.clone(), work.restored.as_ref().map_or(Ok(end.clone()), |to| to.parse())?);
        let mut files = self.changes(&from, &to)?;

        let (mut touched, mut others) = (BTreeSet::new(), BTreeSet::new());
        for (start, end, edits) in &spans {
            let is_whole = (start, end) == (&from, &to);
            let may_be_runs = self.may_be_runs(*edits);
            for file in if is_whole { files.clone() } else { self.changes(start, end)? } {
                let is_runs = file.paths().any(|path| may_be_runs(path));
                if is_runs { &mut touched } else { &mut others }.extend(file.paths().cloned());
            }
        }
        let mut left_out = Vec::new();
        for file in files.extract_if(.., |file| !file.paths().any(|path| touched.contains(path))) {
            if others.contains(&file.path) {
                left_out.push(LeftPath { path: file.path, reason: LeftReason::NotTheRuns });
            }
        }
        let spans = match work.restored {
            Some(_) => vec![(from.clone(), to.clone())],
            None => spans.into_iter().map(|(from, to, _)| (from, to)).collect(),
        };
        Ok(Some(Changed { from, to, files, left_out, spans }))
    }

    /// Returns a test of whether a run with these edits may have changed a path. Without a list, it may have changed any.
    /// A file's name is enough, as a tool may have spelled its path from another folder.
    pub(super) fn may_be_runs(&self, edits: Option<&BTreeSet<String>>) -> impl Fn(&str) -> bool {
        let real = |path: &str| real_path(&self.folder.join(path));
        let edited = edits.map(|edits| Vec::from_iter(edits.iter().map(|path| real(path))));
        move |path| {
            let Some(edited) = &edited else { return true };
            let file = real(path);
            edited.iter().any(|edit| file.starts_with(edit) || file.file_name() == edit.file_name())
        }
    }

    /// Takes a checkpoint that lasts only until the store is next pruned.
    pub fn now(&self) -> Result<Checkpoint> {
        let _lock = self.lock()?;
        let capture = self.look()?;
        Ok(Checkpoint::new(capture.snapshot, &capture.manifest))
    }

    /// Names the files that a check ran on, from the checkpoint `before` it. New files count as its own
    /// output, or no check that leaves any could be current.
    pub fn checked_since(&self, before: Checkpoint) -> Result<Checked> {
        let after = self.now()?;
        let only_added = self
            .changes(&before.snapshot, &after.snapshot)?
            .iter()
            .all(|file| file.status == FileStatus::Added);
        let before = if only_added { after.fingerprint.clone() } else { before.fingerprint };
        Ok(Checked { before, after: after.fingerprint })
    }
}
