//! The back end for Linux. It uses only the options that bubblewrap 0.6 has.

mod mounts;
pub mod opening;
mod probe;

use std::{
    ffi::{OsStr, OsString},
    fs, io,
    path::{Path, PathBuf},
};

pub use probe::probe;

use crate::{Access, Plan, placeholders::Placeholders, plan::real_path, wall};

/// Where systems install it.
const USUAL_FOLDERS: &str = "/usr/bin:/usr/local/bin:/bin";
/// What root keeps: its rights over files and its own processes, which installers count on, and the right to make a
/// sandbox inside this one. It cannot mount, make devices or open files by their handle.
const ROOT_KEEPS: [&str; 9] =
    ["CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "SETUID", "SETGID", "SETFCAP", "KILL", "NET_BIND_SERVICE"];
const CAP_SYS_ADMIN: u64 = 1 << 21;

/// A plan that is ready to be run.
pub struct Sandbox {
    pub plan: Plan,
    /// Bubblewrap and its options.
    command: Vec<OsString>,
    /// Each shadowed folder, and the one that takes what is added to it.
    shadows: Vec<(PathBuf, PathBuf)>,
}

impl Sandbox {
    /// `stage` is a folder for this sandbox's own files. The caller keeps it, and the placeholders, until the last process
    /// inside has ended.
    pub fn new(plan: Plan, stage: &Path) -> io::Result<(Self, Placeholders)> {
        let placeholders = Placeholders::new(&plan.placeholders);
        let mut command = start_of_command(&plan)?;
        let mounts = mounts::Mounts::of(&plan, stage)?;
        command.extend(mounts.options);
        command.extend(["--chdir".into(), plan.folder.clone().into(), "--".into()]);
        Ok((Self { plan, command, shadows: mounts.shadows }, placeholders))
    }

    /// Returns the command line that runs a program inside.
    pub fn around(&self, program: &Path, args: &[impl AsRef<OsStr>]) -> Vec<OsString> {
        let words = [program.into()].into_iter().chain(args.iter().map(OsString::from));
        self.command.iter().cloned().chain(words).collect()
    }

    /// Lists what has been added to the home folder and will be thrown away, apart from the CLI's own files.
    pub fn strays(&self) -> Vec<PathBuf> {
        let shadow = self.shadows.iter().filter(|(real, _)| *real == self.plan.home);
        let entries = shadow.flat_map(|(_, shadow)| fs::read_dir(shadow).into_iter().flatten().flatten());
        let added = entries
            .map(|entry| entry.file_name())
            .filter(|name| !name.to_string_lossy().starts_with(".claude"));
        added.map(|name| self.plan.home.join(name)).filter(|path| path.symlink_metadata().is_err()).collect()
    }

    /// Returns what the agent should be told after its tools have printed this, if they have met the wall.
    pub fn note(&self, output: &str) -> Option<String> {
        let stray = || Some(wall::thrown_away(self.strays().first()?));
        wall::note(output, &self.plan).or_else(stray)
    }

    /// Copies a file that an approved edit has put in a shadow to its real place.
    pub fn keep(&self, path: &Path) -> io::Result<()> {
        for (real, shadow) in &self.shadows {
            let Ok(made) = path.strip_prefix(real).map(|rest| shadow.join(rest)) else { continue };
            // An empty file there may only be where the real one is mounted.
            if made
                .symlink_metadata()
                .is_ok_and(|found| found.is_file() && (found.len() > 0 || !path.exists()))
            {
                fs::create_dir_all(path.parent().unwrap_or(real))?;
                fs::copy(made, path)?;
            }
        }
        Ok(())
    }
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
