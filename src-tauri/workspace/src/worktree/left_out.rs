//! Which files in a worktree are no part of the work: those that were ignored when the task began, and those that Drover,
//! the set-up command or the check put there.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
};

use drover_protocol::{LeftPath, LeftReason, folder::ShellPurpose, rebuildable};
use tempfile::TempDir;

use super::{
    Worktree,
    record::{Leftover, Record},
};
use crate::{
    Result,
    diff::Difference,
    files::{At, join, parent_in_the_way, parents},
    git::{records, text},
    index::Index,
    repository::{STATUS, parse_status},
};

/// Paths, each with the reason to give if the user should be told of it.
pub(super) type Barred = BTreeMap<Vec<u8>, Option<LeftReason>>;

impl Worktree {
    /// Call it before the set-up command or the check runs. A hook counts as a check.
    pub fn before_command(&self, purpose: ShellPurpose) -> Result<()> {
        // What a set-up command had made when a crash cut it off is still its own.
        if purpose == ShellPurpose::SetUp && self.record()?.before_command.is_some() {
            return Ok(());
        }
        let before = self.uncommitted(purpose)?;
        let head =
            if purpose == ShellPurpose::SetUp { self.git.commit_of(&self.root, "HEAD")? } else { None };
        self.update_record(|record| {
            record.before_command = Some(before);
            record.set_up_on = head.or(record.set_up_on.take());
        })
    }

    /// Records what the command has left.
    pub fn after_command(&self, purpose: ShellPurpose) -> Result<()> {
        let after = self.finishing().uncommitted(purpose)?;
        self.update_record(|record| {
            let Some(before) = record.before_command.take() else { return };
            for (path, stamp) in after {
                match (record.leftovers.get_mut(&path), before.get(&path)) {
                    (Some(leftover), old) if old.is_none_or(|old| *old == leftover.stamp) => {
                        leftover.stamp = stamp
                    }
                    (None, None) => {
                        record
                            .leftovers
                            .insert(path, Leftover { is_from_check: purpose == ShellPurpose::Check, stamp });
                    }
                    _ => {}
                }
            }
        })
    }

    /// Returns the stamps of what a command could have left. For a check that is only new files: if it changes one of the
    /// project's, as a formatter does, the work has changed.
    fn uncommitted(&self, purpose: ShellPurpose) -> Result<BTreeMap<String, String>> {
        let is_set_up = purpose == ShellPurpose::SetUp;
        let status = self.git.call(&self.root, STATUS).args(is_set_up.then_some("--ignored=matching"));
        let mut stamps = BTreeMap::new();
        for entry in parse_status(status.arg("--ignore-submodules=dirty").records()?) {
            if entry.unstaged == b'!' {
                stamps.insert(text(&entry.path), String::new());
            } else if is_set_up || entry.unstaged == b'?' {
                stamps.insert(text(&entry.path), self.stamp(&entry.path));
            }
        }
        Ok(stamps)
    }

    /// Returns `Some` for a file that is as a command left it, with the reason to give if the user should be told.
    pub(super) fn untouched_leftover(&self, record: &Record, path: &[u8]) -> Option<Option<LeftReason>> {
        let leftover =
            record.leftovers.get(&text(path)).filter(|leftover| leftover.stamp == self.stamp(path))?;
        Some((leftover.is_from_check && !rebuildable::is_path(&text(path))).then_some(LeftReason::Check))
    }

    /// Lists what checks and hooks have left, and the user should be told of.
    pub(super) fn left_by_checks(&self) -> Vec<LeftPath> {
        let record = self.record().unwrap_or_default();
        let named = |path: &String| {
            Some(LeftPath { path: path.clone(), reason: self.untouched_leftover(&record, path.as_bytes())?? })
        };
        record.leftovers.keys().filter_map(named).collect()
    }

    /// Takes out of `index` what the set-up command has changed in the project's files, since an agent's `git commit -a`
    /// takes that too.
    pub(super) fn unstage_set_up(&self, record: &Record, index: &Index, staged: &[Difference]) -> Result<()> {
        let is_set_ups = |file: &&Difference| {
            file.old.is_some()
                && record.is_from_set_up(&file.path)
                && self.untouched_leftover(record, &file.path).is_some()
        };
        let paths: Vec<_> = staged.iter().filter(is_set_ups).map(|file| file.path.clone()).collect();
        if let Some(commit) = record.set_up_on.as_ref().filter(|_| !paths.is_empty()) {
            index.call("reset -q --no-refresh").arg(commit).paths(&paths).run()?;
        }
        Ok(())
    }

    /// Says whether `path` is a submodule that has only not been updated. A merge moves its pointer, and not its files.
    pub(super) fn is_submodule_behind(&self, index: &Index, path: &[u8]) -> Result<bool> {
        let folder = join(&self.root, path);
        if !folder.join(".git").exists() {
            return Ok(false);
        }
        let pointer = index.call("rev-parse -q --verify").arg(format!(":0:{}", text(path))).line_if_any()?;
        let Some(pointer) = pointer else { return Ok(false) };
        let git = self.git.for_other_repository();
        Ok(git.commit_of(&folder, &pointer)?.is_none() || git.is_ancestor(&folder, "HEAD", &pointer)?)
    }

