//! Chooses what a checkpoint leaves out when there is too much, and keeps the list of it short.

use std::collections::{BTreeMap, BinaryHeap};

use super::snapshot::Unstored;
use crate::files::parents;

/// A sandbox needs a mount for each skipped path.
const SKIPPED_MAX: usize = 40;

/// A file's path and its size in bytes.
pub(super) type SizedFile = (Vec<u8>, u64);

#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub bytes: u64,
    pub files: usize,
}

/// A file or a whole folder. The heaviest sorts last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Part<'a> {
    weight: u64,
    path: &'a [u8],
    files: &'a [SizedFile],
}

impl Budget {
    /// Returns the heaviest files and folders, without which the rest fit. `files` are sorted by path. A folder goes
    /// whole, unless it `holds_others` or most of its weight is in one of its parts.
    pub fn excess(self, files: &[SizedFile], mut holds_others: impl FnMut(&[u8]) -> bool) -> Vec<Vec<u8>> {
        let mut parts = BinaryHeap::from(self.parts(files, b""));
        let mut total: u64 = parts.iter().map(|part| part.weight).sum();
        let mut excess = Vec::new();
        while total > self.bytes
            && let Some(part) = parts.pop()
        {
            if part.path.ends_with(b"/") {
                let inner = self.parts(part.files, part.path);
                if inner.iter().any(|one| one.weight > part.weight / 2) || holds_others(part.path) {
                    parts.extend(inner);
                    continue;
                }
            }
            total -= part.weight;
            excess.push(part.path.to_vec());
        }
        excess
    }

    /// Groups the files of `folder` by what is directly in it.
    fn parts<'a>(self, files: &'a [SizedFile], folder: &[u8]) -> Vec<Part<'a>> {
        // With a least weight for each file, one sum bounds both their bytes and their number.
        let weight_min = self.bytes / self.files as u64;
        let name = |(path, _): &'a SizedFile| {
            let slash = path[folder.len()..].iter().position(|&byte| byte == b'/');
            &path[..slash.map_or(path.len(), |at| folder.len() + at + 1)]
        };
        let (mut parts, mut rest) = (Vec::new(), files);
        while let Some(first) = rest.first() {
            let path = name(first);
            let (files, after) = rest.split_at(rest.iter().take_while(|file| name(file) == path).count());
            parts.push(Part {
                weight: files.iter().map(|(_, bytes)| weight_min.max(*bytes)).sum(),
                path,
                files,
            });
            rest = after;
        }
        parts
    }
}

impl Unstored {
    /// Names folders in place of their contents until the list is short. The empty path stands for everything.
    pub fn shortened(mut self) -> Self {
        while self.0.len() > SKIPPED_MAX {
            let folder = self.most_crowded_folder();
            let is_inside = |path: &str| path.starts_with(&folder) && !path.starts_with("../");
            let Some((_, &reason)) = self.0.iter().find(|(path, _)| is_inside(path)) else { break };
            self.0.retain(|path, _| !is_inside(path));
            let is_everything = folder.is_empty();
            self.0.insert(folder, reason);
            if is_everything {
                break;
            }
        }
        self
    }

    fn most_crowded_folder(&self) -> String {
        let mut counts = BTreeMap::<&str, usize>::new();
        let mut at_top = 0;
        for path in self.0.keys().filter(|path| !path.starts_with("../")) {
            at_top += usize::from(!path.contains('/'));
            for parent in parents(path.as_bytes()) {
                *counts.entry(&path[..=parent.len()]).or_default() += 1;
            }
        }
        at_top += counts.keys().filter(|folder| folder.matches('/').count() == 1).count();
        let most = counts.values().copied().max().unwrap_or(0);
        if at_top > SKIPPED_MAX || most < 2 {
            return String::new();
        }
        // The deepest folder that has most of the crowd takes the fewest saved files with it.
        let crowded = counts.into_iter().filter(|&(_, count)| count > most / 2 && count > 1);
        let deepest = crowded.max_by_key(|&(folder, count)| (folder.matches('/').count(), count));
        deepest.map(|(folder, _)| folder.to_owned()).unwrap_or_default()
    }
}
