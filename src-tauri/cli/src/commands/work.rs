//! What `run`, `batch`, `task add` and `automation add` have in common.

use std::path::PathBuf;

use drover_protocol::{
    AddTask, Adopt, Assignee, Attachment, FolderKind, Place, Priority, SettingKey, TaskId, Time,
};
use drover_service::{Home, attachment};

use super::project;
use crate::{
    Result,
    app::App,
    input::{self, Choice, path, when},
};

#[derive(clap::Args)]
pub struct Options {
    /// A project's name or folder, in place of the one that contains the current folder
    #[arg(long, short)]
    project: Option<String>,
    /// The model, in place of the agent's
    #[arg(long, short)]
    model: Option<String>,
    /// How hard the model reasons, such as low or high; `drover models` lists the choices
    #[arg(long)]
    effort: Option<String>,
    /// Higher priorities get a free slot first
    #[arg(long, value_parser = Choice(Priority::ALL, Priority::code))]
    priority: Option<Priority>,
    /// Work in a git worktree and branch of its own, beside other tasks
    #[arg(long, short)]
    worktree: bool,
    /// The branch that the worktree starts from and merges into; implies --worktree
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// Keep going, turn after turn, until the work passes the check and an audit
    #[arg(long, short)]
    until_done: bool,
    /// A command that Drover runs when the agent is done, such as "npm test"
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// Only read and answer, without waiting for the folder
    #[arg(long, conflicts_with_all = ["worktree", "base", "until_done", "check"])]
    ask: bool,
    #[command(flatten)]
    attach: Attach,
    /// A setting for this work alone; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = input::pair::<SettingKey>)]
    set: Vec<(SettingKey, String)>,
}

#[derive(clap::Args)]
pub struct Attach {
    /// An image or another file for the agent, of up to 20 MiB; may be repeated
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
}

impl Attach {
    /// Copies the files into the data folder.
    pub fn store(self) -> Result<Option<Vec<Attachment>>> {
        let store = |file: &PathBuf| attachment::from_file(&Home::find()?, &path::expand(file));
        (!self.attach.is_empty()).then(|| self.attach.iter().map(store).collect()).transpose()
    }
}

#[derive(clap::Args)]
pub struct Start {
    /// Start later: 09:00, "2027-01-31 09:00", 30m, "in 2h", or RFC 3339
    #[arg(long, value_name = "TIME", value_parser = when::start_time)]
    pub at: Option<Time>,
    /// Start once this task has landed, from its result; may be repeated
    #[arg(long, value_name = "TASK", value_delimiter = ',')]
    after: Vec<TaskId>,
    /// Have the agent propose a plan, and edit nothing until you accept it
    #[arg(long, conflicts_with = "ask")]
    plan_first: bool,
}

impl Start {
    pub fn apply(self, mut task: AddTask) -> AddTask {
        if self.plan_first {
            task.settings.get_or_insert_default().insert(SettingKey::PlanFirst, "on".to_owned());
        }
        AddTask { start_at: self.at, after: (!self.after.is_empty()).then_some(self.after), ..task }
    }
}

pub fn place(project: Option<String>, adopt: Adopt) -> Result<Place> {
    Ok(match project {
        Some(project) => Place::Project { project: path::project(project)? },
        None => Place::Around { folder: path::absolute(".")?, adopt },
    })
}

/// Returns the project that the work is for, or the current folder if that is in none yet.
pub fn project_or_folder(app: &App, work: &AddTask) -> Result<String> {
    match &work.place {
        Some(Place::Project { project }) => Ok(project.clone()),
        _ => project::current(app)?.map_or_else(|| path::absolute("."), |project| Ok(project.name)),
    }
}

impl Options {
    pub fn into_task(self, adopt: Adopt) -> Result<AddTask> {
        let place = place(self.project, adopt)?;
        let worktree = self.worktree || self.base.is_some();
        let worktree = worktree.then(|| (SettingKey::Workspace, FolderKind::Worktree.to_string()));
        let base = self.base.map(|base| (SettingKey::BaseBranch, base));
        let until_done = self.until_done.then(|| (SettingKey::UntilDone, "on".to_owned()));
        let check = self.check.map(|command| (SettingKey::CheckCommand, command));
        let ask = self.ask.then(|| (SettingKey::ReadOnly, "on".to_owned()));
        Ok(AddTask {
            place: Some(place),
            priority: self.priority,
            model: self.model,
            effort: self.effort,
            attachments: self.attach.store()?,
            settings: Some(
                self.set
                    .into_iter()
                    .chain(worktree)
                    .chain(base)
                    .chain(until_done)
                    .chain(check)
                    .chain(ask)
                    .collect(),
            ),
            ..AddTask::default()
        })
    }
}

pub fn assignee(name: String) -> Assignee {
    if name.trim().is_empty() { Assignee::Nobody } else { Assignee::Agent { name } }
}
