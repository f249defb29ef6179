//! A whole comparison as one text of bounded size.

use drover_protocol::{ChangedFile, FileDiff, FileName, FileStatus, LineKind};

use crate::Result;

const FILES_LISTED: usize = 200;
const FILES_SHOWN: usize = 100;
/// A file gets this much however many others there are, for as long as the room lasts.
const FILE_BYTES_MIN: usize = 3000;

/// A list of `files`, and then about `bytes_max` of their diffs, which `diffs` reads. Empty if there are no files.
///
/// New files come last, as a reader can open them but cannot see what an old file has lost. Small diffs come first and
/// each gets a share of the room, so that a lock file cannot crowd out one changed line in a test.
pub fn summarise(
    mut files: Vec<ChangedFile>,
    diffs: impl FnOnce(&[FileName]) -> Result<Vec<FileDiff>>,
    bytes_max: usize,
) -> Result<String> {
    if files.is_empty() {
        return Ok(String::new());
    }
    files.sort_by_key(|file| (file.status == FileStatus::Added, file.added + file.removed));
    let mut text: String = files.iter().take(FILES_LISTED).map(list_line).collect();
    if files.len() > FILES_LISTED {
        text += &format!("[And {} more.]\n", files.len() - FILES_LISTED);
    }
    files.retain(|file| file.added + file.removed > 0);
    let diffs = diffs(&Vec::from_iter(files.iter().take(FILES_SHOWN).map(ChangedFile::name)))?;
    let (mut room, mut shown) = (bytes_max, 0);
    for (file, diff) in files.iter().zip(&diffs) {
        if room < FILE_BYTES_MIN {
            break;
        }
        let patch = patch(file, diff, (room / (diffs.len() - shown)).max(FILE_BYTES_MIN));
        room = room.saturating_sub(patch.len());
        shown += 1;
        text += &patch;
    }
    if shown < files.len() {
        text += &format!("\n[No room for the diffs of the last {} of the files.]", files.len() - shown);
    }
    Ok(text.trim_end().to_owned())
}

fn list_line(file: &ChangedFile) -> String {
    let from = file.old_path.as_ref().map(|old| format!(" from {old}")).unwrap_or_default();
    let size = if file.binary { "binary".to_owned() } else { format!("+{} -{}", file.added, file.removed) };
    format!("{}: {}{from}, {size}\n", file.path, file.status)
}

fn patch(file: &ChangedFile, diff: &FileDiff, bytes_max: usize) -> String {
    let mut text = format!("\n--- {}\n+++ {}\n", file.old_path.as_ref().unwrap_or(&file.path), file.path);
    for hunk in &diff.hunks {
        text += &format!("{}\n", hunk.header);
        for line in &hunk.lines {
            let mark = match line.kind {
                LineKind::Added => '+',
                LineKind::Removed => '-',
                LineKind::Context => ' ',
            };
            text += &format!("{mark}{}\n", line.text);
        }
    }
    if diff.cut || text.len() > bytes_max {
        text.truncate(text.floor_char_boundary(bytes_max));
        text += "\n[The rest of this file's diff is left out.]\n";
    }
    text
}
