//! From the real repository to the private folder, once all that was in it has been published.

use std::{collections::BTreeMap, fs, path::Path};

use bstr::ByteSlice;

use super::{
    Book, Folder, PrivateGit,
    checkout::{State, read_state, state_digest, write_state},
    digest,
    folder::stamp,
    objects::{Quarantine, is_object_file},
    refs::{Refs, STASH, head_branch, is_branch_or_tag, is_id, is_of_checkout},
    those_that_pass, unless_refused,
};
use crate::{Result, files::At, git::text};

/// Files in which the task's changes last until the real file changes.
const TASKS_TO_CHANGE: [&str; 5] = ["config", "config.worktree", "exclude", "sparse-checkout", "FETCH_HEAD"];

impl PrivateGit {
    /// With no book, the private folder starts from nothing.
    pub(super) fn update(&self, book: Option<Book>) -> Result<()> {
        let private = self.open_private()?;
        let admin = self.layout.real_admin();
        let real = self.real_refs()?.refs;
        let state = read_state(&Folder::open(&admin).at(&admin)?);
        let old_refs = book.as_ref().and_then(|_| self.private_refs(&private));
        let mut book = book.unwrap_or_else(|| Book {
            layout: self.layout.clone(),
            branch: own_branch(&real, &state),
            ..Book::default()
        });
        // The first sandbox may have been a merge's check, which is on no branch.
        if book.branch.is_none() {
            book.branch = own_branch(&real, &state).filter(|name| name.starts_with("refs/heads/drover/"));
        }

        let mut wanted = real.clone();
        let kept = old_refs.map(|refs| self.refs_to_keep(&private, &mut book, refs, &real)).transpose()?;
        match kept.flatten() {
            Some(kept) => wanted.extend(kept),
            None => self.clear(&private)?,
        }
        self.make_folders(&private)?;
        self.copy_files(&private, &mut book)?;
        remove_junk(&private, &book)?;
        write_state(&private.make(&self.layout.admin)?, &state)?;
        if !wanted.contains_key(STASH) {
            private.remove("logs/refs/stash")?;
        }
        self.write_private_refs(&private, &wanted)?;

        book.created.retain(|name| real.contains_key(name));
        book.real = real;
        book.private = wanted;
        book.state = state_digest(&state);
        book.index = book.copies.get(&self.layout.in_admin("index")).map(|(_, copy)| copy.clone());
        book.is_wrecked = false;
        book.save(&self.folder)
    }

    /// Returns the refs that are never published but last, such as the stash and what the task fetched.
    /// None if the private objects are damaged.
    fn refs_to_keep(
        &self,
        private: &Folder,
        book: &mut Book,
        refs: Refs,
        real: &Refs,
    ) -> Result<Option<Refs>> {
        let is_kept = |(name, id): &(String, String)| {
            let seen = book.real.get(name);
            let is_only_tasks_change = seen != Some(id) && seen == real.get(name);
            !is_branch_or_tag(name) && !is_of_checkout(name) && is_id(id) && is_only_tasks_change
        };
        let mut kept: Vec<_> = refs.into_iter().filter(is_kept).collect();
        let files = private.list("objects").into_iter().filter(|(path, _)| is_object_file(path));
        let mut parts: Vec<_> = files.map(|(path, found)| format!("{path} {}", stamp(&found))).collect();
        parts.extend(kept.iter().map(|(_, id)| id.clone()));
        let checked = digest(&parts);
        if !parts.is_empty() && checked != book.checked {
            let objects = Quarantine::new(self, private)?;
            if !objects.is_readable()? {
                return Ok(None);
            }
            kept = those_that_pass(kept, |refs| {
                objects.is_complete(&refs.iter().map(|(_, id)| id.as_str()).collect::<Vec<_>>())
            })?;
            book.checked = checked;
        }
        Ok(Some(kept.into_iter().collect()))
    }

    /// The folders in the private one on which something is mounted.
    fn mount_points(&self) -> Vec<String> {
        let mounts = self.mounts().into_iter().filter(|mount| mount.source.is_dir());
        let paths = mounts.filter_map(|mount| {
            Some(mount.target.strip_prefix(&self.layout.common).ok()?.to_str()?.to_owned())
        });
        paths.filter(|path| !path.is_empty()).collect()
    }

    /// Empties the private folder. Mount points stay, since removing one would unmount it in a live sandbox.
    fn clear(&self, private: &Folder) -> Result<()> {
        let mount_points = self.mount_points();
        for (path, _) in private.list(".") {
            if !mount_points.iter().any(|point| Path::new(point).starts_with(&path)) {
                private.remove(&path)?;
            }
        }
        Ok(())
    }

