//! Makes paths writable in a sandbox that is running, for as long as an approved edit takes.
//!
//! A CLI makes its edits in its own process, so they cannot be run outside as a command can. Instead a helper joins the
//! sandbox, and mounts the path over itself as writable. What is hidden under that path stays hidden.

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use crate::{Plan, plan::real_path};

/// The helper is `drover open-in-sandbox PID PATH…`. It prints a line once the paths are writable, and closes them
/// again when its input ends.
pub const SUBCOMMAND: &str = "open-in-sandbox";

/// Lists what has to be made writable for an edit of these files: each one's nearest folder that exists, since an edit may
/// make or rename a file, and then the file, which may be a mount of its own.
pub fn paths_to_open(plan: &Plan, files: &[PathBuf]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for file in files.iter().map(|file| real_path(file)) {
        let folder = file.ancestors().skip(1).find(|folder| folder.exists()).map(Path::to_owned);
        paths.extend(folder.into_iter().chain([file]).filter(|path| plan.is_read_only(path)));
    }
    paths
}

pub fn main(args: &[OsString]) -> ExitCode {
    let Some((process, paths)) = args.split_first() else { return ExitCode::from(2) };
    match hold_open(&Path::new("/proc").join(process), paths) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn hold_open(_process: &Path, _paths: &[OsString]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(target_os = "linux")]
fn hold_open(process: &Path, paths: &[OsString]) -> io::Result<()> {
    use nix::mount::{MntFlags, umount2};

    use super::joining;

    joining::join(process)?;
    let mut opened = Vec::new();
    let mut open_all = || -> io::Result<()> {
        for path in paths.iter().map(Path::new).filter(|path| joining::is_read_only(path)) {
            joining::bind(path, path)?;
            opened.push(path);
            joining::set_read_only(path, false)?;
        }
        println!("open");
        io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
    };
    let held = open_all();
    for path in opened.into_iter().rev() {
        umount2(path, MntFlags::MNT_DETACH)?;
    }
    held
}
