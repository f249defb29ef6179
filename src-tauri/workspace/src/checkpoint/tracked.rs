//! What the user's repositories track. Such a file is stored even if it matches an ignore rule.

use std::collections::BTreeMap;

use super::scope::Scope;
use crate::{
    Git,
    files::{join, parents},
};

/// Paths here are from the top of the scope.
pub(super) struct Tracked<'a> {
    git: &'a Git,
    scope: &'a Scope,
    /// The sorted files of each repository asked so far, by its folder.
    known: BTreeMap<Vec<u8>, Vec<Vec<u8>>>,
}

impl<'a> Tracked<'a> {
    pub fn new(git: &'a Git, scope: &'a Scope) -> Self {
        Self { git, scope, known: BTreeMap::new() }
    }

    pub fn by(&mut self, repository: &[u8]) -> &[Vec<u8>] {
        self.known.entry(repository.into()).or_insert_with(|| {
            if repository.is_empty() && !self.scope.in_repository {
                return Vec::new();
            }
            let list = self.git.call(&join(&self.scope.top, repository), "ls-files -z");
            // A repository that git cannot read tracks nothing, and its files are still covered.
            list.without_fsmonitor().records().unwrap_or_default()
        })
    }

    pub fn has(&mut self, file: &[u8]) -> bool {
        !self.at(file).is_empty()
    }

    /// What the nearest repository tracks at `path`, or under it if it ends in `/`.
    pub fn at(&mut self, path: &[u8]) -> Vec<Vec<u8>> {
        let is_repository = |parent: &&[u8]| join(&self.scope.top, parent).join(".git").exists();
        let owner = parents(path.strip_suffix(b"/").unwrap_or(path)).rfind(is_repository);
        let (repository, inner) = path.split_at(owner.map_or(0, |owner| owner.len() + 1));
        let files = self.by(repository);
        let from = files.partition_point(|file| file[..] < *inner);
        let matches = |file: &&Vec<u8>| *file == inner || inner.ends_with(b"/") && file.starts_with(inner);
        files[from..].iter().take_while(matches).map(|file| [repository, file].concat()).collect()
    }
}
