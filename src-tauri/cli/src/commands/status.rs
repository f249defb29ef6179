//! Says why work is or is not moving.

use drover_protocol::{
    ActivityState, EngineStatus, GetInbox, GetStatus, GetTask, ListTasks, Status, Task, TaskId, display,
};

use crate::{
    Result,
    app::{App, Exit},
    output::{Line, Out, Table, accent, bold, dim, format, github, good, progress, warn},
};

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
        let resumes = task.activity.resume_at.map(|time| format!(" Goes on at {}.", format::clock(time)));
        [
            bold(task.id.to_string()),
            Line::from(&task.title).cut(40),
            format::activity(task),
            Line::from(display::duration(format::now() - task.activity.since)),
            Line::from(&task.activity.message)
                + resumes.unwrap_or_default()
                + warn(task.warning.as_ref().map(|words| format!(" {words}")).unwrap_or_default()),
        ]
    });
    Table::new(["task", "title", "activity", ">for", "why"]).rows(rows).print_or(out, "No task is active.");
    progress::providers(out, &status.providers);
    let asking =
        |task: &&Task| matches!(task.activity.state, ActivityState::Gated | ActivityState::AwaitingUser);
    let steps =
        status.tasks.iter().filter(asking).filter_map(|task| Some((task.id, format::next_step(task)?)));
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
    let providers = app.read(GetStatus {})?.providers;
    let waited =
        format!(" ({}) for {}", activity.reason.code(), display::duration(format::now() - activity.since));
    app.show(task, |out| {
        out.line(format::heading(task));
        out.gap();
        out.fields(
            [
                ("Activity", Some(format::activity(task) + dim(waited))),
                ("Why", Some(Line::from(&activity.message))),
                ("Warning", task.warning.as_ref().map(warn)),
                ("Advice", activity.advice.as_ref().map(Line::from)),
                ("Resumes", activity.resume_at.map(|time| format::coming(time).into())),
                ("Next", format::next_step(task).map(accent)),
                ("Project", Some(super::task::place(&detail))),
                progress::assignee(task),
                ("Status", Some(format::words(task.status).into())),
                format::after(task),
                format::access(task),
            ]
            .into_iter()
            .chain(github::fields(task))
            .chain([
                ("Step", progress::step(&detail)),
                ("Iteration", Some(task.iteration.to_string().into())),
                ("Heartbeat", Some(format::or_dash(task.heartbeat_at.map(format::ago)))),
                ("Cost", Some(format::totals(&detail.totals).into())),
            ])
            .chain(progress::caps(&detail.caps))
            .chain([("Engine", Some(engine.into()))]),
        );
        progress::providers(out, &providers);
    })
}
