//! Commit, merge, discard, or send it back with comments.

use drover_protocol::{
    CommitTask, DiscardTask, GetChanges, HandOverConflict, LineComment, MergeOutcome, MergeStyle, MergeTask,
    Problem, Removal, SendComments, TaskId, display,
};

use super::{left, print_some, short};
use crate::{
    Result,
    app::{App, Exit},
    input::text,
    output::{Line, bad, dim, format, warn},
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
pub struct MergeArgs {
    #[command(flatten)]
    commit: CommitArgs,
    /// Keep the agent's commits, under a merge commit
    #[arg(long)]
    no_squash: bool,
    /// A branch in place of the one that it started from
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    /// If it conflicts, ask its agent to settle that
    #[arg(long)]
    hand_over: bool,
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
    let outcome = app.change(CommitTask { task, message: message.map(text::or_stdin).transpose()? })?;
    app.show(&outcome, |out| {
        out.line(match &outcome.commit {
            Some(commit) => format::done(format!("Committed {task}'s files as {}.", short(commit))),
            None => format!("{task}'s files hold nothing to commit.").into(),
        });
        if !outcome.left_out.is_empty() {
            out.line(warn("These are in a submodule or a nested repository. Commit them there:"));
            print_some(out, outcome.left_out.iter().map(Line::from));
        }
    })
}

pub fn merge(app: &App, MergeArgs { commit, no_squash, into, hand_over }: MergeArgs) -> Result<Exit> {
    let (task, message) = (commit.task, commit.message.map(text::or_stdin).transpose()?);
    let outcome =
        app.change(MergeTask { task, message, style: no_squash.then_some(MergeStyle::MergeCommit), into })?;
    let conflicts = matches!(outcome, MergeOutcome::Conflict { .. });
    let handed_over = conflicts && hand_over && !app.change(HandOverConflict { task })?.is_empty();
    let folder = app.read(GetChanges { task, run: None }).ok().and_then(|changes| changes.folder);
    let base = folder.and_then(|folder| folder.base).unwrap_or_else(|| "its base".to_owned());
    app.show(&outcome, |out| match &outcome {
        MergeOutcome::Merged { commit } => {
            out.line(format::done(format!("Merged {task} into {base} as {}.", short(commit))));
        }
        MergeOutcome::NothingToMerge => {
            out.line(format::done(format!("{base} already has all of {task}'s work.")))
        }
        MergeOutcome::Conflict { paths } => {
            out.line(bad("✗ ") + format!("{task} conflicts with {base}, so nothing was merged:"));
            print_some(out, paths.iter().map(Line::from));
            out.line(dim(match handed_over {
                true => format!(
                    "  Its agent is settling that. Next: drover wait {task}, then drover merge {task}"
                ),
                false => format!("  To have its agent settle that: drover merge {task} --hand-over"),
            }));
        }
    })?;
    Ok(if conflicts && !handed_over { Exit::Failed } else { Exit::Done })
}

pub fn discard(app: &App, task: TaskId) -> Result<Exit> {
    let discarded = app.change(DiscardTask { task })?;
    app.show(&discarded, |out| match &discarded.outcome {
        Removal::Removed => {
            out.line(format::done(format!("Discarded {task}'s work, and cancelled it.")));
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
    let post =
        app.change(SendComments { task, comments: pairs.iter().map(comment).collect(), note: None })?;
    let comments = display::count(pairs.len(), "comment");
    app.show(&post, |out| out.line(format::done(format!("Sent {comments} to {task}, as one message."))))
}
