use drover_protocol::{
    Checkpoint, LeftReason, ListCheckpoints, Moment, PreviewRestore, RefOutcome, RestoreCheckpoint,
    RestorePreview, TaskId, display,
};

use super::{left, print_some, short};
use crate::{
    Result,
    app::{App, Exit},
    input::confirm,
    output::{Line, Out, Table, bad, bold, dim, format, warn},
};

#[derive(clap::Args)]
pub struct Args {
    /// Its id or a unique prefix
    checkpoint: String,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    /// Only show what it would change
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

pub fn list(app: &App, task: TaskId) -> Result<Exit> {
    let checkpoints = app.read(ListCheckpoints { task })?;
    let rows = checkpoints.iter().map(|checkpoint| {
        [
            bold(short(&checkpoint.id)),
            Line::from(format::clock(checkpoint.at)),
            Line::from(checkpoint.moment.code()),
            format::or_dash(checkpoint.run.as_ref().map(|run| run.short())),
            Line::from(note(checkpoint)),
        ]
    });
    app.show(&checkpoints, |out| {
        Table::new(["checkpoint", "taken", "moment", "run", ""]).rows(rows).print_or(out, "No checkpoints.");
    })
}

fn note(checkpoint: &Checkpoint) -> String {
    let what = match (checkpoint.moment, &checkpoint.restored) {
        (Moment::Restore, Some(restored)) => Some(format!("undoes the restore of {}", short(restored))),
        (Moment::Restore, None) => Some("undoes a restore".to_owned()),
        (Moment::Removal, _) => Some("the folder as it was left".to_owned()),
        _ => checkpoint
            .files_changed
            .map(|files| format!("{} changed", display::count(files as usize, "file"))),
    };
    let skipped = Vec::from_iter(checkpoint.skipped.iter().map(|left| left.path.as_str())).join(", ");
    let skipped = (!skipped.is_empty()).then(|| format!("does not hold {}", display::excerpt(&skipped, 100)));
    Vec::from_iter(what.into_iter().chain(skipped)).join("; ")
}

pub fn run(app: &App, Args { checkpoint, yes, dry_run }: Args) -> Result<Exit> {
    if !yes {
        let preview = app.read(PreviewRestore { checkpoint: checkpoint.clone() })?;
        if dry_run {
            return app.show(&preview, |out| print_plan(out, &preview));
        }
        print_plan(&Out::stderr(), &preview);
        if !confirm(bold("Restore?") + " It can be undone.", "Nothing was restored")? {
            return Ok(Exit::Failed);
        }
    }
    let restored = app.change(RestoreCheckpoint { checkpoint })?;
    app.show(&restored, |out| {
        if yes {
            print_plan(out, &restored.done);
        }
        let (write, delete) = (display::count(restored.done.write.len(), "file"), restored.done.delete.len());
        let recovered = match restored.done.refs.iter().filter(|one| one.outcome != RefOutcome::Left).count()
        {
            0 => String::new(),
            refs => format!(", {} recovered", display::count(refs, "git ref")),
        };
        out.line(format::done(format!("Restored: {write} written, {delete} deleted{recovered}.")));
        out.line(dim(format!("  To undo it: drover restore {}", short(&restored.undo))));
    })
}

fn print_plan(out: &Out, plan: &RestorePreview) {
    print_some(out, plan.write.iter().map(|path| warn("write   ") + path));
    print_some(out, plan.delete.iter().map(|path| bad("delete  ") + path));
    print_some(out, plan.repaired.iter().map(|path| warn("repair  ") + path));
    print_some(
        out,
        plan.refs.iter().map(|one| match one.outcome {
            RefOutcome::Left => dim("leave   ") + &one.message,
            _ => warn("recover ") + &one.message,
        }),
    );
    // Ignored files are no surprise, so they must not crowd out the others.
    let mut stay: Vec<_> = plan.left.iter().collect();
    stay.sort_by_key(|path| path.reason == LeftReason::Ignored);
    print_some(out, stay.into_iter().map(|path| dim("leave   ") + left(path)));
    if plan.write.is_empty() && plan.delete.is_empty() {
        out.line("No file needs to change.");
    }
}
