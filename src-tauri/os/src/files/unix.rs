use std::{
    fs::{self, DirBuilder, File, Metadata, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, symlink},
    path::{Path, PathBuf},
    time::Duration,
};

use super::DiskSpace;

/// Makes a folder, and those around it, for this user alone.
pub fn private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(path)
}

/// Opens the file as it is, or makes it for this user alone.
pub fn private_file(path: &Path) -> io::Result<File> {
    File::options().mode(0o600).read(true).append(true).create(true).open(path)
}

/// Returns a folder of this user's whose path is short and has no space, and makes it if it is missing.
pub fn short_private_folder() -> io::Result<PathBuf> {
    let user = nix::unistd::geteuid().as_raw();
    let folder = PathBuf::from(format!("/tmp/drover-{user}"));
    private_folder(&folder)?;
    if folder.symlink_metadata()?.uid() != user {
        return Err(io::Error::other(format!("{} belongs to another user", folder.display())));
    }
    Ok(folder)
}

/// Makes a symbolic link.
pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    symlink(target, at)
}

/// Makes a link like the one at `source`.
pub fn copy_link(source: &Path, at: &Path) -> io::Result<()> {
    symlink(fs::read_link(source)?, at)
}

/// Returns a file's mode, on a system that has one.
pub fn mode(found: &Metadata) -> Option<u32> {
    Some(found.mode())
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn bytes_on_disk(found: &Metadata) -> u64 {
    found.blocks() * 512
}

/// Says whether a file is known to have a hard link somewhere else.
pub fn has_other_links(found: &Metadata) -> bool {
    !found.is_dir() && found.nlink() != 1
}

/// Says whether two paths are known to be hard links to one file.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let id = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
    id(one) == id(other)
}

/// Returns when a file last changed, from 1970. Unlike the time of the last write, no program can set this one back.
pub fn changed_at(found: &Metadata) -> Duration {
    Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32)
}

/// Measures the disk that a folder is on, or would be made on. Some remote file systems give no size.
#[allow(clippy::unnecessary_cast, reason = "these figures are narrower on some systems")]
pub fn disk_space(folder: &Path) -> Option<DiskSpace> {
    let disk = folder.ancestors().find_map(|around| nix::sys::statvfs::statvfs(around).ok())?;
    let bytes = |blocks| (blocks as u64).saturating_mul(disk.fragment_size() as u64);
    let space = DiskSpace { free_bytes: bytes(disk.blocks_available()), total_bytes: bytes(disk.blocks()) };
    (space.total_bytes > 0).then_some(space)
}
