//! An automation that fires once for each issue that is given its label.

use drover_model::{AutomationId, LabelTrigger};
use drover_protocol::{
    FiringResult, FiringSource, Problem, SkipReason,
    github::{IssueText, LabelAnswer, Trouble},
};
use drover_rules::{
    github::{polling, quote},
    text,
};
use drover_store::{AutomationRow, FiringRow, Json};

use super::{firing, trigger};
use crate::{Result, context::Context, handlers::issue, records::automations};

/// Sets, keeps or clears the label. `before` is the automation as it is stored. Any edit has GitHub asked at once.
pub fn set(
    cx: &Context,
    row: &mut AutomationRow,
    before: &AutomationRow,
    typed: Option<String>,
) -> Result<()> {
    let name =
        typed.or(row.label.as_ref().map(|label| label.name.clone())).filter(|name| !name.trim().is_empty());
    let Some(name) = name.map(|name| text::label(&name)).transpose()? else {
        row.label = None;
        return Ok(());
    };
    if row.project.is_none() {
        return Err(Problem::invalid(
            "A label trigger needs a project.",
            "Choose one that has a remote on GitHub.",
        ));
    }
    let is_same = |label: &Json<LabelTrigger>| {
        text::key(&label.name) == text::key(&name) && row.project == before.project
    };
    let new = || LabelTrigger {
        name: name.clone(),
        since: cx.now,
        polling: Default::default(),
        passed_over: Default::default(),
    };
    let mut label = before.label.clone().filter(is_same).map_or_else(new, |label| label.0);
    polling::now(&mut label.polling);
    row.label = Some(Json(label));
    Ok(())
}

pub fn seen(
    cx: &mut Context,
    id: AutomationId,
    name: &str,
    answer: Result<LabelAnswer, Trouble>,
) -> Result<()> {
    let row: AutomationRow = cx.db.get(id)?;
    let is_awaited = |label: &Json<LabelTrigger>| label.name == name && label.polling.is_asking;
    let Some(Json(mut label)) = row.label.clone().filter(is_awaited) else { return Ok(()) };
    match &answer {
        Ok(answer) => polling::answered(&mut label.polling, cx.now, answer.next.is_some()),
        Err(trouble) => polling::failed(&mut label.polling, cx.now, trouble),
    }
    let fault = answer
        .as_ref()
        .err()
        .map(|trouble| format!("Its label cannot be watched just now. {}", trouble.problem));
    let LabelAnswer { next, passed_over } = answer.unwrap_or_default();
    for issue in passed_over {
        let is_new = label.passed_over.insert(issue.url.clone(), issue.updated_at).is_none();
        if let Some(stranger) = issue.stranger.filter(|_| is_new) {
            let message = format!("{stranger} labelled {}, and has no write access.", issue.url);
            firing::skip(cx, firing::draft(cx, &row, FiringSource::Label), SkipReason::Stranger, message)?;
        }
    }
    // An issue that has to wait is found again by a later look.
    if let Some(issue) = next.filter(|_| row.paused.is_none())
        && firing::in_the_way(cx, &row)?.is_none()
        && fire(cx, &row, &issue)?
    {
        polling::now(&mut label.polling);
    }
    automations::save(cx, &AutomationRow { label: Some(Json(label)), ..cx.db.get(id)? })?;
    trigger::note_listening(cx, id, FiringSource::Label, fault)
}

/// Says whether the issue is dealt with. One that has failed to make a task is tried again.
fn fire(cx: &mut Context, row: &AutomationRow, issue: &IssueText) -> Result<bool> {
    if cx.db.firing_by_key(row.id, &issue.url)?.is_some() {
        return Ok(false);
    }
    let draft =
        FiringRow { idempotency_key: Some(issue.url.clone()), ..firing::draft(cx, row, FiringSource::Label) };
    if let Some(open) = issue::open_task_for(cx, Some(&issue.url))? {
        let message = format!("{} has a task already, {open}.", issue.url);
        cx.db.insert(FiringRow {
            result: FiringResult::Skipped,
            skipped: Some(SkipReason::Repeat),
            message,
            ..draft
        })?;
        return Ok(true);
    }
    let body = format!("{}\n\n{}", cx.db.prompt(row.id)?, quote::issue(issue));
    Ok(firing::fire_for(cx, row, draft, body, Some(issue))?.task.is_some())
}
