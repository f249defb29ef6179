//! Brings the target into the worktree, so that the agent can settle a conflict or mend a failed check.

use std::time::SystemTime;

use drover_protocol::Problem;

use super::{
    Worktree, full_name, record::HandedOver, rollback::remove_merge_driver_files, turns::Gathered, work::Work,
};
use crate::{
    Result,
    files::{At, join, name_some},
    git::text,
};

#[derive(Debug)]
pub struct Handover {
    /// From the root of the worktree.
    pub conflicts: Vec<String>,
    /// What to tell the agent.
    pub prompt: String,
}

pub struct Pushed {
    /// The remote branch's last commit.
    pub head: String,
    /// The worktree lacked it.
    pub is_new: bool,
    pub handover: Option<Handover>,
}

impl Worktree {
    /// Starts merging the base, or the branch `into`, into the worktree. Returns `None` if nothing conflicts.
    pub fn hand_over(&self, into: Option<&str>) -> Result<Option<Handover>> {
        let (target, tip) = self.target(into)?;
        let name = target.local.as_ref().map_or(tip.clone(), |_| full_name(&target.name));
        self.take_in(&target.name, |work| self.bring_in(work, name, &tip))
    }

    /// As [`Self::hand_over`], for a remote's branch that has just been fetched, such as `upstream/main`.
    pub fn take_in_remote_base(&self, branch: &str) -> Result<Option<Handover>> {
        let (name, tip) = self.fetched(branch)?;
        self.take_in(branch, |work| self.bring_in(work, name, &tip))
    }

    /// Starts merging what others have pushed to the worktree's own branch on `remote`, which has just been fetched.
    /// `known_head` is where that branch was before.
    pub fn take_in_pushed(&self, remote: &str, known_head: &str) -> Result<Pushed> {
        let branch = format!("{remote}/{}", self.branch);
        let (name, head) = self.fetched(&branch)?;
        if !self.git.is_ancestor(&self.project.top, known_head, &head)? {
            return Err(Problem::refused(
                format!("Somebody has rewritten {branch}, and a fix would bring back what they took out."),
                "Bring the worktree in line with that branch, and push it yourself.",
            ));
        }
        let own_tip = self.tip(&self.branch)?.ok_or_else(|| self.not_a_worktree())?;
        // The agent may have rewritten its branch since Drover pushed it.
        if self.record()?.own_pushes.contains(&head)
            || self.git.is_ancestor(&self.project.top, &head, &own_tip)?
        {
            return Ok(Pushed { head, is_new: false, handover: None });
        }
        let mut is_new = false;
        let handover = self.take_in(&branch, |_| {
            is_new = true;
            self.start_merge(name, &head, true)
        })?;
        Ok(Pushed { head, is_new, handover })
    }

    /// Returns the full name and the last commit of a remote's branch.
    fn fetched(&self, branch: &str) -> Result<(String, String)> {
        let name = format!("refs/remotes/{branch}");
        let tip = self.git.commit_of(&self.project.top, &name)?;
        Ok((name, tip.ok_or_else(|| Problem::internal(format!("{branch} has not been fetched")))?))
    }

    /// Has `merge` start a merge of the branch `theirs`, unless an earlier one is still unsettled, and commits it if it is clean.
    fn take_in(
        &self,
        theirs: &str,
        merge: impl FnOnce(&Work) -> Result<Vec<String>>,
    ) -> Result<Option<Handover>> {
        self.checkout().ok_or_else(|| self.not_a_worktree())?;
        let conflicts = match self.gather_all()? {
            Gathered::Conflict(paths) => paths,
            Gathered::Work(work) => merge(&work)?,
        };
        if conflicts.is_empty() {
            self.commit_turn(&format!("Take in {theirs}"))?;
            return Ok(None);
        }
        let prompt = format!(
            "Your work conflicts with {base}. A merge of {base} into your branch has been started in {root}, \
             and these files are in conflict: {files}.\n\n\
             Edit each so that it keeps the intent of both sides, and remove the conflict markers. A file that one side \
             deleted, or that is binary, has no markers: decide what should be there, and then run `git add` or `git rm` \
             on it, or it stays in conflict. Then check that the project still works. Do not abort the merge or switch \
             branches. You need not commit.",
            base = theirs,
            root = self.root.display(),
            files = name_some(&conflicts),
        );
        Ok(Some(Handover { conflicts, prompt }))
    }

    /// Returns the paths in conflict. `name` is what git and the conflict markers call the commit `tip`.
    fn bring_in(&self, work: &Work, name: String, tip: &str) -> Result<Vec<String>> {
        let (head, starts) = (&work.position.heads[0], &work.position.starts);
        if self.merge_bases(head, &[tip])? == *starts {
            return self.start_merge(name, tip, false);
        }
        // The target lacks the start, so a plain merge would count the start's own changes as work. Both sides are put on
        // top of the start for the merge, and the branch then goes on from the target.
        self.keep_commit(head)?;
        let git = self.git.finishing();
        let call = |words| git.call(&self.root, words).without_hooks();
        let theirs = self.draft_commit(&self.tree_of(tip)?, starts, "Base")?;
        call("reset -q --soft").arg(self.draft_commit(&work.tree, starts, "Work")?).run()?;
        let conflicts = self.start_merge(theirs.clone(), &theirs, false)?;
        call("update-ref").args([&full_name(&self.branch), tip]).run()?;
        call("merge --quit").run()?;
        self.update_record(|record| record.starts = vec![tip.to_owned()])?;
        Ok(conflicts)
    }

    fn start_merge(&self, name: String, commit: &str, is_work: bool) -> Result<Vec<String>> {
        self.clear_the_way(commit)?;
        let note = |conflicts| {
            let handover = HandedOver { commit: commit.to_owned(), label: name.clone(), is_work, conflicts };
            self.update_record(|record| record.handover = Some(handover))
        };
        note(Default::default())?;
        let words =
            "merge -q --no-ff --no-commit --no-autostash --no-overwrite-ignore --no-verify-signatures";
        let merge = self.git.call(&self.root, words).by_drover().without_hooks();
        let merge = merge.config(&format!("branch.{}.mergeOptions", self.branch), "--no-stat");
        let rollback = self.prepare_rollback(&self.root, commit)?;
        let started = SystemTime::now();
        let merged = merge.arg(&name).run();
        if let Some(problem) = merged.as_ref().err().filter(|problem| problem.is_interruption()) {
            let problem = rollback.apply(problem.clone())?;
            remove_merge_driver_files(&self.root, started)?;
            self.git.finishing().call(&self.root, "merge --quit").without_hooks().run()?;
            return Err(problem);
        }
        let unmerged = self.finishing().unmerged()?;
        if unmerged.is_empty() {
            merged?;
        }
        note(unmerged.iter().map(|path| (text(path), self.stamp(path))).collect())?;
        Ok(unmerged.iter().map(|path| text(path)).collect())
    }

    /// Drops what the set-up command or the check has left in a file that the merge changes, such as a lock file.
    pub(super) fn clear_the_way(&self, commit: &str) -> Result<()> {
        let record = self.record()?;
        for path in self.edits_in_the_way(&self.root, "HEAD", commit)? {
            let file = join(&self.root, path.as_bytes());
            if self.untouched_leftover(&record, path.as_bytes()).is_some() && file.is_file() {
                std::fs::remove_file(&file).at(&file)?;
                // It fails for a file that git does not track.
                self.git
                    .call(&self.root, "checkout-index --index --")
                    .arg(&path)
                    .without_hooks()
                    .complaint()?;
            }
        }
        Ok(())
    }
}
