use drover_protocol::{AddProject, ListProjects, RemoveProject};

use crate::{
    Result,
    app::{App, Exit},
    input::path,
    output::{Line, Table, bold, looks},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a folder a project
    Add {
        /// The folder, git or not
        path: String,
        /// A name in place of the folder's
        #[arg(long)]
        name: Option<String>,
    },
    /// List the projects
    #[command(alias = "ls")]
    List,
    /// Forget a project and archive its tasks; the folder is not touched
    Remove {
        /// Its name or folder
        project: String,
    },
}

pub fn run(app: &App, command: Command) -> Result<Exit> {
    match command {
        Command::Add { path, name } => {
            let project = app.change(AddProject { path: path::absolute(&path)?, name })?;
            let message = format!("{} is the project {}.", looks::path(&project.path), project.name);
            app.show(&project, |out| out.line(looks::done(message)))
        }
        Command::List => {
            let projects = app.read(ListProjects {})?;
            let rows = projects.iter().map(|project| {
                [
                    bold(&project.name),
                    project.open_tasks.to_string().into(),
                    Line::from(looks::path(&project.path)),
                ]
            });
            let table = Table::new(["project", ">open tasks", "folder"]).uncut().rows(rows);
            app.show(&projects, |out| {
                table.print_or(out, "No projects yet. Add one with `drover project add PATH`.")
            })
        }
        Command::Remove { project } => {
            let project = app.change(RemoveProject { project: path::project(project)? })?;
            let message =
                format!("Removed {}. Its tasks are archived, and its folder is untouched.", project.name);
            app.show(&project, |out| out.line(looks::done(message)))
        }
    }
}
