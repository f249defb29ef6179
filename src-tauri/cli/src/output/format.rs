//! How the API's values read in a terminal.

use std::{env, fmt::Display, path::Path};

use chrono::{Local, Utc};
use drover_protocol::{
    ActivityState, Attachment, Cause, NextAction, Run, RunState, Task, Time, Totals, Warning, display,
};

use super::{Line, Out, Table, accent, bad, bold, dim, good, warn};

pub fn now() -> Time {
    Time(Utc::now().timestamp_millis())
}

/// Local, with the date unless it is today's.
pub fn clock(time: Time) -> String {
    let time = time.utc().with_timezone(&Local);
    let today = time.date_naive() == Local::now().date_naive();
    time.format(if today { "%H:%M:%S" } else { "%Y-%m-%d %H:%M" }).to_string()
}

pub fn ago(time: Time) -> String {
    format!("{} ago", display::duration(now() - time))
}

pub fn coming(time: Time) -> String {
    match time - now() {
        ..=0 => format!("{}, which is due", clock(time)),
        left => format!("{}, in {}", clock(time), display::duration(left)),
    }
}

/// A code as words: `in_review` is `in review`.
pub fn words(code: impl Display) -> String {
    code.to_string().replace('_', " ")
}

pub fn number(number: i64) -> String {
    let digits: Vec<char> = number.max(0).to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(",")
}

pub fn path(path: &str) -> String {
    match env::home_dir().and_then(|home| Path::new(path).strip_prefix(home).ok()) {
        Some(rest) if !rest.as_os_str().is_empty() => Path::new("~").join(rest).display().to_string(),
        _ => path.to_owned(),
    }
}

/// `text` as one word of a command that the user may paste.
pub fn word(text: &str) -> String {
    let plain = text.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    if plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

pub fn or_dash(text: Option<impl AsRef<str>>) -> Line {
    text.map_or_else(|| dim("-"), Line::from)
}

pub fn done(text: impl AsRef<str>) -> Line {
    good("✓ ") + text
}

pub fn totals(totals: &Totals) -> String {
    let runs =
        format!("{} · {}", display::count(totals.runs as usize, "run"), display::duration(totals.working_ms));
    if totals.tokens.total() == 0 && totals.spend.cost_usd == 0.0 {
        return format!("{runs} · no usage reported");
    }
    let estimated = if totals.spend.cost_guessed { "" } else { " estimated" };
    format!("{runs} · {} tokens · {}{estimated}", number(totals.tokens.total()), display::spend(totals.spend),)
}

pub fn activity_state(state: ActivityState) -> Line {
    use ActivityState::*;
    let name = words(state);
    match state {
        Idle => dim(format!("○ {name}")),
        Running => accent(format!("● {name}")),
        Waiting | RateLimited | Paused => warn(format!("◐ {name}")),
        Gated | AwaitingUser => warn(format!("! {name}")),
        Completed => good(format!("✓ {name}")),
        Error => bad(format!("✗ {name}")),
    }
}

pub fn activity(task: &Task) -> Line {
    match &task.activity {
        activity if activity.stale => warn("! stale"),
        activity if activity.stalled => warn("! stalled"),
        _ if task.evidence_outdated && !task.status.is_closed() => warn("! outdated"),
        activity => activity_state(activity.state),
    }
}

pub fn run_state(run: &Run) -> Line {
    match run.state {
        _ if run.stopping => warn("◐ stopping"),
        _ if run.paused => warn("◐ paused"),
        RunState::Deferred | RunState::Queued => warn(format!("◐ {}", run.state)),
        RunState::WaitingLocalDirectory => warn("◐ waiting"),
        RunState::Dispatched => accent("● starting"),
        RunState::Running => accent("● running"),
        RunState::Completed => good("✓ completed"),
        RunState::Failed => bad("✗ failed"),
        RunState::Cancelled => dim("○ cancelled"),
    }
}

pub fn heading(task: &Task) -> Line {
    bold(task.id.to_string()) + "  " + bold(&task.title)
}

/// The command that continues the task.
pub fn next_step(task: &Task) -> Option<String> {
    let id = task.id;
    if task.activity.stale {
        return Some("drover start".to_owned());
    }
    if task.activity.reason == Cause::PredecessorStuck.into() {
        return Some(format!("drover task edit {id} --after none, to start it now"));
    }
    Some(match task.activity.action.as_ref()? {
        NextAction::Review if task.evidence_outdated => format!("drover check {id}"),
        NextAction::Resume if task.activity.reason == Cause::RedBase.into() => {
            format!("drover check {}, or drover resume {id}", task.parent.unwrap_or(id))
        }
        NextAction::AcceptPlan => format!("drover plan {id}, then drover plan {id} --accept"),
        NextAction::Push => format!("drover diff {id}, then drover pr {id} to push it"),
        NextAction::Review if task.activity.reason == Cause::PullRequestOpen.into() => {
            format!("drover pr {id} --refresh")
        }
        NextAction::Assign => format!("drover task edit {id} --assign AGENT"),
        NextAction::Start => format!("drover task start {id}"),
        NextAction::Resume if task.activity.state.is_active() => {
            format!("drover resume {id}, to go on now")
        }
        NextAction::Resume => format!("drover resume {id}"),
        NextAction::RaiseCap { suggested, .. } => format!("drover resume {id} --raise-to {suggested}"),
        NextAction::WaiveGuard { .. } => format!("drover resume {id} --without-guard"),
        NextAction::RunWithoutSandbox => {
            format!("drover resume {id}, or drover resume {id} --without-sandbox")
        }
        NextAction::OpenInSandbox { .. } => format!("drover resume {id} --open"),
        NextAction::Rerun { run } => format!("drover rerun {}", run.short()),
        NextAction::Stop => format!("drover stop {id}"),
        NextAction::Decide { gate } => {
            format!("drover gates {id}, then {}", super::gate::answers(gate))
        }
        NextAction::Review if task.batch.is_some() => format!("drover report {id}, then drover merge {id}"),
        NextAction::AcceptWarnings => {
            format!("drover diff {id}, then drover merge {id} to accept it, or drover send {id} MESSAGE")
        }
        NextAction::Review => {
            format!("drover diff {id} to review it, or drover send {id} MESSAGE")
        }
        NextAction::Reply if task.activity.state == ActivityState::Completed && task.read_only => {
            format!("drover send {id} MESSAGE, or drover config set read_only off --task {id} to allow edits")
        }
        NextAction::Reply if task.activity.state == ActivityState::Completed => {
            format!("drover send {id} MESSAGE, or drover task keep {id} to make it a task")
        }
        NextAction::Reply => format!("drover send {id} ANSWER"),
        NextAction::FixRuntime { .. } => "drover doctor".to_owned(),
    })
}

/// Where the task stands, why, and what to do.
pub fn standing(out: &Out, task: &Task) {
    out.line(activity(task) + "  " + bold(task.id.to_string()) + "  " + &task.activity.message);
    if let Some(advice) = &task.activity.advice {
        out.line(format!("  {advice}"));
    }
    if let Some(warning) = &task.warning {
        out.line(warn(format!("  {warning}")));
    }
    if let Some(time) = task.activity.resume_at.filter(|_| !task.activity.stale) {
        out.line(format!("  Goes on at {}.", coming(time)));
    }
    if let Some(command) = next_step(task) {
        out.line(dim(format!("  Next: {command}")));
    }
}

pub fn sandbox(is_on: bool) -> &'static str {
    if is_on { "in the sandbox" } else { "without the sandbox" }
}

