//! Tasks in a list, and one in full.

use drover_protocol::{GetTask, ListTasks, Task, TaskDetail, TaskId, TaskQuery, display};

use crate::{
    Result,
    app::{App, Exit},
    commands::wakeup,
    output::{Line, Table, bold, dim, format, github, progress, warn},
};

pub fn list(app: &App, query: TaskQuery) -> Result<Exit> {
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
    Line::from(&task.title) + dim(place) + warn(flag)
}

pub fn place(detail: &TaskDetail) -> Line {
    let folder = detail.folder.as_ref().map(|folder| format!(" ({})", format::path(folder)));
    Line::from(detail.task.project.as_deref().unwrap_or("a scratch folder")) + dim(folder.unwrap_or_default())
}

pub fn show(app: &App, task: TaskId) -> Result<Exit> {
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
            wakeup::print(out, &detail.wakeups);
        }
        if !detail.body.is_empty() {
            out.gap();
            out.block("", &detail.body);
        }
    })
}
