//! Readies a worktree's branch to be pushed.

use std::path::PathBuf;

use drover_protocol::Problem;

use super::{Runner, Worktree, full_name, history::Rewrite, start::Applied};
use crate::{Result, commit::check_message, files::name_some};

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
    /// The tree that is pushed.
    pub tree: String,
}

impl Worktree {
    /// Rewrites the part of the branch that has not been pushed, so that it holds the work and nothing else.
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

        // The remote's branch may be ahead of the local one, and the work may have started there.
        let mut onto = self.foundation(&work, &tip)?;
        for other in &target.remotes {
            if work.position.starts == [self.foundation(&work, &other.commit)?] {
                onto = work.position.starts[0].clone();
            }
        }
        let tree = match self.apply(&work.position.starts, &work.tree, &onto)? {
            Applied::Tree(tree) if tree != self.tree_of(&onto)? => tree,
            Applied::Tree(_) => {
                let message = format!("{} holds nothing that {} lacks.", self.branch, target.name);
                return Err(Problem::refused(message, "Send the task a message to ask for more."));
            }
            Applied::Conflict(paths) => {
                return Err(Problem::refused(
                    format!(
                        "Nothing was pushed, as the work conflicts with {} in {}.",
                        target.name,
                        name_some(&paths)
                    ),
                    format!(
                        "Have the agent settle that with `drover merge TASK --into {} --hand-over`.",
                        target.name
                    ),
                ));
            }
        };
        let pushed = self.pushed_to(&remote.name, &work.position.heads[0])?;
        let hooks = if skips_hooks { self.hooks()?.without_any() } else { self.hooks()? };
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

        // The push's hook should see the work, but a remote given by a relative path is found only from the project.
        let url = self.git.call(top, "remote get-url --push --").arg(&remote.name).line()?;
        let checkout = self.checkout().filter(|_| !url.starts_with('.'));
        let name = full_name(&self.branch);
        Ok(Push {
            folder: checkout.map_or(top.clone(), |it| it.top),
            hooks: hooks.folder,
            refspec: format!("{name}:{name}"),
            base: target.name,
            head: remote.fork_owner.map_or(self.branch.clone(), |owner| format!("{owner}:{}", self.branch)),
            remote: remote.name,
            tree: self.tree_of(&commit)?,
        })
    }

    /// Returns the last commit of the branch that the remote has too. What others have added there is not built on, as the
    /// work would undo it. Git then refuses the push.
    fn pushed_to(&self, remote: &str, head: &str) -> Result<Option<String>> {
        let theirs =
            self.git.commit_of(&self.project.top, &format!("refs/remotes/{remote}/{}", self.branch))?;
        Ok(theirs
            .map(|theirs| self.merge_bases(head, &[theirs]))
            .transpose()?
            .and_then(|mut bases| bases.pop()))
    }
}
