//! Reads and writes below a folder that someone else may be changing.
//!
//! Each step of a path is opened from the one before it, and held open. So a link is never followed, even one
//! that appears meanwhile. Only plain files are read, so a fifo cannot make us wait.

use std::{
    ffi::OsStr,
    fs::{self, File, Metadata},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use crate::{Result, files::At};

/// Deeper folders are not git's, and are not looked into.
const DEPTH_MAX: usize = 64;
/// The largest file that is read into memory.
const READ_BYTES_MAX: u64 = 256 << 20;

pub(super) struct Folder {
    _handle: File,
    /// Leads to the open folder, wherever it has been moved.
    held: PathBuf,
    /// For messages.
    shown: PathBuf,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (handle, held) = os::hold_folder(path)?;
        Ok(Self { _handle: handle, held, shown: path.into() })
    }

    fn child(&self, name: impl AsRef<Path>) -> io::Result<Self> {
        Ok(Self { shown: self.shown.join(&name), ..Self::open(&self.held.join(name))? })
    }

    pub fn enter(&self, path: &str) -> Option<Self> {
        path.split('/').try_fold(self.child(".").ok()?, |folder, name| folder.child(name).ok())
    }

    /// Enters a folder, making it and its parents in place of whatever else is there.
    pub fn make(&self, path: &str) -> Result<Self> {
        let mut folder = self.child(".").at(&self.shown)?;
        for name in path.split('/') {
            let entered = folder.child(name).or_else(|_| {
                let _ = fs::remove_file(folder.held.join(name));
                fs::create_dir(folder.held.join(name)).and_then(|()| folder.child(name))
            });
            folder = entered.at(&self.shown.join(path))?;
        }
        Ok(folder)
    }

    /// Everything below `path`, parents first, each by its path from this folder.
    pub fn list(&self, path: &str) -> Vec<(String, Metadata)> {
        let mut found = Vec::new();
        if let Some(folder) = self.enter(path) {
            folder.collect(&if path == "." { String::new() } else { format!("{path}/") }, &mut found);
        }
        found.sort_by(|one, other| one.0.cmp(&other.0));
        found
    }

    fn collect(&self, prefix: &str, found: &mut Vec<(String, Metadata)>) {
        for entry in fs::read_dir(&self.held).into_iter().flatten().flatten() {
            let (Ok(name), Ok(metadata)) = (entry.file_name().into_string(), entry.metadata()) else {
                continue;
            };
            if metadata.is_dir()
                && prefix.matches('/').count() < DEPTH_MAX
                && let Ok(child) = self.child(&name)
            {
                child.collect(&format!("{prefix}{name}/"), found);
            }
            found.push((format!("{prefix}{name}"), metadata));
        }
    }

    /// None unless a plain file is there.
    pub fn file(&self, path: &str) -> Option<File> {
        let (parent, name) = split(path);
        let parent = self.enter(parent)?;
        os::open_file(&parent.held.join(name))
            .ok()
            .filter(|file| file.metadata().is_ok_and(|found| found.is_file()))
    }

    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        let file =
            self.file(path).filter(|file| file.metadata().is_ok_and(|found| found.len() < READ_BYTES_MAX))?;
        let mut bytes = Vec::new();
        file.take(READ_BYTES_MAX).read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    pub fn stamp(&self, path: &str) -> Option<String> {
        let (parent, name) = split(path);
        let parent = self.enter(parent)?;
        parent.held.join(name).symlink_metadata().ok().map(|found| stamp(&found))
    }

    /// Gives a plain file a second name outside, or else copies it there. Anything else is passed over.
    pub fn export(&self, path: &str, to: &Path) -> Result<()> {
        let (parent, name) = split(path);
        let Some(parent) = self.enter(parent) else { return Ok(()) };
        if fs::hard_link(parent.held.join(name), to).is_ok() {
            if !to.symlink_metadata().at(to)?.is_file() {
                fs::remove_file(to).at(to)?;
            }
        } else if let Some(mut file) = parent.file(name) {
            io::copy(&mut file, &mut File::create_new(to).at(to)?).at(to)?;
        }
        Ok(())
    }

    /// Writes a file, unless it is as it should be.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        if self.read(path).is_some_and(|old| old == bytes) {
            return Ok(());
        }
        self.replace(path, |new| File::create_new(new)?.write_all(bytes))
    }

    /// Copies a trusted file with its mode and time, or a link as a link.
    pub fn copy(&self, source: &Path, path: &str) -> Result<()> {
        self.replace(path, |new| {
            if let Ok(target) = fs::read_link(source) {
                return os::link(&target, new);
            }
            let mut source = File::open(source)?;
            copy_file(&mut source, new)?.set_permissions(source.metadata()?.permissions())
        })
    }

    /// Renames what `create` makes into place, so that git never sees half of it.
    fn replace(&self, path: &str, create: impl Fn(&Path) -> io::Result<()>) -> Result<()> {
        let (parent, name) = split(path);
        let (parent, shown) = (self.make(parent)?, self.shown.join(path));
        // Git passes over names that end in `.lock`.
        let new = tempfile::Builder::new().suffix(".lock").make_in(&parent.held, create).at(&shown)?;
        if parent.child(name).is_ok() {
            parent.remove(name)?;
        }
        new.persist(parent.held.join(name)).at(&shown)
    }

    pub fn remove(&self, path: &str) -> Result<()> {
        let (parent, name) = split(path);
        match self.enter(parent).map(|parent| parent.remove_entry(name.as_ref(), 0)) {
            Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => {
                Err(error).at(&self.shown.join(path))
            }
            _ => Ok(()),
        }
    }

    fn remove_entry(&self, name: &OsStr, depth: usize) -> io::Result<()> {
        let Ok(child) = self.child(name) else { return fs::remove_file(self.held.join(name)) };
        // Entering each folder also restores the permissions that its removal needs.
        if depth < DEPTH_MAX {
            for entry in fs::read_dir(&child.held)? {
                child.remove_entry(&entry?.file_name(), depth + 1)?;
            }
        }
        fs::remove_dir_all(self.held.join(name))
    }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or((".", path))
}

