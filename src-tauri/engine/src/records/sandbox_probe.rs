//! Keeps track of whether the sandbox works on this machine.

use drover_protocol::{Cause, Change, Millis, SECOND};

use crate::{Result, context::Context};

/// The least time between two probes that the user has not asked for.
const PROBE_GAP: Millis = 10 * SECOND;

/// Probes the sandbox, and records the result. Says whether that differs from the last.
pub fn probe(cx: &mut Context) -> Result<bool> {
    let problem = cx.disk.sandbox_problem()?;
    let has_changed = problem != cx.db.sandbox_problem()?;
    cx.db.set_sandbox_problem(problem.as_ref(), cx.awake)?;
    if has_changed {
        cx.changes.insert(Change::Runtimes);
        touch_waiting_work(cx)?;
    }
    Ok(has_changed)
}

/// Probes again if the last probe has failed, as the user may have mended it a moment ago.
pub fn probe_if_failing(cx: &mut Context) -> Result<()> {
    if cx.db.sandbox_problem()?.is_some() {
        probe(cx)?;
    }
    Ok(())
}

/// Probes again now and then while a task waits for the sandbox. Says whether the result has changed.
pub fn probe_if_awaited(cx: &mut Context) -> Result<bool> {
    let is_due = cx.db.sandbox_failed_awake()?.is_some_and(|failed| cx.awake - failed >= PROBE_GAP);
    if is_due && !cx.db.tasks_blocked_by(Cause::SandboxUnavailable)?.is_empty() {
        probe(cx)
    } else {
        Ok(false)
    }
}

/// Touches every task that would start a program.
pub fn touch_waiting_work(cx: &mut Context) -> Result<()> {
    cx.touch_all(cx.db.unfinished_runs()?.into_iter().map(|run| run.task));
    cx.touch_all(cx.db.wakeups()?.into_iter().map(|wakeup| wakeup.task));
    Ok(())
}
