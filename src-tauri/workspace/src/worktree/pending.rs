//! The work as the user reviews it. Looking changes nothing, in the worktree or in the user's repository, so an agent may
//! be at work meanwhile.

use std::path::PathBuf;

use drover_protocol::{ChangedFile, FileDiff, FileName, LeftPath, Problem, Side};

use super::{
    Worktree,
    start::Applied,
    work::{Purpose, Work},
};
use crate::{
    Git, Result,
    diff::{StoredFile, Trees},
    git::Call,
};

/// The unmerged work as it was at one moment. Paths are from the root of the worktree.
#[derive(Clone)]
pub struct Pending {
    git: Git,
    repository: PathBuf,
    pub from: String,
    /// The work's tree.
    pub to: String,
    pub left_out: Vec<LeftPath>,
}

impl Worktree {
    /// With the folder gone, it reads the branch. None if that is gone too.
    pub fn pending(&self) -> Result<Option<Pending>> {
        let looking = self.only_looking()?;
        Ok(looking.look()?.map(|work| looking.compare(work.from, work.tree, work.left_out)))
    }

    /// Returns what a merge would change on the branch `into`. If that conflicts, it is the work itself.
    pub fn pending_into(&self, into: &str) -> Result<Option<Pending>> {
        let (looking, (_, tip)) = (self.only_looking()?, self.target(Some(into))?);
        let Some(work) = looking.look()? else { return Ok(None) };
        Ok(Some(match looking.apply(&work.position.starts, &work.tree, &tip)? {
            Applied::Tree(merged) => looking.compare(tip, merged, work.left_out),
            Applied::Conflict(_) => looking.compare(work.from, work.tree, work.left_out),
        }))
    }

    /// Returns an earlier [`Pending`] again, by its two ids.
    pub fn pending_between(&self, from: String, to: String) -> Result<Pending> {
        if !from.chars().chain(to.chars()).all(|digit| digit.is_ascii_hexdigit()) {
            return Err(Problem::invalid("That is not a comparison of Drover's.", "List the changes again."));
        }
        Ok(self.only_looking()?.compare(from, to, Vec::new()))
    }

    /// Returns what the commits from `first` to `last` have changed. None if git no longer has them.
    pub fn commits(&self, first: &str, last: &str) -> Result<Option<Pending>> {
        let top = &self.project.top;
        let ends = self.git.commit_of(top, &format!("{first}^"))?.zip(self.git.commit_of(top, last)?);
        Ok(ends.map(|(from, to)| self.compare(from, to, Vec::new())))
    }

    fn look(&self) -> Result<Option<Work>> {
        let record = self.record()?;
        match self.checkout().filter(|_| record.away.is_none()) {
            Some(checkout) => self.work_on_disk(&checkout, &record, Purpose::Look).map(Some),
            None => self.work_on_branch(&record),
        }
    }

    fn compare(&self, from: String, to: String, left_out: Vec<LeftPath>) -> Pending {
        Pending { git: self.git.clone(), repository: self.project.top.clone(), from, to, left_out }
    }
}

impl Pending {
    pub fn changes(&self) -> Result<Vec<ChangedFile>> {
        self.trees().changes()
    }

    /// Lists the same files far sooner, with no counts of lines.
    pub fn names(&self) -> Result<Vec<ChangedFile>> {
        Ok(self.trees().list(false)?.files)
    }

    /// `files` are from [`Self::changes`]. A long list of diffs ends early.
    pub fn file_diffs(&self, files: &[FileName], context: u32) -> Result<Vec<FileDiff>> {
        let write_tree = |tree: &[u8]| {
            let write = self.git.call(&self.repository, "hash-object -w -t tree --stdin");
            write.config("core.fsync", "none").input(tree).line()
        };
        let trees = self.trees();
        trees.file_diffs(&trees.differences()?, files, &[], context, write_tree)
    }

    /// Reads one side of a file from [`Self::changes`].
    pub fn file(&self, path: &str, side: Side) -> Result<StoredFile> {
        self.trees().file(path, side)
    }

    fn trees(&self) -> Trees<'_, impl Fn(&'static str) -> Call> {
        Trees { call: |words| self.git.call(&self.repository, words), from: &self.from, to: &self.to }
    }
}
