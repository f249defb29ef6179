//! Finds where a worktree's work starts, and applies the work somewhere else.
//!
//! It starts at the commit that the worktree was made from, whatever has since happened to the base. That moves only
//! when the worktree takes in more of the base, by a merge or a rebase.

use std::time::SystemTime;

use drover_protocol::{Problem, folder::EarlierWork};

use super::{
    Worktree, full_name,
    record::{Position, Record},
    rollback::remove_merge_driver_files,
};
use crate::{
    Result,
    git::{records, text},
};

pub(super) enum Applied {
    Tree(String),
    Conflict(Vec<String>),
}

impl Worktree {
    /// Finds the starts for these `heads`. There are several only if they hold two lines of the base, as after a merge of
    /// a base that was amended.
    pub(super) fn position(&self, record: &Record, heads: Vec<String>) -> Result<Position> {
        let top = &self.project.top;
        let base = self.git.base(top, &self.base)?;
        let mut known = record.starts.clone();
        known.extend(
            record
                .handover
                .iter()
                .filter(|handover| !handover.is_work)
                .map(|handover| handover.commit.clone()),
        );
        known.extend(base.local.iter().chain(base.remotes.iter().map(|remote| &remote.commit)).cloned());
        if base.local.is_some() {
            known.extend(self.earlier_tips(&base.name)?);
        }
        if known.is_empty() {
            known.push(self.first_commit()?);
        }
        let listed = self.git.call(top, "rev-list --no-walk --ignore-missing").args(&known).line()?;
        let known: Vec<_> = listed.lines().collect();

        let head = match &heads[..] {
            [head] => head.clone(),
            _ => self.draft_commit(&format!("{}^{{tree}}", heads[0]), &heads, "Heads")?,
        };
        let mut starts = self.merge_bases(&head, &known)?;
        let recorded: Vec<_> =
            record.starts.iter().filter(|start| known.contains(&start.as_str())).cloned().collect();
        // If the agent has rewritten the commit that it started from, that commit's own changes are still not its work.
        let is_base_tip = starts.iter().all(|start| Some(start.as_str()) == base.tip());
        if starts != recorded && !recorded.is_empty() && (starts.is_empty() || !is_base_tip) {
            let newer =
                self.git.call(top, "rev-list -n1").args(&starts).arg("--not").args(&recorded).run()?;
            if newer.is_empty() {
                starts = recorded;
            }
        }
        if starts.is_empty() {
            starts.push(self.first_commit()?);
        }
        Ok(Position { heads, starts })
    }

    /// Lists what the branch has pointed at, since the worktree may have taken in a commit that it no longer has.
    fn earlier_tips(&self, branch: &str) -> Result<Vec<String>> {
        let log = self.git.call(&self.project.top, "log -g -n200 --no-show-signature --format=%H%x09%gs");
        let log = log.arg(full_name(branch)).arg("--").line()?;
        // If the user has merged the task's branch by hand and then taken that back, its commits are still its work.
        if log.contains(&self.branch) {
            return Ok(Vec::new());
        }
        Ok(log.lines().filter_map(|line| Some(line.split_once('\t')?.0.to_owned())).collect())
    }

    /// Returns the newest commits that `commit` shares with any of `others`, sorted.
    pub(super) fn merge_bases(
        &self,
        commit: &str,
        others: &[impl AsRef<std::ffi::OsStr>],
    ) -> Result<Vec<String>> {
        let found =
            self.git.call(&self.project.top, "merge-base --all").arg(commit).args(others).line_if_any()?;
        let mut bases: Vec<_> = found.iter().flat_map(|found| found.lines()).map(str::to_owned).collect();
        bases.sort();
        Ok(bases)
    }

