//! A batch's branch: made with no lasting worktree, grown by one commit for each item, and written again without some.

use std::collections::BTreeMap;

use drover_protocol::{MergeOutcome, Problem, TaskId, display::excerpt, folder::NewCommit};

use super::{
    Runner, Worktree, full_name,
    history::{Original, Rewrite},
    hooks::{self, Draft},
    record::TakenOut,
    start::Applied,
};
use crate::{Result, diff::Trees, files::name_some};

const TRAILER: &str = "Drover-Task: ";

/// Returns the message of an item's commit. Its last line names the item, as its id changes when the branch is rewritten.
pub fn item_message(message: &str, item: TaskId) -> String {
    format!("{}\n\n{}", message.trim_end(), trailer(item))
}

fn trailer(item: TaskId) -> String {
    format!("{TRAILER}{item}")
}

impl Worktree {
    /// Makes the branch, or moves it to the base if it has no commit of its own, and runs the check on it. Returns its tree,
    /// and the check's output if that has failed.
    pub fn open_batch(&self, runner: &mut dyn Runner) -> Result<(String, Option<String>)> {
        self.come_back()?;
        let tip = self.tip(&self.branch)?;
        if tip.as_ref().is_none_or(|tip| {
            self.checkout().is_none() && self.record().is_ok_and(|it| it.starts == [tip.as_str()])
        }) {
            let start = self.first_commit()?;
            self.begin_at(&start)?;
            self.update_record(|record| record.is_on_branch = true)?;
            let update =
                self.git.call(&self.project.top, "update-ref").args([&full_name(&self.branch), &start]);
            update.without_hooks().run()?;
        }
        let tree = self.tree_of(&full_name(&self.branch))?;
        let failure = self.lend(|| self.check_commit(&full_name(&self.branch), &tree, runner))?;
        Ok((tree, failure))
    }

    /// Returns the check's output if it fails.
    fn check_commit(&self, commit: &str, tree: &str, runner: &mut dyn Runner) -> Result<Option<String>> {
        if !runner.needs_check(tree) {
            return Ok(None);
        }
        self.make_ready(runner)?;
        self.go_to(&self.git.call(&self.project.top, "rev-parse --verify").arg(commit).line()?)?;
        Ok(match runner.check(&self.folder(), tree)? {
            Some(MergeOutcome::CheckFailed { output, .. }) => Some(output),
            _ => None,
        })
    }

    /// Describes the commit that this worktree's work last became, if its base still has that.
    pub fn last_landed(&self) -> Result<Option<NewCommit>> {
        let (top, (_, tip)) = (&self.project.top, self.target(None)?);
        let Some(id) = self.record()?.last_landed else { return Ok(None) };
        if self.git.commit_of(top, &id)?.is_none() || !self.git.is_ancestor(top, &id, &tip)? {
            return Ok(None);
        }
        let files =
            Trees { call: |words| self.git.call(top, words), from: &format!("{id}^"), to: &id }.changes()?;
        Ok(Some(NewCommit {
            tree: self.tree_of(&id)?,
            files: files.len() as u32,
            added: files.iter().map(|file| file.added).sum(),
            removed: files.iter().map(|file| file.removed).sum(),
            id,
        }))
    }

    /// Returns the last commit of a history that keeps each item's commit, which has passed the hooks already. Whatever
    /// lies between those, such as a settled conflict, becomes one commit. `None` if it is no batch's branch, or if that
    /// would bring along commits that `rewrite.onto` lacks.
    pub(super) fn write_batchs_history(
        &self,
        rewrite: &Rewrite,
        runner: &mut dyn Runner,
    ) -> Result<Option<String>> {
        let Rewrite { work, onto, pushed, message, hooks } = *rewrite;
        let commits = self.commits_on_branch(work, None)?;
        let is_items = |commit: &Original| {
            commit.merged.is_empty() && commit.message.lines().any(|line| line.starts_with(TRAILER))
        };
        if pushed.is_some() || work.position.starts != [onto] || !commits.iter().any(is_items) {
            return Ok(None);
        }
        for parent in commits.iter().flat_map(|commit| &commit.merged).chain([&commits[0].parent]) {
            if !self.git.is_ancestor(&self.project.top, parent, onto)? {
                return Ok(None);
            }
        }
        let mut last = commits[0].parent.clone();
        for group in commits.chunk_by(|one, next| !is_items(one) && !is_items(next)) {
            let commit = &group[group.len() - 1];
            let merged = group.iter().flat_map(|commit| commit.merged.clone());
            let (parents, tree) =
                (Vec::from_iter([last.clone()].into_iter().chain(merged)), commit.tree.clone());
            last = if !is_items(commit) {
                let draft = Draft { parents, tree, message: message.to_owned() };
                self.commit_as_user(&self.run_hooks(hooks, hooks::FOR_COMMIT, draft, runner)?, None)?
            } else if commit.parent == last {
                commit.id.clone()
            } else {
                self.commit_as_user(&Draft { parents, tree, message: commit.message.clone() }, Some(commit))?
            };
        }
        Ok(Some(last))
    }

