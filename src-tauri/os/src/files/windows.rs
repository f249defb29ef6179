//! `unix.rs` says what each function is for. A file has no mode here: it takes its rights from the folder around it, and
//! the user's profile is private.

use std::{
    fs::{self, File, Metadata},
    io,
    os::windows::fs::{FileTypeExt, symlink_dir, symlink_file},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use super::DiskSpace;

const ERROR_PRIVILEGE_NOT_HELD: i32 = 1314;

pub fn private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Windows does not lock a file that is open only for appending, so it is open for reading too.
pub fn private_file(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

pub fn short_private_folder() -> io::Result<PathBuf> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    make_link(target, at, false)
}

pub fn copy_link(source: &Path, at: &Path) -> io::Result<()> {
    make_link(&fs::read_link(source)?, at, source.symlink_metadata()?.file_type().is_symlink_dir())
}

/// A link to a folder is of another kind than one to a file, and no link is followed through a `/`.
fn make_link(target: &Path, at: &Path, is_known_folder: bool) -> io::Result<()> {
    let target: PathBuf = target.components().collect();
    let is_folder = is_known_folder || at.with_file_name(&target).is_dir();
    let made = if is_folder { symlink_dir(target, at) } else { symlink_file(target, at) };
    made.map_err(|error| match error.raw_os_error() {
        Some(ERROR_PRIVILEGE_NOT_HELD) => io::Error::other("Windows makes links only in Developer Mode"),
        _ => error,
    })
}

pub fn mode(_found: &Metadata) -> Option<u32> {
    None
}

pub fn set_mode(_path: &Path, _mode: u32) -> io::Result<()> {
    Ok(())
}

pub fn bytes_on_disk(found: &Metadata) -> u64 {
    found.len()
}

pub fn has_other_links(_found: &Metadata) -> bool {
    false
}

pub fn is_same_file(_one: &Path, _other: &Path) -> bool {
    false
}

pub fn changed_at(found: &Metadata) -> Duration {
    found.modified().ok().and_then(|at| at.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default()
}

pub fn disk_space(_folder: &Path) -> Option<DiskSpace> {
    None
}
