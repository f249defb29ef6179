//! Makes a worktree, or finds it as it was left.

use std::{fs, path::PathBuf};

use drover_protocol::{Problem, ProblemCode, folder::Opened};

use super::Worktree;
use crate::{
    Result,
    files::{At, join, parent_in_the_way, place, remove_tree},
    git::records,
};

impl Worktree {
    /// A worktree that is there is used as it is. Otherwise it is made from its branch, or from the base.
    pub fn open(&self) -> Result<Opened> {
        let _turn = self.project.wait_for_turn(&self.git)?;
        let fresh = self.checkout().is_none();
        if fresh {
            self.make()?;
        }
        let folder: PathBuf = join(&self.root, &self.project.prefix).components().collect();
        fs::create_dir_all(&folder).at(&folder)?;
        Ok(Opened { folder, fresh, base: self.base.clone() })
    }

    fn make(&self) -> Result<()> {
        let (root, marker) = (&self.root, self.marker());
        let add = self.git.call(&self.project.top, "worktree add -q").without_hooks();
        let add = match self.tip(&self.branch)? {
            Some(_) => add.arg(root).arg(&self.branch),
            None => add.args(["-b", &self.branch]).arg(root).arg(self.start()?),
        };
        if marker.exists() {
            // An earlier attempt was cut short, before anyone could work there.
            remove_tree(root)?;
        } else if root.symlink_metadata().is_ok() && fs::remove_dir(root).is_err() {
            return Err(self.not_a_worktree());
        }
        fs::create_dir_all(root.parent().unwrap_or(root))
            .and_then(|()| fs::write(&marker, ""))
            .at(&marker)?;
        self.unregister();
        let made = add.run().and_then(|_| self.copy_included());
        if made.is_err() {
            remove_tree(root)?;
            self.unregister();
        }
        fs::remove_file(&marker).at(&marker).and(made)
    }

    pub(super) fn not_a_worktree(&self) -> Problem {
        Problem::new(
            ProblemCode::FolderUnusable,
            format!(
                "{} is there, but is not a worktree of {}.",
                self.root.display(),
                self.project.top.display()
            ),
            "If the project has moved, run `git worktree repair` in it. Otherwise move that folder away.",
        )
    }

    pub(super) fn start(&self) -> Result<String> {
        self.tip(&self.base)?.or(self.git.commit_of(&self.project.top, &self.base)?).ok_or_else(|| {
            Problem::refused(
                format!("There is no commit on {} to start a worktree from.", self.base),
                "Make a first commit, choose another base branch, or work in place.",
            )
        })
    }

    /// Copies the ignored files that a `.worktreeinclude` names. They must be ignored in the worktree
    /// too, or a merge would commit the user's secrets.
    fn copy_included(&self) -> Result<()> {
        let (top, root) = (&self.project.top, &self.root);
        if ![top, &join(top, &self.project.prefix)]
            .iter()
            .any(|folder| folder.join(".worktreeinclude").exists())
        {
            return Ok(());
        }
        let named =
            self.git.call(top, "ls-files -z --others --ignored --exclude-per-directory=.worktreeinclude");
        let is_free = |path: &[u8]| {
            parent_in_the_way(root, path).is_none() && join(root, path).symlink_metadata().is_err()
        };
        let named = named.records()?.into_iter().filter(|path| !path.ends_with(b"/") && is_free(path));
        // The `./` keeps a name that starts with a colon from being read as an instruction.
        let mut paths: Vec<_> = named.map(|path| [b"./", &path[..]].concat()).collect();
        for checkout in [top, root] {
            let check = self.git.call(checkout, "check-ignore --no-index -z --stdin");
            paths = records(&check.input_records(paths).answer()?.1);
        }
        paths.iter().try_for_each(|path| place(top, root, path))
    }
}
