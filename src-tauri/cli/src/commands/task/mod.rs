//! `drover task`.

mod args;
mod print;

use drover_protocol::{
    AddTask, Adopt, Assignee, DeleteTask, DuplicateTask, EditTask, GetChanges, GetTask, KeepAsTask, Problem,
    ReviewAction, StartTask, Task, TaskAction, TaskFields, TaskId, TaskKind, TaskQuery, TaskStatus, TryTask,
};

use self::args::Edits;
pub use self::{args::Command, print::place};
use super::{control, issue, work};
use crate::{
    Result,
    app::{App, Exit},
    input::path,
    output::{Out, dim, format, warn},
};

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
            print::list(app, TaskQuery { project, assignee, statuses, kind, search, archived })
        }
        Command::Keep { task } => {
            changed(app, &app.change(KeepAsTask { task })?, format!("{task} is on the board"))
        }
        Command::Show { task } => print::show(app, task),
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
        let err = Out::stderr();
        err.line(warn("! ") + format!("Its work is not merged, and stays on the branch {branch}."));
        err.line(dim(format!("  Next: drover merge {task}, or drover discard {task}")));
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
