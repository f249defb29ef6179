//! How far a task has come, and what its providers have left.

use drover_protocol::{CapUse, Cause, ModelHold, Provider, Task, TaskDetail, UsageWindow};

use super::{Line, Out, Table, bold, dim, format, good, warn};

type Field = (&'static str, Option<Line>);

pub fn assignee(task: &Task) -> Field {
    let until_done = dim(if task.until_done { ", until done" } else { "" });
    (if task.by_team { "Team" } else { "Agent" }, Some(format::or_dash(task.assignee.as_ref()) + until_done))
}

pub fn step(detail: &TaskDetail) -> Option<Line> {
    let done = detail.plan.iter().filter(|item| item.done).count();
    Some(Line::from(detail.task.step.as_ref()?) + dim(format!(" ({done} of {} done)", detail.plan.len())))
}

/// A line for each cap, under one label.
pub fn caps(caps: &[CapUse]) -> Vec<Field> {
    let uses = caps.iter().map(|cap| {
        let words = if cap.near { warn(&cap.words) } else { Line::from(&cap.words) };
        words + dim(format!(" ({})", cap.key))
    });
    let note = caps.iter().find_map(|cap| cap.note.as_ref()).map(dim);
    uses.chain(note).enumerate().map(|(row, line)| (if row == 0 { "Caps" } else { "" }, Some(line))).collect()
}

/// Prints nothing if there are none.
pub fn providers(out: &Out, providers: &[Provider]) {
    if providers.is_empty() {
        return;
    }
    let mut rows = Vec::new();
    for provider in providers {
        let state = provider.hold.as_ref().map_or(good("✓ free"), |hold| {
            let why = if hold.cause == Cause::UsageLimit { "at its usage limit" } else { "unreachable" };
            warn(format!("◐ {why}")) + format!(", held until {}", format::coming(hold.until))
        });
        rows.push([bold(&provider.title), provider.agents.join(", ").into(), state]);
        rows.extend(provider.model_holds.iter().map(|it| [Line::default(), Line::default(), model_hold(it)]));
        rows.extend(provider.windows.iter().map(|it| [Line::default(), Line::default(), window(it)]));
    }
    out.gap();
    Table::new(["provider", "agents", "state"]).rows(rows).print_or(out, "");
    let is_held = |provider: &&Provider| provider.hold.is_some() || !provider.model_holds.is_empty();
    for agent in providers.iter().filter(is_held).filter_map(|it| it.agents.first()) {
        out.line(dim(format!("To try it now: drover runtime lift {}", format::word(agent))));
    }
}

fn model_hold(ModelHold { models, hold, .. }: &ModelHold) -> Line {
    warn(format!("◐ {models} is at its usage limit")) + format!(", held until {}", format::coming(hold.until))
}

fn window(UsageWindow { name, used_percent, resets_at, .. }: &UsageWindow) -> Line {
    let resets = resets_at.map(|time| format!(", resets {}", format::coming(time)));
    Line::from(format!("  {name}: {used_percent:.0}% used")) + dim(resets.unwrap_or_default())
}
