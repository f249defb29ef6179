//! Finds work that a merge would leave behind, because it belongs to another repository.

use std::fs;

use bstr::ByteSlice;
use drover_protocol::{LeftReason, Problem};

use super::{Worktree, work::Work};
use crate::{
    Result,
    files::{join, name_some},
    git::text,
};

impl Worktree {
    pub(super) fn refuse_nested_work(&self, work: &Work) -> Result<()> {
        let (git, root) = (&self.git, &self.root);
        let nested = work.left_out.iter().filter(|left| left.reason == LeftReason::Nested);
        let mut left: Vec<_> = nested.map(|left| left.path.trim_end_matches('/').to_owned()).collect();
        for entry in git.call(root, "ls-files -z --stage").records()? {
            if let Some((_, path)) = entry.strip_prefix(b"160000 ").and_then(|rest| rest.split_once_str("\t"))
                && self.submodule_holds_work(path, &work.from)?
            {
                left.push(text(path));
            }
        }
        if left.is_empty() {
            return Ok(());
        }
        Err(Problem::refused(
            format!(
                "A merge would leave out work in a submodule or nested repository: {}.",
                name_some(&left)
            ),
            "Commit and push the work in a submodule. Remove a nested repository's .git folder, or ignore it.",
        ))
    }

    fn submodule_holds_work(&self, path: &[u8], from: &str) -> Result<bool> {
        let folder = join(&self.root, path);
        if !folder.join(".git").exists() {
            return Ok(fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some()));
        }
        let head = self.git.commit_of(&folder, "HEAD")?;
        let in_base =
            self.git.call(&self.root, "rev-parse -q --verify").arg(format!("{from}:{}", text(path)));
        let moved = head != in_base.line_if_any()?;
        let unpushed = || self.git.call(&folder, "rev-list -n1 HEAD --not --remotes").run();
        Ok(!self.git.status(&folder)?.is_empty() || moved && !unpushed()?.is_empty())
    }
}
