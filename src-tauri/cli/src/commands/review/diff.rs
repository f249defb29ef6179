use drover_protocol::{
    ChangedFile, Changes, Comparison, FileDiff, FileStatus, GetChanges, GetDiffs, LineKind, Problem,
    ReviewAction, TaskId, display,
};
use drover_service::Client;
use serde::Serialize;

use crate::{
    Result,
    app::{App, Exit},
    output::{JsonList, Line, Out, accent, bad, bold, dim, good, warn},
};

/// How many diffs are asked for at once.
const PAGE_FILES: usize = 5000;
const HALVED_FROM: usize = 200;
const FILES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// T-12 or 12
    task: TaskId,
    /// Only what this run changed, by its id or a unique prefix
    #[arg(long)]
    run: Option<String>,
    /// List the files, without their lines
    #[arg(long)]
    stat: bool,
    /// Only what has changed since you last sent comments or ran `drover viewed`
    #[arg(long, conflicts_with = "run")]
    since_review: bool,
    /// Leave out the files that you have marked as viewed
    #[arg(long)]
    unviewed: bool,
    /// The unchanged lines to show around each change, in place of 3
    #[arg(long, short = 'U', value_name = "LINES")]
    context: Option<u32>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    file: &'a ChangedFile,
    hunks: &'a [drover_protocol::Hunk],
    cut: bool,
}

pub fn run(app: &App, Args { task, run, stat, since_review, unviewed, context }: Args) -> Result<Exit> {
    let skip_counts = Some(!stat && !app.json);
    let mut changes =
        app.read(GetChanges { task, run, into: None, skip_counts, since_review: Some(since_review) })?;
    if since_review && changes.last_review.is_none() {
        Out::stderr()
            .line(warn(format!("{task} has no earlier review to compare with, so this is all of its work.")));
    }
    let listed = changes.files.len();
    changes.files.retain(|file| !(unviewed && file.viewed));
    if listed > changes.files.len() {
        Out::stderr().line(dim(format!(
            "Left out as viewed: {}.",
            display::count(listed - changes.files.len(), "file")
        )));
    }
    super::print_left_out(&Out::stderr(), &changes.left_out);
    if stat {
        return app.show(&changes.files, |out| print_summary(out, &changes, usize::MAX));
    }
    let (mut list, err) = (app.json.then(|| JsonList::new(&app.out)), Out::stderr());
    let mut files = &changes.files[..];
    while let Some(comparison) =
        changes.comparison.clone().filter(|_| !files.is_empty() && !app.out.is_closed())
    {
        let diffs = next_diffs(&app.client, &comparison, &files[..files.len().min(PAGE_FILES)], context)?;
        for (file, diff) in files.iter().zip(&diffs) {
            match &mut list {
                Some(list) => list.push(&Entry { file, hunks: &diff.hunks, cut: diff.cut }),
                None => app.out.at_once(|out| print_patch(out, file, diff)),
            }
            if diff.cut {
                err.line(warn(format!("The diff of {} is too long, and was cut.", file.path)));
            }
        }
        files = &files[diffs.len()..];
    }
    // Remarks go to stderr, so that stdout is a patch and nothing else.
    if changes.files.is_empty() && !app.json {
        print_summary(&err, &changes, 0);
    } else if changes.partial {
        err.line(warn(PARTIAL));
    }
    Ok(Exit::Done)
}

/// Returns the diffs of the first of `files`. Many are asked for in two halves at once, which takes half as long.
fn next_diffs(
    client: &Client,
    comparison: &Comparison,
    files: &[ChangedFile],
    context: Option<u32>,
) -> Result<Vec<FileDiff>> {
    let ask = |files: &[ChangedFile]| {
        client.ask(GetDiffs {
            comparison: comparison.clone(),
            files: files.iter().map(ChangedFile::name).collect(),
            context,
        })
    };
    if files.len() < HALVED_FROM {
        return ask(files);
    }
    let (first, second) = files.split_at(files.len() / 2);
    std::thread::scope(|scope| {
        let later = scope.spawn(|| ask(second));
        let mut diffs = ask(first)?;
        // A reply that ended early is followed by the rest of its own half.
        if diffs.len() == first.len() {
            diffs.extend(later.join().map_err(|_| Problem::internal("a diff was not read"))??);
        }
        Ok(diffs)
    })
}

const PARTIAL: &str = "Some runs have no checkpoints, so what they changed is not shown.";

