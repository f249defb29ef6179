//! Records what a working run's CLI reports.

use drover_protocol::{
    Change, Entry, FailureReason, NoticeKind, RunId, RunState, RuntimeKind, limits,
    session::{AgentEvent, Failure, RunUsage},
};
use drover_rules::{price, text};
use drover_store::{Ending, Json, RunRow, RuntimeRow, TaskRow, UsageRow};

use super::{end, steer};
use crate::{Result, activity, caps, context::Context, gate, notice, provider};

pub fn record(cx: &mut Context, id: &RunId, events: Vec<AgentEvent>, tool_in_flight: bool) -> Result<()> {
    let Some(mut run) = cx.db.run(id)?.filter(|run| run.state.is_started()) else { return Ok(()) };
    let (before, was_stalled) = (run.clone(), activity::is_stalled(cx, &run));
    let (mut results, mut withdrawn, mut counted) = (Vec::new(), Vec::new(), false);
    for event in events {
        if is_useful(&event) {
            run.useful_awake = cx.awake;
        }
        match event {
            AgentEvent::Session(session) => {
                (run.session, run.state) = (Some(Json(session)), RunState::Running)
            }
            AgentEvent::Answered => run.answered = true,
            AgentEvent::Heard { post } => steer::heard(cx, &mut run, post)?,
            AgentEvent::Entry(entry) => {
                cx.db.append(&mut run, cx.now, &entry)?;
                if let Entry::ToolResult { id, is_error, .. } = entry {
                    results.push((id, is_error));
                }
            }
            AgentEvent::Permission(request) => gate::request::received(cx, &mut run, request)?,
            AgentEvent::PermissionWithdrawn { id } => {
                run.judging.retain(|request| *request != id);
                withdrawn.push(id);
            }
            AgentEvent::Question { .. } if run.ending.is_some() => {}
            AgentEvent::Question { text, blocking } => {
                let kind = if blocking { NoticeKind::Question } else { NoticeKind::Notice };
                notice::ask(cx, &run, kind, text::clipped(text))?;
                run.said.called = true;
            }
            AgentEvent::Usage(usage) => {
                count(cx, &mut run, usage)?;
                counted = true;
            }
            AgentEvent::Windows(windows) => provider::note_windows(cx, &run, windows)?,
            AgentEvent::Limited(failure) => cx.rescheduling |= provider::note_failure(cx, &run, &failure)?,
            AgentEvent::Progress | AgentEvent::Outcome(_) => {}
        }
    }
    (run.heartbeat_at, run.heartbeat_awake, run.tool_in_flight) = (Some(cx.now), cx.awake, tool_in_flight);
    run.working_ms = run.worked(cx.awake);
    cx.db.save(&run)?;

    let first_answer = run.answered && !before.answered;
    if first_answer {
        cx.db.deliver_messages(&run)?;
        provider::note_answer(cx, &run)?;
    }
    if run.state != before.state || first_answer || was_stalled {
        cx.touch(run.task);
    }
    cx.rescheduling |= run.state != before.state || was_stalled || (before.tool_in_flight && !tool_in_flight);
    if run.events != before.events {
        cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    }
    withdrawn.iter().try_for_each(|request| gate::wait::withdraw_request(cx, &run, request))?;
    if !results.is_empty() {
        gate::execution::results(cx, &run, &results)?;
    }
    // A result may be that of the approved action that a cap was waiting for.
    if (counted || !results.is_empty()) && caps::interrupt(cx)? {
        cx.rescheduling = true;
    }
    if run.event_bytes > limits::TRANSCRIPT_BYTES {
        let failure = Failure::new(FailureReason::BadOutput, "The transcript grew past the limit of 1 GiB.");
        end::stop(cx, cx.db.get(run.id)?, Ending::Failed(failure))?;
    }
    Ok(())
}

/// Whether it shows that the work goes on, rather than only that the process lives.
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
    let (kind, before) = (cx.db.get::<RuntimeRow>(run.runtime)?.kind, cx.db.used_by_run(run.id)?);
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
    let root = cx.db.get::<TaskRow>(run.task)?.root;
    cx.changes.extend([run.task].into_iter().chain(root).map(|task| Change::Task { task }));
    Ok(())
}
