//! The engine has no current folder of the user's, so paths are made absolute here.

use std::{
    env,
    path::{self, Path, PathBuf},
};

use drover_protocol::{Problem, ProblemCode};

use crate::Result;

/// A shell leaves `~` alone inside quotes and after `=`.
pub fn expand(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

pub fn absolute(typed: &str) -> Result<String> {
    let unusable = |message: String, advice| Problem::new(ProblemCode::FolderUnusable, message, advice);
    if typed.trim().is_empty() {
        return Err(unusable("The path is empty.".to_owned(), "Give a path, or . for the current folder."));
    }
    let path = path::absolute(expand(Path::new(typed.trim_start()))).map_err(|error| {
        unusable(format!("The current folder cannot be read: {error}."), "Change to a folder that exists.")
    })?;
    path.into_os_string().into_string().map_err(|path| {
        unusable(format!("The path {} is not valid Unicode.", path.display()), "Rename the folder.")
    })
}

fn is_path(typed: &str) -> bool {
    typed.contains(path::is_separator) || matches!(typed.trim(), "." | ".." | "~")
}

/// A bare name stays one, so that it follows the PATH.
pub fn program(typed: &str) -> Result<String> {
    if is_path(typed) { absolute(typed) } else { Ok(typed.to_owned()) }
}

/// A project's name as it is, or its folder as a real path.
pub fn project(typed: String) -> Result<String> {
    if !is_path(&typed) {
        return Ok(typed);
    }
    let path = absolute(&typed)?;
    Ok(match dunce::canonicalize(&path) {
        Ok(real) => real.to_string_lossy().into_owned(),
        // A project's folder may be gone, and a name may hold a slash.
        Err(_) if typed.starts_with(['.', '~']) => path,
        Err(_) => typed,
    })
}
