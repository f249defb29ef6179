//! Each pause is reached, shown in Needs you, and continued from.

use super::*;

#[test]
fn spend_cap() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.spend(task, 24.99);
    assert!(!rig.process(task).told_to_stop);
    rig.spend(task, 25.0);
    let session = rig.process(task).session.clone();
    rig.wind_down();
    assert_eq!(rig.states(task), ["cancelled: cap", "queued"]);
    rig.assert_paused(task, "spend_cap");
    rig.assert_must_be_raised(task, MaxSpendUsd);
    assert_eq!(rig.resumes(task), session);
}

#[test]
fn token_cap() {
    let mut rig = Rig::new();
    let task = rig.add_for("ada", &[(MaxTokens, "1000")]);
    rig.spend(task, 0.01);
    rig.wind_down();
    rig.assert_paused(task, "token_cap");
    rig.assert_must_be_raised(task, MaxTokens);
}

#[test]
fn runtime_cap_does_not_count_waits() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[(MaxRuntimeMin, "10")]);
    rig.answer(task);
    rig.advance(4 * MINUTE);
    rig.hit_limit(task, None);
    rig.advance(HOUR);
    rig.answer(task);
    rig.advance(6 * MINUTE - 1);
    assert!(!rig.process(task).told_to_stop);
    rig.advance(1);
    rig.wind_down();
    rig.assert_paused(task, "runtime_cap");
    rig.assert_must_be_raised(task, MaxRuntimeMin);
}

#[test]
fn daily_spend_cap_counts_every_task_and_lifts_at_midnight() {
    let mut rig = Rig::new();
    // Early in the day, whatever the machine's time zone.
    let other = rig.add("/b");
    rig.set(DailySpendUsd, "5");
    rig.spend(other, 5.0);
    rig.wind_down();
    rig.advance(rig.activity(other).resume_at.unwrap() - rig.now);

    let task = rig.add_loop(&[]);
    rig.spend(other, 3.0);
    rig.complete(other);
    rig.spend(task, 2.0);
    rig.wind_down();
    rig.assert_paused(task, "daily_spend_cap");
    rig.assert_starts_in(task, 23 * HOUR);

    rig.move_to(other, TaskStatus::Done);
    rig.spend(task, 5.0);
    rig.wind_down();
    rig.assert_must_be_raised(task, DailySpendUsd);
}

#[test]
fn daily_spend_cap_promises_no_midnight_to_a_task_whose_run_was_dropped() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.set(DailySpendUsd, "5");
    rig.spend(task, 5.0);
    rig.wind_down();
    rig.call(StopRun { run: rig.last(task).id.0 });
    assert_eq!((rig.activity(task).state, rig.activity(task).resume_at), (ActivityState::Idle, None));
}

#[test]
fn daily_spend_cap_names_the_next_midnight_if_the_new_day_is_spent_too() {
    let mut rig = Rig::new();
    let [tomorrows, todays] = [0, -24 * HOUR].map(|jump| {
        rig.sleep(jump);
        let task = rig.add_scratch();
        rig.spend(task, 5.0);
        task
    });
    rig.complete(tomorrows);
    rig.set(DailySpendUsd, "5");
    rig.wind_down();
    let midnight = rig.activity(todays).resume_at.unwrap();
    rig.advance(midnight - rig.now);
    assert_eq!(rig.activity(todays).resume_at, Some(midnight + 24 * HOUR));
}

#[test]
fn iteration_cap() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    for _ in 0..50 {
        rig.end_with(task, work());
    }
    rig.assert_paused(task, "iteration_cap");
    rig.assert_must_be_raised(task, MaxIterations);
    assert_eq!(rig.task(task).iteration, 51);
}

#[test]
fn no_progress_goes_by_the_files_and_not_by_the_posts() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    for turn in 0..20 {
        rig.runs_change_files = turn == 9;
        rig.end_with(task, work());
    }
    rig.assert_paused(task, "no_progress");
    rig.assert_resumes(task);
    rig.end_with(task, work());
    assert_eq!(rig.working(), [task]);
}

