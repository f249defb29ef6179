//! Readies a worktree's branch to be pushed.

use std::path::PathBuf;

use drover_protocol::Problem;

use super::{Runner, Worktree, full_name, history::Rewrite, start::Applied, work::Work};
use crate::{Result, base::Base, commit::check_message, files::name_some};

pub struct Push {
    /// Where to run git and `gh`.
    pub folder: PathBuf,
    /// The user's own hooks.
    pub hooks: PathBuf,
    pub remote: String,
    pub refspec: String,
    /// The two branches, as `gh` is to be told them.
    pub base: String,
    pub head: String,
    /// What is pushed, and its tree.
    pub commit: String,
    pub tree: String,
}

impl Worktree {
    /// Rewrites the part of the branch that has not been pushed, so that it holds the work and nothing else. Call
    /// [`Self::return_to_branch`] next, as the worktree may be left with the user's versions of the hooks' files.
    pub fn ready_to_push(
        &self,
        message: &str,
        into: Option<&str>,
        skips_hooks: bool,
        runner: &mut dyn Runner,
    ) -> Result<Push> {
        let (top, message) = (&self.project.top, check_message(message)?);
        let (target, tip) = self.target(into)?;
        let remote = self.remote(&target.name)?;
        let work = self.require_settled()?;

        let pushed = self.pushed_to(&remote.name, &work.position.heads[0])?;
        let onto = self.public_foundation(&work, &target, &tip, pushed.as_deref())?;
        let tree = match self.apply(&work.position.starts, &work.tree, &onto)? {
            Applied::Tree(tree) if tree != self.tree_of(&onto)? => tree,
            Applied::Tree(_) => {
                let message = format!("{} holds nothing that {} lacks.", self.branch, target.name);
                return Err(Problem::refused(message, "Send the task a message to ask for more."));
            }
            Applied::Conflict(paths) if !self.git.is_ancestor(top, &tip, &onto)? => {
                return Err(Problem::refused(
                    format!(
                        "Nothing was pushed, as the work does not apply without commits of {} that you have not pushed: {}.",
                        target.name,
                        name_some(&paths)
                    ),
                    format!("Push {} first, then try again.", target.name),
                ));
            }
            Applied::Conflict(paths) => {
                return Err(Problem::refused(
                    format!(
                        "Nothing was pushed, as the work conflicts with {} in {}.",
                        target.name,
                        name_some(&paths)
                    ),
                    "Start a merge into that branch, and hand its conflict to the agent.",
                )
                .with_command(format!("drover merge TASK --into {} --hand-over", target.name)));
            }
        };
        let hooks = self.hooks(&tip, skips_hooks)?;
        let commit = self.lend(|| {
            let rewrite = Rewrite {
                work: &work,
                onto: &onto,
                pushed: pushed.as_deref(),
                message: &message,
                hooks: &hooks,
            };
            let commit = self.write_history(rewrite, tree, runner)?;
            self.continue_from(&commit, &onto, &work).map(|()| commit)
        })?;
        self.update_record(|record| record.own_pushes.extend([commit.clone()]))?;

        // The push's hook should see the work, but a remote given by a relative path is found only from the project.
        let url = self.git.call(top, "remote get-url --push --").arg(&remote.name).line()?;
        let checkout = self.checkout().filter(|_| !url.starts_with('.'));
        if checkout.is_some() && hooks.names.contains("pre-push") {
            let own = self.changed_hook_files(&hooks, &commit)?;
            if !own.is_empty() {
                let files = self.without(&own, &commit)?;
                self.go_to(&self.draft_commit(&files, std::slice::from_ref(&commit), "The user's hooks")?)?;
            }
        }
        let name = full_name(&self.branch);
        Ok(Push {
            folder: checkout.map_or(top.clone(), |it| it.top),
            hooks: hooks.folder,
            refspec: format!("{name}:{name}"),
            base: target.name,
            head: remote.fork_owner.map_or(self.branch.clone(), |owner| format!("{owner}:{}", self.branch)),
            remote: remote.name,
            tree: self.tree_of(&commit)?,
            commit,
        })
    }

    /// Returns the commit to write the history on. It is one that a remote has, or the push would publish commits of the
    /// user's that are no part of the work.
    fn public_foundation(
        &self,
        work: &Work,
        target: &Base,
        tip: &str,
        pushed: Option<&str>,
    ) -> Result<String> {
        // A fork's pull request goes to `upstream`.
        let upstream =
            target.remotes.iter().find(|remote| remote.full_name.starts_with("refs/remotes/upstream/"));
        let Some(remote_tip) = upstream.map(|remote| remote.commit.as_str()).or(target.remote_tip()) else {
            return self.foundation(work, tip);
        };
        for public in target.remotes.iter().map(|remote| remote.commit.as_str()).chain(pushed) {
            if work.position.starts == [self.foundation(work, public)?] {
                return Ok(work.position.starts[0].clone());
            }
        }
        Ok(remote_tip.to_owned())
    }

    /// Returns the pushed commit to build on: the last push of Drover's own, even if the branch was rewritten since, or
    /// else the last commit that both have. What others have added there is not built on, as the work would undo it. Git
    /// then refuses the push.
    fn pushed_to(&self, remote: &str, head: &str) -> Result<Option<String>> {
        let theirs =
            self.git.commit_of(&self.project.top, &format!("refs/remotes/{remote}/{}", self.branch))?;
        let Some(theirs) = theirs else { return Ok(None) };
        if self.record()?.own_pushes.contains(&theirs) {
            return Ok(Some(theirs));
        }
        Ok(self.merge_bases(head, &[theirs])?.pop())
    }
}
