//! Makes a worktree, or finds it as it was left.

use std::{
    fs,
    path::{Path, PathBuf},
};

use drover_protocol::{Problem, ProblemCode, folder::Opened};

use super::{Worktree, full_name, left_out::dotted, record::Leftover};
use crate::{
    Result,
    files::{At, join, parent_in_the_way, place, remove_tree},
    git::{records, text},
};

/// Folders that tools keep in the git folder, and look for in each worktree's own.
const SHARED_WITH_WORKTREES: [&str; 1] = ["git-crypt"];

impl Worktree {
    /// A worktree that is there is used as it is. Otherwise it is made from its branch, or from the base.
    pub fn open(&self) -> Result<Opened> {
        let _turn = self.project.wait_for_turn(&self.git)?;
        self.come_back()?;
        let fresh = self.checkout().is_none();
        if fresh {
            self.make()?;
        }
        let folder = self.folder();
        fs::create_dir_all(&folder).at(&folder)?;
        Ok(Opened { folder, fresh, base: self.base.clone() })
    }

    /// Returns the project's place in the worktree.
    pub(super) fn folder(&self) -> PathBuf {
        join(&self.root, &self.project.prefix).components().collect()
    }

    /// Returns the project's place in the repository, as the start of the paths in it.
    pub fn prefix(&self) -> String {
        text(&self.project.prefix)
    }

    /// Ties the worktree to its project again, once that has been moved.
    pub fn repair(&self) -> Result<()> {
        if !self.root.exists() {
            return Ok(());
        }
        if self.tip(&self.branch)?.is_some() {
            self.git.call(&self.project.top, "worktree repair").arg(&self.root).complaint()?;
        }
        self.checkout().map(drop).ok_or_else(|| {
            Problem::refused(
                format!("The worktree {} does not belong to the repository at {}.", self.root.display(), self.project.top.display()),
                "Name the folder that the project was moved to. If it was copied, move the old one away first.",
            )
        })
    }

    fn make(&self) -> Result<()> {
        let (root, marker) = (&self.root, self.marker());
        let start = if self.tip(&self.branch)?.is_none() { Some(self.commit_to_start_from()?) } else { None };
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
        let made = self.add(start.as_deref());
        if made.is_err() {
            remove_tree(root)?;
            self.unregister();
            if let Some(start) = &start {
                let delete = self.git.finishing().call(&self.project.top, "update-ref -d").without_hooks();
                delete.args([&full_name(&self.branch), start]).complaint()?;
            }
        }
        fs::remove_file(&marker).at(&marker).and(made)
    }

    /// Records where the work of a new branch starts.
    pub(super) fn begin_at(&self, start: &str) -> Result<()> {
        remove_tree(&self.record_folder().join("ignore-rules"))?;
        self.rules_at_start(start)?;
        self.update_record(|record| {
            record.first_start.get_or_insert_with(|| start.to_owned());
            record.starts = vec![start.to_owned()];
        })
    }

    /// With a `start`, the branch is new.
    fn add(&self, start: Option<&str>) -> Result<()> {
        let add = self.git.call(&self.project.top, "worktree add -q --no-checkout").without_hooks();
        match start {
            Some(start) => {
                self.begin_at(start)?;
                add.args(["-b", &self.branch]).arg(&self.root).arg(start).run()?
            }
            None => add.arg(&self.root).arg(&self.branch).run()?,
        };
        // Their filters run as the files are written, and need them by then.
        for name in SHARED_WITH_WORKTREES.iter().filter(|name| self.project.common_dir.join(name).is_dir()) {
            let link = self.git.repository(&self.root)?.git_dir.join(name);
            drover_os::files::link(&Path::new("../..").join(name), &link).at(&link)?;
        }
        self.git.call(&self.root, "reset -q --hard --no-recurse-submodules").without_hooks().run()?;
        let copied = self.copy_included()?;
        self.update_record(|record| {
            let leftover = |path| (path, Leftover { is_from_check: false, stamp: String::new() });
            record.leftovers.extend(copied.into_iter().map(leftover));
            record.before_command = None;
        })
    }

    pub(super) fn not_a_worktree(&self) -> Problem {
        Problem::new(
            ProblemCode::FolderUnusable,
            format!(
                "{} is there, but is not a worktree of {}.",
                self.root.display(),
                self.project.top.display()
            ),
            "If the project has moved, give Drover its new folder. Otherwise move that folder away.",
        )
        .with_command("drover project move NAME PATH")
    }

    /// Copies the ignored files that a `.worktreeinclude` names, and returns their paths. They must be ignored in the
    /// worktree too, or the agent's own commits would take the user's secrets.
    fn copy_included(&self) -> Result<Vec<String>> {
        let (top, root) = (&self.project.top, &self.root);
        if ![top, &join(top, &self.project.prefix)]
            .iter()
            .any(|folder| folder.join(".worktreeinclude").exists())
        {
            return Ok(Vec::new());
        }
        let named =
            self.git.call(top, "ls-files -z --others --ignored --exclude-per-directory=.worktreeinclude");
        let is_free = |path: &[u8]| {
            parent_in_the_way(root, path).is_none() && join(root, path).symlink_metadata().is_err()
        };
        let named = named.records()?.into_iter().filter(|path| !path.ends_with(b"/") && is_free(path));
        let mut paths: Vec<_> = named.map(|path| dotted(&path)).collect();
        for checkout in [top, root] {
            let check = self.git.call(checkout, "check-ignore --no-index -z --stdin");
            paths = records(&check.input_records(paths).answer()?.1);
        }
        paths.iter().map(|path| place(top, root, path).map(|()| text(&path[2..]))).collect()
    }
}
