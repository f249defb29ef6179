//! Brings each repository of a snapshot back into working order, and then gives it back its refs.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use drover_protocol::{LeftPath, LeftReason, RestorePreview};

use super::{
    History, Journal, Repository, call,
    layout::{git_folder_of, has_head, is_git_folder, pointed_at, read_line},
    objects::{self, Losses},
    recover::Recovery,
    refs::{Refs, or_nothing},
};
use crate::{
    Git, Result, Store,
    files::{At, parent_in_the_way, place_as, relative, write_whole},
    git::Call,
};

/// One repository, as a snapshot has it and as it is on disk.
struct Repair<'a> {
    git: &'a Git,
    /// Its git folder, from the task's folder and in full.
    path: &'a str,
    git_folder: PathBuf,
    then: &'a Repository,
    position: u64,
    archive: PathBuf,
    /// The snapshot's own comes first.
    generations: Vec<PathBuf>,
}

impl Store {
    /// Adds what [`Self::restore_history`] would do to `preview`.
    pub(in crate::checkpoint) fn preview_history(
        &self,
        top: &Path,
        history: &History,
        preview: &mut RestorePreview,
    ) -> Result<()> {
        let journal = self.recall().journal;
        for repair in self.repairs(history) {
            let is_readable = !is_blocked(top, &repair.git_folder) && is_git_folder(&repair.git_folder);
            let call = |words| repair.call_with_archive(words);
            let now = if is_readable { or_nothing(Refs::read(&repair.git_folder, call))? } else { None };
            if now.is_none() || repair.is_damaged()? {
                preview.repaired.push(repair.path.into());
            }
            preview.refs.extend(repair.recovery(&call, &now.unwrap_or_default(), &journal).plan()?);
        }
        Ok(())
    }

