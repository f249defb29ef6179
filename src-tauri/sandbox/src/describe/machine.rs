//! The parts of a plan that are about the machine: its shared folders, programs, sockets and devices.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Folders, Request, is_part_of_project};
use crate::{Access, Plan, plan::real_path};

/// Files under the home folder that a shell or the desktop runs, or that say what git runs.
pub(super) const START_UP_FILES: &str = ".profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .zshenv \
    .zprofile .zshrc .zshrc.local .zlogin .config/fish/config.fish .config/fish/conf.d .gitconfig .config/git \
    .config/autostart .config/systemd .xprofile";
/// What programs need from `/run`: name look-up, other disks, and a system that lives there.
const KEPT_IN_RUN: [&str; 4] = ["/etc/resolv.conf", "/run/media", "/run/host", "/run/wrappers"];
/// How the names of graphics cards and other accelerators start, in `/dev`.
const DEVICES: [&str; 6] = ["dri", "nvidia", "kfd", "accel", "dxg", "kvm"];

/// Puts the task's own folders in place of those where all programs keep their temp files and sockets.
pub fn cover_shared_folders(plan: &mut Plan, request: &Request, folders: &Folders) {
    for temp in ["/tmp", "/var/tmp"] {
        plan.set(temp, Access::Replaced { by: request.temp.into(), is_writable: true });
    }
    for folder in folders.named("XDG_RUNTIME_DIR").into_iter().chain(["/run".into()]) {
        plan.set(folder, Access::Empty);
    }
    for entry in fs::read_dir("/run").into_iter().flatten().flatten() {
        if let Ok(target) = fs::read_link(entry.path()) {
            plan.places.insert(entry.path(), Access::Link(target));
        }
    }
    for entry in fs::read_dir("/dev").into_iter().flatten().flatten() {
        if DEVICES.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start)) {
            plan.set(entry.path(), Access::Device);
        }
    }
    let covers = plan.clone();
    for path in needed_paths(request, folders) {
        show(plan, &covers, &path);
        show(plan, &covers, &real_path(&path));
    }
    for path in KEPT_IN_RUN {
        plan.set(path, Access::Read);
    }
}

/// Lists what the run has been told to use, wherever that is.
fn needed_paths(request: &Request, folders: &Folders) -> Vec<PathBuf> {
    let mut paths = folders.on_path();
    paths.extend([folders.home.clone(), request.program.path.into()]);
    paths.extend(request.reads.iter().cloned());
    let named = request.program.args.iter().chain(request.env.values()).map(PathBuf::from);
    paths.extend(named.filter(|path| path.is_absolute() && path.is_file()));
    paths
}

/// Shows a path that lies under one of the `covers`, with the whole folder that it is in there, since a program needs
/// the files around it.
fn show(plan: &mut Plan, covers: &Plan, path: &Path) {
    let (cover, access) = covers.place_of(path);
    if matches!(access, Access::Empty | Access::Replaced { .. })
        && let Some(top) = path.ancestors().find(|around| around.parent() == Some(cover))
    {
        plan.set(top, Access::Read);
    }
}

/// Makes read-only what would later run outside, also where it lies in a folder that is writable.
pub fn protect_programs(plan: &mut Plan, request: &Request, folders: &Folders) {
    for folder in folders.on_path() {
        let is_covered = plan.is_covered(&real_path(&folder));
        if !is_covered && !is_part_of_project(&folder, request, folders) {
            plan.set(folder, Access::Read);
        }
    }
    for file in START_UP_FILES.split_whitespace() {
        plan.set(folders.at(file), Access::Read);
    }
}

/// Hides every socket that a process of the machine listens on. A read-only mount does not keep anyone from connecting.
pub fn hide_sockets(plan: &mut Plan, request: &Request, opened: &[PathBuf]) {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let mut sockets: Vec<_> = table.lines().filter_map(|row| Some(&row[row.find(" /")? + 1..])).collect();
    sockets.sort_unstable();
    sockets.dedup();
    for socket in sockets.into_iter().filter_map(|socket| Path::new(socket).canonicalize().ok()) {
        let is_projects = socket.starts_with(request.top) && !plan.home.starts_with(request.top);
        if !is_projects && !opened.iter().any(|path| socket.starts_with(path)) {
            plan.places.insert(socket, Access::Hidden);
        }
    }
}
