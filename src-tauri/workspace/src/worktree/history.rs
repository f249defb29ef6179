//! Writes the commits that leave a worktree, for a pull request or a merge that keeps the agent's own.
//!
//! The branch itself cannot leave. Its turns' commits have passed no hook, the agent's may hold a file that is never
//! committed, and its start may be a commit that the user has since amended away.

use std::collections::BTreeSet;

use super::{
    Runner, Worktree,
    hook_files::Hooks,
    hooks::{self, Draft},
    start::Applied,
    work::Work,
};
use crate::{
    Result,
    git::{DROVER_EMAIL, text},
};

/// A commit on the branch.
pub(super) struct Original {
    pub id: String,
    pub parent: String,
    /// The other parents of a merge.
    pub merged: Vec<String>,
    pub tree: String,
    is_drovers: bool,
    /// The name, the address and the date.
    author: [String; 3],
    pub message: String,
}

pub(super) struct Rewrite<'a> {
    pub work: &'a Work,
    /// The commit that the work is to be applied on.
    pub onto: &'a str,
    /// What an earlier push holds. The new commits go on top of it.
    pub pushed: Option<&'a str>,
    /// For what no commit of the agent's holds.
    pub message: &'a str,
    pub hooks: &'a Hooks,
}

impl Worktree {
    /// Returns the commit to write a history on: the work's start if the target still has that, and otherwise its `tip`.
    pub(super) fn foundation(&self, work: &Work, tip: &str) -> Result<String> {
        Ok(match &work.position.starts[..] {
            [start] if self.git.is_ancestor(&self.project.top, start, tip)? => start.clone(),
            _ => tip.to_owned(),
        })
    }

    /// Returns the last commit. `tree` is the whole work, applied on `rewrite.onto`.
    pub(super) fn write_history(
        &self,
        rewrite: Rewrite,
        tree: String,
        runner: &mut dyn Runner,
    ) -> Result<String> {
        if let Some(last) = self.write_batchs_history(&rewrite, runner)? {
            return Ok(last);
        }
        let Rewrite { work, onto, pushed, message, hooks } = rewrite;
        let mut steps = Vec::new();
        for original in self.originals(work, pushed)? {
            let starts = self.merge_bases(&original.id, &work.position.starts)?;
            // One that does not apply by itself goes into the next.
            if !starts.is_empty()
                && let Applied::Tree(tree) =
                    self.apply(&starts, &self.cleaned(&original, &starts, work)?, onto)?
            {
                steps.push((tree, original.message.clone(), Some(original)));
            }
        }
        steps.push((tree, message.to_owned(), None));

        let mut parents = vec![pushed.unwrap_or(onto).to_owned()];
        if !self.git.is_ancestor(&self.project.top, onto, &parents[0])? {
            parents.push(onto.to_owned());
        }
        for (tree, message, original) in steps {
            let before = self.tree_of(&parents[0])?;
            if tree == before {
                continue;
            }
            let draft = self.run_hooks(
                hooks,
                hooks::FOR_COMMIT,
                Draft { parents: parents.clone(), tree, message },
                runner,
            )?;
            if draft.tree != before {
                parents = vec![self.commit_as_user(&draft, original.as_ref())?];
            }
        }
        Ok(parents.swap_remove(0))
    }

    /// Returns the message of the last commit that the agent has made itself.
    pub fn agents_message(&self) -> Result<Option<String>> {
        let Some(work) = self.work_on_branch(&self.record()?)? else { return Ok(None) };
        Ok(self.originals(&work, None)?.pop().map(|last| last.message))
    }

    /// Lists the commits that somebody made on the branch on purpose, and that no restore has taken back, oldest first.
    fn originals(&self, work: &Work, pushed: Option<&str>) -> Result<Vec<Original>> {
        let (mut commits, undone) = (self.commits_on_branch(work, pushed)?, self.record()?.undone);
        commits.retain(|it| {
            it.merged.is_empty()
                && !it.is_drovers
                && !it.message.trim().is_empty()
                && !undone.contains(&it.id)
        });
        Ok(commits)
    }

