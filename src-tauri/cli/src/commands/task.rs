use std::path::PathBuf;

use drover_protocol::{
    AddTask, Adopt, Assignee, DeleteTask, DuplicateTask, EditTask, GetChanges, GetTask, KeepAsTask,
    ListTasks, Priority, Problem, ReviewAction, StartTask, Task, TaskAction, TaskDetail, TaskFields, TaskId,
    TaskKind, TaskQuery, TaskStatus, TryTask, display,
};

use super::{control, issue, work};
use crate::{
    Result,
    app::{App, Exit},
    input::{Choice, path, text},
    output::{Line, Table, bold, dim, format, github, progress},
};

const STATUS: Choice<TaskStatus> = Choice(TaskStatus::ALL, TaskStatus::code);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a task; once assigned, it starts by itself unless it is in the backlog
    ///
    /// Outside any project, the task gets a scratch folder.
    Add {
        /// One line that names the work, or the address of an issue on GitHub
        #[arg(allow_hyphen_values = true)]
        title: String,
        #[command(flatten)]
        body: Body,
        /// An agent's, a team's or a runtime's name; with --at or --after, the default agent if left out
        #[arg(long, short, value_name = "AGENT", alias = "agent")]
        assign: Option<String>,
        /// The column to start in
        #[arg(long, value_parser = STATUS)]
        status: Option<TaskStatus>,
        #[command(flatten)]
        start: work::Start,
        #[command(flatten)]
        options: work::Options,
    },
    /// List the tasks of every project, newest first
    #[command(alias = "ls")]
    List {
        /// Words that the title or id must hold
        search: Option<String>,
        /// Only this project's, by name or folder
        #[arg(long, short)]
        project: Option<String>,
        /// Only this agent's or team's
        #[arg(long, short, value_name = "AGENT", alias = "agent", alias = "assign")]
        assignee: Option<String>,
        /// Only those with one of these statuses, separated by commas
        #[arg(long, value_delimiter = ',', value_parser = STATUS)]
        status: Option<Vec<TaskStatus>>,
        /// The archived tasks in place of the others
        #[arg(long)]
        archived: bool,
        /// The chats in place of the tasks
        #[arg(long)]
        chats: bool,
    },
    /// Put a chat, or a run_only automation's task, on the board
    Keep {
        /// T-12 or 12
        task: TaskId,
    },
    /// Show a task with its description
    Show {
        /// T-12 or 12
        task: TaskId,
    },
    /// Put a copy of a task in the backlog, with none of its work
    Duplicate {
        /// T-12 or 12
        task: TaskId,
    },
    /// Give the same task to another agent or model, from the same start
    ///
    /// It works in a worktree of its own, made from the commit that the task started from. `drover compare` then shows
    /// the two side by side.
    Try {
        /// T-12 or 12
        task: TaskId,
        /// An agent's, a team's or a runtime's name
        #[arg(long, short, value_name = "AGENT", alias = "agent")]
        assign: String,
        /// The model, in place of the agent's
        #[arg(long, short)]
        model: Option<String>,
        /// How hard the model reasons, such as low or high
        #[arg(long)]
        effort: Option<String>,
    },
    /// Change one task, or several alike
    Edit {
        /// T-12 or 12; there may be several
        #[arg(required = true, value_name = "TASK")]
        tasks: Vec<TaskId>,
        #[command(flatten)]
        edits: Edits,
    },
    /// Delete a task with its thread and transcripts; its spend stays in the totals
    Delete {
        /// T-12 or 12
        task: TaskId,
    },
    /// Run a task's assignee now
    Start {
        /// T-12 or 12
        task: TaskId,
        /// Start a new session, and a new folder if Drover made the last one
        #[arg(long)]
        fresh: bool,
    },
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Body {
    /// The description
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Read the description from a UTF-8 file, or with -, from stdin
    #[arg(long, value_name = "FILE")]
    body_file: Option<PathBuf>,
}

impl Body {
    fn read(self) -> Result<Option<String>> {
        Ok(self.body_file.map(|file| text::from_file(&file)).transpose()?.or(self.body))
    }
}

