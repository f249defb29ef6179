//! Reruns and follow-ups: which session and which folder they get.

use crate::rig::*;

/// A task whose second run, on the message "Use tabs", has failed. Returns its session too.
fn failed_follow_up(rig: &mut Rig, task: TaskId) -> String {
    let session = rig.complete(task);
    rig.send(task, "Use tabs");
    rig.answer(task);
    rig.fail(task, FailureReason::Process);
    session
}

#[track_caller]
fn assert_starts_anew(rig: &Rig, task: TaskId) {
    assert_eq!(rig.resumes(task), None);
    for known in ["Fix the tests", "All green.", "Use tabs"] {
        assert_eq!(rig.prompt(task).matches(known).count(), 1, "{known} in {}", rig.prompt(task));
    }
}

#[test]
fn a_follow_up_resumes_the_session_and_is_told_only_what_is_new() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let session = rig.complete(task);
    rig.send(task, "Use tabs");
    assert_eq!(rig.resumes(task), Some(session));
    assert!(!rig.prompt(task).contains("Fix the tests") && !rig.prompt(task).contains("All green."));
    rig.complete(task);
    rig.edit(task, |fields| fields.body = Some("And the docs.".into()));
    rig.send(task, "Go on");
    assert!(rig.prompt(task).contains("And the docs."));
}

#[test]
fn what_an_adapter_needs_to_resume_comes_back_as_it_last_stood() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let session = Session { id: rig.answer(task), carry: serde_json::json!({ "tokens": 1000 }) };
    rig.output(task, vec![AgentEvent::Session(session.clone())], false);
    rig.fail(task, FailureReason::Network);
    assert_eq!(rig.process(task).launch.resume, Some(session));
}

#[test]
fn a_rerun_is_by_the_same_agent_with_the_same_request_whoever_is_assigned_now() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let session = failed_follow_up(&mut rig, task);
    let failed = rig.last(task);
    rig.assign(task, "bob");
    assert_eq!(rig.resumes(task), None, "each agent has a session of its own");
    rig.complete(task);

    let rerun = rig.call(Rerun { run: failed.id.short().to_uppercase(), fresh: false });
    assert_eq!((rerun.agent.as_str(), rerun.trigger), ("ada", Trigger::Rerun));
    assert_eq!((rerun.follows, rerun.workdir), (Some(failed.id), failed.workdir));
    assert_eq!(rig.resumes(task), Some(session));
    assert!(rig.prompt(task).contains("Use tabs"));
    assert_eq!(rig.task(task).assignee.as_deref(), Some("bob"));
}

#[test]
fn only_a_failed_or_cancelled_run_can_be_rerun_and_only_once_at_a_time() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let again = |run: Run| Rerun { run: run.id.0, fresh: false };
    let first = again(rig.last(task));
    assert_eq!(rig.refusal(first.clone()).code, ProblemCode::Refused);
    rig.call(StopTask { task });
    rig.wind_down();
    rig.call(first.clone());
    assert_eq!(rig.refusal(first).code, ProblemCode::Refused);
    rig.complete(task);
    assert_eq!(rig.refusal(again(rig.last(task))).code, ProblemCode::Refused);
    assert_eq!(rig.states(task), ["cancelled: user", "completed"]);
}

#[test]
fn rerunning_during_a_backoff_starts_the_retry_now_and_adds_no_run() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.fail(task, FailureReason::Overloaded);
    rig.call(Rerun { run: rig.runs(task).remove(0).id.0, fresh: false });
    assert_eq!(rig.states(task), ["failed: agent_error.overloaded", "dispatched"]);
}

#[test]
fn fresh_gives_a_new_session_and_a_new_folder_only_if_drover_made_the_old_one() {
    let mut rig = Rig::new();
    for (task, same_folder) in [(rig.add("/a"), true), (rig.add_scratch(), false)] {
        failed_follow_up(&mut rig, task);
        let folder = rig.last(task).workdir;
        assert_eq!(rig.rerun(task, true).workdir == folder, same_folder);
        assert_starts_anew(&rig, task);

        let (folder, session) = (rig.last(task).workdir, rig.answer(task));
        rig.fail(task, FailureReason::Network);
        assert_eq!((rig.last(task).workdir, rig.resumes(task)), (folder, Some(session)));
    }
}

#[test]
fn a_scratch_folder_is_kept_between_runs_and_when_it_is_gone_so_is_the_session() {
    let mut rig = Rig::new();
    let task = rig.add_scratch();
    let session = failed_follow_up(&mut rig, task);
    let folder = rig.runs(task).remove(0).workdir;
    assert_eq!((rig.rerun(task, false).workdir, rig.resumes(task)), (folder.clone(), Some(session)));
    rig.fail(task, FailureReason::Process);
    rig.world.remove(folder.unwrap());
    rig.rerun(task, false);
    assert_starts_anew(&rig, task);
}

#[test]
fn a_poisoned_session_is_replaced_by_a_summary_of_the_thread() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    rig.send(task, "Use tabs");
    rig.answer(task);
    rig.fail(task, FailureReason::ContextOverflow);
    rig.send(task, "Try again");
    assert_starts_anew(&rig, task);
}

#[test]
fn a_session_that_no_longer_resolves_costs_one_fresh_start_and_no_failure() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let lost = rig.complete(task);
    rig.send(task, "Use tabs");
    rig.end(task, Outcome::ResumeRejected { words: "No conversation found".into() });
    assert_starts_anew(&rig, task);
    let new = rig.complete(task);
    assert_ne!(new, lost);
    rig.send(task, "Thanks");
    assert_eq!(rig.resumes(task), Some(new));
    assert_eq!(rig.states(task), ["completed", "completed", "dispatched"]);
    assert_eq!(rig.history(task, HistoryKind::Session).len(), 1);
}

#[test]
fn a_cli_that_rejects_the_fresh_start_too_fails_the_run() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    rig.send(task, "Use tabs");
    for _ in 0..2 {
        rig.end(task, Outcome::ResumeRejected { words: "No conversation found".into() });
    }
    assert_eq!(rig.states(task), ["completed", "failed: agent_error.unknown"]);
    assert_eq!(rig.deliveries(task), [Delivery::Waiting]);
}

#[test]
fn a_session_in_which_the_model_never_answered_is_not_resumed() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.come_up(task);
    rig.fail(task, FailureReason::Network);
    assert_eq!(rig.resumes(task), None);
    assert!(rig.prompt(task).contains("Fix the tests"));
}