/// A text that changes when the file does.
pub(super) fn stamp(found: &Metadata) -> String {
    let time = found.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    format!("{} {} {}", os::identity(found), found.len(), time.unwrap_or_default().as_nanos())
}

/// Copies to a new file. It keeps the time, since git trusts only those entries of an index that are older.
pub(super) fn copy_file(source: &mut File, to: &Path) -> io::Result<File> {
    let mut copy = File::create_new(to)?;
    io::copy(source, &mut copy)?;
    copy.set_modified(source.metadata()?.modified()?)?;
    Ok(copy)
}

#[cfg(target_os = "linux")]
mod os {
    use std::os::{
        fd::AsRawFd,
        unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
    };

    use nix::libc::{O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_PATH};

    use super::*;

    pub fn hold_folder(path: &Path) -> io::Result<(File, PathBuf)> {
        let handle = File::options().read(true).custom_flags(O_PATH | O_DIRECTORY | O_NOFOLLOW).open(path)?;
        let held = PathBuf::from(format!("/proc/self/fd/{}", handle.as_raw_fd()));
        let mode = handle.metadata()?.mode();
        if mode & 0o700 != 0o700 {
            fs::set_permissions(&held, fs::Permissions::from_mode(mode | 0o700))?;
        }
        Ok((handle, held))
    }

    pub fn open_file(path: &Path) -> io::Result<File> {
        File::options().read(true).custom_flags(O_NOFOLLOW | O_NONBLOCK).open(path)
    }

    pub fn link(target: &Path, path: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, path)
    }

    pub fn identity(found: &Metadata) -> String {
        format!("{} {:o}", found.ino(), found.mode())
    }
}

/// Only Linux has a sandbox that can mount the private folder.
#[cfg(not(target_os = "linux"))]
mod os {
    use super::*;

    pub fn hold_folder(_: &Path) -> io::Result<(File, PathBuf)> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn open_file(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &Path, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn identity(_: &Metadata) -> String {
        String::new()
    }
}