    /// Lists the commits since the start, or since `pushed`, along first parents. Oldest first.
    pub(super) fn commits_on_branch(&self, work: &Work, pushed: Option<&str>) -> Result<Vec<Original>> {
        let words = "log -z --reverse --first-parent --no-show-signature --encoding=UTF-8 --date=raw \
                     --format=%H%x00%P%x00%T%x00%ce%x00%an%x00%ae%x00%ad%x00%B";
        let log = self
            .git
            .call(&self.project.top, words)
            .args(pushed.map(|pushed| format!("--ancestry-path={pushed}")));
        let log =
            log.args(&work.position.heads).arg("--not").args(&work.position.starts).args(pushed).arg("--");
        let read = |fields: &[Vec<u8>; 8]| {
            let [id, parents, tree, committer, name, address, date, message] =
                fields.each_ref().map(|field| text(field));
            let mut parents = parents.split(' ').map(str::to_owned);
            Original {
                id,
                parent: parents.next().unwrap_or_default(),
                merged: parents.collect(),
                tree,
                is_drovers: committer == DROVER_EMAIL,
                author: [name, address, date],
                message,
            }
        };
        Ok(log.records()?.as_chunks().0.iter().map(read).collect())
    }

    /// Returns a commit's tree without the files that are never committed.
    fn cleaned(&self, original: &Original, starts: &[String], work: &Work) -> Result<String> {
        let in_work: BTreeSet<_> =
            self.differences(&work.from, &work.tree)?.into_iter().map(|file| file.path).collect();
        let mut changes = self.differences(&self.files_at(starts)?, &original.tree)?;
        changes.retain(|file| !in_work.contains(&file.path));
        let new: Vec<_> = changes.iter().filter(|file| file.old.is_none()).map(|file| &file.path).collect();
        let record = self.record()?;
        let barred = self.never_committed(&record, &work.from, &new)?;
        changes.retain(|file| barred.contains_key(&file.path) || record.is_from_set_up(&file.path));
        if changes.is_empty() { Ok(original.tree.clone()) } else { self.without(&changes, &original.tree) }
    }

    /// Commits as the user, signed if they sign their commits. An `original` keeps its author, and its id if it can.
    pub(super) fn commit_as_user(&self, draft: &Draft, original: Option<&Original>) -> Result<String> {
        let top = &self.project.top;
        let signs =
            self.git.call(top, "config --type=bool commit.gpgSign").line_if_any()?.as_deref() == Some("true");
        let mut call = self.git.call(top, "commit-tree").args(signs.then_some("-S"));
        if let Some(Original { id, parent, tree, author: [name, address, date], message, .. }) = original {
            if !signs
                && draft.parents == [parent.as_str()]
                && draft.tree == *tree
                && draft.message.trim() == message.trim()
            {
                return Ok(id.clone());
            }
            call = call
                .env("GIT_AUTHOR_NAME", name)
                .env("GIT_AUTHOR_EMAIL", address)
                .env("GIT_AUTHOR_DATE", date);
        }
        call.args(draft.parents.iter().flat_map(|parent| ["-p", parent]))
            .arg(&draft.tree)
            .input(&draft.message)
            .line()
    }

    /// Moves the branch and its files to a commit that has left the worktree, and from which `start` is the work's start.
    pub(super) fn continue_from(&self, commit: &str, start: &str, work: &Work) -> Result<()> {
        if self.checkout().is_some() {
            self.go_to(commit)?;
        }
        // A restore can go back to an earlier start, and needs the commits of that time.
        if work.position.starts != [start] {
            self.keep_commit(&work.position.heads[0])?;
        }
        let update = self.git.call(&self.project.top, "update-ref").arg(super::full_name(&self.branch));
        update.arg(commit).without_hooks().run()?;
        self.update_record(|record| {
            record.starts = vec![start.to_owned()];
            record.handover = None;
            record.landing = None;
        })
    }
}
