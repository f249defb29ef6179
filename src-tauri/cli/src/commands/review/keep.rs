//! Commit, discard, or send it back with comments.

use drover_protocol::{
    CommitTask, DiscardTask, GetChanges, GetHistory, GetTask, HistoryKind, LineComment, Problem, ProblemCode,
    Removal, ReviewAction, SendComments, Task, TaskId, display,
};

use super::{left, print_left_out, print_some, progress, short};
use crate::{
    Result,
    app::{App, Exit},
    input::{confirm, text},
    output::{Line, Out, bold, dim, format, warn},
};

#[derive(clap::Args)]
pub struct CommitArgs {
    /// T-12 or 12
    task: TaskId,
    /// The commit message in place of the task's title, or - to read it from stdin
    #[arg(long, short, allow_hyphen_values = true)]
    message: Option<String>,
}

#[derive(clap::Args)]
pub struct CommentArgs {
    /// T-12 or 12
    task: TaskId,
    /// A place such as src/main.rs:12 or README.md, then what to say about it; may be repeated
    #[arg(required = true, num_args = 2.., value_names = ["PLACE", "TEXT"])]
    comments: Vec<String>,
}

pub fn commit(app: &App, CommitArgs { task, message }: CommitArgs) -> Result<Exit> {
    let message = message.map(text::or_stdin).transpose()?;
    // The hooks may take a while, and the user can stop it meanwhile. If it fails, the commit says why.
    let changes = app.read(GetChanges { task, ..GetChanges::default() }).unwrap_or_default();
    if !app.json && changes.actions.contains(&ReviewAction::Commit) {
        super::diff::print_files(&app.out, &changes.files, usize::MAX);
    }
    let outcome = app.change(CommitTask { task, message })?;
    app.show(&outcome, |out| {
        out.line(match &outcome.commit {
            Some(commit) => format::done(format!("Committed {task}'s files as {}.", short(commit))),
            None => format!("{task}'s files hold nothing to commit.").into(),
        });
        if !outcome.mixed.is_empty() {
            out.line(warn("These also hold edits of yours, which could not be told apart from the agent's:"));
            print_some(out, outcome.mixed.iter().map(Line::from));
        }
        print_left_out(out, &outcome.not_committed);
        if !outcome.left_out.is_empty() {
            out.line(warn("These are in a submodule or a nested repository. Commit them there:"));
            print_some(out, outcome.left_out.iter().map(Line::from));
        }
    })
}

pub fn discard(app: &App, task: TaskId, yes: bool) -> Result<Exit> {
    let (err, detail) = (Out::stderr(), app.read(GetTask { task })?);
    if !detail.dependants.is_empty() {
        err.line(warn(format!("These depend on {task}:")));
        let name = |later: &Task| {
            let landed = if later.prospect.has_landed() { "  (has landed)" } else { "" };
            format::heading(later) + dim(landed)
        };
        print_some(&err, detail.dependants.iter().map(name));
    }
    let discard = |yes| {
        progress::shown(app, detail.task.parent.filter(|_| detail.task.is_item).unwrap_or(task), || {
            app.change(DiscardTask { task, with_dependants: Some(yes) })
        })
    };
    let discarded = match discard(yes) {
        Err(problem) if problem.code == ProblemCode::HasDependants => {
            if !confirm(bold("Take out those that have landed too?"), "Nothing was taken out")? {
                return Ok(Exit::Failed);
            }
            discard(true)?
        }
        discarded => discarded?,
    };
    // A batch has no checkpoint, and its history says how to bring its branch back.
    let history =
        if detail.task.batch.is_some() { app.read(GetHistory { task, after: None })? } else { Vec::new() };
    let way_back = history.into_iter().rfind(|event| event.kind == HistoryKind::Files);
    app.show(&discarded, |out| match &discarded.outcome {
        Removal::Removed => {
            out.line(format::done(format!("Discarded {task}'s work, and cancelled it.")));
            way_back.iter().for_each(|event| out.line(dim(format!("  {}", event.message))));
            if let Some(undo) = &discarded.undo {
                out.line(dim(format!("  To undo it: drover restore {}", short(undo))));
            }
        }
        Removal::Kept { unsaved } => {
            out.line(
                warn("! ") + format!("{task} is cancelled, but its folder is kept. Removing it could lose:"),
            );
            print_some(out, unsaved.iter().map(left));
            out.line(dim(format!(
                "  Move or delete them, then discard it again. `drover status {task}` names the folder."
            )));
        }
    })?;
    Ok(if discarded.outcome == Removal::Removed { Exit::Done } else { Exit::Failed })
}

pub fn comment(app: &App, CommentArgs { task, comments }: CommentArgs) -> Result<Exit> {
    let (pairs, rest) = comments.as_chunks();
    if let Some(place) = rest.first() {
        let message = format!("Nothing is said about “{}”.", display::excerpt(place, 60));
        return Err(Problem::invalid(message, "Follow each place with its comment, in quotes."));
    }
    let comment = |[place, text]: &[String; 2]| {
        let numbered =
            place.trim().rsplit_once(':').and_then(|(path, line)| Some((path, Some(line.parse().ok()?))));
        let (path, line) = numbered.unwrap_or((place, None));
        LineComment { path: path.to_owned(), line, removed: None, quote: None, text: text.clone() }
    };
    // Comments are worth sending even if the files cannot be read just now.
    let changes = app.read(GetChanges { task, skip_counts: Some(true), ..GetChanges::default() });
    let reviewed = changes.ok().and_then(|changes| changes.comparison);
    let post = app.change(SendComments {
        task,
        comments: pairs.iter().map(comment).collect(),
        note: None,
        reviewed,
    })?;
    let comments = display::count(pairs.len(), "comment");
    app.show(&post, |out| out.line(format::done(format!("Sent {comments} to {task}, as one message."))))
}