/// The run's agent, and whose place it took.
pub fn who(run: &Run) -> Line {
    let wanted = run.stands_in_for.as_ref().map(|wanted| format!(" for {wanted}"));
    Line::from(&run.agent) + dim(wanted.unwrap_or_default())
}

pub fn runs(out: &Out, runs: &[Run], full_id: bool) {
    let rows = runs.iter().map(|run| {
        let note = match (&run.failure_title, run.cancelled_by, run.held_by) {
            (Some(title), ..) => title.clone(),
            (_, Some(by), _) => format!("Cancelled: {}", words(by)),
            (.., Some(holder)) => format!("Folder held by {holder}"),
            _ if run.state == RunState::Deferred => run.start_at.map(coming).unwrap_or_default(),
            _ => String::new(),
        };
        let attempt = if run.attempt > 1 { format!(" (attempt {})", run.attempt) } else { String::new() };
        let started = |text: String| or_dash(run.started_at.map(|_| text));
        [
            bold(if full_id { &run.id.0 } else { run.id.short() }),
            run_state(run),
            who(run),
            Line::from(run.trigger.code()) + dim(attempt),
            or_dash(run.started_at.map(clock)),
            started(display::duration(run.working_ms)),
            started(display::spend(run.spend)),
            or_dash(run.sandbox.map(|is_on| if is_on { "on" } else { "off" })),
            Line::from(note),
        ]
    });
    let mut table =
        Table::new(["run", "state", "agent", "trigger", "started", ">time", ">est. cost", "sandbox", ""]);
    if full_id {
        table = table.uncut();
    }
    table.rows(rows).print_or(out, "No runs yet.");
}

pub fn warnings(out: &Out, margin: &str, warnings: &[Warning]) {
    for warning in warnings {
        let text = format!("! {warning}");
        out.line(Line::from(margin) + if warning.strong { bad(text) } else { warn(text) });
    }
}

pub fn after(task: &Task) -> (&'static str, Option<Line>) {
    let names = Vec::from_iter(task.after.iter().map(ToString::to_string));
    ("After", (!names.is_empty()).then(|| names.join(", ").into()))
}

pub fn access(task: &Task) -> (&'static str, Option<Line>) {
    let asks = task.read_only.then_some("ask only, so it can change nothing");
    (
        "Access",
        asks.or(task.planning.then_some("it can change nothing until you accept its plan")).map(Line::from),
    )
}

pub fn attached(files: &[Attachment]) -> Option<Line> {
    let names: Vec<_> = files.iter().map(|file| file.name.as_str()).collect();
    (!names.is_empty()).then(|| names.join(", ").into())
}
