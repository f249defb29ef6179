//! The worktree's HEAD, its index, and the state of a merge or a rebase.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use bstr::ByteSlice;
use drover_protocol::Problem;

use super::{
    Book, Folder, PrivateGit, digest,
    folder::{copy_file, stamp},
    objects::{Quarantine, add_file},
    publish::REFLOG_MESSAGE,
    refs::{RealRefs, Refs, head_branch, head_commit, is_id, is_of_checkout, short_name},
    unless_refused,
};
use crate::{Result, files::At, git::text, stop::POLL_INTERVAL};

const STATE_FILES: [&str; 5] = ["MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "MERGE_RR", "SQUASH_MSG"];
pub(super) const STATE_FOLDERS: [&str; 3] = ["rebase-apply", "rebase-merge", "sequencer"];
/// How long another git may hold the real index.
const INDEX_WAIT: Duration = Duration::from_secs(5);

/// The files of an unfinished merge, rebase or cherry-pick, by their paths in the worktree's git folder.
pub(super) type State = BTreeMap<String, Vec<u8>>;

impl PrivateGit {
    /// Publishes HEAD, the index and the state, or none of them if git finds one damaged.
    pub(super) fn publish_checkout(
        &self,
        book: &mut Book,
        private: &Folder,
        refs: &Refs,
        state: &State,
        real: &RealRefs,
        objects: &Quarantine,
    ) -> Result<()> {
        let Some(head) = new_head(book, refs, real) else { return Ok(()) };
        let index_path = self.layout.in_admin("index");
        let index_stamp = private.stamp(&index_path);
        let copy = objects.dir.join("index");
        let mut index = None;
        if let Some(mut file) = private.file(&index_path).filter(|_| index_stamp != book.index) {
            copy_file(&mut file, &copy).at(&copy)?;
            self.bring_shared_indexes(private, objects)?;
            index = Some(copy.as_path());
        }

        let changed = changed_refs(book, refs, &real.refs);
        let texts: Vec<_> = state.values().map(|bytes| text(bytes)).collect();
        let mut ids: Vec<_> = changed.values().flatten().copied().collect();
        ids.extend(head_commit(refs).map(String::as_str));
        ids.extend(texts.iter().filter(|text| text.lines().all(is_id)).flat_map(|text| text.lines()));
        let is_whole =
            objects.bring(&ids, index)? && index.map_or(Ok(true), |index| self.has_safe_paths(index))?;
        if !is_whole || !self.move_head(&head, &real.refs)? {
            let note = "Git found the task's HEAD or index damaged, so the worktree keeps the earlier ones.";
            book.notes.push(note.into());
            return Ok(());
        }
        if let Some(branch) =
            head_branch(refs).filter(|_| is_id(&head) && book.real.get("HEAD") != Some(&head))
        {
            let branch = short_name(branch);
            book.notes.push(format!(
                "The task may not keep {branch} checked out, so its worktree is on no branch."
            ));
        }
        book.real.insert("HEAD".into(), head);

        if let Some((index, index_stamp)) = index.zip(index_stamp) {
            book.copies.insert(index_path, (self.replace_index(index)?, index_stamp));
        }
        let command = |(name, id): (&&str, &Option<&str>)| match id {
            Some(id) => format!("update {name} {id}\n"),
            None => format!("delete {name}\n"),
        };
        if !changed.is_empty() {
            let commands: String = changed.iter().map(command).collect();
            unless_refused(self.call("update-ref --no-deref --stdin").input(commands).run())?;
        }
        if state_digest(state) != book.state {
            let admin = self.layout.real_admin();
            write_state(&Folder::open(&admin).at(&admin)?, &without_users_branches(book, state))?;
        }
        Ok(())
    }

    fn move_head(&self, head: &str, real: &Refs) -> Result<bool> {
        if real.get("HEAD").is_some_and(|old| old == head) {
            return Ok(true);
        }
        let call = match head.strip_prefix("ref: ") {
            Some(branch) => self.call("symbolic-ref -m").args([REFLOG_MESSAGE, "HEAD", branch]),
            None => self.call("update-ref --no-deref -m").args([REFLOG_MESSAGE, "HEAD", head]),
        };
        Ok(unless_refused(call.run())?.is_some())
    }

    /// Adds the files that hold most of the index when `core.splitIndex` is on.
    fn bring_shared_indexes(&self, private: &Folder, objects: &Quarantine) -> Result<()> {
        let Some(admin) = private.enter(&self.layout.admin) else { return Ok(()) };
        for (name, _) in admin.list(".") {
            let to = self.layout.real_admin().join(&name);
            if name.strip_prefix("sharedindex.").is_some_and(is_id)
                && !to.exists()
                && let Some(mut file) = admin.file(&name)
            {
                let copy = objects.dir.join(name);
                copy_file(&mut file, &copy).at(&copy)?;
                add_file(&copy, &to)?;
            }
        }
        Ok(())
    }

    /// Git trusts the paths in an index, and would write to one that leaves the worktree.
    fn has_safe_paths(&self, index: &Path) -> Result<bool> {
        let paths = unless_refused(self.call("ls-files -z").env("GIT_INDEX_FILE", index).records())?;
        let is_bad_part =
            |part: &[u8]| part.is_empty() || part == b".." || part.eq_ignore_ascii_case(b".git");
        Ok(paths.is_some_and(|paths| !paths.iter().any(|path| path.split_str("/").any(is_bad_part))))
    }

    /// Replaces the real index as git does, through its lock. Returns its stamp.
    fn replace_index(&self, new: &Path) -> Result<String> {
        let index = self.layout.real_admin().join("index");
        let lock = index.with_extension("lock");
        let started = Instant::now();
        while lock.exists() || !add_file(new, &lock)? {
            if started.elapsed() > INDEX_WAIT {
                return Err(Problem::refused(
                    format!("Another git is using the index of {}.", self.layout.root.display()),
                    format!("Let it finish. If none is running, delete {}.", lock.display()),
                ));
            }
            thread::sleep(POLL_INTERVAL);
        }
        let found = lock.metadata().at(&lock)?;
        fs::rename(&lock, &index).at(&index).map(|()| stamp(&found))
    }
}

/// Whether someone outside has switched the worktree or moved its branch. Their index then stays.
/// What equals the task's side does not count, since a publish that was cut short leaves that.
pub(super) fn has_user_moved(book: &Book, refs: &Refs, real: &Refs) -> bool {
    let is_changed = |name: &str| real.get(name) != book.real.get(name) && real.get(name) != refs.get(name);
    is_changed("HEAD") && real.get("HEAD") != head_commit(refs) || head_branch(real).is_some_and(is_changed)
}

/// What the real HEAD should hold. None if the private one is damaged.
fn new_head(book: &Book, refs: &Refs, real: &RealRefs) -> Option<String> {
    if let Some(branch) = head_branch(refs).filter(|branch| branch.starts_with("refs/heads/")) {
        let is_tasks = book.is_tasks(branch) && !real.in_use.contains(branch);
        let has_no_commit = !real.refs.contains_key(branch);
        // The user may have put the worktree on one of their branches.
        let is_already_there = head_branch(&real.refs) == Some(branch);
        if refs.get(branch) == real.refs.get(branch) && (is_tasks || has_no_commit || is_already_there) {
            return refs.get("HEAD").cloned();
        }
        // The branch was refused as damaged, and the checkout goes with it.
        if is_tasks && book.real.get(branch) == real.refs.get(branch) && is_already_there {
            return None;
        }
    }
    head_commit(refs).cloned()
}

/// The refs such as `ORIG_HEAD` that the task has changed, each with its id unless it is gone.
fn changed_refs<'a>(book: &Book, refs: &'a Refs, real: &'a Refs) -> BTreeMap<&'a str, Option<&'a str>> {
    let names = refs.keys().chain(real.keys()).filter(|name| is_of_checkout(name) && *name != "HEAD");
    let changed = names.filter(|name| refs.get(*name) != book.private.get(*name));
    changed.map(|name| (name.as_str(), refs.get(name).map(String::as_str).filter(|id| is_id(id)))).collect()
}

