//! Looking at a task's work, and keeping or undoing it.

pub mod diff;
pub mod disk;
pub mod keep;
pub mod publish;
pub mod restore;

use drover_protocol::display::short;
use drover_protocol::{LeftPath, LeftReason};

use crate::output::{Line, Out, dim};

/// How many paths a list shows. `--json` has them all.
const PATHS_SHOWN: usize = 30;

fn print_some(out: &Out, lines: impl ExactSizeIterator<Item = Line>) {
    let more = lines.len().saturating_sub(PATHS_SHOWN);
    lines.take(PATHS_SHOWN).for_each(|line| out.line(Line::from("  ") + line));
    if more > 0 {
        out.line(dim(format!("  and {more} more")));
    }
}

fn left(LeftPath { path, reason }: &LeftPath) -> Line {
    let why = match reason {
        LeftReason::Ignored => "ignored",
        LeftReason::IgnoredThen => "ignored at that checkpoint",
        LeftReason::Oversize => "too large for a checkpoint",
        LeftReason::Bulk => "more than a checkpoint takes",
        LeftReason::Unreadable => "cannot be read",
        LeftReason::Blocked => "something that must stay is in its place",
        LeftReason::Changed => "changed during the restore",
        LeftReason::UnsavedCommits => "holds commits that are nowhere else",
    };
    Line::from(path) + dim(format!(" ({why})"))
}