    /// Writes the branch again without the commits of `items`, if what is left passes the check. Returns its tree, and the
    /// new id of each commit that has one.
    pub fn take_out(
        &self,
        items: &[TaskId],
        runner: &mut dyn Runner,
    ) -> Result<(String, BTreeMap<String, String>)> {
        let work = self.require_settled()?;
        let trailers = Vec::from_iter(items.iter().map(|item| trailer(*item)));
        let is_going =
            |message: &str| message.lines().any(|line| trailers.iter().any(|trailer| trailer == line));
        let commits = self.commits_on_branch(&work, None)?;
        let Some(first) = commits.iter().position(|commit| is_going(&commit.message)) else {
            // A crash may have come just after the branch moved.
            let done = self.record()?.taken_out.filter(|done| done.items == items);
            return done.map(|done| (work.tree, done.rewritten)).ok_or_else(|| {
                Problem::refused(
                    format!("{} has no commit of {}.", self.branch, items[0]),
                    "Take it out with git.",
                )
            });
        };
        let commits = &commits[first..];
        let pushed = self.git.call(
            &self.project.top,
            "for-each-ref --count=1 --format=%(refname:short) refs/remotes --contains",
        );
        let pushed = pushed.arg(&commits[0].id).line()?;
        if !pushed.is_empty() {
            return Err(Problem::refused(
                format!("Nothing was taken out, as it has been pushed to {pushed} already."),
                "Undo it with `git revert`. If it holds a secret, replace that secret.",
            ));
        }
        let is_straight = commits.iter().all(|commit| commit.merged.is_empty());
        let ([start], true) = (&work.position.starts[..], is_straight) else {
            return Err(Problem::refused(
                format!(
                    "Nothing was taken out, as {} has been merged with another branch since.",
                    self.branch
                ),
                "Merge the batch, then use `git revert`.",
            ));
        };

        let (mut tip, mut rewritten) = (commits[0].parent.clone(), BTreeMap::new());
        for commit in commits.iter().filter(|commit| !is_going(&commit.message)) {
            let tree = match self.apply(std::slice::from_ref(&commit.parent), &commit.tree, &tip)? {
                Applied::Tree(tree) => tree,
                Applied::Conflict(paths) => {
                    let name = excerpt(&commit.message, 200);
                    return Err(Problem::refused(
                        format!(
                            "Nothing was taken out, as a later commit builds on it in {}: {name}",
                            name_some(&paths)
                        ),
                        "Discard that item first.",
                    ));
                }
            };
            tip = self.commit_as_user(
                &Draft { parents: vec![tip], tree, message: commit.message.clone() },
                Some(commit),
            )?;
            rewritten.insert(commit.id.clone(), tip.clone());
        }
        let tree = self.tree_of(&tip)?;
        self.lend(|| {
            if let Some(output) = self.check_commit(&tip, &tree, runner)? {
                return Err(Problem::refused(
                    format!("Nothing was taken out, as the check fails without it.\n{output}"),
                    "Another item needs it. Discard that one first.",
                ));
            }
            let done = TakenOut { items: items.to_vec(), rewritten: rewritten.clone() };
            self.update_record(|record| record.taken_out = Some(done))?;
            self.keep_commit(&work.position.heads[0])?;
            self.finishing().continue_from(&tip, start, &work)
        })?;
        Ok((tree, rewritten))
    }
}
