//! Reads git's patch for one file.

use drover_protocol::{
    DiffLine, FileDiff, Hunk, LineKind,
    limits::{DIFF_BYTES, DIFF_LINES},
};

use crate::git::text;

pub(crate) fn parse_patch(patch: &[u8]) -> FileDiff {
    let mut diff = FileDiff { hunks: Vec::new(), binary: false, cut: patch.len() > DIFF_BYTES };
    let (mut old, mut new, mut count) = (0, 0, 0);
    for line in text(&patch[..patch.len().min(DIFF_BYTES)]).split_terminator('\n') {
        if count == DIFF_LINES && !line.starts_with('\\') {
            diff.cut = true;
            break;
        }
        if let Some(ranges) = line.strip_prefix("@@ ") {
            let start = |at| ranges.split(' ').nth(at)?.get(1..)?.split(',').next()?.parse::<u32>().ok();
            (old, new) = (start(0).unwrap_or(0), start(1).unwrap_or(0));
            diff.hunks.push(Hunk { header: line.into(), lines: Vec::new() });
            continue;
        }
        let Some(hunk) = diff.hunks.last_mut() else {
            diff.binary |= line.starts_with("Binary files ");
            continue;
        };
        let (kind, text) = match line.split_at_checked(1) {
            Some(("+", text)) => (LineKind::Added, text),
            Some(("-", text)) => (LineKind::Removed, text),
            Some((" ", text)) => (LineKind::Context, text),
            _ => {
                if let Some(last) = hunk.lines.last_mut() {
                    last.no_newline = true;
                }
                continue;
            }
        };
        let (old_number, new_number) =
            ((kind != LineKind::Added).then_some(old), (kind != LineKind::Removed).then_some(new));
        old += u32::from(old_number.is_some());
        new += u32::from(new_number.is_some());
        count += 1;
        hunk.lines.push(DiffLine { kind, old_number, new_number, text: text.into(), no_newline: false });
    }
    diff
}