/// Names at most `files_max` files.
pub fn print_files(out: &Out, files: &[ChangedFile], files_max: usize) {
    let width = files.iter().take(files_max).map(|file| name(file).width()).max().unwrap_or(0);
    for file in files.iter().take(files_max) {
        let mark = match file.status {
            FileStatus::Added => good("  A "),
            FileStatus::Modified => warn("  M "),
            FileStatus::Deleted => bad("  D "),
            FileStatus::Renamed => accent("  R "),
        };
        let notes = [(file.generated, "  generated"), (file.viewed, "  viewed")];
        let size = size(file)
            + dim(String::from_iter(notes.into_iter().filter_map(|(applies, note)| applies.then_some(note))));
        out.line(mark + name(file) + " ".repeat(width + 2 - name(file).width()) + size);
    }
    if files.len() > files_max {
        out.line(dim(format!("  and {} more", files.len() - files_max)));
    }
}

fn print_summary(out: &Out, changes: &Changes, files_max: usize) {
    let files = &changes.files;
    print_files(out, files, files_max);
    let total = |count: fn(&ChangedFile) -> u32| files.iter().map(count).fold(0, u32::saturating_add);
    if !files.is_empty() {
        let sum = counts(total(|file| file.added), total(|file| file.removed));
        out.line(Line::from(format!("{} changed, ", display::count(files.len(), "file"))) + sum);
    } else if !changes.partial {
        out.line("No file has changed.");
    }
    if changes.partial {
        out.line(warn(PARTIAL));
    }
}

/// The first of the files, and the commands that lead on from them.
pub fn print_overview(out: &Out, task: TaskId, changes: &Changes) {
    print_summary(out, changes, FILES_SHOWN);
    super::print_left_out(out, &changes.left_out);
    let commands = ["diff"].into_iter().chain(changes.actions.iter().copied().map(ReviewAction::code));
    let commands: Vec<_> = commands.map(|command| format!("drover {command} {task}")).collect();
    if !changes.files.is_empty() {
        out.line(dim(format!("  {}", commands.join(" · "))));
    }
}

fn name(file: &ChangedFile) -> Line {
    Line::from(file.old_path.as_ref().map(|old| format!("{old} → ")).unwrap_or_default()) + &file.path
}

pub fn size(file: &ChangedFile) -> Line {
    if file.binary { dim("binary") } else { counts(file.added, file.removed) }
}

pub fn counts(added: u32, removed: u32) -> Line {
    good(format!("+{added}")) + " " + bad(format!("-{removed}"))
}

/// A path as git writes it in a patch.
fn quoted(side: &str, path: &str) -> String {
    if !path.contains(|c: char| c.is_ascii_control() || c == '"' || c == '\\') {
        return format!("{side}{path}");
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{side}{}\"", String::from_iter(path.chars().map(escape)))
}

/// In git's format, so that `git apply` takes it.
fn print_patch(out: &Out, file: &ChangedFile, diff: &FileDiff) {
    let old_path = file.old_path.as_ref().unwrap_or(&file.path);
    let (old, new) = (quoted("a/", old_path), quoted("b/", &file.path));
    let mut head = vec![format!("diff --git {old} {new}")];
    match (&file.old_mode, &file.new_mode) {
        (None, Some(mode)) => head.push(format!("new file mode {mode}")),
        (Some(mode), None) => head.push(format!("deleted file mode {mode}")),
        (Some(was), Some(is)) if was != is => {
            head.extend([format!("old mode {was}"), format!("new mode {is}")])
        }
        _ => {}
    }
    if file.status == FileStatus::Renamed {
        head.extend(
            [quoted("", old_path), quoted("", &file.path)]
                .iter()
                .zip(["from", "to"])
                .map(|(path, way)| format!("rename {way} {path}")),
        );
    }
    let side = |name, absent| if file.status == absent { "/dev/null".to_owned() } else { name };
    let (old, new) = (side(old, FileStatus::Added), side(new, FileStatus::Deleted));
    if diff.binary {
        head.push(format!("Binary files {old} and {new} differ"));
    } else if !diff.hunks.is_empty() {
        head.extend([format!("--- {old}"), format!("+++ {new}")]);
    }
    head.into_iter().for_each(|line| out.line(bold(line)));
    for hunk in &diff.hunks {
        out.line(accent(&hunk.header));
        for line in &hunk.lines {
            let (sign, style): (_, fn(String) -> Line) = match line.kind {
                LineKind::Added => ('+', good),
                LineKind::Removed => ('-', bad),
                LineKind::Context => (' ', Line::from),
            };
            out.code(&format!("{sign}{}", line.text), style);
            if line.no_newline {
                out.line(dim("\\ No newline at end of file"));
            }
        }
    }
}
