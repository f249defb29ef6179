//! Marking what has been reviewed.

use drover_protocol::{
    ChangedFile, FileVersion, GetChanges, MarkReviewed, MarkViewed, Problem, ProblemCode, TaskId, display,
};

use crate::{
    Result,
    app::{App, Exit},
    output::format,
};

#[derive(clap::Args)]
pub struct Args {
    /// T-12 or 12
    task: TaskId,
    /// Files or folders, with the paths that `drover diff` gives; with none, all of the work
    paths: Vec<String>,
    /// Take the marks away
    #[arg(long)]
    undo: bool,
}

fn is_within(file: &ChangedFile, typed: &str) -> bool {
    let typed = typed.trim().trim_start_matches("./").trim_end_matches('/');
    typed == "." || file.path.strip_prefix(typed).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn run(app: &App, Args { task, paths, undo }: Args) -> Result<Exit> {
    let mut changes = app.read(GetChanges { task, ..GetChanges::default() })?;
    if let Some(path) = paths.iter().find(|path| !changes.files.iter().any(|file| is_within(file, path))) {
        let message = format!("{task} has not changed “{}”.", display::excerpt(path, 200));
        let problem = Problem::new(ProblemCode::NotFound, message, "Name a file that it has changed.");
        return Err(problem.with_command(format!("drover diff {task} --stat")));
    }
    let mut files = Vec::new();
    for file in &mut changes.files {
        if paths.is_empty() || paths.iter().any(|path| is_within(file, path)) {
            file.viewed = !undo;
            files.push(FileVersion { path: file.path.clone(), version: file.version.clone() });
        }
    }
    app.change(MarkViewed { task, files, viewed: !undo })?;
    if let Some(comparison) = changes.comparison.filter(|_| paths.is_empty() && !undo) {
        app.change(MarkReviewed { task, comparison })?;
    }
    let viewed = changes.files.iter().filter(|file| file.viewed).count();
    let line =
        format!("You have viewed {viewed} of {task}'s {}.", display::count(changes.files.len(), "file"));
    app.show(&changes.files, |out| out.line(format::done(line)))
}
