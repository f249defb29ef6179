//! The morning's report on a batch.

use std::collections::BTreeMap;

use drover_protocol::{BatchReport, ItemReport, Prospect, SpanKind, TaskId, Time, display};

use super::report::section;
use crate::output::{Line, Out, accent, bad, bold, dim, format, good, warn};

/// The columns of the timeline.
const WIDTH: i64 = 48;
const SINGLY_MAX: usize = 3;

pub fn print(out: &Out, batch: TaskId, report: &BatchReport) {
    let lists = [
        ("NEEDS YOU", &report.needs_you),
        ("LANDED, RISKIEST FIRST", &report.landed),
        ("NOT LANDED", &report.not_landed),
    ];
    for (title, items) in lists.iter().filter(|(_, items)| !items.is_empty()) {
        section(out, title);
        print_items(out, items);
    }
    let mut started =
        Vec::from_iter(lists.iter().flat_map(|(_, items)| *items).filter(|item| !item.spans.is_empty()));
    started.sort_by_key(|item| (item.spans[0].from, item.task.id));
    if !started.is_empty() {
        section(
            out,
            &format!("THE NIGHT, FROM {} TO {}", format::clock(report.from), format::clock(report.to)),
        );
        let width = started.iter().map(|item| item.task.id.to_string().len()).max().unwrap_or(0);
        for item in started {
            out.line(
                dim(format!("  {:width$}  ", item.task.id.to_string())) + bar(item, report.from, report.to),
            );
        }
        out.line(dim("  █ working   ░ waiting   ▒ at a gate   ✓ landed"));
    }
    if report.landed.iter().any(|item| item.task.prospect == Prospect::OnBatchBranch) {
        out.gap();
        out.line(dim("`drover diff ITEM` shows one commit, and `drover discard ITEM` takes it out."));
        out.line(dim(format!("Next: drover merge {batch}")));
    }
}

/// Those that have not begun, and that all say the same, are told of together.
fn print_items(out: &Out, items: &[ItemReport]) {
    let mut alike: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for item in items.iter().filter(|item| item.task.iteration == 0) {
        alike.entry(&item.task.activity.message).or_default().push(item.task.id.to_string());
    }
    alike.retain(|_, ids| ids.len() > SINGLY_MAX);
    for item in items
        .iter()
        .filter(|item| item.task.iteration > 0 || !alike.contains_key(&item.task.activity.message[..]))
    {
        print_item(out, item);
    }
    for (message, ids) in alike {
        out.line(
            dim("  ○ ")
                + bold(display::count(ids.len(), "item"))
                + "  "
                + display::excerpt(&ids.join(" "), 80),
        );
        out.line(format!("      {message}"));
    }
}

fn print_item(out: &Out, item: &ItemReport) {
    let task = &item.task;
    let mut facts = Vec::new();
    for commit in &item.commits {
        let files = display::count(commit.files as usize, "file");
        facts.push(format!(
            "{} {files} +{} -{}",
            display::short(&commit.commit),
            commit.added,
            commit.removed
        ));
    }
    let verdict = |passed| if passed { "passed" } else { "failed" };
    for evidence in item.evidence.iter().filter(|it| !it.outdated || task.prospect.has_landed()) {
        let when = if evidence.outdated { " on earlier files" } else { "" };
        facts.push(format!("{} {}{when}", evidence.kind, verdict(evidence.passed)));
    }
    if item.hand_backs > 0 {
        facts.push(format!("sent back {}", display::count(item.hand_backs as usize, "time")));
    }
    if task.iteration > 0 {
        facts.push(display::spend(task.spend));
    }
    if task.prospect == Prospect::Landed {
        facts.push("merged".to_owned());
    }
    let mark = match task.prospect {
        Prospect::OnBatchBranch | Prospect::Landed => good("✓ "),
        Prospect::Moving => accent("● "),
        Prospect::Failed => bad("✗ "),
        Prospect::Dropped => dim("○ "),
        Prospect::Stuck | Prospect::InPlace => warn("! "),
    };
    out.line(Line::from("  ") + mark + bold(task.id.to_string()) + "  " + &task.title);
    if task.prospect.has_landed() {
        item.summary.iter().for_each(|summary| out.line(format!("      {summary}")));
    } else {
        out.line(format!("      {}", task.activity.message));
    }
    if !facts.is_empty() {
        out.line(dim(format!("      {}", facts.join(" · "))));
    }
    // The message of an item that is held quotes one of them.
    let mut warnings = task.warnings.clone();
    warnings.retain(|warning| !task.activity.message.ends_with(&warning.to_string()));
    format::warnings(out, "      ", &warnings);
    if let Some(next) = format::next_step(task).filter(|_| !task.activity.state.is_active()) {
        out.line(dim(format!("      Next: {next}")));
    }
}

fn bar(item: &ItemReport, from: Time, to: Time) -> Line {
    let column = |time: Time| ((time - from) * (WIDTH - 1) / (to - from).max(1)).clamp(0, WIDTH - 1) as usize;
    let mut cells = [' '; WIDTH as usize];
    // Work is drawn last, so that a short turn is not hidden by the waits around it.
    for (kind, cell) in
        [(SpanKind::Queue, '░'), (SpanKind::Wait, '░'), (SpanKind::Gate, '▒'), (SpanKind::Work, '█')]
    {
        for span in item.spans.iter().filter(|span| span.kind == kind) {
            cells[column(span.from)..=column(span.to.unwrap_or(to).max(span.from))].fill(cell);
        }
    }
    item.commits.iter().for_each(|commit| cells[column(commit.at)] = '✓');
    String::from_iter(cells).trim_end().into()
}