    /// `top` is the folder that the snapshot covers. Its files have been restored.
    pub(in crate::checkpoint) fn restore_history(
        &self,
        top: &Path,
        history: &History,
        done: &mut RestorePreview,
    ) -> Result<()> {
        let mut memory = self.recall();
        // One repository that is beyond repair does not keep the others from it.
        let mut first_problem = None;
        for repair in self.repairs(history) {
            if is_blocked(top, &repair.git_folder) {
                done.left.push(LeftPath { path: repair.path.into(), reason: LeftReason::Blocked });
                continue;
            }
            match repair.run(&memory.journal, done) {
                // The next snapshot must not take these moves for the user's.
                Ok(refs) => {
                    if let Some(seen) = memory.repositories.get_mut(repair.path) {
                        seen.repository.refs = refs;
                        seen.stamp = None;
                    }
                }
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        self.remember(&memory)?;
        for (path, pointer) in &history.pointers {
            restore_pointer(top, &self.full_path(path), pointer)?;
        }
        first_problem.map_or(Ok(()), Err)
    }

    fn repairs<'a>(&'a self, history: &'a History) -> impl Iterator<Item = Repair<'a>> {
        history.repositories.iter().map(|(path, then)| {
            let archive = self.archive_of(path);
            Repair {
                git: &self.all.git,
                path,
                git_folder: self.full_path(path),
                then,
                position: history.journal_position,
                generations: objects::generations(&archive, &then.generation),
                archive,
            }
        })
    }
}

/// Whether a file or a link is where `folder` or one of its parents should be. Outside `top`, no parent is made.
fn is_blocked(top: &Path, folder: &Path) -> bool {
    match relative(top, folder) {
        Some(path) if path.is_empty() => false,
        Some(path) => parent_in_the_way(top, &[&path, &b"/"[..]].concat()).is_some(),
        None => folder.is_symlink() || !folder.parent().is_some_and(Path::is_dir),
    }
}

/// Puts back the `.git` file of a worktree or a submodule, if what it points at is there.
fn restore_pointer(top: &Path, checkout: &Path, pointer: &str) -> Result<()> {
    let file = checkout.join(".git");
    let is_lost = checkout.is_dir()
        && !is_blocked(top, checkout)
        && !file.is_dir()
        && git_folder_of(checkout).is_none();
    if is_lost && pointed_at(checkout, pointer).is_some_and(|folder| has_head(&folder)) {
        write_whole(checkout, &file, format!("{pointer}\n").as_bytes())?;
    }
    Ok(())
}

impl Repair<'_> {
    fn call(&self, words: &'static str) -> Call {
        call(self.git, &self.git_folder, words)
    }

    /// Git also sees the objects that the store has kept, without the repository being changed.
    fn call_with_archive(&self, words: &'static str) -> Call {
        let quoted = |generation: &PathBuf| {
            let folder =
                generation.join("objects").to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
            format!("\"{folder}\"")
        };
        let folders: Vec<_> = self.generations.iter().map(quoted).collect();
        self.call(words).env(
            "GIT_ALTERNATE_OBJECT_DIRECTORIES",
            folders.join(drover_os::System::CURRENT.path_separator()),
        )
    }

    fn recovery<'a>(
        &'a self,
        call: &'a dyn Fn(&'static str) -> Call,
        now: &'a Refs,
        journal: &'a Journal,
    ) -> Recovery<'a> {
        Recovery { call, repository: self.path, then: &self.then.refs, now, journal, position: self.position }
    }

    /// Returns the refs as they then are.
    fn run(&self, journal: &Journal, done: &mut RestorePreview) -> Result<Refs> {
        let call = |words| self.call(words);
        let is_damaged = !is_git_folder(&self.git_folder)
            || or_nothing(Refs::read(&self.git_folder, call))?.is_none()
            || self.is_damaged()?;
        if is_damaged {
            self.restore_setup()?;
            self.restore_objects()?;
            done.repaired.push(self.path.into());
        }
        let now = Refs::read(&self.git_folder, call)?;
        let recovery = self.recovery(&call, &now, journal);
        let plan = recovery.plan()?;
        if plan.is_empty() && !is_damaged {
            return Ok(now);
        }
        let heads = self
            .checkouts()
            .map(|folder| Ok((self.head_of(&folder)?, folder)))
            .collect::<Result<Vec<_>>>()?;
        recovery.carry_out(&self.git_folder, &plan, is_damaged)?;
        if is_damaged && self.head_of(&self.git_folder)?.is_none() {
            // A fresh `git init` can have left it on a branch that never was.
            self.restore_file("HEAD")?;
        }
        for (head, folder) in heads {
            self.mend_index(&folder, head)?;
        }
        done.refs.extend(plan);
        Refs::read(&self.git_folder, call)
    }

    /// For a repository that git can read: whether it has lost objects, an index or files that set it up.
    fn is_damaged(&self) -> Result<bool> {
        if self.lost_setup().next().is_some() || self.checkouts().any(|folder| !has_index(&folder)) {
            return Ok(true);
        }
        let Some(generation) = self.generations.first() else { return Ok(false) };
        let Losses { missing, altered } = objects::losses(generation, &self.git_folder);
        // Files also go when git packs them, which loses nothing.
        Ok(self.has_spoiled(&altered)? || !missing.is_empty() && !self.has_all_objects()?)
    }

    /// A file that differs from the kept one may just as well be the better of the two, so git is asked.
    fn has_spoiled(&self, altered: &[Vec<u8>]) -> Result<bool> {
        Ok(!altered.is_empty() && or_nothing(self.call("fsck --no-dangling --no-reflogs").run())?.is_none())
    }

    /// Whether all that the refs lead to is there, for today's refs and the snapshot's.
    fn has_all_objects(&self) -> Result<bool> {
        let tips: String = self.then.refs.all().into_values().map(|tip| tip + "\n").collect();
        let mut check = self.call("rev-list --objects --quiet --all --stdin");
        if self.is_partial_clone() {
            check = check.arg("--missing=allow-promisor");
        }
        Ok(or_nothing(check.input(tips).run())?.is_some())
    }

    fn is_partial_clone(&self) -> bool {
        let mut packs = fs::read_dir(self.git_folder.join("objects/pack")).into_iter().flatten().flatten();
        packs.any(|entry| entry.path().extension().is_some_and(|ending| ending == "promisor"))
    }

    fn restore_objects(&self) -> Result<()> {
        for (number, generation) in self.generations.iter().enumerate() {
            let Losses { missing, altered } = objects::losses(generation, &self.git_folder);
            if number == 0 && self.has_spoiled(&altered)? {
                objects::drop_caches(&self.git_folder);
                objects::give_back(generation, &self.git_folder, &altered)?;
            }
            if self.has_all_objects()? {
                break;
            }
            objects::give_back(generation, &self.git_folder, &missing)?;
            // Without it, git would look for the history that a shallow clone never had.
            if !self.git_folder.join("shallow").exists() && !self.has_all_objects()? {
                self.restore_file("shallow")?;
            }
        }
        Ok(())
    }

    /// Lists the set-up files that are gone. One that is still there is never replaced, except for a garbled HEAD.
    fn lost_setup(&self) -> impl Iterator<Item = &String> {
        let is_lost = |name: &&String| match name.rsplit_once('/') {
            _ if *name == "HEAD" => !has_head(&self.git_folder),
            _ if *name == "shallow" || name.ends_with("/locked") => false,
            _ if self.git_folder.join(name).symlink_metadata().is_ok() => false,
            Some((folder, _)) if folder.starts_with("worktrees/") => self.is_worktree_in_use(folder),
            _ => true,
        };
        self.then.setup.keys().filter(is_lost)
    }

    /// A worktree whose checkout is gone too was removed on purpose.
    fn is_worktree_in_use(&self, folder: &str) -> bool {
        let copy = self.then.setup.get(&format!("{folder}/gitdir"));
        let dot_git = copy.and_then(|copy| read_line(&self.archive.join(copy)));
        dot_git.is_some_and(|path| self.git_folder.join(folder).join(path).parent().is_some_and(Path::is_dir))
    }

    fn restore_setup(&self) -> Result<()> {
        for name in self.lost_setup() {
            self.restore_file(name)?;
        }
        // This is the HEAD of a repository that keeps its refs in tables.
        let has_tables =
            read_line(&self.git_folder.join("HEAD")).is_some_and(|head| head.ends_with("/.invalid"));
        for name in ["objects", "refs"].into_iter().chain(has_tables.then_some("reftable")) {
            let folder = self.git_folder.join(name);
            fs::create_dir_all(&folder).at(&folder)?;
        }
        let packed = self.git_folder.join("packed-refs");
        if packed.exists()
            && or_nothing(Refs::read(&self.git_folder, |words| self.call_with_archive(words)))?.is_none()
        {
            fs::rename(&packed, packed.with_extension("damaged")).at(&packed)?;
        }
        Ok(())
    }

    fn restore_file(&self, name: &str) -> Result<()> {
        let Some(copy) = self.then.setup.get(name) else { return Ok(()) };
        place_as(&self.archive.join(copy), &self.git_folder, name.as_bytes())
    }

    /// Lists the folders that had an index and are still in use.
    fn checkouts(&self) -> impl Iterator<Item = PathBuf> {
        self.then.indexed.iter().map(|folder| self.git_folder.join(folder)).filter(|folder| has_head(folder))
    }

    fn head_of(&self, folder: &Path) -> Result<Option<String>> {
        or_nothing(call(self.git, folder, "rev-parse --verify HEAD^{commit}").line())
    }

    /// Makes a lost index again, and makes another follow its branch from `old_head`, with what is staged kept.
    fn mend_index(&self, folder: &Path, old_head: Option<String>) -> Result<()> {
        let Some(head) = self.head_of(folder)? else { return Ok(()) };
        if !has_index(folder) {
            call(self.git, folder, "read-tree").arg(head).run()?;
        } else if let Some(old_head) = old_head.filter(|old_head| *old_head != head) {
            // Git refuses if a staged change is in the way, and the index then stays as it is.
            or_nothing(call(self.git, folder, "read-tree -i -m").args([old_head, head]).run())?;
        }
        Ok(())
    }
}

fn has_index(folder: &Path) -> bool {
    let (index, mut start) = (folder.join("index"), [0; 4]);
    index.is_file()
        && File::open(index).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"DIRC"
}
