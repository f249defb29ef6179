//! What each program does with its arguments.

mod builds;
mod cloud;
mod code;
mod connections;
mod containers;
mod databases;
mod files;
mod find;
mod git;
mod interpreters;
mod named;
mod network;
mod packages;
mod readers;
mod scripts;
mod sql;
mod system;
mod wrappers;

use std::{collections::HashMap, sync::LazyLock};

pub use self::{
    readers::printf,
    sql::{Effect, sql},
};
use crate::{call::Call, text::among};

type Judge = fn(&mut Call);
/// Names separated by white space, and what judges them.
type Programs = &'static [(&'static str, Judge)];

const FAMILIES: &[Programs] = &[
    builds::PROGRAMS,
    cloud::PROGRAMS,
    connections::PROGRAMS,
    containers::PROGRAMS,
    databases::PROGRAMS,
    files::PROGRAMS,
    find::PROGRAMS,
    git::PROGRAMS,
    interpreters::PROGRAMS,
    network::PROGRAMS,
    packages::PROGRAMS,
    readers::PROGRAMS,
    scripts::PROGRAMS,
    system::PROGRAMS,
    wrappers::PROGRAMS,
];

static KNOWN: LazyLock<HashMap<&str, Judge>> = LazyLock::new(|| {
    let rows = FAMILIES.iter().copied().flatten();
    rows.flat_map(|(names, judge)| names.split_ascii_whitespace().map(|name| (name, *judge))).collect()
});

fn find_judge(name: &str) -> Option<Judge> {
    let name = name.trim_end_matches(".exe");
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c));
    // Each file system has its own, such as `mkfs.ext4`.
    let name = if name.starts_with("mkfs.") { "mkfs" } else { name };
    KNOWN.get(name).or_else(|| KNOWN.get(unversioned)).copied()
}

pub fn is_known(name: &str) -> bool {
    find_judge(name).is_some()
}

pub fn judge(call: &mut Call) {
    if call.path.contains('/') && scripts::run_if_written(call) {
        return;
    }
    match find_judge(call.name) {
        Some(_) if matches!(call.words, [only] if among(only, "--version --help")) => call.changes_nothing(),
        Some(judge) => judge(call),
        None if call.path.contains('/') => scripts::run_file(call, call.path, call.words),
        None => named::unknown(call),
    }
}