/// Takes out what would move one of the user's branches when a rebase is finished or aborted outside.
fn without_users_branches(book: &Book, state: &State) -> State {
    let mut state = state.clone();
    state.remove("rebase-merge/update-refs");
    for (_, name) in state.iter_mut().filter(|(path, _)| path.ends_with("/head-name")) {
        if !book.is_tasks(text(name).trim()) {
            *name = b"detached HEAD\n".into();
        }
    }
    state
}

pub(super) fn read_state(admin: &Folder) -> State {
    let in_folders = STATE_FOLDERS.iter().flat_map(|folder| admin.list(folder)).map(|(path, _)| path);
    let paths = in_folders.chain(STATE_FILES.map(String::from));
    paths.filter_map(|path| admin.read(&path).map(|bytes| (path, bytes))).collect()
}

pub(super) fn write_state(admin: &Folder, state: &State) -> Result<()> {
    // Even an empty folder tells git that a rebase is under way.
    let is_wanted = |path: &str| state.keys().any(|wanted| Path::new(wanted).starts_with(path));
    let old = read_state(admin).into_keys().filter(|path| !state.contains_key(path));
    let tops = STATE_FILES.into_iter().chain(STATE_FOLDERS).filter(|path| !is_wanted(path));
    for path in old.chain(tops.map(String::from)) {
        admin.remove(&path)?;
    }
    state.iter().try_for_each(|(path, bytes)| admin.write(path, bytes))
}

pub(super) fn state_digest(state: &State) -> String {
    digest(state.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]))
}