    /// Makes the folders that git and the mounts need, and the files that tie them together.
    fn make_folders(&self, private: &Folder) -> Result<()> {
        let modules = self.layout.real_admin().join("modules");
        fs::create_dir_all(&modules).at(&modules)?;
        if !self.empty_file().exists() {
            fs::write(self.empty_file(), "").at(&self.folder)?;
        }
        let gits = ["info", "logs/refs/heads", "objects/pack", "refs/heads", "refs/tags"].map(String::from);
        let worktrees = [self.layout.in_admin("logs")];
        for path in gits.into_iter().chain(worktrees).chain(self.mount_points()) {
            private.make(&path)?;
        }
        let stores = self.layout.stores().into_iter().map(|(_, target)| format!("{}\n", target.display()));
        private.write("objects/info/alternates", stores.collect::<String>().as_bytes())?;
        let head = self.layout.common.join("HEAD");
        // With reftable that file is only a placeholder.
        let head = if self.layout.is_reftable() {
            b"ref: refs/heads/main\n".into()
        } else {
            fs::read(&head).at(&head)?
        };
        private.write("HEAD", &head)
    }

    /// Copies the files that have changed on either side, and removes those that the real folder has lost.
    fn copy_files(&self, private: &Folder, book: &mut Book) -> Result<()> {
        let paths = self.layout.copied_files();
        for gone in book.copies.keys().filter(|path| !paths.contains(*path)) {
            private.remove(gone)?;
        }
        let mut copies = BTreeMap::new();
        for path in paths {
            let source = self.layout.common.join(&path);
            let Ok(found) = source.symlink_metadata() else { continue };
            let name = path.rsplit('/').next().unwrap_or_default();
            // These go by their content, since git rewrites them even when nothing changes.
            let content = TASKS_TO_CHANGE.contains(&name).then(|| fs::read(&source).ok()).flatten();
            let version = content.as_ref().map_or_else(|| stamp(&found), |content| digest([content]));
            let mut copy = private.stamp(&path);
            let is_current = match book.copies.get(&path).filter(|(copied, _)| *copied == version) {
                Some((_, old)) if copy.as_ref() == Some(old) => true,
                Some(_) => content.is_some() && self.is_usable(private, &path, name)?,
                None => false,
            };
            if !is_current {
                match content {
                    Some(content) => private.write(&path, &self.adapt(&path, content))?,
                    None => private.copy(&source, &path)?,
                }
                copy = private.stamp(&path);
            }
            copies.insert(path, (version, copy.unwrap_or_default()));
        }
        book.copies = copies;
        Ok(())
    }

    fn adapt(&self, path: &str, mut content: Vec<u8>) -> Vec<u8> {
        if path == "config" && self.layout.is_reftable() {
            content.extend(b"\n[extensions]\n\trefstorage = files\n");
        }
        content
    }

    /// Whether git can work with a file that the task has changed. Settings are only parsed, never applied.
    fn is_usable(&self, private: &Folder, path: &str, name: &str) -> Result<bool> {
        let Some(content) = private.read(path) else { return Ok(false) };
        if !name.starts_with("config") {
            return Ok(true);
        }
        let listed = unless_refused(self.call("config --no-includes --list --file -").input(content).run())?;
        let has_format =
            |line: &[u8]| matches!(line.strip_prefix(b"core.repositoryformatversion="), Some(b"0" | b"1"));
        Ok(listed.is_some_and(|listed| path != "config" || listed.lines().any(has_format)))
    }
}

/// Removes what would stop git: links, fifos, the locks of a git that was killed, and misplaced files.
fn remove_junk(private: &Folder, book: &Book) -> Result<()> {
    for (path, found) in private.list(".") {
        let is_in_place_of_objects = path.strip_prefix("objects/").is_some_and(|name| !name.contains('/'));
        let is_misplaced = is_in_place_of_objects || matches!(&path[..], "commondir" | "shallow");
        let is_junk = !found.is_file() || path.ends_with(".lock") || is_misplaced;
        if is_junk && !found.is_dir() && !book.copies.contains_key(&path) {
            private.remove(&path)?;
        }
    }
    Ok(())
}

/// The branch that the worktree is on, or is rebasing.
fn own_branch(real: &Refs, state: &State) -> Option<String> {
    let rebased =
        state.iter().find(|(path, _)| path.ends_with("/head-name")).map(|(_, name)| text(name.trim_ascii()));
    head_branch(real).map(String::from).or(rebased).filter(|name| name.starts_with("refs/heads/"))
}
