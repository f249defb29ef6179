//! Which ignored files some work has changed or deleted. No diff shows these, so they are named, and never read.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
};

use drover_protocol::folder::Work;

use super::{Snapshot, Store, snapshot::Files};
use crate::{Result, git::text, spelling::from_folder};

/// An ignored file, or an ignored folder whose path ends in `/`, from the task's folder.
#[derive(Debug, Default, PartialEq)]
pub struct IgnoredChange {
    pub path: String,
    /// Numbers of files.
    pub changed: usize,
    pub deleted: usize,
}

struct Difference {
    /// The file itself, or the ignored folder that holds it.
    root: String,
    is_deleted: bool,
}

impl Store {
    /// Compares the start of the work with its end, in the ignored files that its runs touched. A new one is left out, as
    /// nothing was lost by it, and so is a span that has not ended.
    pub fn ignored_changes(&self, work: &Work) -> Result<Vec<IgnoredChange>> {
        let spans = Vec::from_iter(work.spans.iter().filter_map(|span| Some((span, span.to.as_ref()?))));
        let Some(((first, _), (_, end))) = spans.first().zip(spans.last()) else { return Ok(Vec::new()) };
        let end = work.restored.as_ref().unwrap_or(end);
        let differences = self.ignored_differences(&first.from.parse()?, &end.parse()?)?;

        let mut touched = BTreeSet::new();
        for (span, to) in &spans {
            if differences.keys().all(|path| touched.contains(path)) {
                break;
            }
            let paths = if span.from == first.from && *to == end {
                Vec::from_iter(differences.keys().cloned())
            } else {
                Vec::from_iter(self.ignored_differences(&span.from.parse()?, &to.parse()?)?.into_keys())
            };
            let may_be_runs = self.may_be_runs(span.edits.as_ref());
            touched.extend(paths.into_iter().filter(|path| may_be_runs(path)));
        }

        let mut roots = BTreeMap::<String, IgnoredChange>::new();
        for (_, Difference { root, is_deleted }) in
            differences.into_iter().filter(|(path, _)| touched.contains(path))
        {
            let change =
                roots.entry(root.clone()).or_insert(IgnoredChange { path: root, ..Default::default() });
            change.deleted += usize::from(is_deleted);
            change.changed += usize::from(!is_deleted);
        }
        Ok(roots.into_values().collect())
    }

    /// Finds the ignored files of `from` that `to` lacks or has in another version.
    fn ignored_differences(&self, from: &Snapshot, to: &Snapshot) -> Result<BTreeMap<String, Difference>> {
        let mut found = BTreeMap::new();
        if from == to {
            return Ok(found);
        }
        let _lock = self.lock_with(File::try_lock_shared)?;
        let before = self.manifest(from)?;
        if before.ignored.0.is_empty() {
            return Ok(found);
        }
        let after = self.manifest(to)?;
        if before.extras == after.extras {
            return Ok(found);
        }
        let spelled = |files: Files, prefix: &str| -> BTreeMap<String, String> {
            files.into_iter().map(|(path, entry)| (from_folder(prefix, &text(&path)), entry)).collect()
        };
        let old = spelled(self.files(&before.extras, "")?, &before.prefix);
        let mut new = spelled(self.files(&after.extras, "")?, &after.prefix);
        // One that is missing may only have stopped being ignored.
        if old.keys().any(|path| !new.contains_key(path)) {
            new.extend(spelled(self.files([&after.tree], "")?, &after.prefix));
        }
        let roots = Vec::from_iter(before.ignored.0.iter().map(|root| from_folder(&before.prefix, root)));
        let unstored = after.unstored.spelled(&after.prefix);
        for (path, _) in old.iter().filter(|(path, entry)| new.get(*path) != Some(entry)) {
            let is_deleted = !new.contains_key(path);
            // Nothing is known of one that the later snapshot has skipped.
            if !is_deleted || !unstored.covers(path.as_bytes()) {
                let root = roots.iter().find(|root| root.ends_with('/') && path.starts_with(*root));
                found.insert(path.clone(), Difference { root: root.unwrap_or(path).clone(), is_deleted });
            }
        }
        Ok(found)
    }
}
