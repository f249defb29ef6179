//! Records the repositories for a snapshot. One that has not changed costs a look at its files' times.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use drover_protocol::LeftReason;

use super::{
    History, Places, Repository, Seen, as_prefix, call,
    layout::{git_folder_of, read_line, setup_files, submodules, worktrees},
    objects,
    refs::{Refs, or_nothing},
};
use crate::{
    Result, Store,
    checkpoint::{
        LARGE_FILE_BYTES, digest, memory::Memory, scope::Scope, snapshot::Unstored, stamp::Stamp,
        take::Occasion,
    },
    files::{join, place_as, walk},
    spelling::from_folder,
};

impl Store {
    /// Adds what cannot be kept to `unstored`.
    pub(in crate::checkpoint) fn save_history(
        &self,
        scope: &Scope,
        places: &Places,
        occasion: Occasion,
        memory: &mut Memory,
        unstored: &mut Unstored,
    ) -> Result<History> {
        let spell = |folder: &Path| from_folder(&as_prefix(&self.folder), &as_prefix(folder));
        let mut history = History::default();
        let mut checkouts: Vec<_> = places.checkouts.iter().map(|path| join(&scope.top, path)).collect();
        // The repository of a worktree that Drover made is out of a run's reach.
        if !self.is_drovers_own() || scope.top.join(".git").is_dir() {
            checkouts.push(scope.top.clone());
        }
        for checkout in &checkouts {
            history.pointers.extend(read_line(&checkout.join(".git")).map(|text| (spell(checkout), text)));
        }

        // Of two pieces of work that overlap, the second to end finds none begun.
        if matches!(occasion, Occasion::AfterWork) && !memory.journal.is_at_work() {
            memory.journal.begin_work();
        }
        let mut last = std::mem::take(&mut memory.repositories);
        for git_folder in git_folders(scope, &checkouts, places) {
            let path = spell(&git_folder);
            let from_top = from_folder(&as_prefix(&scope.top), &as_prefix(&git_folder));
            let before = last.remove(&path);
            let Some(seen) = self.read_repository(&git_folder, &path, before.as_ref())? else {
                unstored.0.insert(from_top, LeftReason::Unreadable);
                continue;
            };
            if let Some(before) = before {
                memory.journal.note(&path, &before.repository.refs, &seen.repository.refs);
            }
            for folder in &seen.repository.uncopied {
                unstored.0.insert(format!("{from_top}{folder}"), LeftReason::Oversize);
            }
            history.repositories.insert(path.clone(), seen.repository.clone());
            memory.repositories.insert(path, seen);
        }

        match occasion {
            Occasion::BeforeWork => memory.journal.begin_work(),
            Occasion::AfterWork => memory.journal.end_work(),
            Occasion::BeforeRestore(_) | Occasion::Look => {}
        }
        history.journal_position = memory.journal.position();
        Ok(history)
    }

    /// Returns `None` if git cannot read it.
    fn read_repository(&self, git_folder: &Path, path: &str, last: Option<&Seen>) -> Result<Option<Seen>> {
        if git_folder.to_str().is_none() {
            return Ok(None);
        }
        let archive = self.archive_of(path);
        let setup_files = setup_files(git_folder);
        let stamp = stamp(git_folder, &setup_files);
        let mut indexed = [vec![String::new()], worktrees(git_folder)].concat();
        indexed.retain(|folder| git_folder.join(folder).join("index").is_file());
        if let Some(last) = last.filter(|last| stamp.is_some() && last.stamp == stamp)
            && archive.join(&last.repository.generation).is_dir()
        {
            return Ok(Some(Seen { stamp, repository: Repository { indexed, ..last.repository.clone() } }));
        }

        // The refs come first, so that the objects are all there even if someone commits meanwhile.
        let refs = Refs::read(git_folder, |words| call(&self.all.git, git_folder, words));
        let Some(refs) = or_nothing(refs)? else { return Ok(None) };
        let last_generation = last.map(|last| &last.repository.generation[..]);
        let (generation, uncopied) = objects::keep(git_folder, &archive, last_generation, self.all.limits)?;
        let setup = copy_setup(git_folder, setup_files, &archive)?;
        Ok(Some(Seen { stamp, repository: Repository { refs, generation, uncopied, setup, indexed } }))
    }
}

/// Lists the git folders that a run can change: the scope's own, wherever it is, and those inside the scope.
fn git_folders(scope: &Scope, checkouts: &[PathBuf], places: &Places) -> BTreeSet<PathBuf> {
    let mut found: BTreeSet<_> = places.git_folders.0.iter().map(|path| scope.top.join(path)).collect();
    for checkout in checkouts {
        found.extend(
            git_folder_of(checkout).filter(|folder| *checkout == scope.top || folder.starts_with(&scope.top)),
        );
    }
    let submodules: Vec<_> = found.iter().flat_map(|folder| submodules(folder)).collect();
    found.extend(submodules);
    found
}

/// A new object changes the time of its folder, so the objects themselves are not looked at.
fn stamp(git_folder: &Path, setup_files: &[String]) -> Option<String> {
    let mut stamp = Stamp::begin();
    let objects = walk(&git_folder.join("objects")).max_depth(1);
    let refs =
        ["refs", "packed-refs", "reftable", "logs/refs/stash"].map(|name| walk(&git_folder.join(name)));
    let walked = refs.into_iter().chain([objects]).flatten().flatten().map(walkdir::DirEntry::into_path);
    for path in walked.chain(setup_files.iter().map(|name| git_folder.join(name))) {
        if let Ok(found) = path.symlink_metadata() {
            stamp.add(path.as_os_str().as_encoded_bytes(), &found);
        }
    }
    stamp.finish()
}

/// Copies those of the files that exist into `archive`, and returns the name of each copy.
fn copy_setup(git_folder: &Path, files: Vec<String>, archive: &Path) -> Result<BTreeMap<String, String>> {
    let mut copies = BTreeMap::new();
    for name in files {
        let file = git_folder.join(&name);
        let content = match file.symlink_metadata() {
            Ok(found) if found.is_symlink() => {
                fs::read_link(&file).map(|to| to.into_os_string().into_encoded_bytes())
            }
            Ok(found) if found.is_file() && found.len() <= LARGE_FILE_BYTES => fs::read(&file),
            _ => continue,
        };
        let Ok(content) = content else { continue };
        let copy = digest(&[name.as_bytes(), b"\0", &content].concat());
        if archive.join(&copy).symlink_metadata().is_err() {
            place_as(&file, archive, copy.as_bytes())?;
        }
        copies.insert(name, copy);
    }
    Ok(copies)
}
