//! What follows each kind of failure.

use FailureReason::*;

use crate::rig::*;

/// The wait before each further attempt, and whether the session is poisoned. `None` for a reason that
/// uses no attempt or is no failure. The match is exhaustive, so a new reason needs its row.
fn row(reason: FailureReason) -> Option<(&'static [Millis], bool)> {
    Some(match reason {
        RuntimeOffline | RuntimeRecovery | Timeout | SkillBundleUnavailable => (&[0], false),
        AgentInactivity => (&[0], true),
        Network => (&[0, 5 * SECOND], false),
        Overloaded => (&[30 * SECOND, 2 * MINUTE], false),
        IterationLimit | AgentLooping | ApiInvalidRequest | ContextOverflow => (&[], true),
        QueuedExpired | EnvironmentPrepareFailed => (&[], false),
        Auth | Quota | Config | Model | MissingExecutable | UnsupportedVersion | GuardLost => (&[], false),
        Process | BadOutput | Unknown => (&[], false),
        AgentBlocked | UsageLimit | Unreachable | Cancelled => return None,
    })
}

/// The task's next run starts after exactly `wait`.
#[track_caller]
fn assert_starts_after(rig: &mut Rig, task: TaskId, wait: Millis, doing: &str) {
    if wait > 0 {
        assert_eq!((rig.doing(task).as_str(), rig.activity(task).resume_at), (doing, Some(rig.now + wait)));
        rig.advance(wait - 1);
        assert_eq!(rig.last(task).state, RunState::Deferred);
        rig.advance(1);
    }
    assert_eq!(rig.last(task).state, RunState::Dispatched);
}

#[test]
fn each_failure_gets_its_attempts_its_delays_and_its_session() {
    let mut rig = Rig::new();
    for &reason in FailureReason::ALL {
        let Some((delays, poisons)) = row(reason) else { continue };
        println!("{reason}");
        let task = rig.add("/a");
        let mut session = rig.answer(task);
        for (attempt, &delay) in (2..).zip(delays) {
            let failed = rig.last(task).id;
            rig.fail(task, reason);
            assert_eq!(rig.status(task), TaskStatus::InProgress);
            assert_starts_after(&mut rig, task, delay, "waiting: retry_backoff");
            let retry = rig.last(task);
            assert_eq!(
                (retry.trigger, retry.attempt, retry.follows),
                (Trigger::Retry, attempt, Some(failed))
            );
            assert_eq!(rig.resumes(task), (!poisons).then_some(session));
            session = rig.answer(task);
        }
        rig.fail(task, reason);
        rig.advance(24 * HOUR);
        assert_eq!(rig.states(task), vec![format!("failed: {reason}"); delays.len() + 1]);
        assert_eq!(rig.history(task, HistoryKind::Attempt).len(), delays.len() + 1);
        assert_eq!((rig.doing(task), rig.status(task)), (format!("error: {reason}"), TaskStatus::Todo));

        let last = rig.last(task);
        assert_eq!(last.error.as_deref(), Some("the CLI's words"));
        assert!(last.advice.is_some_and(|advice| advice.len() > 10));
        assert_eq!(rig.activity(task).action, Some(NextAction::Rerun { run: last.id }));
        assert_eq!(rig.rerun(task, false).attempt, 1);
        assert_eq!(rig.resumes(task), (!poisons).then_some(session));
        rig.complete(task);
    }
}

#[test]
fn attempts_are_counted_across_reasons() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.fail(task, Network);
    rig.fail(task, Timeout);
    assert_eq!(rig.states(task), ["failed: agent_error.network", "failed: timeout"]);
}

#[test]
fn a_retry_that_succeeds_leaves_the_failed_run_as_it_was() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.fail(task, Network);
    let failed = rig.runs(task).remove(0);
    rig.complete(task);
    // Only now that its agent is free can it be rerun.
    assert_eq!(rig.runs(task)[0], Run { actions: vec![RunAction::Rerun], ..failed });
    assert_eq!((rig.doing(task).as_str(), rig.task(task).iteration), ("completed: finished", 1));
}

#[test]
fn a_usage_limit_waits_for_its_reset_and_uses_no_attempt() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    for reset_in in [Some(7 * 24 * HOUR), None, Some(10 * MINUTE), None] {
        let session = rig.answer(task);
        let reset_at = reset_in.map(|wait| rig.now + wait);
        rig.end(task, Outcome::Failed(Failure { reset_at, ..Failure::new(UsageLimit, "spent") }));
        assert_starts_after(&mut rig, task, reset_in.unwrap_or(HOUR), "rate_limited: usage_limit");
        assert_eq!((rig.last(task).attempt, rig.resumes(task)), (1, Some(session)));
    }
}

#[test]
fn a_reset_time_in_the_past_does_not_spin() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let reset_at = Some(rig.now + -HOUR);
    rig.end(task, Outcome::Failed(Failure { reset_at, ..Failure::new(UsageLimit, "spent") }));
    assert!(rig.activity(task).resume_at.is_some_and(|at| at - rig.now >= MINUTE));
}

#[test]
fn an_unreachable_provider_is_tried_at_growing_gaps_for_as_long_as_it_takes() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    for gap in [1, 2, 4, 8, 15, 15, 15, 15] {
        rig.fail(task, Unreachable);
        assert_starts_after(&mut rig, task, gap * MINUTE, "waiting: provider_unreachable");
        assert_eq!(rig.last(task).attempt, 1);
    }
    rig.fail(task, Network);
    rig.fail(task, Unreachable);
    assert_starts_after(&mut rig, task, MINUTE, "waiting: provider_unreachable");
}

#[test]
fn only_an_explicit_success_completes_a_run() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    rig.write(task, "All done!");
    rig.end(task, Outcome::Interrupted);
    assert_eq!(rig.states(task), ["failed: agent_error.process"]);
}
