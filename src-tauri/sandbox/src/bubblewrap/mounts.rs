//! Turns a plan's places into bubblewrap's options. Each mount costs time, so those that change nothing are left out.

use std::{
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
};

use crate::{Access, Plan};

pub struct Mounts {
    pub options: Vec<OsString>,
    /// Each shadowed folder, and the one that takes what is added to it.
    pub shadows: Vec<(PathBuf, PathBuf)>,
    stage: PathBuf,
    staged: usize,
    /// Folders that become read-only once all that is inside them has been mounted.
    sealed: Vec<PathBuf>,
}

impl Mounts {
    pub fn of(plan: &Plan, stage: &Path) -> io::Result<Self> {
        fs::create_dir_all(stage)?;
        let mut mounts = Self {
            options: Vec::new(),
            shadows: Vec::new(),
            stage: stage.into(),
            staged: 0,
            sealed: Vec::new(),
        };
        for (path, access) in &plan.places {
            if is_needed(plan, path, access) {
                mounts.add(plan, path, access)?;
            }
        }
        for folder in std::mem::take(&mut mounts.sealed) {
            mounts.push("--remount-ro", [&folder]);
        }
        Ok(mounts)
    }

    fn add(&mut self, plan: &Plan, path: &Path, access: &Access) -> io::Result<()> {
        match access {
            Access::Read => self.push("--ro-bind-try", [path, path]),
            Access::Write => self.push("--bind-try", [path, path]),
            Access::Device => self.push("--dev-bind-try", [path, path]),
            Access::Link(target) => self.push("--symlink", [target, path]),
            Access::Empty => self.push("--tmpfs", [path]),
            Access::Replaced { by, is_writable: true } => self.push("--bind", [by, path]),
            Access::Replaced { by, is_writable: false } => self.push("--ro-bind", [by, path]),
            Access::Hidden if path.is_dir() => {
                self.push("--tmpfs", [path]);
                self.sealed.push(path.into());
            }
            // Programs cope better with an empty file than with one that they cannot open.
            Access::Hidden => self.add_text(path, "")?,
            Access::Text(text) => self.add_text(path, text)?,
            Access::Shadowed { copies } => self.add_shadow(plan, path, copies)?,
        }
        Ok(())
    }

    fn add_text(&mut self, path: &Path, text: &str) -> io::Result<()> {
        let file = self.next_in_stage();
        fs::write(&file, text)?;
        // ssh and others refuse a file that others can read.
        if let Ok(found) = path.metadata() {
            fs::set_permissions(&file, found.permissions())?;
        }
        self.push("--ro-bind", [&file, path]);
        Ok(())
    }

    /// Puts a throw-away folder in the real one's place, and mounts each of the real one's entries in it.
    fn add_shadow(&mut self, plan: &Plan, folder: &Path, copies: &[String]) -> io::Result<()> {
        let shadow = self.next_in_stage();
        fs::create_dir(&shadow)?;
        self.push("--bind", [&shadow, folder]);
        for entry in fs::read_dir(folder)? {
            let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
            if copies.iter().any(|copy| name == **copy) && path.is_file() {
                fs::copy(&path, shadow.join(name))?;
            } else if let Ok(target) = fs::read_link(&path) {
                self.push("--symlink", [&target, &path]);
            } else if !plan.places.contains_key(&path) && path.exists() {
                // One that cannot be looked at, such as a dead network mount, would keep the sandbox from starting.
                self.push("--ro-bind-try", [&path, &path]);
            }
        }
        self.shadows.push((folder.into(), shadow));
        Ok(())
    }

    fn next_in_stage(&mut self) -> PathBuf {
        self.staged += 1;
        self.stage.join(self.staged.to_string())
    }

    fn push<const N: usize>(&mut self, option: &str, paths: [&Path; N]) {
        self.options.push(option.into());
        self.options.extend(paths.map(OsString::from));
    }
}

/// Says whether a place differs from the folder around it.
fn is_needed(plan: &Plan, path: &Path, access: &Access) -> bool {
    let Some(parent) = path.parent() else { return *access != Access::Read };
    match (access, plan.place_of(parent)) {
        (Access::Read, (_, Access::Read)) => false,
        // A file that is a mount of its own cannot be replaced, which is how most programs write one.
        (Access::Write, (_, Access::Write)) => path.is_dir(),
        (Access::Read, (shadowed, Access::Shadowed { .. })) => shadowed == parent,
        (Access::Hidden | Access::Text(_), _) => !plan.is_covered(parent),
        _ => true,
    }
}
