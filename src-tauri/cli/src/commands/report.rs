//! What someone wants to know of a task when they come back to it.

use drover_protocol::{
    Changes, EvidenceKind, GetChanges, GetReport, GetThread, Post, Report, TaskDetail, TaskId, display,
};

use super::review::diff;
use crate::{
    Result,
    app::{App, Exit},
    output::{Line, Out, bold, dim, format, good, progress, story},
};

const EVENTS_SHOWN: usize = 25;
const RUNS_SHOWN: usize = 20;
const OUTPUT_LINES_SHOWN: usize = 8;

#[derive(serde::Serialize)]
struct WithChanges<'a> {
    #[serde(flatten)]
    report: &'a Report,
    changes: Option<&'a Changes>,
}

pub fn run(app: &App, task: TaskId) -> Result<Exit> {
    let report = app.read(GetReport { task })?;
    let (detail, notices) = (&report.task, super::inbox::notices_of(app, task)?);
    let thread = app.read(GetThread { task })?;
    // The rest of the report is worth having without them.
    let changes = app.read(GetChanges { task, ..GetChanges::default() });
    app.show(&WithChanges { report: &report, changes: changes.as_ref().ok() }, |out| {
        format::standing(out, &detail.task);
        out.gap();
        print_facts(out, detail, changes.as_ref().ok());
        if let Some(night) = &report.batch {
            return super::night::print(out, task, night);
        }
        if !detail.task.warnings.is_empty() {
            section(out, "WARNINGS");
            format::warnings(out, "  ", &detail.task.warnings);
        }
        print_story(out, &report, &thread);
        out.gap();
        let (earlier, runs) = last(&report.runs, RUNS_SHOWN);
        format::runs(out, runs, false);
        if earlier > 0 {
            out.line(dim(format!("And {earlier} earlier: drover runs {task}")));
        }
        print_parts(out, detail);
        print_changes(out, task, &changes);
        print_evidence(out, detail);
        if let Some(result) = &report.result {
            section(out, "THE AGENT'S LAST POST");
            out.block("  ", result);
        }
        super::inbox::mention(out, &notices);
    })
}

pub fn section(out: &Out, title: &str) {
    out.gap();
    out.line(dim(title));
}

/// How many are left out, and the rest.
fn last<T>(items: &[T], max: usize) -> (usize, &[T]) {
    let earlier = items.len().saturating_sub(max);
    (earlier, &items[earlier..])
}

fn print_facts(out: &Out, detail: &TaskDetail, changes: Option<&Changes>) {
    let branch = changes.and_then(|changes| changes.folder.as_ref()).and_then(|folder| {
        let state = match folder {
            _ if folder.merged.is_some() => "merged into",
            _ if folder.discarded => "discarded, from",
            _ => "from",
        };
        Some(Line::from(folder.branch.as_ref()?) + dim(format!(" ({state} {})", folder.base.as_ref()?)))
    });
    let facts = [
        ("Title", Some(bold(&detail.task.title))),
        ("Project", Some(super::task::place(detail))),
        ("Branch", branch),
        ("Pull request", detail.task.pull_request.as_ref().map(Line::from)),
        progress::assignee(&detail.task),
        ("Status", Some(format::words(detail.task.status).into())),
        ("Cost", Some(format::totals(&detail.totals).into())),
    ];
    // A passed audit resets the reopenings, and a zero would deny what the story tells.
    let used: Vec<_> = detail.caps.iter().filter(|cap| cap.used > 0.0).cloned().collect();
    out.fields(facts.into_iter().chain(progress::caps(&used)));
}

fn print_story(out: &Out, report: &Report, thread: &[Post]) {
    let story = story::of(report, thread);
    let (earlier, shown) = last(&story, EVENTS_SHOWN);
    if !shown.is_empty() {
        section(out, "WHAT HAPPENED");
    }
    if earlier > 0 {
        out.line(dim(format!("  {earlier} earlier: drover events {}", report.task.task.id)));
    }
    let width = shown.iter().map(|(at, _)| format::clock(*at).len()).max().unwrap_or(0);
    for (at, line) in shown {
        out.line(dim(format!("  {:>width$}  ", format::clock(*at))) + line.clone());
    }
}

fn print_parts(out: &Out, detail: &TaskDetail) {
    if !detail.plan.is_empty() {
        section(out, "CHECKLIST");
    }
    for item in &detail.plan {
        let mark = if item.done { good("  ✓ ") } else { dim("  ○ ") };
        out.line(mark + &item.text);
    }
    if !detail.sub_tasks.is_empty() {
        section(out, "SUB-TASKS");
    }
    for task in &detail.sub_tasks {
        let cost = dim(format!("  {}", display::spend(task.spend)));
        out.line(Line::from("  ") + format::activity(task) + "  " + format::heading(task) + cost);
    }
}

fn print_changes(out: &Out, task: TaskId, changes: &Result<Changes>) {
    match changes {
        Ok(changes) if changes.folder.is_none() => {}
        Ok(changes) => {
            section(out, "CHANGES");
            diff::print_overview(out, task, changes);
        }
        Err(problem) => {
            out.gap();
            out.line(format!("Its changes cannot be shown. {problem}"));
        }
    }
}

/// The latest check and the latest audit. The story has the earlier ones.
pub fn print_evidence(out: &Out, detail: &TaskDetail) {
    if !detail.evidence.is_empty() {
        section(out, "EVIDENCE");
    }
    let latest = |kind: &EvidenceKind| detail.evidence.iter().rfind(|evidence| evidence.kind == *kind);
    for evidence in EvidenceKind::ALL.iter().filter_map(latest) {
        out.line(
            Line::from("  ") + story::evidence(evidence) + dim(format!("  (run {})", evidence.run.short())),
        );
        let lines: Vec<_> = evidence.text.lines().collect();
        let max = if evidence.kind == EvidenceKind::Check { OUTPUT_LINES_SHOWN } else { usize::MAX };
        let (earlier, shown) = last(&lines, max);
        if earlier > 0 {
            out.line(dim(format!("    │ … drover logs {} has more", evidence.run.short())));
        }
        shown.iter().for_each(|line| out.line(dim("    │ ") + line));
    }
}
