//! Works out a worktree's tree: its files as they are on the disk, less what is no part of the work.

use std::{collections::BTreeSet, fs};

use drover_protocol::{LeftPath, LeftReason, Problem, limits::MIB};

use super::{
    Worktree,
    record::{Position, Record},
};
use crate::{Result, diff::parse_raw, files::join, git::text, index::Index, repository::Repository};

/// A turn's commit leaves a larger file, and any past the total, to the checkpoints. Or each version of a build's output
/// would stay in the user's repository.
const TURN_FILE_BYTES: u64 = 2 * MIB as u64;
const TURN_BYTES: u64 = 32 * MIB as u64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// It passes over files that cannot be read.
    Look,
    /// It also passes over large files.
    Turn,
    /// It takes every file, or fails.
    Land,
}

pub(super) struct Work {
    pub position: Position,
    /// A commit or a tree with the files at the start.
    pub from: String,
    pub tree: String,
    /// What the user would not expect to be missing from the tree.
    pub left_out: Vec<LeftPath>,
    /// No file was passed over.
    pub is_whole: bool,
}

impl Worktree {
    pub(super) fn work_on_disk(
        &self,
        checkout: &Repository,
        record: &Record,
        purpose: Purpose,
    ) -> Result<Work> {
        let position = self.position(record, self.heads(checkout)?)?;
        let from = self.files_at(&position.starts)?;
        let index = Index::copy_of(&self.git, checkout)?;
        let mut dirty = index.status()?;
        dirty.retain(|entry| entry.unstaged != b' ');
        let staged = parse_raw(index.call("diff-index --cached -z --raw").args([&from, "--"]).records()?);

        // A new file may be untracked, or the agent may have staged or committed it.
        let at_start: BTreeSet<_> =
            staged.iter().filter(|file| file.old.is_some()).map(|file| &file.path).collect();
        let tracked = staged.iter().filter(|file| file.new.is_some()).map(|file| &file.path);
        let untracked = dirty.iter().filter(|entry| entry.unstaged == b'?').map(|entry| &entry.path);
        let new: Vec<_> = tracked.chain(untracked).filter(|path| !at_start.contains(path)).collect();
        let mut barred = self.never_committed(record, &from, &new)?;
        self.let_in_what_is_asked_for(record, &staged, &mut barred)?;
        self.unstage_set_up(record, &index, &staged)?;
        index.set(
            staged.iter().filter(|file| barred.contains_key(&file.path)).map(|file| (&file.path, None)),
        )?;

        let named = |path: &[u8], reason| LeftPath { path: text(path), reason };
        let mut left_out: Vec<_> =
            barred.iter().filter_map(|(path, reason)| Some(named(path, (*reason)?))).collect();
        let (mut to_stage, mut room, mut is_whole) = (Vec::new(), TURN_BYTES, true);
        for path in dirty.iter().map(|entry| &entry.path).filter(|path| !barred.contains_key(*path)) {
            let file = join(&self.root, path);
            let bytes = file.symlink_metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
            if let Some(reason) = self.untouched_leftover(record, path) {
                left_out.extend(reason.map(|reason| named(path, reason)));
            } else if path.ends_with(b"/") {
                left_out.push(named(path, LeftReason::Nested));
            } else if bytes.is_none() && self.is_submodule_behind(&index, path)? {
                left_out.push(named(path, LeftReason::Behind));
            } else if purpose != Purpose::Land && bytes.is_some() && fs::File::open(&file).is_err() {
                left_out.push(named(path, LeftReason::Unreadable));
                is_whole = false;
            } else if purpose == Purpose::Turn && bytes > Some(TURN_FILE_BYTES.min(room)) {
                is_whole = false;
            } else {
                room = room.saturating_sub(bytes.unwrap_or(0));
                to_stage.push(path);
            }
        }
        index.stage(to_stage)?;
        Ok(Work { position, from, tree: index.tree()?, left_out, is_whole })
    }

    /// Returns the work that the branch holds, or `None` if there is no branch.
    pub(super) fn work_on_branch(&self, record: &Record) -> Result<Option<Work>> {
        let Some(tip) = self.tip(&self.branch)? else { return Ok(None) };
        let (tree, position) = (self.tree_of(&tip)?, self.position(record, vec![tip])?);
        let from = self.files_at(&position.starts)?;
        Ok(Some(Work { position, from, tree, left_out: Vec::new(), is_whole: record.is_on_branch }))
    }

    /// Returns HEAD, and any commit that is being merged into it.
    pub(super) fn heads(&self, checkout: &Repository) -> Result<Vec<String>> {
        let head = self.git.commit_of(&self.root, "HEAD")?.ok_or_else(|| {
            Problem::refused(
                format!("{} is on a branch that has no commit.", self.root.display()),
                format!("Switch it back to {}, or ask the agent to.", self.branch),
            )
        })?;
        let is_merging = checkout.git_dir.join("MERGE_HEAD").exists();
        let other = if is_merging { self.git.commit_of(&self.root, "MERGE_HEAD")? } else { None };
        Ok([head].into_iter().chain(other).collect())
    }
}
