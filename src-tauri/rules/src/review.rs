//! What makes up a task's work, what can be done with it, and how comments on it read.

use std::collections::BTreeSet;

use drover_protocol::{
    FolderKind, HOUR, LineComment, Millis, Moment, Problem, ReviewAction, TaskId, TaskKind, ToolKind,
    display,
    folder::{Span, Work},
};

use crate::text;

const SLUG_WORDS: usize = 5;
const SLUG_BYTES: usize = 40;
const QUOTE_CHARS: usize = 300;
const EDITS_MAX: usize = 200;
/// How the CLIs begin the names of Drover's tools, and of their own for planning.
const CHANGE_NO_FILE: [&str; 7] =
    ["mcp__drover__", "mcp_drover_", "drover_", "drover-", "drover.", "todowrite", "toolsearch"];

/// `random` keeps apart the tasks of two data folders that share a repository.
pub fn branch_name(task: TaskId, title: &str, random: &str) -> String {
    let title = text::search_key(title);
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug: String = words.take(SLUG_WORDS).flat_map(|word| [word, "-"]).collect();
    slug.truncate(slug.get(..SLUG_BYTES).map_or(slug.len(), |start| start.rfind('-').map_or(0, |at| at + 1)));
    format!("drover/{task}-{slug}{}", random.get(..4).unwrap_or(random))
}

/// How long a closed task's folder stays. A worktree's work lives on in its branch, but a scratch folder is
/// where the user looks for the result, unless it is only a trial's.
pub fn removal_delay(kind: FolderKind, task: TaskKind) -> Millis {
    if kind == FolderKind::Scratch && task != TaskKind::Trial { 7 * 24 * HOUR } else { 0 }
}

/// `settled` is whether the work has been merged or discarded.
pub fn actions(kind: FolderKind, in_repository: bool, settled: bool) -> Vec<ReviewAction> {
    match kind {
        _ if settled => Vec::new(),
        FolderKind::InPlace => Vec::from_iter(in_repository.then_some(ReviewAction::Commit)),
        FolderKind::Worktree => vec![ReviewAction::Merge, ReviewAction::PullRequest, ReviewAction::Discard],
        FolderKind::Scratch => vec![ReviewAction::Discard],
    }
}

/// One of a task's checkpoints of a folder.
#[derive(Debug, Clone)]
pub struct Mark {
    pub moment: Moment,
    pub snapshot: String,
    /// It is of a run that counts.
    pub counts: bool,
    /// The snapshot that was restored.
    pub restored: Option<String>,
    /// The files that its run edited, if it changed no others.
    pub edits: Option<BTreeSet<String>>,
}

/// Adds a tool call to the files that a run has edited. They become unknown with the first call that could have changed
/// any other, such as a command.
pub fn note_call(edits: &mut Option<BTreeSet<String>>, tool: ToolKind, name: &str, summary: &str) {
    let Some(paths) = edits else { return };
    let name = name.to_lowercase();
    let is_known = match tool {
        ToolKind::Read | ToolKind::Search | ToolKind::Fetch => true,
        ToolKind::Edit => {
            // Several paths are listed with commas, which one path may hold too.
            paths.extend(summary.split(", ").chain([summary]).map(str::to_owned));
            !summary.is_empty() && !summary.ends_with('…') && paths.len() <= EDITS_MAX
        }
        ToolKind::Other => CHANGE_NO_FILE.iter().any(|start| name.starts_with(start)),
        ToolKind::Command => false,
    };
    if !is_known {
        *edits = None;
    }
}

/// Tells the agent that the check has failed on its work once that was put on top of `branch`.
pub fn failed_merge_message(branch: &str, command: &str, output: &str) -> String {
    format!(
        "Your work could not be merged, as the check fails on it together with the latest {branch}. Your worktree now \
         holds both. Make the check pass.\n\n{}",
        display::fenced(&format!("$ {command}\n{output}"))
    )
}

