//! Puts back the mounts that `Guards` has found lapsed in a running sandbox.

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use crate::Access;

/// The helper is `drover renew-in-sandbox PID`. Its input is the list of paths and their access, as JSON.
pub const SUBCOMMAND: &str = "renew-in-sandbox";

pub fn main(args: &[OsString]) -> ExitCode {
    let [process] = args else { return ExitCode::from(2) };
    let lapsed = serde_json::from_reader(io::stdin().lock()).map_err(io::Error::from);
    match lapsed.and_then(|lapsed| renew_all(&Path::new("/proc").join(process), lapsed)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn renew_all(_process: &Path, _lapsed: Vec<(PathBuf, Access)>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// One that fails does not keep the others from being renewed.
#[cfg(target_os = "linux")]
fn renew_all(process: &Path, lapsed: Vec<(PathBuf, Access)>) -> io::Result<()> {
    use super::{guards::Identity, joining};

    let outside: Vec<Option<Identity>> = lapsed.iter().map(|(path, _)| Identity::of(path)).collect();
    joining::join(process)?;
    let mut result = Ok(());
    for (index, (path, access)) in lapsed.iter().enumerate() {
        // Otherwise something else still covers it, or it has changed again and will be noticed again.
        let is_exposed = outside[index].is_some() && Identity::of(path) == outside[index];
        if is_exposed && let Err(error) = renew(path, access, index) {
            result = Err(io::Error::other(format!("{}: {error}", path.display())));
        }
    }
    result
}

#[cfg(target_os = "linux")]
fn renew(path: &Path, access: &Access, index: usize) -> io::Result<()> {
    use std::{fs::File, io::Write};

    use super::joining;

    let cover_with = |text: &str| -> io::Result<()> {
        // The sandbox's /dev is its own, and is writable whatever its plan.
        let cover = PathBuf::from(format!("/dev/.drover-cover-{}-{index}", std::process::id()));
        let mut file = File::create_new(&cover)?;
        file.write_all(text.as_bytes())?;
        file.set_permissions(path.metadata()?.permissions())?;
        joining::bind(&cover, path)
    };
    match access {
        Access::Hidden if path.is_dir() => joining::mount_empty(path)?,
        Access::Hidden => cover_with("")?,
        Access::Text(text) => cover_with(text)?,
        _ => joining::bind(path, path)?,
    }
    joining::set_read_only(path, true)
}
