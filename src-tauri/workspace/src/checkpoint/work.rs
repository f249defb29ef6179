//! What some spans of work changed, without what others changed between them.

use std::collections::BTreeSet;

use drover_protocol::{ChangedFile, folder::Work};

use super::{Snapshot, Store};
use crate::Result;

pub struct Changed {
    pub from: Snapshot,
    pub to: Snapshot,
    pub files: Vec<ChangedFile>,
}

impl Store {
    /// Compares the start of the work with its end, in the files that any span touched. None if it has none.
    pub fn changed_by(&self, work: &Work) -> Result<Option<Changed>> {
        let mut spans: Vec<(Snapshot, Snapshot)> = Vec::new();
        for span in &work.spans {
            let (from, to) =
                (span.from.parse()?, span.to.as_ref().map_or_else(|| self.now(), |to| to.parse())?);
            match spans.last_mut() {
                Some((_, end)) if *end == from => *end = to,
                _ => spans.push((from, to)),
            }
        }
        let Some(((from, _), (_, end))) = spans.first().zip(spans.last()) else { return Ok(None) };
        let (from, to) = (from.clone(), work.restored.as_ref().map_or(Ok(end.clone()), |to| to.parse())?);
        let mut files = self.changes(&from, &to)?;
        if spans != [(from.clone(), to.clone())] {
            let mut touched = BTreeSet::new();
            for (from, to) in &spans {
                touched.extend(self.changes(from, to)?.iter().flat_map(ChangedFile::paths).cloned());
            }
            files.retain(|file| file.paths().any(|path| touched.contains(path)));
        }
        Ok(Some(Changed { from, to, files }))
    }

    /// A snapshot that lasts only until the store is next pruned.
    fn now(&self) -> Result<Snapshot> {
        let _lock = self.lock()?;
        Ok(self.look()?.snapshot)
    }
}
