//! Finds and reads the CLIs' settings. A file that is there but cannot be read is an error, as it may hold rules.
//!
//! Many of these files come from a repository that nobody has trusted, so their size, depth and number are bounded.

pub mod folder;
pub mod front_matter;
mod ordered;

use std::{
    fmt::Display,
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use drover_protocol::{FailureReason, session::Failure};
pub use ordered::OrderedJson;
use serde_json::Value;

use crate::adapter::Env;

const FILE_BYTES_MAX: u64 = 16 << 20;
/// How deep values may be nested. The parsers have no limit of their own, and could use up the stack.
const DEPTH_MAX: usize = 64;

/// A variable's value as a path, unless it is unset or empty.
pub fn path_in(env: &Env, variable: &str) -> Option<PathBuf> {
    env.get(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The home folder that these variables name.
pub fn home_in(env: &Env) -> Option<PathBuf> {
    let names = if cfg!(windows) { ["USERPROFILE", "HOME"] } else { ["HOME", "USERPROFILE"] };
    names.into_iter().find_map(|name| path_in(env, name))
}

/// The home folder as a CLI with these variables will see it. Unit tests must not meet the developer's own settings.
pub fn home(env: &Env) -> Option<PathBuf> {
    home_in(env).or_else(|| std::env::home_dir().filter(|_| !cfg!(test)))
}

/// The values of a flag among the user's own arguments, given as `--flag=a,b` or `--flag a`.
pub fn flag_values<'a>(args: &'a [String], flag: &str) -> Vec<&'a str> {
    let value = |(index, arg): (usize, &'a String)| match arg.strip_prefix(flag)? {
        "" => args.get(index + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    };
    args.iter().enumerate().filter_map(value).flat_map(|list| list.split(',')).map(str::trim).collect()
}

pub fn unreadable(place: impl Display, cause: impl Display) -> Failure {
    let cause = cause.to_string();
    let words = format!(
        "Drover cannot read {place}, which may hold rules that it must keep: {}. Correct it or remove it.",
        cause.trim().trim_end_matches('.')
    );
    Failure::new(FailureReason::Config, words)
}

fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>, Failure> {
    let bytes = match fs::metadata(path) {
        Err(error) if is_missing(&error) => return Ok(None),
        // Opening a pipe would block.
        Ok(file) if !file.is_file() => return Ok(None),
        Ok(file) if file.len() > FILE_BYTES_MAX => Err(ErrorKind::FileTooLarge.into()),
        _ => fs::read(path),
    };
    bytes.map(Some).map_err(|error| unreadable(path.display(), error))
}

/// `None` if there is no such file. Bytes that are not UTF-8 are replaced, as in the CLIs that are written in
/// JavaScript.
pub fn read_text(path: &Path) -> Result<Option<String>, Failure> {
    Ok(read_bytes(path)?.map(|bytes| without_bom(&String::from_utf8_lossy(&bytes))))
}

/// For a format that must be UTF-8. Empty if there is no such file.
pub fn read_utf8(path: &Path) -> Result<String, Failure> {
    let bytes = read_bytes(path)?.unwrap_or_default();
    str::from_utf8(&bytes).map(without_bom).map_err(|error| unreadable(path.display(), error))
}

fn without_bom(text: &str) -> String {
    text.trim_start_matches('\u{feff}').to_owned()
}

/// Takes comments and trailing commas. `Null` if there is no such file.
pub fn read_json(path: &Path) -> Result<Value, Failure> {
    let Some(text) = read_text(path)? else { return Ok(Value::Null) };
    Ok(OrderedJson::parse(&text, path.display())?.to_value())
}

/// An empty table if there is no such file.
pub fn read_toml(path: &Path) -> Result<Value, Failure> {
    toml::from_str(&read_utf8(path)?).map_err(|error| unreadable(path.display(), error))
}
