//! Whether a checkpoint can undo a change to a path.

mod target;

use std::{
    path::{Component, Path, PathBuf},
    rc::Rc,
};

use drover_protocol::Risk;

use self::target::{MAX_PATH, Target};
use crate::{
    Place, ignored,
    review::{Review, STEP},
    rules::Subject,
    shell::Shell,
    text::{UNKNOWN, among, cite},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Touch {
    /// Adds to it or changes its mode. Nothing in it is lost.
    Add,
    /// Changes part of a file.
    Edit,
    Overwrite,
    /// Gives it another place in the working folder.
    Move,
    Delete,
    /// Deletes the ignored files under it, and nothing of git's own.
    Clean,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Zone {
    Temp,
    Outside,
    Protected,
    Folder,
}

/// The real paths at which the zones begin. They can nest either way, so the innermost decides.
pub struct Roots {
    pub top: PathBuf,
    home: PathBuf,
    all: Vec<(PathBuf, Zone)>,
}

impl Roots {
    pub fn of(place: &Place) -> Self {
        let real = |path: &Path| normal(&place.disk.resolve(path));
        let (top, home) = (real(place.top), real(place.home));
        let mut all: Vec<_> = place.temp.iter().map(|path| (real(path), Zone::Temp)).collect();
        all.push((home.clone(), Zone::Outside));
        all.extend(place.protected.iter().map(|path| (real(path), Zone::Protected)));
        all.push((top.clone(), Zone::Folder));
        Self { top, home, all }
    }

    fn zone(&self, path: &Path) -> Zone {
        let around = self.all.iter().filter(|(root, _)| path.starts_with(root));
        around.max_by_key(|(root, _)| root.as_os_str().len()).map_or(Zone::Outside, |(_, zone)| *zone)
    }
}

pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            Component::CurDir => {}
            _ => normal.push(part),
        }
    }
    normal
}

