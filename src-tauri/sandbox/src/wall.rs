//! Recognises, in what a command has printed, that the sandbox has stopped it.
//!
//! The system gives no other sign. So a line counts only if it has an error's words and names a path that the plan really
//! keeps from the run.

use std::path::{Component, Path, PathBuf};

use crate::{Access, Plan, plan::real_path};

const CANNOT_WRITE: [&str; 5] =
    ["read-only file system", "erofs", "resource busy", "ebusy", "read-only filesystem"];
/// Seatbelt has one error for whatever it denies.
const SEATBELT_DENIES: [&str; 2] = ["operation not permitted", "eperm"];
const CANNOT_FIND: [&str; 10] = [
    "no such file",
    "enoent",
    "not found",
    "does not exist",
    "denied",
    "eacces",
    "refused",
    "connect",
    "unable to",
    "could not",
];
/// What tools say, without a path, when they lack the credentials in this file or folder under the home folder.
const SIGNED_OUT: [(&str, &str); 7] = [
    ("permission denied (publickey", ".ssh"),
    ("host key verification failed", ".ssh"),
    ("could not read username", ".git-credentials"),
    ("gh auth login", ".config/gh"),
    ("unable to locate credentials", ".aws"),
    ("localhost:8080 was refused", ".kube"),
    ("no secret key", ".gnupg"),
];
/// The folders under the home folder in which every program has its own.
const SHARED_FOLDERS: [&str; 5] = ["", ".config", ".local", ".local/share", ".local/state"];
/// Some tools name the path this many lines before the error.
const LINES_BACK: usize = 4;
/// Errors come last, and a longer line is no error message.
const LINES_MAX: usize = 400;
const LINE_BYTES_MAX: usize = 2000;
const HOW_TO_ASK: &str = "Do not work around it. If the task needs this, call Drover's tool `request_approval` with the \
    exact command as its action, and then run that command again. Once approved, it runs outside the sandbox.";

#[derive(Debug, PartialEq)]
pub enum Wall {
    ReadOnly(PathBuf),
    Hidden(PathBuf),
}

pub fn find(output: &str, plan: &Plan) -> Option<Wall> {
    let lines: Vec<&str> =
        output.lines().rev().take(LINES_MAX).filter(|line| line.len() <= LINE_BYTES_MAX).collect();
    for (index, line) in lines.iter().enumerate() {
        let lower = line.to_lowercase();
        let says = |words: &[&str]| words.iter().any(|words| lower.contains(words));
        if says(&CANNOT_WRITE) || cfg!(target_os = "macos") && says(&SEATBELT_DENIES) {
            let mut named = lines[index..].iter().take(1 + LINES_BACK).flat_map(|line| paths_in(line, plan));
            if let Some(wall) = named.find_map(|path| hidden(&path, plan).or_else(|| read_only(path, plan))) {
                return Some(wall);
            }
        } else if let Some((_, path)) = SIGNED_OUT.iter().find(|(words, _)| lower.contains(words))
            && let Some(wall) = hidden(&real_path(&plan.home.join(path)), plan)
        {
            return Some(wall);
        } else if says(&CANNOT_FIND)
            && let Some(wall) = paths_in(line, plan).find_map(|path| hidden(&path, plan))
        {
            return Some(wall);
        }
    }
    None
}

/// Returns what the agent should be told after a command has printed this, if it has met the wall.
pub fn note(output: &str, plan: &Plan) -> Option<String> {
    let what = match find(output, plan)? {
        Wall::ReadOnly(path) => format!("{} is read-only", path.display()),
        Wall::Hidden(path) => format!("{} is hidden", path.display()),
    };
    Some(format!("Drover: this ran in a sandbox, where {what}. {HOW_TO_ASK}"))
}

pub(crate) fn thrown_away(path: &Path) -> String {
    format!(
        "Drover: this ran in a sandbox, so {} will be thrown away with the run. {HOW_TO_ASK}",
        path.display()
    )
}

impl Wall {
    /// Returns what the user would have to open, as they would type it. For a file that is still to be made, that is the
    /// folder around it, unless that holds much else, as the home folder does.
    pub fn opening(&self, plan: &Plan) -> String {
        let (Self::ReadOnly(path) | Self::Hidden(path)) = self;
        let is_too_wide = |folder: &Path| {
            plan.folder.starts_with(folder)
                || SHARED_FOLDERS.iter().any(|shared| folder == plan.home.join(shared))
        };
        let is_enough = |path: &&Path| path.exists() || path.parent().is_some_and(is_too_wide);
        let path = path.ancestors().find(is_enough).filter(|found| found.parent().is_some()).unwrap_or(path);
        match path.strip_prefix(&plan.home) {
            Ok(rest) => format!("~/{}", rest.display()),
            Err(_) => path.display().to_string(),
        }
    }
}

fn hidden(path: &Path, plan: &Plan) -> Option<Wall> {
    let (place, access) = plan.place_of(path);
    (*access == Access::Hidden && !place.starts_with(&plan.data)).then(|| Wall::Hidden(place.into()))
}

fn read_only(path: PathBuf, plan: &Plan) -> Option<Wall> {
    // A message often starts with the program that prints it.
    let is_program = path.is_file() && path.parent().is_some_and(|folder| folder.ends_with("bin"));
    (plan.is_read_only(&path) && !is_program && path.parent().is_some()).then_some(Wall::ReadOnly(path))
}

/// Reads each quoted text and each word of a line as a path, the last first.
fn paths_in<'a>(line: &'a str, plan: &'a Plan) -> impl Iterator<Item = PathBuf> + 'a {
    const QUOTES: [char; 5] = ['\'', '"', '`', '‘', '’'];
    let quoted: Vec<&str> = line.split(QUOTES).skip(1).step_by(2).collect();
    let words = line.rsplit(|c: char| c.is_whitespace() || QUOTES.contains(&c) || "()[],;".contains(c));
    let texts = quoted.into_iter().rev().chain(words).map(|text| text.trim_start_matches("unix://"));
    texts.map(|text| text.trim_end_matches([':', '.'])).filter(|text| !text.is_empty()).filter_map(|text| {
        let path =
            text.strip_prefix("~/").map_or_else(|| plan.folder.join(text), |rest| plan.home.join(rest));
        // In a folder that is read-only, any word would pass for a file.
        let is_path = text.contains('/') || path.exists();
        Some(real_path(&path))
            .filter(|path| is_path && !path.components().any(|part| part == Component::ParentDir))
    })
}
