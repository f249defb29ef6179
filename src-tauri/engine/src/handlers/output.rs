//! Records what a working run's CLI reports.

use drover_model::{PostId, RunRow, StopReason, TaskRow};
use drover_protocol::{
    Canceller, Cause, Change, Entry, Execution, FailureReason, NoticeKind, RunId, RuntimeKind, limits,
    session::{AgentEvent, Failure, RunUsage},
};
use drover_rules::{deadline, price, review, text};
use drover_store::{RuntimeRow, UsageRow};

use super::gate_request;
use crate::{
    Result,
    context::Context,
    records::{approvals, gates, phase, providers, questions},
    runs,
};

pub fn record(cx: &mut Context, id: &RunId, events: Vec<AgentEvent>, tool_in_flight: bool) -> Result<()> {
    let Some(mut run) = cx.db.run(id)? else { return Ok(()) };
    let Some(before) = run.active().cloned() else { return Ok(()) };
    let had_answered = run.answered;
    let events_before = run.events;
    let mut active = before.clone();
    let mut results = Vec::new();
    let mut withdrawn = Vec::new();
    let mut counted = false;
    for event in events {
        if is_useful(&event) {
            active.clocks.useful_output = cx.awake;
        }
        match event {
            AgentEvent::Session(session) => {
                run.session = Some(session);
                active.is_up = true;
            }
            AgentEvent::Answered => run.answered = true,
            AgentEvent::Heard { post } => heard(cx, &mut run, PostId(post))?,
            AgentEvent::Entry(entry) => {
                cx.db.append(&mut run, cx.now, &entry)?;
                match entry {
                    Entry::ToolCall { tool, name, summary, .. } => {
                        review::note_call(&mut run.signals.edits, tool, &name, &summary)
                    }
                    Entry::ToolResult { id, is_error, .. } => results.push((id, is_error)),
                    _ => {}
                }
            }
            AgentEvent::Permission(request) => {
                active.judging.push(request.id.clone());
                gate_request::received(cx, &run, request)?;
            }
            AgentEvent::PermissionWithdrawn { id } => {
                active.judging.retain(|request| *request != id);
                withdrawn.push(id);
            }
            AgentEvent::Question { .. } if active.stop_requested.is_some() => {}
            AgentEvent::Question { text, blocking } => {
                let kind = if blocking { NoticeKind::Question } else { NoticeKind::Notice };
                questions::ask(cx, &run, kind, text::clipped(text))?;
                run.signals.called = true;
            }
            AgentEvent::Usage(usage) => {
                count(cx, &mut run, usage)?;
                counted = true;
            }
            AgentEvent::Windows(windows) => providers::note_windows(cx, &run, windows)?,
            AgentEvent::Limited(failure) => cx.rescheduling |= providers::note_failure(cx, &run, &failure)?,
            AgentEvent::Progress | AgentEvent::Outcome(_) => {}
        }
    }
    active.clocks.heartbeat = cx.awake;
    active.tool_in_flight = tool_in_flight;
    run.heartbeat_at = Some(cx.now);
    run.working_ms = active.worked(cx.awake);
    let shows_life = active.is_up != before.is_up || deadline::is_stalled(&before, cx.awake);
    cx.db.save(&run)?;
    phase::update_active(cx, &mut run, |stored| *stored = active)?;

    let first_answer = run.answered && !had_answered;
    if first_answer {
        cx.db.deliver_messages(&run)?;
        providers::note_answer(cx, &run)?;
    }
    if shows_life || first_answer {
        cx.touch(run.task);
    }
    cx.rescheduling |= shows_life || (before.tool_in_flight && !tool_in_flight);
    if run.events != events_before {
        cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    }
    for request in &withdrawn {
        gates::withdraw_request(cx, &run, request)?;
    }
    if !results.is_empty() {
        note_results(cx, &run, &results)?;
    }
    // A result may be that of the approved action that a cap was waiting for.
    if (counted || !results.is_empty()) && runs::interrupt_at_caps(cx)? {
        cx.rescheduling = true;
    }
    if run.event_bytes > limits::TRANSCRIPT_BYTES {
        let failure = Failure::new(FailureReason::BadOutput, "The transcript grew past the limit of 1 GiB.");
        runs::stop(cx, run.id, StopReason::Failed(failure))?;
    }
    Ok(())
}

