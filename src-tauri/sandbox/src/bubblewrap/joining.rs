//! Changes the mounts of a sandbox that is running. A helper process joins its mount namespace, as the user who made that
//! may do.

use std::{
    fs::{self, File},
    io,
    os::{
        fd::{AsRawFd, FromRawFd},
        unix::fs::MetadataExt,
    },
    path::Path,
};

use nix::{
    errno::Errno,
    libc,
    mount::{MsFlags, mount},
    sched::{CloneFlags, setns},
    sys::statvfs::{FsFlags, statvfs},
};

const NONE: Option<&str> = None;

/// Enters the mount namespace of a process in the sandbox, and first the user namespace that owns it.
pub fn join(process: &Path) -> io::Result<()> {
    let mounts = File::open(process.join("ns/mnt"))?;
    if mounts.metadata()?.ino() == fs::metadata("/proc/self/ns/mnt")?.ino() {
        return Err(io::Error::other("that process is in no sandbox"));
    }
    // SAFETY: The request takes no argument, and returns a new descriptor that nothing else owns.
    #[allow(unsafe_code, reason = "nix has no wrapper for it")]
    let owner =
        unsafe { File::from_raw_fd(Errno::result(libc::ioctl(mounts.as_raw_fd(), libc::NS_GET_USERNS))?) };
    if owner.metadata()?.ino() != fs::metadata("/proc/self/ns/user")?.ino() {
        setns(owner, CloneFlags::CLONE_NEWUSER)?;
    }
    Ok(setns(mounts, CloneFlags::CLONE_NEWNS)?)
}

pub fn is_read_only(path: &Path) -> bool {
    statvfs(path).is_ok_and(|found| found.flags().contains(FsFlags::ST_RDONLY))
}

/// Mounts `source` at `target`, along with whatever is mounted under it.
pub fn bind(source: &Path, target: &Path) -> io::Result<()> {
    Ok(mount(Some(source), target, NONE, MsFlags::MS_BIND | MsFlags::MS_REC, NONE)?)
}

/// Makes the topmost mount at this path read-only or writable.
pub fn set_read_only(path: &Path, is_read_only: bool) -> io::Result<()> {
    // The kernel refuses to drop a restriction that the mount had outside.
    let mut flags = MsFlags::MS_REMOUNT | MsFlags::MS_BIND | MsFlags::MS_NOSUID | MsFlags::MS_NODEV;
    flags.set(MsFlags::MS_NOEXEC, statvfs(path)?.flags().contains(FsFlags::ST_NOEXEC));
    flags.set(MsFlags::MS_RDONLY, is_read_only);
    Ok(mount(NONE, path, NONE, flags, NONE)?)
}

/// Mounts an empty folder at this path.
pub fn mount_empty(path: &Path) -> io::Result<()> {
    Ok(mount(Some("tmpfs"), path, Some("tmpfs"), MsFlags::empty(), Some("mode=755"))?)
}