#[derive(clap::Args)]
pub struct Edits {
    /// The title
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    #[command(flatten)]
    body: Body,
    /// An agent's or a runtime's name; "" for nobody
    #[arg(long, short, value_name = "AGENT", alias = "agent")]
    assign: Option<String>,
    /// The column; done and cancelled drop the runs still to come
    #[arg(long, value_parser = STATUS)]
    status: Option<TaskStatus>,
    /// Higher priorities get a free slot first
    #[arg(long, value_parser = Choice(Priority::ALL, Priority::code))]
    priority: Option<Priority>,
    /// The model; "" for the agent's
    #[arg(long, short)]
    model: Option<String>,
    /// How hard the model reasons; "" for the agent's
    #[arg(long)]
    effort: Option<String>,
    /// The tasks that must land first, separated by commas, or none
    #[arg(long, value_name = "TASKS", value_parser = task_list)]
    after: Option<std::vec::Vec<TaskId>>,
    /// Put it away, and cancel its runs
    #[arg(long)]
    archive: bool,
    /// Bring it back from the archive
    #[arg(long, conflicts_with = "archive")]
    restore: bool,
}

fn task_list(typed: &str) -> Result<Vec<TaskId>> {
    let names = typed.split([',', ' ']).filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("none"));
    names.map(str::parse).collect()
}

pub fn run(app: &App, command: Command) -> Result<Exit> {
    match command {
        Command::Add { title, body, assign, status, start, options } => {
            let (body, assignee) = (body.read()?, assign.map(work::assignee));
            let command = start.apply(options.into_task(Adopt::InRepository)?);
            let starts_later = command.start_at.is_some() || command.after.is_some();
            let assignee = assignee.or(starts_later.then_some(Assignee::Default));
            let mut command = AddTask { title: Some(title.clone()), body, assignee, status, ..command };
            let open = issue::take_up(app, &title, &mut command)?;
            let task = app.change(command)?;
            if open == Some(task.id) {
                return changed(app, &task, format!("{} has that issue already", task.id));
            }
            let place =
                task.project.as_ref().map_or("with a scratch folder".to_owned(), |name| format!("to {name}"));
            changed(app, &task, format!("Added {} {place}", task.id))
        }
        Command::List { search, project, assignee, status: statuses, archived, chats } => {
            let project = project.map(path::project).transpose()?;
            let (archived, kind) = (archived.then_some(true), chats.then_some(TaskKind::Chat));
            list(app, TaskQuery { project, assignee, statuses, kind, search, archived })
        }
        Command::Keep { task } => {
            changed(app, &app.change(KeepAsTask { task })?, format!("{task} is on the board"))
        }
        Command::Show { task } => show(app, task),
        Command::Duplicate { task } => {
            let copy = app.change(DuplicateTask { task })?;
            changed(app, &copy, format!("Added {} to the backlog, as a copy of {task}", copy.id))
        }
        Command::Try { task, assign, model, effort } => {
            let other = app.change(TryTask { task, assignee: work::assignee(assign), model, effort })?;
            changed(app, &other, format!("Added {}, from the same start as {task}", other.id))
        }
        Command::Edit { tasks, edits } => edit(app, &tasks, edits),
        Command::Delete { task } => {
            let task = app.change(DeleteTask { task })?;
            app.show(&task, |out| out.line(format::done(format!("Deleted {}: {}", task.id, task.title))))
        }
        Command::Start { task, fresh } => control::steer(app, StartTask { task, fresh }),
    }
}

fn edit(app: &App, tasks: &[TaskId], edits: Edits) -> Result<Exit> {
    let Edits { title, body, assign, status, priority, model, effort, after, archive, restore } = edits;
    let (body, assignee, archived) =
        (body.read()?, assign.map(work::assignee), (archive || restore).then_some(archive));
    let fields = TaskFields { title, body, assignee, status, priority, model, effort, archived, after };
    if fields == TaskFields::default() {
        return Ok(super::nothing_to_change("task edit"));
    }
    if tasks.len() > 1 && (fields.title.is_some() || fields.body.is_some()) {
        return Err(Problem::invalid(
            "Several tasks cannot be given the same title or description.",
            "Edit them one at a time.",
        ));
    }
    app.each(tasks, |task| edit_one(app, task, fields.clone()))
}

fn edit_one(app: &App, task: TaskId, fields: TaskFields) -> Result<Exit> {
    let did = if fields.archived != Some(true) {
        "Changed"
    } else if app.read(GetTask { task })?.task.allows(TaskAction::Stop) {
        "Stopped and archived"
    } else {
        "Archived"
    };
    if fields.status == Some(TaskStatus::Done) {
        mention_unmerged(app, task);
    }
    let task = app.change(EditTask { task, fields })?;
    changed(app, &task, format!("{did} {}", task.id))
}