/// Tells an item's agent that a hook has refused its commit.
pub fn refused_commit_message(problem: &Problem) -> String {
    format!(
        "Your work could not land, as one of the project's git hooks refused it. Mend what the hook reports. If it objects \
         to the commit's message, make a commit with a message that it accepts, with `--allow-empty` if need be, and Drover \
         will use that message.\n\n{}",
        display::fenced(&problem.message)
    )
}

/// A run's span ends at the next checkpoint, which is its own unless that could not be taken.
pub fn work(marks: &[Mark]) -> Work {
    let mut work = Work::default();
    for (at, mark) in marks.iter().enumerate() {
        if mark.moment == Moment::Before && mark.counts {
            let to = marks.get(at + 1).map(|next| next.snapshot.clone());
            work.spans.push(Span { from: mark.snapshot.clone(), to, edits: mark.edits.clone() });
            work.restored = None;
        }
        work.restored = mark.restored.clone().or(work.restored);
    }
    work
}

pub fn comments_message(comments: &[LineComment], note: &str) -> Result<String, Problem> {
    let mut parts = Vec::new();
    for LineComment { path, line, removed, quote, text } in comments {
        let mut place = display::excerpt(path, 1000);
        let text = text::prose("comment", text)?;
        if text.is_empty() || place.is_empty() {
            return Err(Problem::invalid(
                "A comment is empty, or names no file.",
                "Fill it in, or remove it.",
            ));
        }
        if let Some(line) = line {
            place += &format!(":{line}");
        }
        let side = if *removed == Some(true) { " (a line that you removed)" } else { "" };
        let quote = quote.as_ref().map(|quote| display::excerpt(quote, QUOTE_CHARS));
        let quote = quote.filter(|quote| !quote.is_empty()).map(|quote| display::fenced(&quote) + "\n");
        parts.push(format!("`{place}`{side}\n{}{text}", quote.unwrap_or_default()));
    }
    if !parts.is_empty() {
        parts.insert(0, "I have reviewed your changes. Act on each of these comments.".to_owned());
    }
    parts.extend(Some(text::prose("note", note)?).filter(|note| !note.is_empty()));
    Ok(parts.join("\n\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_title_gives_a_plain_branch_name() {
        let name = |title: &str| branch_name(TaskId(7), title, "a1b2c3");
        assert_eq!(name("Fix the café's ../login.lock, then more"), "drover/T-7-fix-the-cafe-s-login-a1b2");
        assert_eq!(name("日本語"), "drover/T-7-a1b2");
        assert_eq!(name(&format!("Read {}", "x".repeat(300))), "drover/T-7-read-a1b2");
    }

    #[test]
    fn edits_are_known_until_a_tool_could_have_changed_other_files() {
        let after = |tool, name| {
            let mut edits = Some(BTreeSet::new());
            note_call(&mut edits, ToolKind::Edit, "Write", "/a/b.txt");
            note_call(&mut edits, tool, name, "");
            edits.map(Vec::from_iter)
        };
        assert_eq!(after(ToolKind::Other, "mcp__drover__post"), Some(vec!["/a/b.txt".to_owned()]));
        for (tool, name) in [(ToolKind::Command, "Bash"), (ToolKind::Other, "Task"), (ToolKind::Edit, "edit")]
        {
            assert_eq!(after(tool, name), None, "{name}");
        }
    }

    #[test]
    fn work_is_the_runs_that_count_and_ends_at_a_later_restore() {
        let mark = |moment, snapshot: &str| Mark {
            moment,
            snapshot: snapshot.into(),
            counts: true,
            restored: None,
            edits: None,
        };
        let span =
            |from: &str, to: Option<&str>| Span { from: from.into(), to: to.map(Into::into), edits: None };
        let marks = [
            Mark { counts: false, ..mark(Moment::Before, "idle") },
            mark(Moment::Before, "a"),
            mark(Moment::After, "b"),
            Mark { restored: Some("a".into()), ..mark(Moment::Restore, "c") },
            mark(Moment::Before, "d"),
        ];
        assert_eq!(work(&marks[..4]), Work { spans: vec![span("a", Some("b"))], restored: Some("a".into()) });
        assert_eq!(work(&marks), Work { spans: vec![span("a", Some("b")), span("d", None)], restored: None });
    }
}