#[test]
fn talk_cap_stops_a_team_that_thanks_itself() {
    let mut rig = Rig::new();
    rig.runs_change_files = false;
    let task = rig.add_for_pair(&[]);
    for (speaker, other) in [("ada", "bob"), ("bob", "ada")].repeat(3) {
        assert_eq!(rig.process(task).agent, speaker);
        rig.end_with(task, post(&format!("Thanks, @{other}!"), PostKind::Talk));
    }
    rig.assert_paused(task, "talk_cap");
    rig.assert_resumes(task);
}

#[test]
fn mention_chain_stops_two_agents_that_thank_each_other() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    for other in ["bob", "ada"].into_iter().cycle().take(11) {
        rig.end_with(task, post(&format!("Thanks, @{other}!"), PostKind::Work));
    }
    rig.assert_paused(task, "mention_chain");
    rig.assert_resumes(task);
    assert_eq!(rig.process(task).agent, "bob");
}

#[test]
fn audit_cap() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    for _ in 0..4 {
        rig.end_with(task, claim());
        rig.end_with(task, verdict(false));
    }
    rig.assert_paused(task, "audit_cap");
    rig.assert_must_be_raised(task, MaxAcceptChecks);
}

#[test]
fn wait_cap() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    for minutes in [1, 2, 4, 8, 16, 30, 30, 30, 30, 30, 30] {
        rig.end_with(task, wait());
        assert_eq!((rig.doing(task).as_str(), rig.inbox()), ("waiting: declined", vec![]));
        rig.assert_starts_in(task, minutes * MINUTE);
    }
    rig.end_with(task, wait());
    rig.advance(29 * MINUTE);
    assert_eq!(rig.doing(task), "paused: wait_cap");
    rig.assert_paused(task, "wait_cap");
    rig.assert_resumes(task);
}

#[test]
fn no_participants() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[]);
    let seat = |names| EditTeam { team: "pair".into(), name: None, members: Some(members(names)) };
    rig.call(seat(&[]));
    rig.end_with(task, work());
    rig.assert_paused(task, "no_participants");
    assert!(rig.refusal(ResumeTask { task }).message.contains("no members"));
    rig.call(seat(&["bob"]));
    assert_eq!(rig.process(task).agent, "bob");
}

#[test]
fn no_participants_also_stops_the_answer_to_a_notice() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[(AuditByAgent, "off")]);
    rig.ask_user(task, "Keep the old API?", false);
    rig.end_with(task, claim());
    rig.call(EditTeam { team: "pair".into(), name: None, members: Some(Vec::new()) });
    rig.call(AnswerNotice { notice: rig.notices()[0].id, text: "Drop it".into() });
    assert_eq!(rig.doing(task), "paused: no_participants");
}

#[test]
fn silent_turns_each_name_their_likely_cause() {
    let mut rig = Rig::new();
    rig.runs_change_files = false;
    let task = rig.add_loop(&[]);
    rig.complete(task);
    rig.end_with(task, ToolCall::Loaded {});
    rig.complete(task);
    rig.assert_paused(task, "silent_turns");
    let turns = rig.history(task, HistoryKind::Turn);
    assert_eq!(turns.len(), 3);
    assert!(turns[0].message.contains("not loaded") && turns[1].message.contains("did not use"), "{turns:?}");
    rig.assert_resumes(task);
}

#[test]
fn gave_up_after_a_ladder_that_restarts_do_not_reset() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    let minutes = [1, 2, 4, 8, 15, 30, 60, 60, 60, 60].map(|minutes| minutes * MINUTE);
    for wait in [SECOND].into_iter().chain(minutes) {
        rig.fail(task, FailureReason::Process);
        rig.reboot();
        assert_eq!(rig.doing(task), "waiting: retry_backoff");
        rig.assert_starts_in(task, wait);
    }
    rig.fail(task, FailureReason::Process);
    rig.assert_paused(task, "gave_up");
    assert_eq!(rig.history(task, HistoryKind::Attempt).len(), 12);
    rig.assert_resumes(task);
    rig.fail(task, FailureReason::Process);
    rig.assert_starts_in(task, SECOND);
}

#[test]
fn only_failures_in_a_row_climb_the_ladder() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    for _ in 0..2 {
        for wait in [SECOND, MINUTE] {
            rig.fail(task, FailureReason::Overloaded);
            rig.assert_starts_in(task, wait);
        }
        rig.end_with(task, work());
    }
    assert_eq!(rig.task(task).iteration, 3);
}
