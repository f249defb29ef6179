//! Readies a worktree's branch to be pushed.

use std::path::PathBuf;

use drover_protocol::{Problem, display::excerpt};

use super::{Worktree, full_name};
use crate::{Result, commit::check_message};

pub struct Push {
    /// Where to run git and `gh`.
    pub folder: PathBuf,
    pub remote: String,
    pub refspec: String,
}

impl Worktree {
    /// Commits what is uncommitted to the worktree's own branch.
    pub fn ready_to_push(&self, message: &str) -> Result<Push> {
        let (message, remote) = (check_message(message)?, self.remote()?);
        let _turn = self.project.wait_for_turn(&self.git)?;
        if let Some(checkout) = self.checkout() {
            let paths = if self.tip(&self.base)?.is_some() { self.unresolved()? } else { Vec::new() };
            if !paths.is_empty() {
                let message = format!("There are conflict markers in {}.", excerpt(&paths.join(", "), 300));
                return Err(Problem::refused(message, "Settle them, or ask the agent to."));
            }
            self.adopt(&self.gather(&checkout, &message)?)?;
        }
        let tip = self.tip(&self.branch)?.ok_or_else(|| crate::files::missing(&self.root))?;
        // The base may be a branch that only the remote has.
        if let Some(base) = self.tip(&self.base)?
            && self.git.call(&self.project.top, "merge-base --is-ancestor").args([&tip, &base]).answer()?.0
        {
            let message = format!("{} holds nothing that {} lacks.", self.branch, self.base);
            return Err(Problem::refused(message, "Send the task a message to ask for more."));
        }
        // Hooks should see the work, but a remote given by a relative path is found only from the project.
        let url = self.git.call(&self.project.top, "remote get-url --push --").arg(&remote).line()?;
        let checkout = self.checkout().filter(|_| !url.starts_with('.'));
        let (folder, name) =
            (checkout.map_or(self.project.top.clone(), |it| it.top), full_name(&self.branch));
        Ok(Push { folder, remote, refspec: format!("{name}:{name}") })
    }

    /// The one that git would push the base branch to.
    fn remote(&self) -> Result<String> {
        let listed = self.git.call(&self.project.top, "remote").line()?;
        let remotes: Vec<_> = listed.lines().collect();
        let base = &self.base;
        let mut choices = Vec::new();
        for key in [
            format!("branch.{base}.pushRemote"),
            "remote.pushDefault".into(),
            format!("branch.{base}.remote"),
        ] {
            choices.extend(self.git.call(&self.project.top, "config --get").arg(key).line_if_any()?);
        }
        choices.extend(["origin".to_owned()].into_iter().chain((remotes.len() == 1).then(|| listed.clone())));
        choices.into_iter().find(|choice| remotes.contains(&choice.as_str())).ok_or_else(|| {
            Problem::refused(
                format!("{} has no remote to push to.", self.project.top.display()),
                "Add one with `git remote add origin URL`, or choose among several with `git config remote.pushDefault NAME`.",
            )
        })
    }
}
