//! The back end for Linux. It uses only the options that bubblewrap 0.6 has.

mod guards;
#[cfg(target_os = "linux")]
mod joining;
mod mounts;
pub mod opening;
mod probe;
pub mod renewing;

use std::{
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
};

pub use guards::Guards;
pub(crate) use probe::probe;

use crate::{Access, Plan, plan::real_path};

/// Where systems install it.
const USUAL_FOLDERS: &str = "/usr/bin:/usr/local/bin:/bin";
/// What root keeps: its rights over files and its own processes, which installers count on, and the right to make a
/// sandbox inside this one. It cannot mount, make devices or open files by their handle.
const ROOT_KEEPS: [&str; 9] =
    ["CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "SETUID", "SETGID", "SETFCAP", "KILL", "NET_BIND_SERVICE"];
const CAP_SYS_ADMIN: u64 = 1 << 21;

/// Each shadowed folder, and the one that takes what is added to it.
type Shadows = Vec<(PathBuf, PathBuf)>;

/// Returns bubblewrap and its options. The files that are to be mounted are made in `stage`.
pub(crate) fn command(plan: &Plan, stage: &Path) -> io::Result<(Vec<OsString>, Shadows)> {
    let mut command = start_of_command(plan)?;
    let mounts = mounts::Mounts::of(plan, stage)?;
    command.extend(mounts.options);
    command.extend(["--chdir".into(), plan.folder.clone().into(), "--".into()]);
    Ok((command, mounts.shadows))
}

/// Finds bubblewrap, but never in a folder that the run can write to.
fn locate(plan: &Plan) -> io::Result<PathBuf> {
    let folders = format!("{}:{USUAL_FOLDERS}", plan.env.get("PATH").map_or("", String::as_str));
    let mut found = which::which_in_all("bwrap", Some(folders), "/").into_iter().flatten();
    let is_safe =
        |path: &PathBuf| *plan.place_of(&real_path(path.parent().unwrap_or(path))).1 != Access::Write;
    found.find(is_safe).ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "bubblewrap is not installed"))
}

/// Returns bubblewrap with the options that every sandbox has: the machine read-only, and processes of its own.
fn start_of_command(plan: &Plan) -> io::Result<Vec<OsString>> {
    let mut options = "--unshare-pid --unshare-ipc --ro-bind / /".to_owned();
    // The kernel lets root make a sandbox inside this one only if a whole /proc is mounted somewhere. The new /dev covers it.
    options += " --tmpfs /dev --bind /proc /dev/proc --dev /dev --proc /proc";
    if may_mount() {
        // In a user namespace, root could not so much as unpack an archive with its owners.
        options += " --cap-drop ALL";
        options.extend(ROOT_KEEPS.map(|right| format!(" --cap-add CAP_{right}")));
    } else {
        options += " --unshare-user --cap-drop ALL";
    }
    Ok([locate(plan)?.into()].into_iter().chain(options.split(' ').map(OsString::from)).collect())
}

/// Says whether this process is a root that may mount, which one in a container is not.
fn may_mount() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let rights = status.lines().find_map(|line| line.strip_prefix("CapEff:"));
    rights
        .and_then(|hex| u64::from_str_radix(hex.trim(), 16).ok())
        .is_some_and(|rights| rights & CAP_SYS_ADMIN != 0)
}
