//! Reads what a repository holds for agent CLIs. Most of them stop reading its instructions once they are
//! told to ignore its settings, so Drover passes those on itself.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use drover_protocol::limits;

/// From the repository's root down to `folder`. Outside a repository, `folder` alone.
pub fn folders(folder: &Path) -> Vec<&Path> {
    let depth = folder.ancestors().position(|ancestor| ancestor.join(".git").exists()).unwrap_or(0);
    let mut folders: Vec<_> = folder.ancestors().take(depth + 1).collect();
    folders.reverse();
    folders
}

/// One file for each of those folders: the first of a CLI's `own` names, or else another CLI's.
pub fn instruction_files(folder: &Path, own: &[&str]) -> Vec<PathBuf> {
    let names = || own.iter().chain(&["AGENTS.md", "CLAUDE.md"]);
    let first = |folder: &Path| names().map(|name| folder.join(name)).find(|path| path.is_file());
    folders(folder).into_iter().filter_map(first).collect()
}

/// Adds the instruction files to `brief`, but for the CLI's `own` if it `reads` those itself.
pub fn add_instructions(brief: &mut String, folder: &Path, own: &[&str], reads: bool) {
    for path in instruction_files(folder, own) {
        let is_read = reads && own.iter().any(|name| path.ends_with(name));
        if !is_read && let Some(text) = read(&path) {
            *brief += &format!("\n\nThe project's instructions, from {}:\n\n{text}", path.display());
        }
    }
}

/// The start of a regular file: opening a pipe would block.
pub fn read(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    let file = path.is_file().then(|| File::open(path).ok())??;
    file.take(limits::TEXT_BYTES as u64).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}
