use drover_protocol::{FindTask, GetChanges, HandOverConflict, MergeOutcome, MergeStyle, MergeTask, TaskId};

use super::{print_left_out, print_some, progress, short};
use crate::{
    Result,
    app::{App, Exit},
    input::text,
    output::{Line, Out, bad, dim, format},
};

const OUTPUT_LINES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// T-12 or 12; several are merged one after another
    #[arg(required = true, value_name = "TASK")]
    tasks: Vec<TaskId>,
    /// The commit message in place of the task's title, or - to read it from stdin
    #[arg(long, short, allow_hyphen_values = true)]
    message: Option<String>,
    /// Keep the agent's commits, under a merge commit
    #[arg(long)]
    no_squash: bool,
    /// A branch in place of the one that it started from
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    /// If it conflicts or fails the check, ask its agent to mend that
    #[arg(long)]
    hand_over: bool,
    /// Merge without the check
    #[arg(long)]
    force: bool,
    /// Merge without your commit hooks
    #[arg(long)]
    no_verify: bool,
}

pub fn run(app: &App, mut args: Args) -> Result<Exit> {
    args.message = args.message.map(text::or_stdin).transpose()?;
    app.each(&args.tasks, |task| merge(app, task, &args))
}

fn merge(app: &App, task: TaskId, args: &Args) -> Result<Exit> {
    let &Args { no_squash, hand_over, force, no_verify, .. } = args;
    let into = args.into.clone();
    let command = MergeTask {
        task,
        message: args.message.clone(),
        style: no_squash.then_some(MergeStyle::MergeCommit),
        into: into.clone(),
        reviewed: None,
        force: Some(force),
        skip_hooks: Some(no_verify),
    };
    let before = app.read(FindTask { task })?;
    let strong = Vec::from_iter(before.warnings.into_iter().filter(|warning| warning.strong));
    format::warnings(&Out::stderr(), "", &strong);
    let outcome = progress::shown(app, task, || app.change(command))?;
    let hand = || app.change(HandOverConflict { task, into: into.clone() });
    let (has_landed, handed_over) = match outcome {
        MergeOutcome::Merged { .. } | MergeOutcome::NothingToMerge => (true, false),
        // The engine hands an item back by itself.
        _ if before.is_item => (false, false),
        MergeOutcome::Conflict { .. } => (false, hand_over && !hand()?.is_empty()),
        MergeOutcome::CheckFailed { .. } => (false, hand_over && hand().map(|_| true)?),
    };
    let again = format!("drover merge {task}")
        + &into.as_ref().map(|into| format!(" --into {}", format::word(into))).unwrap_or_default();
    let own_base = || app.read(GetChanges { task, ..GetChanges::default() }).ok()?.folder?.base;
    let base = into.or_else(own_base).unwrap_or_else(|| "its base".to_owned());
    app.show(&outcome, |out| {
        match &outcome {
            MergeOutcome::Merged { commit, left_out } => {
                out.line(format::done(format!("Merged {task} into {base} as {}.", short(commit))));
                print_left_out(out, left_out);
            }
            MergeOutcome::NothingToMerge => {
                out.line(format::done(format!("{base} already has all of {task}'s work.")))
            }
            MergeOutcome::Conflict { paths } => {
                out.line(bad("✗ ") + format!("{task} conflicts with {base}, so nothing was merged:"));
                print_some(out, paths.iter().map(Line::from));
            }
            MergeOutcome::CheckFailed { command, output } => {
                out.line(
                    bad("✗ ")
                        + format!("The check fails on {task} together with {base}, so nothing was merged:"),
                );
                out.line(dim("  $ ") + command);
                let lines: Vec<_> = output.lines().collect();
                lines[lines.len().saturating_sub(OUTPUT_LINES_SHOWN)..]
                    .iter()
                    .for_each(|line| out.line(dim("  │ ") + *line));
            }
        }
        if before.is_item && !has_landed
            || before.batch.is_some_and(|progress| progress.open() > 0) && has_landed
        {
            app.read(FindTask { task }).iter().for_each(|task| format::standing(out, task));
        } else if handed_over {
            out.line(dim(format!("  Its agent is settling that. Next: drover wait {task}, then {again}")));
        } else if !has_landed {
            out.line(dim(format!("  To have its agent settle that: {again} --hand-over")));
            if matches!(outcome, MergeOutcome::CheckFailed { .. }) {
                out.line(dim(format!("  To merge it all the same: {again} --force")));
            }
        }
    })?;
    Ok(if has_landed || handed_over { Exit::Done } else { Exit::Failed })
}
