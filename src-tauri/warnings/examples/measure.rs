//! Runs the rules on the last commits of a project, and prints the strong warnings and the share of commits with one.
//!
//! `cargo run -p drover-warnings --example measure -- GIT_DIR COUNT CHECK [SKIP]`. It leaves out merges, and the `SKIP`
//! newest commits. It only reads the repository, and never runs the check.

use std::collections::BTreeMap;
use std::error::Error;
use std::process::Command;

use drover_protocol::{ChangedFile, DiffLine, FileDiff, FileStatus, Hunk, LineKind};
use drover_warnings::{Change, Work};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [repository, count, check, rest @ ..] = arguments.as_slice() else {
        return Err("Usage: measure GIT_DIR COUNT CHECK [SKIP]".into());
    };
    let skip = rest.first().map_or("0", String::as_str);
    let list = git(
        repository,
        &["rev-list", "--no-merges", "--abbrev-commit", "-n", count, "--skip", skip, "HEAD"],
    )?;
    let commits: Vec<&str> = list.lines().collect();
    let mut flagged = 0;
    let mut commits_by_code = BTreeMap::new();
    for commit in &commits {
        let changes = changes(repository, commit)?;
        let read = |path: &str| git(repository, &["cat-file", "blob", &format!("{commit}:{path}")]).ok();
        let warnings = drover_warnings::find(&Work {
            changes: &changes,
            check: Some(check),
            check_folder: "",
            read: &read,
        });
        for of_code in warnings.chunk_by(|a, b| a.code == b.code) {
            *commits_by_code.entry(of_code[0].code.code()).or_insert(0) += 1;
        }
        if warnings.iter().any(|warning| warning.strong) {
            flagged += 1;
            print!("{}", git(repository, &["log", "-1", "--format=%h %s", commit])?);
            for warning in warnings.iter().filter(|warning| warning.strong) {
                println!("    {warning}");
            }
        }
    }
    let (Some(newest), Some(oldest)) = (commits.first(), commits.last()) else {
        return Err("No commits.".into());
    };
    println!("{flagged} of {} commits, from {oldest} to {newest}, have a strong warning.", commits.len());
    println!("Commits by code: {commits_by_code:?}");
    Ok(())
}

fn git(repository: &str, arguments: &[&str]) -> Result<String> {
    let output = Command::new("git")
        .args(["-C", repository, "-c", "core.quotePath=false"])
        .args(arguments)
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn changes(repository: &str, commit: &str) -> Result<Vec<Change>> {
    let patch = git(repository, &["diff-tree", "--root", "--no-commit-id", "-p", "-M", "-U3", commit])?;
    format!("\n{patch}").split("\ndiff --git ").skip(1).map(change).collect()
}

/// Reads one file's part of a patch.
fn change(patch: &str) -> Result<Change> {
    let mut parts = patch.split("\n@@ ");
    let head = parts.next().unwrap_or_default();
    let field = |name: &str| head.lines().find_map(|line| line.strip_prefix(name));
    let (_, path) =
        head.lines().next().and_then(|line| line.rsplit_once(" b/")).ok_or("A path cannot be read.")?;
    let old_path = field("rename from ").map(str::to_owned);
    let status = if field("new file").is_some() {
        FileStatus::Added
    } else if field("deleted file").is_some() {
        FileStatus::Deleted
    } else if old_path.is_some() {
        FileStatus::Renamed
    } else {
        FileStatus::Modified
    };
    let mut hunks = parts.map(hunk).collect::<Result<Vec<_>>>()?;
    let count =
        |kind| hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind == kind).count() as u32;
    let binary = field("Binary files").is_some();
    let file = ChangedFile {
        version: String::new(),
        viewed: false,
        generated: false,
        path: path.to_owned(),
        status,
        old_path,
        old_mode: None,
        new_mode: None,
        added: count(LineKind::Added),
        removed: count(LineKind::Removed),
        binary,
    };
    if !drover_warnings::is_worth_reading(&file) {
        hunks.clear();
    }
    Ok(Change { file, diff: FileDiff { hunks, binary, cut: false } })
}

fn hunk(text: &str) -> Result<Hunk> {
    let (header, body) = text.split_once('\n').ok_or("A hunk is empty.")?;
    let start = |index| {
        header.split(' ').nth(index).and_then(|range| range[1..].split(',').next()).unwrap_or_default()
    };
    let mut old_numbers = start(0).parse::<u32>()?..;
    let mut new_numbers = start(1).parse::<u32>()?..;
    let mut lines = Vec::new();
    for line in body.split('\n') {
        let kind = match line.bytes().next() {
            Some(b' ') => LineKind::Context,
            Some(b'+') => LineKind::Added,
            Some(b'-') => LineKind::Removed,
            _ => continue,
        };
        let old_number = if kind == LineKind::Added { None } else { old_numbers.next() };
        let new_number = if kind == LineKind::Removed { None } else { new_numbers.next() };
        lines.push(DiffLine { kind, old_number, new_number, text: line[1..].to_owned(), no_newline: false });
    }
    Ok(Hunk { header: format!("@@ {header}"), lines })
}
