use std::{env, path::Path};

use drover_protocol::{
    AddProject, ListProjects, MoveProject, Problem, ProblemCode, Project, RemoveProject, Scope, SetSetting,
    Setting, SettingKey, project_around,
};

use crate::{
    Result,
    app::{App, Exit},
    input::path,
    output::{Line, Out, Table, bold, dim, format, warn},
};

#[derive(clap::Subcommand)]
#[command(defer = true)]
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
    /// Let the repository's own agent hooks and MCP servers run
    Trust {
        /// Its name or folder, in place of the one that contains the current folder
        project: Option<String>,
    },
    /// Keep the repository's own agent hooks and MCP servers off, and stop asking
    #[command(alias = "untrust")]
    Distrust {
        /// Its name or folder, in place of the one that contains the current folder
        project: Option<String>,
    },
    /// Point a project at the folder that you have moved it to
    Move {
        /// Its name, or its old folder
        project: String,
        /// Its new folder
        path: String,
    },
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
            let message = format!("{} is the project {}.", format::path(&project.path), project.name);
            app.show(&project, |out| {
                out.line(format::done(message));
                mention_trust(out, &project);
            })
        }
        Command::Trust { project } => trust(app, project, true),
        Command::Distrust { project } => trust(app, project, false),
        Command::List => {
            let projects = app.read(ListProjects {})?;
            let rows = projects.iter().map(|project| {
                [
                    bold(&project.name),
                    project.open_tasks.to_string().into(),
                    Line::from(format::path(&project.path)),
                ]
            });
            let table = Table::new(["project", ">open tasks", "folder"]).uncut().rows(rows);
            app.show(&projects, |out| {
                table.print_or(out, "No projects yet. Add one with `drover project add PATH`.")
            })
        }
        Command::Move { project, path } => {
            let project =
                app.change(MoveProject { project: path::project(project)?, path: path::absolute(&path)? })?;
            let message = format!("{} is now at {}.", project.name, format::path(&project.path));
            app.show(&project, |out| out.line(format::done(message)))
        }
        Command::Remove { project } => {
            let project = app.change(RemoveProject { project: path::project(project)? })?;
            let message =
                format!("Removed {}. Its tasks are archived, and its folder is untouched.", project.name);
            app.show(&project, |out| out.line(format::done(message)))
        }
    }
}

/// The project that contains the current folder.
pub fn current(app: &App) -> Result<Option<Project>> {
    let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (folder, home) = (real(Path::new(&path::absolute(".")?)), real(&env::home_dir().unwrap_or_default()));
    let checkout = drover_service::checkout_of(&folder, Some(&home));
    Ok(project_around(app.read(ListProjects {})?, |project| &project.path, &folder, checkout, &home))
}

pub fn or_current(app: &App, typed: Option<String>, otherwise: &str) -> Result<String> {
    let outside = || Problem::new(ProblemCode::NotFound, "The current folder is in no project.", otherwise);
    typed.map_or_else(|| Ok(current(app)?.ok_or_else(outside)?.name), path::project)
}

pub fn set_trust(app: &App, project: String, trusted: bool) -> Result<Setting> {
    let value = Some(if trusted { "on" } else { "off" }.to_owned());
    app.change(SetSetting { key: SettingKey::TrustRepoConfig, value, scope: Scope::Project { project } })
}

fn trust(app: &App, typed: Option<String>, trusted: bool) -> Result<Exit> {
    let project = or_current(app, typed, "Name one, or add this folder with `drover project add .`.")?;
    let does = if trusted { "may run" } else { "are off" };
    let message = format!(
        "The agent hooks and MCP servers in {} {does}, from the next run on.",
        format::path(&project)
    );
    app.show(&set_trust(app, project, trusted)?, |out| out.line(format::done(message)))
}

pub fn trust_step(project: &Project) -> String {
    format!("drover project trust {0}, or drover project distrust {0}", format::word(&project.name))
}

pub fn mention_trust(out: &Out, project: &Project) {
    if project.trust_unanswered {
        out.line(warn("! ") + project.trust_message());
        out.line(dim(format!("  Next: {}", trust_step(project))));
    }
}
