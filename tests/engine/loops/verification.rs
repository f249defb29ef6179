//! From a claim of done to its check and its audit.

use EvidenceKind::{Audit, Check};

use super::*;

fn evidence(rig: &Rig, task: TaskId) -> Vec<(EvidenceKind, bool)> {
    rig.ask(GetTask { task }).evidence.iter().map(|evidence| (evidence.kind, evidence.passed)).collect()
}

/// A loop whose check is under way.
fn checking() -> (Rig, TaskId) {
    let mut rig = Rig::new();
    rig.slow_shells = true;
    let task = rig.add_loop(&[CHECK]);
    rig.end_with(task, claim());
    assert_eq!(rig.doing(task), "running: checking");
    (rig, task)
}

#[test]
fn a_failed_check_or_audit_reopens_the_loop_until_both_pass() {
    let (mut rig, task) = checking();
    rig.end_check(1);
    assert!(rig.prompt(task).contains("its last words") && rig.prompt(task).contains("did not hold"));
    for passed in [false, true] {
        rig.end_with(task, claim());
        rig.end_check(0);
        rig.end_with(task, verdict(passed));
        assert!(passed || rig.prompt(task).contains("- The docs are missing."));
    }
    assert_eq!((rig.doing(task).as_str(), rig.inbox()), ("completed: verified", vec!["review"]));
    assert_eq!(
        evidence(&rig, task),
        [(Check, false), (Check, true), (Audit, false), (Check, true), (Audit, true)]
    );
}

#[test]
fn a_check_that_a_crash_or_a_quit_cuts_off_runs_again_without_the_agent() {
    for go_down in [Rig::crash, Rig::quit] {
        let (mut rig, task) = checking();
        go_down(&mut rig);
        rig.start_after(HOUR);
        assert_eq!((rig.doing(task).as_str(), rig.launched.len()), ("running: checking", 1));
        rig.end_check(0);
        assert!(rig.process(task).audit);
        assert_eq!(evidence(&rig, task), [(Check, true)]);
    }
}

#[test]
fn stop_ends_a_check_and_leaves_no_evidence() {
    let (mut rig, task) = checking();
    rig.call(StopTask { task });
    assert_eq!((rig.doing(task).as_str(), rig.shells().count()), ("idle: stopped", 0));
    assert_eq!(evidence(&rig, task), []);
    rig.assert_resumes(task);
    assert!(!rig.process(task).audit);
}

#[test]
fn a_single_pass_is_checked_and_not_reopened() {
    let mut rig = Rig::new();
    rig.slow_shells = true;
    let task = rig.add_for("ada", &[CHECK]);
    rig.complete(task);
    rig.end_check(1);
    assert_eq!(rig.doing(task), "completed: finished");
    assert!(rig.activity(task).message.contains("the check failed"));
}

#[test]
fn the_auditor_is_on_another_provider_if_one_is_free_and_never_in_a_working_session() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[]);
    let session = rig.end_with(task, claim());
    assert_eq!((rig.process(task).agent.as_str(), rig.resumes(task)), ("bob", None));
    rig.hit_limit(task, None);
    assert_eq!((rig.process(task).agent.as_str(), rig.resumes(task)), ("ada", None));
    rig.end_with(task, verdict(false));
    assert_eq!(rig.resumes(task), Some(session));
}

#[test]
fn an_auditor_may_only_read_even_in_auto_mode_and_only_it_gives_a_verdict() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[(SettingKey::GateMode, "auto")]);
    assert!(rig.try_tool(task, verdict(true)).is_err());
    rig.end_with(task, claim());
    rig.answer(task);
    assert!(rig.gets_through(task, "ls"));
    assert!(!rig.gets_through(task, "touch a.txt") && !rig.gets_through(task, PUSH));
    assert_eq!(rig.gates(task), []);
}

#[test]
fn an_auditor_with_no_verdict_has_failed_and_the_task_keeps_its_folder() {
    let (mut rig, task) = checking();
    let other = rig.add("/a");
    rig.end_check(0);
    for wait in [SECOND, MINUTE] {
        rig.complete(task);
        rig.reboot();
        assert_eq!(rig.doing(other), "waiting: directory_busy");
        rig.assert_starts_in(task, wait);
        assert!(rig.process(task).audit);
    }
    rig.end_with(task, verdict(true));
    assert_eq!((rig.doing(task).as_str(), rig.working()), ("completed: verified", vec![other]));
}

