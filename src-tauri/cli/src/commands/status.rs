//! Says why work is or is not moving.

use drover_protocol::{
    ActivityState, EngineStatus, GetChanges, GetInbox, GetReport, GetStatus, GetTask, ListTasks, Status,
    Task, TaskId, display,
};

use super::review::diff;
use crate::{
    Result,
    app::{App, Exit},
    output::{Line, Out, Table, accent, bold, dim, good, looks},
};

const FILES_SHOWN: usize = 20;

#[derive(serde::Serialize)]
struct WithChanges<'a> {
    #[serde(flatten)]
    report: &'a drover_protocol::Report,
    changes: Option<&'a drover_protocol::Changes>,
}

pub fn welcome(app: &App) -> Result<Exit> {
    let status = app.read(GetStatus {})?;
    let has_tasks = !app.read(ListTasks { limit: Some(1), ..ListTasks::default() })?.is_empty();
    let needs_user = !app.read(GetInbox {})?.is_empty();
    let steps = [
        (
            status.tasks.iter().any(|task| task.activity.stale),
            "drover start",
            "Carry on with the stale tasks",
        ),
        (needs_user, "drover inbox", "See what needs you"),
        (true, "drover run \"what to do\"", "Give an agent a task in this folder"),
        (!status.tasks.is_empty(), "drover report TASK", "See why a task is where it is"),
        (has_tasks, "drover task list", "List the tasks"),
        (!has_tasks, "drover doctor", "See which agent CLIs are ready"),
        (true, "drover --help", "List every command"),
    ];
    app.show(&status, |out| {
        print_overall(out, &status);
        out.gap();
        for (_, command, does) in steps.into_iter().filter(|(applies, ..)| *applies) {
            out.line(accent(format!("  {command:26}")) + does);
        }
    })
}

pub fn overall(app: &App) -> Result<Exit> {
    let status = app.read(GetStatus {})?;
    app.show(&status, |out| print_overall(out, &status))
}

fn print_overall(out: &Out, status: &Status) {
    let today = format!("today's estimate: {}", display::spend(status.spend_today));
    out.line(match status.engine {
        EngineStatus { alive: true, pid: Some(pid), .. } => {
            let runs = format!("{} working · {} waiting", status.runs_working, status.runs_queued);
            good("● ") + bold("Drover is running") + dim(format!(" · pid {pid} · {runs} · {today}"))
        }
        _ => dim("○ ") + bold("Drover is not running") + dim(format!(" · {today}")),
    });
    out.gap();
    let rows = status.tasks.iter().map(|task| {
        let resumes = task.activity.resume_at.map(|time| format!(" Goes on at {}.", looks::clock(time)));
        [
            bold(task.id.to_string()),
            Line::from(&task.title).cut(40),
            looks::activity(task),
            Line::from(display::duration(looks::now() - task.activity.since)),
            Line::from(&task.activity.message) + resumes.unwrap_or_default(),
        ]
    });
    Table::new(["task", "title", "activity", ">for", "why"]).rows(rows).print_or(out, "No task is active.");
    let asking =
        |task: &&Task| matches!(task.activity.state, ActivityState::Gated | ActivityState::AwaitingUser);
    let steps =
        status.tasks.iter().filter(asking).filter_map(|task| Some((task.id, looks::next_step(task)?)));
    for (index, (task, step)) in steps.enumerate() {
        if index == 0 {
            out.gap();
        }
        out.line(dim(format!("Next for {task}: {step}")));
    }
}

pub fn of_task(app: &App, task: TaskId) -> Result<Exit> {
    let detail = app.read(GetTask { task })?;
    let (task, activity) = (&detail.task, &detail.task.activity);
    let engine =
        app.client.engine_pid()?.map_or("not running".to_owned(), |pid| format!("running (pid {pid})"));
    let waited =
        format!(" ({}) for {}", activity.reason.code(), display::duration(looks::now() - activity.since));
    app.show(task, |out| {
        out.line(looks::heading(task));
        out.gap();
        out.fields([
            ("Activity", Some(looks::activity(task) + dim(waited))),
            ("Why", Some(Line::from(&activity.message))),
            ("Advice", activity.advice.as_ref().map(Line::from)),
            ("Resumes", activity.resume_at.map(|time| looks::coming(time).into())),
            ("Next", looks::next_step(task).map(accent)),
            ("Project", Some(super::task::place(&detail))),
            ("Agent", Some(looks::or_dash(task.assignee.as_ref()))),
            ("Status", Some(looks::words(task.status).into())),
            ("Step", task.step.as_ref().map(Line::from)),
            ("Iteration", Some(task.iteration.to_string().into())),
            ("Heartbeat", Some(looks::or_dash(task.heartbeat_at.map(looks::ago)))),
            ("Cost", Some(looks::totals(&detail.totals).into())),
            ("Engine", Some(engine.into())),
        ]);
    })
}

pub fn report(app: &App, task: TaskId) -> Result<Exit> {
    let report = app.read(GetReport { task })?;
    let (detail, notices) = (&report.task, super::inbox::notices_of(app, task)?);
    // The rest of the report is worth having without them.
    let changes = app.read(GetChanges { task, run: None });
    let folder = changes.as_ref().ok().and_then(|changes| changes.folder.as_ref());
    let branch = folder.and_then(|folder| {
        let state = if folder.merged.is_some() { "merged into" } else { "from" };
        Some(Line::from(folder.branch.as_ref()?) + dim(format!(" ({state} {})", folder.base.as_ref()?)))
    });
    app.show(&WithChanges { report: &report, changes: changes.as_ref().ok() }, |out| {
        looks::standing(out, &detail.task);
        out.gap();
        out.fields([
            ("Title", Some(bold(&detail.task.title))),
            ("Project", Some(super::task::place(detail))),
            ("Branch", branch),
            ("Status", Some(looks::words(detail.task.status).into())),
            ("Cost", Some(looks::totals(&detail.totals).into())),
        ]);
        out.gap();
        looks::runs(out, &report.runs, false);
        match &changes {
            Ok(changes) if changes.folder.is_none() => {}
            Ok(changes) => {
                out.gap();
                out.line(dim("CHANGES"));
                diff::print_summary(out, changes, FILES_SHOWN);
                diff::next_steps(task, changes)
                    .into_iter()
                    .for_each(|steps| out.line(dim(format!("  {steps}"))));
            }
            Err(problem) => {
                out.gap();
                out.line(format!("Its changes cannot be shown. {problem}"));
            }
        }
        if let Some(result) = &report.result {
            out.gap();
            out.line(dim("THE AGENT'S LAST POST"));
            out.block("", result);
        }
        super::inbox::mention(out, &notices);
    })
}
