//! Looking at a task's work, and keeping or undoing it.

pub mod check;
pub mod compare;
pub mod diff;
pub mod disk;
pub mod keep;
pub mod merge;
mod progress;
pub mod publish;
pub mod restore;
pub mod viewed;

use drover_protocol::LeftPath;
use drover_protocol::display::short;

use crate::output::{Line, Out, dim, warn};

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
    Line::from(path) + dim(format!(" ({})", reason.words()))
}

/// Names the files that have changed, but are no part of the work.
fn print_left_out(out: &Out, paths: &[LeftPath]) {
    if !paths.is_empty() {
        out.line(warn("Left out:"));
        print_some(out, paths.iter().map(left));
    }
}
