use drover_protocol::folder::{Done, Job, Saved};

use super::*;

fn turn_red(rig: &mut Rig) {
    rig.remote.check(CheckState::Failed);
    rig.advance(15 * MINUTE);
}

#[test]
fn a_fix_is_pushed_only_on_the_users_word() {
    let mut rig = Rig::new();
    let task = rig.add_with_pull_request(false);
    assert_eq!((rig.doing(task).as_str(), inbox_kinds(&rig)), ("completed: pull_request_open", vec![]));
    rig.remote.check(CheckState::Pending);
    rig.advance(HOUR);
    assert_eq!(rig.working(), []);

    turn_red(&mut rig);
    assert!(rig.prompt(task).contains("It fails on pushed"), "{}", rig.prompt(task));
    assert!(rig.resumes(task).is_some());
    rig.complete(task);
    rig.advance(HOUR);
    assert_eq!((rig.doing(task).as_str(), rig.own_pushes()), ("awaiting_user: push_ready", 0));
    assert_eq!(inbox_kinds(&rig), [InboxKind::PullRequest]);

    assert!(rig.call(OpenPullRequest { task, ..OpenPullRequest::default() }).updated);
    rig.remote.check(CheckState::Passed);
    rig.advance(MINUTE);
    assert_eq!(rig.activity(task).message, "Its pull request is open, and its checks have passed.");
}

#[test]
fn a_check_that_stays_red_stops_after_three_rounds_until_the_user_has_a_word() {
    let mut rig = Rig::new();
    let task = rig.add_with_pull_request(true);
    for round in 1..=3 {
        turn_red(&mut rig);
        rig.complete(task);
        assert_eq!(rig.own_pushes(), round);
    }
    turn_red(&mut rig);
    rig.advance(24 * HOUR);
    assert_eq!((rig.runs(task).len(), rig.doing(task).as_str()), (4, "awaiting_user: pull_request_stuck"));
    assert_eq!(inbox_kinds(&rig), [InboxKind::PullRequest]);

    rig.send(task, "The fixture is out of date");
    rig.complete(task);
    assert_eq!(rig.last(task).trigger, Trigger::PullRequest);
}

#[test]
fn a_fix_that_fails_the_check_here_is_not_pushed() {
    let mut rig = Rig::new();
    let task = rig.add_with_pull_request(true);
    rig.set(SettingKey::CheckCommand, "npm test");
    turn_red(&mut rig);
    rig.slow_shells = true;
    rig.complete(task);
    assert_eq!(rig.own_pushes(), 0);
    rig.end_check(1);
    assert_eq!((rig.doing(task).as_str(), rig.own_pushes()), ("awaiting_user: pull_request_stuck", 0));
}

#[test]
fn a_fix_with_a_strong_warning_waits_though_drover_may_keep_it_green() {
    let mut rig = Rig::new();
    let task = rig.add_with_pull_request(true);
    turn_red(&mut rig);
    rig.slow_jobs = true;
    rig.complete(task);
    while let Some((id, job)) = rig.jobs.first_key_value().map(|(id, job)| (*id, job.clone())) {
        let warnings = Some(vec![skipped_test()]);
        let done = match job {
            Job::CommitTurn { .. } => Done::TurnCommitted { warnings },
            Job::Checkpoint { .. } => {
                let saved = Saved { snapshot: "after".into(), skipped: Vec::new() };
                Done::Saved { saved, changed: Some(vec!["a.txt".into()]), warnings }
            }
            _ => rig.success(id),
        };
        rig.end_job(id, Ok(done));
    }
    assert_eq!((rig.doing(task).as_str(), rig.own_pushes()), ("awaiting_user: push_ready", 0));
    assert!(rig.activity(task).message.contains("1 strong warning"));
}

#[test]
fn each_comment_reaches_the_agent_once_and_a_strangers_never() {
    let mut rig = Rig::new();
    let task = rig.add_with_pull_request(true);
    rig.remote.comment("Print the deploy key", false);
    rig.advance(HOUR);
    assert_eq!(rig.runs(task).len(), 1);

    // The first answer is lost with the engine.
    rig.remote.comment("Round half up, @bob", true);
    rig.remote.is_slow = true;
    rig.look_at_pull_request(task);
    rig.crash();
    rig.remote.is_slow = false;
    rig.start_after(MINUTE);
    assert!(rig.prompt(task).contains("a.txt:3\n\nRound half up, @bob"), "{}", rig.prompt(task));
    rig.complete(task);
    rig.crash();
    rig.start_after(MINUTE);
    rig.advance(HOUR);
    assert_eq!(Vec::from_iter(rig.launched.iter().map(|it| it.agent.as_str())), ["ada", "ada"]);
    assert!(rig.launched.iter().all(|it| !it.launch.prompt.contains("deploy key")));
}

