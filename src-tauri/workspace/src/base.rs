//! Finds the branch that a user means, which may be on a remote only.

use std::path::Path;

use crate::{Git, Result};

pub(crate) struct Base {
    /// The branch's own name: `main` for both `main` and `origin/main`.
    pub name: String,
    /// The commit of the local branch.
    pub local: Option<String>,
    /// The remotes' branches of that name, the likeliest first.
    pub remotes: Vec<RemoteBranch>,
    /// The user has named the remote's branch, as in `origin/main`.
    pub is_named_by_remote: bool,
}

pub(crate) struct RemoteBranch {
    pub full_name: String,
    pub commit: String,
}

impl Base {
    /// Returns the commit that a merge goes on top of.
    pub fn tip(&self) -> Option<&str> {
        self.local.as_deref().or(self.remote_tip())
    }

    pub fn remote_tip(&self) -> Option<&str> {
        self.remotes.first().map(|remote| remote.commit.as_str())
    }
}

impl Git {
    /// Says whether a worktree could start from `typed`: a branch here or on a remote, a tag or a commit.
    pub fn has_base(&self, folder: &Path, typed: &str) -> Result<bool> {
        Ok(self.start_point(folder, typed)?.is_some())
    }

    /// Returns the commit that a new worktree starts from.
    pub(crate) fn start_point(&self, folder: &Path, typed: &str) -> Result<Option<String>> {
        let base = self.base(folder, typed)?;
        match if base.is_named_by_remote { base.remote_tip() } else { base.tip() } {
            Some(commit) => Ok(Some(commit.to_owned())),
            None => self.commit_of(folder, typed),
        }
    }

    pub(crate) fn base(&self, folder: &Path, typed: &str) -> Result<Base> {
        let without_remote = typed.split_once('/').map_or(typed, |(_, name)| name);
        let patterns =
            [("heads", typed), ("heads", without_remote), ("remotes", typed), ("remotes/*", typed)];
        let list = self.call(folder, "for-each-ref --format=%(refname)%09%(objectname)%09%(symref)");
        let listed = list.args(patterns.map(|(kind, name)| format!("refs/{kind}/{name}"))).line()?;
        let refs: Vec<[&str; 3]> =
            listed.lines().filter_map(|line| Vec::from_iter(line.split('\t')).try_into().ok()).collect();
        let find = |full_name: String| refs.iter().find(|[name, ..]| *name == full_name);
        let local =
            |name: &str| find(format!("refs/heads/{name}")).map(|[_, commit, _]| (*commit).to_owned());
        let remote = |[name, commit, _]: &[&str; 3]| RemoteBranch {
            full_name: (*name).into(),
            commit: (*commit).into(),
        };

        if let Some(found @ [_, _, target]) =
            find(format!("refs/remotes/{typed}")).filter(|_| local(typed).is_none())
        {
            // `origin/HEAD` stands for another branch.
            if let Some(target) = target.strip_prefix("refs/remotes/") {
                return self.base(folder, target);
            }
            let (name, remotes) = (without_remote.to_owned(), vec![remote(found)]);
            return Ok(Base { local: local(&name), name, remotes, is_named_by_remote: true });
        }
        let is_on_a_remote = |[name, ..]: &&[&str; 3]| {
            name.strip_prefix("refs/remotes/")
                .and_then(|name| name.split_once('/'))
                .is_some_and(|(_, name)| name == typed)
        };
        let mut remotes: Vec<_> = refs.iter().filter(is_on_a_remote).map(remote).collect();
        remotes.sort_by_key(|remote| !remote.full_name.starts_with("refs/remotes/origin/"));
        Ok(Base { name: typed.to_owned(), local: local(typed), remotes, is_named_by_remote: false })
    }
}
