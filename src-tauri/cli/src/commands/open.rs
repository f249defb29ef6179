//! Opens a task's folder, or a file in it, in one of the user's own programs.

use std::path::Path;

use drover_protocol::{ProblemCode, TaskId};
use drover_service::open::{self, Opening, Place, Tool};

use crate::{
    Result,
    app::{App, Exit},
    follow,
    input::{keyboard, path},
    output::format,
};

#[derive(clap::Args)]
pub struct Args {
    /// T-12 or 12
    task: TaskId,
    /// A file in the task's folder, as `drover diff` names it, such as src/main.rs or src/main.rs:12
    #[arg(value_name = "FILE[:LINE]")]
    file: Option<String>,
    /// Open a new terminal in that folder instead
    #[arg(long, conflicts_with = "file_manager")]
    terminal: bool,
    /// Show that folder in the file manager instead
    #[arg(long)]
    file_manager: bool,
}

pub fn run(app: &App, Args { task, file, terminal, file_manager }: Args) -> Result<Exit> {
    let folder = Place::of(&app.client, task)?;
    let place = match file {
        Some(typed) => find(&folder, &typed)?,
        None => folder,
    };
    let tool = match (terminal, file_manager) {
        (true, _) => Tool::Terminal,
        (_, true) => Tool::FileManager,
        _ => Tool::Editor,
    };
    let Opening { program, uses_terminal } = open::plan(&app.client, &place, tool, keyboard::is_attended())?;
    if uses_terminal {
        follow::pass_interrupts()?;
        let status = program.command().status().map_err(|error| program.did_not_start(error))?;
        program.ended(status.code(), &[])?;
    } else {
        program.start()?;
    }
    let opened = if tool == Tool::Editor { &place.path } else { place.nearest_folder() };
    app.show(&place, |out| {
        out.line(format::done(format!("Opened {}.", format::path(&opened.to_string_lossy()))))
    })
}

/// A file whose name really ends like a line number wins. A column after the line, as compilers print it, is
/// left out.
fn find(folder: &Place, typed: &str) -> Result<Place> {
    let inside = |name: &str, line| folder.inside(&path::expand(Path::new(name)), line);
    let mut found = inside(typed, None);
    let mut name = typed.trim().trim_end_matches(':');
    while found.as_ref().is_err_and(|problem| problem.code == ProblemCode::NotFound)
        && let Some((before, number)) = name.rsplit_once(':')
        && let Ok(line) = number.parse()
    {
        found = inside(before, Some(line));
        name = before;
    }
    found
}