#[test]
fn a_message_takes_the_place_of_an_audit_that_has_not_started() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.call(PauseTask { task });
    rig.end_with(task, claim());
    rig.send(task, "Add a test too");
    assert_eq!(rig.states(task), ["completed", "cancelled: superseded", "dispatched"]);
}

#[test]
fn an_audit_cannot_be_rerun_once_more_work_has_begun() {
    let (mut rig, task) = checking();
    rig.end_check(0);
    let audit = Rerun { run: rig.last(task).id.0, fresh: false };
    let stop = |rig: &mut Rig| {
        rig.call(StopTask { task });
        rig.wind_down();
    };
    stop(&mut rig);
    assert!(rig.call(audit.clone()).audit);
    stop(&mut rig);
    rig.send(task, "Change it all");
    stop(&mut rig);
    assert!(rig.refusal(audit).message.contains("out of date"));
}

#[test]
fn a_pass_does_not_count_if_files_changed_during_any_attempt_at_the_audit() {
    for in_earlier_attempt in [false, true] {
        let mut rig = Rig::new();
        let task = rig.add_loop(&[]);
        rig.end_with(task, claim());
        rig.audits_change_files = true;
        if in_earlier_attempt {
            rig.fail(task, FailureReason::Process);
            rig.audits_change_files = false;
            rig.advance(SECOND);
        }
        rig.end_with(task, verdict(true));
        assert!(rig.prompt(task).contains("Files changed during the audit"));
        rig.audits_change_files = false;
        rig.end_with(task, claim());
        rig.end_with(task, verdict(true));
        assert_eq!(rig.doing(task), "completed: verified");
    }
}

#[test]
fn the_auditor_is_told_what_the_user_asked_for_however_long_ago() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.send(task, "Keep the old endpoint");
    for _ in 0..25 {
        rig.end_with(task, work());
    }
    rig.end_with(task, claim());
    assert!(rig.process(task).audit && rig.prompt(task).contains("[the user] Keep the old endpoint"));
}

fn cannot_tell(passed: bool, gaps: &[&str]) -> ToolCall {
    let gaps = Some(gaps.iter().map(|gap| (*gap).into()).collect());
    ToolCall::Verdict { passed, gaps, cannot_tell: Some(vec!["Whether it is faster.".into()]) }
}

#[test]
fn an_auditor_that_cannot_tell_leaves_it_to_the_user_whose_answer_the_next_audit_gets() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.end_with(task, claim());
    assert!(rig.try_tool(task, cannot_tell(true, &[])).is_err(), "a pass on trust");
    rig.end_with(task, cannot_tell(false, &[" "]));
    rig.reboot();
    rig.advance(HOUR);
    assert_eq!((rig.doing(task).as_str(), rig.runs(task).len()), ("awaiting_user: question", 2));
    assert!(rig.activity(task).message.contains("Whether it is faster.") && evidence(&rig, task).is_empty());

    rig.send(task, "I have timed it.");
    assert!(rig.prompt(task).contains("Whether it is faster.") && !rig.process(task).audit);
    rig.end_with(task, claim());
    assert!(rig.prompt(task).contains("[the user] I have timed it."));
    rig.end_with(task, verdict(true));
    assert_eq!(rig.doing(task), "completed: verified");
}

#[test]
fn gaps_go_back_to_the_agent_without_the_points_that_it_cannot_settle() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.end_with(task, claim());
    rig.end_with(task, cannot_tell(false, &["It has no title."]));
    assert!(rig.prompt(task).contains("It has no title.") && !rig.prompt(task).contains("faster"));
}

#[test]
fn an_auditor_is_told_if_there_was_no_check_and_if_the_diff_cannot_be_read() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.slow_jobs = true;
    rig.end_with(task, claim());
    while rig.busy_with() != ["diff"] {
        rig.finish_job();
    }
    rig.finish_job_with(Err(Problem::internal("a damaged checkpoint")));
    let prompt = rig.prompt(task);
    assert!(["no check", "no diff", "- a.txt"].iter().all(|part| prompt.contains(part)), "{prompt}");
}

#[test]
fn an_audit_does_not_pass_if_its_checkpoint_cannot_show_that_it_changed_nothing() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.end_with(task, claim());
    rig.slow_jobs = true;
    rig.end_with(task, verdict(true));
    rig.finish_job_with(Err(Problem::internal("a damaged checkpoint")));
    rig.hurry();
    assert_eq!(rig.status(task), TaskStatus::InProgress);
}