    /// Returns the commit that a new worktree starts from.
    pub(super) fn commit_to_start_from(&self) -> Result<String> {
        let Some((EarlierWork { worktree, started_at, files }, checkpoints)) = &self.same_start else {
            return self.first_commit();
        };
        let (recorded, branch) = match worktree {
            Some(root) => {
                (Self { root: root.clone(), ..self.clone() }.record()?.first_start, self.base.as_str())
            }
            None => (None, "HEAD"),
        };
        // Git's log of the branch knows where it stood then.
        let start =
            recorded.unwrap_or_else(|| format!("{branch}@{{{}}}", started_at.utc().format("%F %T +0000")));
        let commit = self.git.commit_of(&self.project.top, &start)?.ok_or_else(|| {
            Problem::refused(
                "Git no longer knows the commit that the first try started from.",
                "Duplicate that task instead, which starts from the project as it is now.",
            )
        })?;
        let Some((folder, snapshot)) = files else { return Ok(commit) };
        // The user's edits become part of the start. They are thus no part of the work, and are never merged or pushed.
        match checkpoints.of(folder).tree_with_edits(&snapshot.parse()?, &self.project, &commit)? {
            Some(tree) if tree != self.tree_of(&commit)? => {
                self.draft_commit(&tree, &[commit], "Hold what was uncommitted when the first try started")
            }
            Some(_) | None => Ok(commit),
        }
    }

    /// Returns the commit that the base stands for.
    pub(super) fn first_commit(&self) -> Result<String> {
        self.git.start_point(&self.project.top, &self.base)?.ok_or_else(|| {
            Problem::refused(
                format!("There is no commit on {} to start a worktree from.", self.base),
                "Make a first commit, choose another base branch, or work in place.",
            )
        })
    }

    /// Returns a commit or a tree with the files at the start.
    pub(super) fn files_at(&self, starts: &[String]) -> Result<String> {
        let (mut files, mut commit) = (starts[0].clone(), starts[0].clone());
        for other in &starts[1..] {
            files = self.merge_trees(&commit, other)?.0;
            commit = self.draft_commit(&files, &[commit, other.clone()], "Start")?;
        }
        Ok(files)
    }

    /// Applies the change from `starts` to `tree` on the commit `onto`. No file, index or branch changes.
    pub(super) fn apply(&self, starts: &[String], tree: &str, onto: &str) -> Result<Applied> {
        if starts == [onto] {
            return Ok(Applied::Tree(tree.to_owned()));
        }
        // With the starts as their parents, git compares both sides with those and with nothing older.
        let ours = self.draft_commit(&format!("{onto}^{{tree}}"), starts, "Base")?;
        Ok(match self.merge_trees(&ours, &self.draft_commit(tree, starts, "Work")?)? {
            (tree, None) => Applied::Tree(tree),
            (_, Some(paths)) => Applied::Conflict(paths),
        })
    }

    /// Returns the merged tree, and the paths in conflict if it is not clean.
    fn merge_trees(&self, ours: &str, theirs: &str) -> Result<(String, Option<Vec<String>>)> {
        let merge = self.git.call(&self.project.top, "merge-tree --write-tree -z --name-only --no-messages");
        let started = SystemTime::now();
        let merged = merge.args([ours, theirs]).answer();
        if merged.as_ref().is_err_and(Problem::is_interruption) {
            remove_merge_driver_files(&self.project.top, started)?;
        }
        let (is_clean, output) = merged?;
        let mut output = records(&output).into_iter().map(|record| text(&record));
        let tree = output.next().ok_or_else(|| Problem::internal("git merge-tree gave no result"))?;
        Ok((tree, (!is_clean).then(|| output.filter(|path| !path.is_empty()).collect())))
    }

    /// Makes a commit of Drover's own, which never lands. It needs no identity or passphrase, and runs no hook.
    pub(super) fn draft_commit(&self, tree: &str, parents: &[String], message: &str) -> Result<String> {
        let call = self.git.call(&self.project.top, "commit-tree").by_drover();
        call.args(parents.iter().flat_map(|parent| ["-p", parent])).arg(tree).input(message).line()
    }
}