/// Says where the work stays of a task that is about to be marked done.
fn mention_unmerged(app: &App, task: TaskId) {
    if let Ok(changes) = app.read(GetChanges { task, ..GetChanges::default() })
        && changes.actions.contains(&ReviewAction::Merge)
        && !changes.files.is_empty()
        && let Some(branch) = changes.folder.and_then(|folder| folder.branch)
    {
        let err = crate::output::Out::stderr();
        err.line(
            crate::output::warn("! ") + format!("Its work is not merged, and stays on the branch {branch}."),
        );
        err.line(crate::output::dim(format!("  Next: drover merge {task}, or drover discard {task}")));
    }
}

fn changed(app: &App, task: &Task, what: String) -> Result<Exit> {
    app.show(task, |out| {
        out.line(format::done(format!("{what}: {}", task.title)));
        if !task.archived {
            format::standing(out, task);
        }
    })
}

fn list(app: &App, query: TaskQuery) -> Result<Exit> {
    let unfiltered = query == TaskQuery::default();
    let empty = if unfiltered {
        "No tasks yet. Start one with `drover run \"what to do\"`."
    } else {
        "No task matches."
    };
    let tasks = app.read(ListTasks { query, ..ListTasks::default() })?;
    let rows = tasks.iter().map(|task| {
        [
            bold(task.id.to_string()),
            Line::from(format::words(task.status)),
            format::activity(task),
            format::or_dash(task.project.as_ref()),
            format::or_dash(task.assignee.as_ref()),
            format::or_dash((task.iteration > 0).then(|| display::spend(task.spend))),
            title(task),
        ]
    });
    let table = Table::new(["task", "status", "activity", "project", "agent", ">est. cost", "title"]);
    app.show(&tasks, |out| table.rows(rows).print_or(out, empty))
}

/// A task's title, with its place in a batch and its strong warnings.
fn title(task: &Task) -> Line {
    let place = match (task.batch, task.parent.filter(|_| task.is_item)) {
        (Some(progress), _) => format!("  (batch, {} of {} landed)", progress.landed, progress.items),
        (_, Some(batch)) => format!("  (in {batch})"),
        _ => String::new(),
    };
    let strong = task.warnings.iter().filter(|warning| warning.strong).count();
    let flag =
        if strong > 0 { format!("  ! {}", display::count(strong, "strong warning")) } else { String::new() };
    Line::from(&task.title) + dim(place) + crate::output::warn(flag)
}

pub fn place(detail: &TaskDetail) -> Line {
    let folder = detail.folder.as_ref().map(|folder| format!(" ({})", format::path(folder)));
    Line::from(detail.task.project.as_deref().unwrap_or("a scratch folder")) + dim(folder.unwrap_or_default())
}

fn show(app: &App, task: TaskId) -> Result<Exit> {
    let detail = app.read(GetTask { task })?;
    let task = &detail.task;
    let tries = Vec::from_iter(detail.alternatives.iter().map(|other| other.id.to_string()));
    app.show(&detail, |out| {
        out.line(format::heading(task));
        out.gap();
        out.fields(
            [
                (
                    "Status",
                    Some(
                        Line::from(format::words(task.status))
                            + if task.archived { ", archived" } else { "" },
                    ),
                ),
                ("Activity", Some(format::activity(task) + "  " + &task.activity.message)),
                ("Priority", Some(task.priority.code().into())),
                ("Project", Some(place(&detail))),
                progress::assignee(task),
                ("Batch", task.parent.filter(|_| task.is_item).map(|batch| batch.to_string().into())),
                format::after(task),
                ("Automation", task.automation.as_ref().map(Line::from)),
                ("Model", task.model.as_ref().map(Line::from)),
                ("Effort", task.effort.as_ref().map(Line::from)),
                ("Other tries", (!tries.is_empty()).then(|| tries.join(", ").into())),
                format::access(task),
                ("Attached", format::attached(&detail.attachments)),
            ]
            .into_iter()
            .chain(github::fields(task))
            .chain([
                ("Cost", Some(format::totals(&detail.totals).into())),
                ("Added", Some(format::clock(task.created_at).into())),
            ]),
        );
        format::warnings(out, "  ", &task.warnings);
        if !detail.wakeups.is_empty() {
            out.gap();
            super::wakeup::print(out, &detail.wakeups);
        }
        if !detail.body.is_empty() {
            out.gap();
            out.block("", &detail.body);
        }
    })
}
