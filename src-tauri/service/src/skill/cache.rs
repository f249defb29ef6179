//! The last good copy of a skill. It is replaced whole, and runs get copies of it.

use std::{
    fmt::Display,
    fs, io,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use drover_engine::skill::{self, FILE};
use drover_protocol::{Problem, ProblemCode, SkillHeader, SkillSource, display::excerpt, limits};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::{Home, Result, home::private_folder};

const FILES: &str = "files";
const VERSION: &str = "version";
/// How deep to look for the skills in a folder that is not one itself.
const SEARCH_DEPTH: usize = 5;

/// Held to swap or read a cached copy, never to fetch. One process owns the data folder.
fn lock() -> MutexGuard<'static, ()> {
    static LOCK: Mutex<()> = Mutex::new(());
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone)]
pub struct Cache {
    home: Home,
    source: SkillSource,
    folder: PathBuf,
}

impl Cache {
    pub fn of(home: &Home, source: &SkillSource) -> Self {
        let folder = home.skills().join(super::name_for(serde_json::json!(source).to_string().as_bytes()));
        Self { home: home.clone(), source: source.clone(), folder }
    }

    /// Among the runs' folders, which are cleared after a crash.
    pub fn spare_folder(&self) -> Result<TempDir> {
        let runs = self.home.runs();
        private_folder(&runs).and_then(|()| TempDir::new_in(runs)).map_err(|error| self.home.unusable(error))
    }

    pub fn has(&self, version: &str) -> bool {
        fs::read_to_string(self.folder.join(VERSION)).is_ok_and(|cached| cached == version)
            && self.folder.join(FILES).join(FILE).is_file()
    }

    pub fn header(&self) -> Result<SkillHeader> {
        let _lock = lock();
        self.read(&self.folder.join(FILES)).map(|(header, _)| header)
    }

    pub fn copy_to(&self, to: &Path) -> Result<SkillHeader> {
        let _lock = lock();
        self.copy(&self.folder.join(FILES), to, None)
    }

    /// Replaces the cached skill with a copy of `from`. No link may lead out of `checkout`, as a stranger's repository
    /// must not hand an agent the user's files.
    pub fn replace(&self, from: &Path, checkout: Option<&Path>, version: &str) -> Result<()> {
        let spare = self.spare_folder()?;
        let new = spare.path().join("new");
        let checkout = checkout.map(fs::canonicalize).transpose().map_err(|error| self.unreadable(error))?;
        self.copy(from, &new.join(FILES), checkout.as_deref())?;
        let swap = || {
            fs::write(new.join(VERSION), version)?;
            private_folder(&self.home.skills())?;
            let _lock = lock();
            let _ = fs::rename(&self.folder, spare.path().join("old"));
            fs::rename(&new, &self.folder)
        };
        swap().map_err(|error| self.home.unusable(error))
    }

    pub fn remove(&self) -> Result<()> {
        let (spare, _lock) = (self.spare_folder()?, lock());
        match fs::rename(&self.folder, spare.path().join("old")) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(self.home.unusable(error)),
            _ => Ok(()),
        }
    }

    fn unreadable(&self, why: impl Display) -> Problem {
        let message = format!("{} cannot be read: {why}.", self.source);
        Problem::new(
            ProblemCode::FolderUnusable,
            message,
            "Give a folder that holds a SKILL.md, or a git URL.",
        )
    }

    /// The skill's header, and its `SKILL.md` as the CLIs are given it.
    fn read(&self, folder: &Path) -> Result<(SkillHeader, String)> {
        if !folder.is_dir() {
            return Err(self.unreadable("there is no such folder"));
        }
        if !folder.join(FILE).is_file() {
            let entries = WalkDir::new(folder).max_depth(SEARCH_DEPTH).into_iter().take(limits::SKILL_FILES);
            let files = entries.flatten().filter(|entry| entry.file_name() == FILE);
            let inside = |file: &Path| Some(file.parent()?.strip_prefix(folder).ok()?.display().to_string());
            let mut found: Vec<_> = files.filter_map(|file| inside(file.path())).collect();
            found.sort();
            let advice = match found.is_empty() {
                true => format!("A skill is a folder with a {FILE} at its top."),
                false => format!("Choose a subfolder that has one: {}.", excerpt(&found.join(", "), 400)),
            };
            return Err(Problem::new(
                ProblemCode::NotFound,
                format!("{} has no {FILE}.", self.source),
                advice,
            ));
        }
        let bytes = fs::read(folder.join(FILE)).map_err(|error| self.unreadable(error))?;
        skill::standardise(&String::from_utf8_lossy(&bytes), &self.source)
    }

    /// Links become the files that they lead to.
    fn copy(&self, from: &Path, to: &Path, within: Option<&Path>) -> Result<SkillHeader> {
        let (header, text) = self.read(from)?;
        let mut bytes = 0;
        let entries = WalkDir::new(from).follow_links(true).into_iter();
        for (count, entry) in entries.filter_entry(|entry| entry.file_name() != ".git").enumerate() {
            let entry = entry.map_err(|error| self.unreadable(error))?;
            let path = entry.path().strip_prefix(from).map_err(Problem::internal)?;
            let unreadable = |error| self.unreadable(format!("{}: {error}", path.display()));
            let real = fs::canonicalize(entry.path()).map_err(unreadable)?;
            if within.is_some_and(|within| !real.starts_with(within)) {
                return Err(
                    self.unreadable(format!("the link “{}” leads out of the repository", path.display()))
                );
            }
            bytes += fs::metadata(&real).map_err(unreadable)?.len();
            if bytes > limits::SKILL_BYTES || count > limits::SKILL_FILES {
                let (mib, files) = (limits::SKILL_BYTES / limits::MIB as u64, limits::SKILL_FILES);
                let message =
                    format!("{} is over a skill's limit of {mib} MiB or {files} files.", self.source);
                return Err(Problem::new(
                    ProblemCode::TooLarge,
                    message,
                    "Give the skill a folder of its own.",
                ));
            }
            if entry.file_type().is_dir() {
                private_folder(&to.join(path)).map_err(|error| self.home.unusable(error))?;
            } else if entry.file_type().is_file() && path != Path::new(FILE) {
                fs::copy(&real, to.join(path)).map_err(unreadable)?;
            }
        }
        write(&to.join(FILE), &text).map_err(|error| self.home.unusable(error))?;
        Ok(header)
    }
}

pub fn write(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), private_folder)?;
    fs::write(path, text)
}