    /// Picks those of the `new` files that are never committed, whatever the agent does to `.gitignore` or the index.
    pub(super) fn never_committed(&self, record: &Record, from: &str, new: &[&Vec<u8>]) -> Result<Barred> {
        let (mut barred, mut others) = (Barred::new(), Vec::new());
        for &path in new {
            let names = parents(path).map(|parent| text(parent) + "/").chain([text(path)]);
            match names
                .filter_map(|name| record.leftovers.get(&name))
                .find(|leftover| !leftover.is_from_check)
            {
                Some(Leftover { stamp, .. }) => {
                    let is_edited = !stamp.is_empty() && *stamp != self.stamp(path);
                    barred.insert(path.clone(), is_edited.then_some(LeftReason::SetUp));
                }
                None => others.push(path),
            }
        }
        if !others.is_empty() {
            let rules = self.rules_at_start(from)?;
            let check = self.git.call(&rules, "check-ignore --no-index -z --stdin").without_fsmonitor();
            let check = check.env("GIT_DIR", &self.project.git_dir).env("GIT_WORK_TREE", &rules);
            for path in records(&check.input_records(others.into_iter().map(|path| dotted(path))).answer()?.1)
            {
                let is_output = rebuildable::is_path(&text(&path[2..]));
                barred.insert(path[2..].to_vec(), (!is_output).then_some(LeftReason::IgnoredAtStart));
            }
        }
        Ok(barred)
    }

    /// Lets in a file of the task's own making, if a line such as `!.env.example` now asks for it, or if it is a tracked
    /// file under a new name.
    pub(super) fn let_in_what_is_asked_for(
        &self,
        record: &Record,
        staged: &[Difference],
        barred: &mut Barred,
    ) -> Result<()> {
        let is_own = |path: &&Vec<u8>| {
            let mut names = parents(path).map(|parent| text(parent) + "/").chain([text(path)]);
            !names.any(|name| record.leftovers.contains_key(&name))
                && join(&self.project.top, path).symlink_metadata().is_err()
                && parent_in_the_way(&self.root, path).is_none()
        };
        for path in renamed(staged).filter(is_own) {
            barred.remove(path);
        }
        let own: Vec<_> = barred.keys().filter(is_own).map(|path| dotted(path)).collect();
        if own.is_empty() {
            return Ok(());
        }
        let check = self.git.call(&self.root, "check-ignore --no-index -z --stdin --verbose");
        for [_, _, pattern, path] in records(&check.input_records(own).answer()?.1).as_chunks().0 {
            if pattern.starts_with(b"!") {
                barred.remove(&path[2..]);
            }
        }
        Ok(())
    }

    /// Returns a folder that holds only the `.gitignore` files of the first start. It is made from `from` if need be.
    pub(super) fn rules_at_start(&self, from: &str) -> Result<PathBuf> {
        let (folder, rules) = (self.record_folder(), self.record_folder().join("ignore-rules"));
        if rules.exists() {
            return Ok(rules);
        }
        fs::create_dir_all(&folder).at(&folder)?;
        let new = TempDir::new_in(&folder).at(&folder)?;
        let index = Index::of_tree(&self.git, &self.project.top, from)?;
        let files = index.call("ls-files -z :(glob)**/.gitignore").records()?;
        let export =
            index.call("checkout-index -z --stdin").arg(format!("--prefix={}/", new.path().display()));
        export.input_records(files).run()?;
        // Another look may have been quicker.
        fs::rename(new.path(), &rules)
            .or_else(|error| if rules.exists() { Ok(()) } else { Err(error) })
            .at(&rules)?;
        Ok(rules)
    }
}

/// Lists the new files that take the place of a deleted one: they have its bytes, or share a build's folder with it.
fn renamed(staged: &[Difference]) -> impl Iterator<Item = &Vec<u8>> {
    let deleted = || staged.iter().filter(|file| file.new.is_none());
    let ids: BTreeSet<_> = deleted().filter_map(|file| Some(&file.old.as_ref()?.id)).collect();
    let folders: BTreeSet<_> = deleted().filter_map(|file| parents(&file.path).next_back()).collect();
    let takes_a_place = move |file: &&Difference| {
        let is_beside = parents(&file.path).next_back().is_some_and(|folder| folders.contains(folder));
        let is_output = rebuildable::is_path(&text(&file.path));
        file.old.is_none()
            && file.new.as_ref().is_some_and(|new| ids.contains(&new.id) || is_beside && is_output)
    };
    staged.iter().filter(takes_a_place).map(|file| &file.path)
}

/// The `./` keeps a name that starts with a colon from being read as an instruction.
pub(super) fn dotted(path: &[u8]) -> Vec<u8> {
    [b"./", path].concat()
}