impl Review<'_> {
    pub fn zone(&self, shell: &Shell, path: &str) -> Option<Zone> {
        match shell.on_this_machine(path) {
            Some(path) => self.target(&path, true).map(|target| self.roots.zone(&target.base)),
            None => Some(Zone::Temp),
        }
    }

    /// Says whether a path may be, or hold, something that the sandbox hides.
    pub fn is_private(&self, shell: &Shell, path: &str) -> bool {
        let Some(Target { base, .. }) = self.target(&shell.absolute(path), true) else {
            // Text this long is no path.
            return path.len() <= MAX_PATH;
        };
        let is_system =
            ["/proc", "/run", "/var", "/etc", "/mnt", "/media"].iter().any(|root| base.starts_with(root));
        match self.roots.zone(&base) {
            Zone::Folder | Zone::Temp => false,
            Zone::Protected => true,
            Zone::Outside => {
                is_system || base.starts_with(&self.roots.home) || self.roots.home.starts_with(&base)
            }
        }
    }

    /// Judges a change to a path. `by` is the command that makes it, for the user's rules.
    pub fn touch(&mut self, shell: &Shell, typed: &str, touch: Touch, by: Option<&Subject>) {
        let removes = matches!(touch, Touch::Move | Touch::Delete);
        let is_stream =
            among(typed, "/dev/null /dev/stdout /dev/stderr /dev/tty") || typed.starts_with("/dev/fd/");
        if typed.is_empty() || is_stream && !removes || !self.spend(STEP + typed.len()) {
            return;
        }
        self.read_only = false;
        let Some(path) = shell.on_this_machine(typed) else { return };
        let actor = by.map_or_else(|| "This".to_owned(), Subject::to_string);
        let verb = match touch {
            Touch::Add | Touch::Edit => "changes",
            Touch::Overwrite => "writes",
            Touch::Move => "moves",
            Touch::Delete | Touch::Clean => "deletes",
        };
        // Removing a link leaves what it points to, unless the path goes on into it.
        let Some(target) = self.target(&path, !removes || typed.ends_with('/') || typed.ends_with("/."))
        else {
            return self.not_understood(format!("{actor} {verb} a path that is only known when it runs."));
        };
        let whole = target.whole();
        let subject = Subject::Path { path: whole.clone(), deleted: removes || touch == Touch::Clean };
        self.subjects.push(subject.clone());
        let mut subjects: Vec<_> = [subject].into_iter().chain(by.cloned()).collect();
        let shown = cite(&whole.to_string_lossy());
        let takes_root =
            |zone| removes && self.roots.all.iter().any(|(root, its)| *its == zone && target.reaches(root));
        let sweeps_temp = removes
            && target.pattern.iter().all(|part| part.chars().all(|c| "*.?".contains(c)))
            && self.roots.all.contains(&(target.base.clone(), Zone::Temp));
        let zone = self.roots.zone(&target.base);
        let (risk, what) = if zone == Zone::Protected || takes_root(Zone::Protected) {
            subjects.clear();
            (Risk::OutsideFolder, format!("{shown}, where Drover keeps its own data"))
        } else if zone == Zone::Folder {
            let Some(loss) = self.loss(shell, &target, touch) else { return };
            loss
        } else if zone == Zone::Outside
            || sweeps_temp
            || takes_root(Zone::Outside)
            || takes_root(Zone::Folder)
        {
            (Risk::OutsideFolder, format!("{shown}, outside the working folder"))
        } else {
            return;
        };
        self.find(risk, format!("{actor} {verb} {what}."), subjects);
    }

    /// What a change inside the working folder would lose for good.
    fn loss(&mut self, shell: &Shell, target: &Target, touch: Touch) -> Option<(Risk, String)> {
        let folder = self.roots.top.clone();
        let whole = target.whole();
        let relative = whole.strip_prefix(&folder).ok()?;
        let names: Vec<_> = relative.iter().map(|name| name.to_string_lossy().to_lowercase()).collect();
        let removes = matches!(touch, Touch::Move | Touch::Delete);
        let in_git =
            names.iter().take_while(|name| !ignored::is_build_directory(name)).any(|name| name == ".git");
        let harmless = names
            .last()
            .is_some_and(|name| name.ends_with(".lock") || name.ends_with("msg") || name == "exclude");
        if in_git && !harmless || removes && target.reaches(&folder.join(".git/index")) {
            return Some((Risk::History, "git's own files in `.git`".to_owned()));
        }
        let picks_build_files =
            names.last().is_some_and(|name| name.contains('.') && ignored::is_rebuildable(Path::new(name)))
                || names
                    .iter()
                    .any(|name| ignored::is_build_directory(name) && !among(name, "lib pkg bin public site"));
        if matches!(touch, Touch::Add | Touch::Move) || picks_build_files || shell.knows_absent(&whole) {
            return None;
        }
        let files = self.ignored_under(&target.base);
        self.spend(files.len() * 16);
        let lost = files.iter().find_map(|file| {
            let file = folder.join(file);
            let is_directory = file.as_os_str().as_encoded_bytes().ends_with(b"/");
            let hit = match touch {
                Touch::Delete | Touch::Clean => target.reaches(&file) || is_directory && target.enters(&file),
                _ => !is_directory && target.reaches(&file) && (!target.pattern.is_empty() || file == whole),
            };
            // `strip_prefix` drops the final `/`.
            let name =
                file.strip_prefix(&folder).ok()?.to_string_lossy() + if is_directory { "/" } else { "" };
            let path = Path::new(&*name);
            let precious =
                if touch == Touch::Edit { ignored::is_secret(path) } else { !ignored::is_rebuildable(path) };
            (hit && precious).then(|| name.into_owned())
        })?;
        Some((
            Risk::IgnoredFiles,
            format!("{}, which git ignores, so a checkpoint may not hold it", cite(&lost)),
        ))
    }

    fn ignored_under(&mut self, path: &Path) -> Rc<[PathBuf]> {
        // Each question starts a process, so only so many are asked.
        if !self.ignored.contains_key(path) && self.spend(32 * STEP) {
            self.ignored.insert(path.to_owned(), self.place.disk.ignored(&self.roots.top, path).into());
        }
        self.ignored.get(path).cloned().unwrap_or_default()
    }

    /// What a file holds, if this command wrote it.
    pub fn contents(&self, shell: &Shell, path: &str) -> Option<String> {
        self.written.get(&shell.key(path)).cloned()
    }

    /// Judges a write, and remembers the text.
    pub fn write(&mut self, shell: &Shell, path: &str, text: &str, append: bool, by: Option<&Subject>) {
        self.touch(shell, path, if append { Touch::Add } else { Touch::Overwrite }, by);
        if self.spend(text.len()) && !path.starts_with("/dev/") {
            let held = self.written.entry(shell.key(path)).or_default();
            if !append {
                held.clear();
            }
            held.push_str(text);
        }
    }

    pub fn read(&self, shell: &Shell, path: &str) -> String {
        match path {
            "/dev/null" => String::new(),
            _ => self.contents(shell, path).unwrap_or_else(|| UNKNOWN.to_owned()),
        }
    }
}