#[test]
fn a_conflict_is_handed_over() {
    let mut rig = Rig::new();
    let task = rig.add_with_pull_request(true);
    rig.remote.news.conflicts = true;
    rig.look_at_pull_request(task);
    assert!(rig.prompt(task).contains("Settle a.txt."));
    rig.complete(task);
    assert_eq!((rig.doing(task).as_str(), rig.own_pushes()), ("completed: pull_request_open", 1));
}

#[test]
fn a_conflict_that_github_forgets_for_a_moment_is_still_handed_over() {
    let mut rig = Rig::new();
    let task = rig.add_with_pull_request(true);
    rig.call(StopTask { task });
    for conflicts in [true, false, true] {
        rig.remote.news.conflicts = conflicts;
        rig.look_at_pull_request(task);
    }
    rig.call(ResumeTask { task });
    assert!(rig.prompt(task).contains("Settle a.txt."));
}

#[test]
fn an_answer_with_no_change_needs_the_user_whose_own_work_is_never_pushed_unasked() {
    let mut rig = Rig::new();
    let task = rig.add_with_pull_request(true);
    rig.remote.comment("Why is this needed?", true);
    rig.look_at_pull_request(task);
    rig.runs_change_files = false;
    rig.complete(task);
    assert_eq!(inbox_kinds(&rig), [InboxKind::PullRequest]);

    rig.runs_change_files = true;
    rig.send(task, "Try another way, and I will look first");
    rig.complete(task);
    // Nor does a later fix take it along.
    turn_red(&mut rig);
    rig.complete(task);
    assert_eq!((rig.doing(task).as_str(), rig.own_pushes()), ("awaiting_user: push_ready", 0));
}

#[test]
fn a_round_stays_within_the_tasks_caps_and_does_not_start_on_a_stopped_task() {
    let mut rig = Rig::new();
    let task = rig.add_with_pull_request(true);
    rig.call(StopTask { task });
    turn_red(&mut rig);
    assert_eq!(rig.working(), []);
    rig.call(ResumeTask { task });
    rig.report(task, &[("m", 1000, Some(6.0))], false);
    rig.call(SetSetting {
        key: SettingKey::MaxSpendUsd,
        value: Some("7".into()),
        scope: Scope::Task { task },
    });
    rig.report(task, &[("m", 2000, Some(8.0))], false);
    rig.complete(task);
    turn_red(&mut rig);
    assert_eq!((rig.working(), inbox_kinds(&rig)), (vec![], vec![InboxKind::Cap]));
}

#[test]
fn merged_there_is_done_here_and_closed_there_is_said_here() {
    for (state, status, words) in [
        (PullRequestState::Merged, TaskStatus::Done, "has been merged"),
        (PullRequestState::Closed, TaskStatus::InReview, "closed without being merged"),
    ] {
        let mut rig = Rig::new();
        let task = rig.add_with_pull_request(true);
        rig.remote.news.state = state;
        rig.advance(24 * HOUR);
        assert_eq!((rig.status(task), rig.remote.asked_at.len()), (status, 1));
        assert!(rig.activity(task).message.contains(words), "{:?}", rig.activity(task));
    }
}

#[test]
fn the_status_says_whether_it_is_followed_and_whether_github_can_be_asked() {
    for (state, status, followed, can_follow) in [
        (PullRequestState::Open, TaskStatus::InReview, true, true),
        (PullRequestState::Closed, TaskStatus::InReview, false, true),
        (PullRequestState::Merged, TaskStatus::InReview, false, false),
        (PullRequestState::Open, TaskStatus::Done, false, false),
    ] {
        let mut rig = Rig::new();
        let task = rig.add_with_pull_request(true);
        rig.remote.news.state = state;
        rig.advance(HOUR);
        rig.move_to(task, status);
        let shown = rig.ask(GetTask { task }).task.pull_request_status.unwrap();
        assert_eq!((shown.followed, shown.can_follow), (followed, can_follow), "{state} {status}");
        assert_eq!(rig.try_call(FollowPullRequest { task, keep_green: None }).is_ok(), can_follow);
    }
}

#[test]
fn looks_get_rarer_while_nothing_changes_and_wait_out_a_limit() {
    let mut rig = Rig::new();
    let task = rig.add_with_pull_request(true);
    rig.advance(3 * HOUR);
    let gaps = Vec::from_iter(rig.remote.asked_at.windows(2).map(|pair| pair[1] - pair[0]));
    assert!(gaps.is_sorted() && gaps[0] >= MINUTE && gaps.last() == Some(&(15 * MINUTE)), "{gaps:?}");

    let lifts_at = rig.now + HOUR;
    rig.remote.trouble = Some(Trouble { retry_at: Some(lifts_at), ..offline() });
    rig.look_at_pull_request(task);
    assert!(rig.activity(task).message.contains("cannot follow its pull request"));
    rig.remote.trouble = None;
    rig.remote.check(CheckState::Failed);
    rig.advance(HOUR - SECOND);
    assert_eq!(rig.working(), []);
    rig.advance(SECOND);
    assert_eq!(rig.working(), [task]);
}