/// Records that the model has had a message that was sent in mid-run. The caller saves `run`.
fn heard(cx: &mut Context, run: &mut RunRow, post: PostId) -> Result<()> {
    if cx.db.deliver_steer(run, post)? {
        // What it has said of being done was before it knew.
        run.signals.claimed = false;
        run.signals.wait = None;
        cx.touch(run.task);
    }
    Ok(())
}

/// Records how the run's approved actions have ended. `results` are tool calls' ids, each with whether it failed.
fn note_results(cx: &mut Context, run: &RunRow, results: &[(String, bool)]) -> Result<()> {
    for gate in approvals::running(cx, run)? {
        let execution = match results.iter().find(|(call, _)| Some(call) == gate.call.as_ref()) {
            None => continue,
            Some((_, false)) => Execution::Succeeded,
            // CLIs report a command that was interrupted as one that failed.
            Some(_) if run.stop_requested().is_some() => Execution::Unknown,
            Some(_) => Execution::Failed,
        };
        // A low disk may have been waiting for it to end.
        cx.rescheduling = true;
        if approvals::record(cx, gate, execution)? && execution == Execution::Failed {
            runs::cancel(cx, run.id, Canceller::ApprovedActionFailed)?;
        }
    }
    Ok(())
}

/// Says whether an event shows that the work goes on, rather than only that the process lives.
fn is_useful(event: &AgentEvent) -> bool {
    match event {
        AgentEvent::Entry(Entry::Text { text, .. } | Entry::Thinking { text, .. }) => !text.trim().is_empty(),
        AgentEvent::Entry(entry) => matches!(entry, Entry::ToolCall { .. } | Entry::ToolResult { .. }),
        AgentEvent::Session(_) | AgentEvent::Usage(_) | AgentEvent::Outcome(_) => false,
        AgentEvent::Windows(_) | AgentEvent::Limited(_) | AgentEvent::PermissionWithdrawn { .. } => false,
        AgentEvent::Answered
        | AgentEvent::Heard { .. }
        | AgentEvent::Progress
        | AgentEvent::Permission(_)
        | AgentEvent::Question { .. } => true,
    }
}

fn count(cx: &mut Context, run: &mut RunRow, usage: RunUsage) -> Result<()> {
    let edited = cx.db.edited_prices()?;
    let kind = cx.db.get::<RuntimeRow>(run.runtime)?.kind;
    let before = cx.db.used_by_run(run.id)?;
    if kind == RuntimeKind::Practice {
        return Ok(());
    }
    run.usage_partial = usage.partial;
    cx.db.clear_usage(run.id)?;
    for used in usage.models {
        let tokens = used.tokens.since(Default::default());
        cx.db.insert(UsageRow {
            id: 0,
            run: run.id,
            input: tokens.input,
            output: tokens.output,
            cache_read: tokens.cache_read,
            cache_write: tokens.cache_write,
            reported_usd: used.cost_usd,
            cost_usd: price::cost(used.cost_usd, tokens, price::rates(&used.model, &edited)),
            assumed_usd: price::assumed(kind, tokens),
            model: used.model,
        })?;
    }
    let after = cx.db.used_by_run(run.id)?;
    cx.db.add_spend(cx.now, after.usd - before.usd, after.assumed)?;
    let root = cx.db.get::<TaskRow>(run.task)?.root_id();
    cx.changes.extend([run.task, root].map(|task| Change::Task { task }));
    // Those of its family that are at a cap show the figure, and go on if a CLI has corrected it downwards.
    cx.touch_all(
        cx.db.held_under(root, &[Cause::SpendCap, Cause::ItemSpendCap, Cause::TokenCap, Cause::User])?,
    );
    if cx.db.get::<TaskRow>(root)?.standing.blocker.is_some() {
        cx.touch(root);
    }
    Ok(())
}
