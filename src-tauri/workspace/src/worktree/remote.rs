//! Chooses the remote to push a worktree's branch to, which may be the user's fork.

use std::path::Path;

use drover_protocol::Problem;

use super::Worktree;
use crate::{Git, Result};

pub(super) struct Remote {
    pub name: String,
    /// Who owns it, if it is a fork of another remote.
    pub fork_owner: Option<String>,
}

impl Git {
    /// Lists the name and the URL of each remote of the repository at `folder`. A folder that is none has no remotes.
    pub fn remotes(&self, folder: &Path) -> Result<Vec<(String, String)>> {
        if crate::checkout_of(folder, None).is_none() {
            return Ok(Vec::new());
        }
        let listed = self
            .call(folder, "config --get-regexp")
            .arg(r"^remote\..*\.url$")
            .line_if_any()?
            .unwrap_or_default();
        let remote = |line: &str| {
            let (name, url) = line.strip_prefix("remote.")?.split_once(".url ")?;
            Some((name.to_owned(), url.to_owned()))
        };
        Ok(listed.lines().filter_map(remote).collect())
    }
}

impl Worktree {
    /// Returns the name of the remote that the branch is pushed to, for a pull request into `base`.
    pub fn push_remote(&self, base: &str) -> Result<String> {
        Ok(self.remote(base)?.name)
    }

    /// Takes the remote that the user pushes `base` to. `upstream` is by custom somebody else's, so it comes last.
    pub(super) fn remote(&self, base: &str) -> Result<Remote> {
        let top = &self.project.top;
        let setting = |key: String| self.git.call(top, "config --get").arg(key).line_if_any();
        let listed = self.git.call(top, "remote").line()?;
        let remotes: Vec<_> = listed.lines().collect();
        let followed = setting(format!("branch.{base}.remote"))?;
        let own: Vec<_> = remotes.iter().filter(|name| **name != "upstream").collect();
        let choices = [
            setting(format!("branch.{base}.pushRemote"))?,
            setting("remote.pushDefault".into())?,
            followed.clone().filter(|name| name != "upstream"),
            Some("origin".into()),
            (own.len() == 1).then(|| (*own[0]).to_owned()),
            followed,
            (remotes.len() == 1).then(|| listed.clone()),
        ];
        let name = choices.into_iter().flatten().find(|choice| remotes.contains(&choice.as_str())).ok_or_else(|| {
            Problem::refused(
                format!("{} has no remote to push to.", top.display()),
                "Add one with `git remote add origin URL`, or choose among several with `git config remote.pushDefault NAME`.",
            )
        })?;

        // `gh` opens the pull request in one of these, and has to be told if the branch is elsewhere.
        let url = |remote: &str| setting(format!("remote.{remote}.url"));
        let pushed_to = setting(format!("remote.{name}.pushurl"))?.or(url(&name)?);
        let own_owner = pushed_to.as_deref().and_then(owner);
        let mut is_fork = false;
        for remote in &remotes {
            is_fork |= url(remote)?.as_deref().and_then(owner).is_some_and(|other| Some(other) != own_owner);
        }
        Ok(Remote { name, fork_owner: own_owner.filter(|_| is_fork).map(str::to_owned) })
    }
}

/// Reads the owner from an address such as `git@host:owner/name.git`. A folder has none.
fn owner(url: &str) -> Option<&str> {
    let is_hosted = url.contains(':') && !url.starts_with(['/', '.']) && !url.starts_with("file:");
    url.trim_end_matches('/').rsplit(['/', ':']).nth(1).filter(|_| is_hosted)
}

#[test]
fn the_owner_is_read_from_each_form_of_address() {
    for url in [
        "https://example.test/me/shop",
        "git@example.test:me/shop.git",
        "ssh://git@example.test:22/me/shop.git/",
    ] {
        assert_eq!(owner(url), Some("me"), "{url}");
    }
    assert_eq!([owner("../me/shop.git"), owner("file:///me/shop.git")], [None, None]);
}
