//! Posts, questions and notices from agents.

use crate::{gates::at_work, rig::*};

fn post(text: &str) -> ToolCall {
    ToolCall::Post { text: text.into(), kind: None }
}

fn blocked() -> ToolCall {
    ToolCall::ReportBlocked { reason: "No credentials".into() }
}

fn answer(rig: &mut Rig, text: &str) {
    rig.call(AnswerNotice { notice: rig.notices()[0].id, text: text.into() });
}

/// The agent makes these calls and ends with `message`. Returns its posts and the task's result.
fn end_after(calls: Vec<ToolCall>, message: &str) -> (Vec<String>, String) {
    let mut rig = Rig::new();
    let task = rig.add_in_worktree("/a");
    calls.into_iter().for_each(|call| drop(rig.try_tool(task, call).unwrap()));
    rig.end(task, Outcome::Success { message: message.into() });
    let result = rig.ask(GetReport { task }).result.unwrap();
    assert!(rig.ask(DraftPullRequest { task }).body.starts_with(&result));
    (rig.posts_by(task, Author::Agent), result)
}

#[test]
fn the_last_message_is_posted_and_is_the_result_whatever_was_called_before() {
    let answer = "It is in retry.rs.";
    let question = ToolCall::AskUser { question: "Which one?".into(), blocking: Some(false) };
    for call in [post("Halfway"), claim(), question, blocked()] {
        let (posts, result) = end_after(vec![call], answer);
        assert_eq!((posts.len(), posts[1].as_str(), result.as_str()), (2, answer, answer));
    }
}

#[test]
fn a_last_message_that_repeats_a_post_is_not_posted_twice() {
    let (posts, result) = end_after(vec![post("It is in retry.rs."), claim()], "It is in retry.rs.\n");
    assert_eq!(posts, ["It is in retry.rs.", "It is all there."]);
    assert_eq!(result, posts[0]);
}

#[test]
fn a_bare_last_message_does_not_bury_what_came_before() {
    for call in [post("It is all there."), claim()] {
        assert_eq!(end_after(vec![call], "Done.").1, "It is all there.\n\nDone.");
    }
}

#[test]
fn an_empty_huge_or_late_call_is_refused_and_leaves_nothing() {
    let (mut rig, task) = at_work();
    for call in [
        post(" \n"),
        post(&"x".repeat(limits::TEXT_BYTES + 1)),
        ToolCall::AskUser { question: String::new(), blocking: None },
        ToolCall::RequestApproval { action: PUSH.into(), reason: String::new() },
    ] {
        assert!(rig.try_tool(task, call).is_err());
    }
    rig.call(StopTask { task });
    assert!(rig.try_tool(task, blocked()).is_err());
    assert_eq!((rig.ask(GetThread { task }), rig.inbox()), (vec![], vec![]));
}

#[test]
fn a_question_waits_with_no_process_until_the_next_message() {
    let ways: [fn(&mut Rig, TaskId); 2] = [|rig, task| rig.send(task, "Tabs"), |rig, _| answer(rig, "Tabs")];
    for reply in ways {
        let (mut rig, task) = at_work();
        rig.try_tool(task, ToolCall::AskUser { question: "Tabs or spaces?".into(), blocking: None }).unwrap();
        let session = rig.complete(task);
        rig.crash();
        rig.start_after(HOUR);
        assert_eq!((rig.doing(task).as_str(), rig.inbox()), ("awaiting_user: question", vec!["question"]));
        assert!(rig.activity(task).message.contains("Tabs or spaces?") && rig.working().is_empty());
        rig.refusal(DismissNotice { notice: rig.notices()[0].id });
        reply(&mut rig, task);
        assert_eq!((rig.resumes(task), rig.inbox()), (Some(session), vec![]));
        rig.complete(task);
        assert_eq!(
            (rig.status(task), rig.deliveries(task)),
            (TaskStatus::InReview, vec![Delivery::Delivered])
        );
    }
}

#[test]
fn a_clis_own_question_tool_leads_to_the_same_place() {
    let (mut rig, task) = at_work();
    rig.output(task, vec![AgentEvent::Question { text: "Which one?".into(), blocking: true }], false);
    rig.complete(task);
    assert_eq!(
        (rig.doing(task).as_str(), rig.notices()[0].text.as_str()),
        ("awaiting_user: question", "Which one?")
    );
}

#[test]
fn a_run_that_fails_after_its_question_is_not_retried() {
    let (mut rig, task) = at_work();
    rig.ask_user(task, "Which one?", true);
    rig.fail(task, FailureReason::Network);
    assert_eq!((rig.doing(task).as_str(), rig.runs(task).len()), ("awaiting_user: question", 1));
}

#[test]
fn stop_drops_a_question_and_resume_goes_on_without_the_answer() {
    for stop_first in [false, true] {
        let (mut rig, task) = at_work();
        rig.ask_user(task, "Which one?", true);
        rig.complete(task);
        if stop_first {
            rig.call(StopTask { task });
            assert_eq!((rig.doing(task).as_str(), rig.status(task)), ("idle: stopped", TaskStatus::Todo));
        }
        rig.call(ResumeTask { task });
        assert_eq!((rig.working(), rig.inbox()), (vec![task], vec![]));
    }
}

#[test]
fn a_blocked_agent_fails_its_run_once_and_blocks_the_task_until_a_message() {
    let (mut rig, task) = at_work();
    rig.try_tool(task, blocked()).unwrap();
    let session = rig.complete(task);
    rig.advance(24 * HOUR);
    assert_eq!(
        (rig.states(task), rig.status(task)),
        (vec!["failed: agent_blocked".into()], TaskStatus::Blocked)
    );
    assert_eq!((rig.doing(task).as_str(), rig.inbox()), ("awaiting_user: agent_blocked", vec!["question"]));
    assert_eq!(rig.last(task).error.as_deref(), Some("No credentials"));
    rig.send(task, "They are in the vault");
    assert_eq!((rig.resumes(task), rig.status(task)), (Some(session), TaskStatus::InProgress));
}

#[test]
fn the_task_is_blocked_though_the_cli_dies_after_saying_so() {
    let (mut rig, task) = at_work();
    rig.try_tool(task, blocked()).unwrap();
    rig.fail(task, FailureReason::Network);
    assert_eq!(
        (rig.doing(task).as_str(), rig.status(task)),
        ("awaiting_user: agent_blocked", TaskStatus::Blocked)
    );
}

#[test]
fn a_notice_stops_nothing_and_its_answer_goes_to_the_next_run() {
    let (mut rig, task) = at_work();
    rig.ask_user(task, "Keep the old API?", false);
    rig.complete(task);
    assert_eq!((rig.doing(task).as_str(), rig.inbox()), ("completed: finished", vec!["notice", "review"]));
    let notice = rig.notices()[0].id;
    answer(&mut rig, "Keep it");
    assert!(rig.prompt(task).contains("Keep the old API?") && rig.prompt(task).contains("Keep it"));
    assert_eq!(rig.refusal(AnswerNotice { notice, text: "No".into() }).code, ProblemCode::NotFound);
}

#[test]
fn an_answer_keeps_a_task_in_the_backlog_from_completing_and_is_read_once_it_leaves() {
    let (mut rig, task) = at_work();
    rig.ask_user(task, "Keep the old API?", false);
    rig.move_to(task, TaskStatus::Backlog);
    answer(&mut rig, "Keep it");
    rig.complete(task);
    assert_eq!((rig.status(task), rig.states(task)), (TaskStatus::Backlog, vec!["completed".to_owned()]));
    rig.move_to(task, TaskStatus::Todo);
    assert!(rig.prompt(task).contains("Keep it"));
    rig.complete(task);
    assert_eq!(rig.status(task), TaskStatus::InReview);
}

#[test]
fn the_answer_to_a_notice_also_wakes_whom_it_mentions() {
    let (mut rig, task) = at_work();
    rig.ask_user(task, "Keep the old API?", false);
    rig.complete(task);
    answer(&mut rig, "Keep it, and @Bob documents it");
    assert!(rig.prompt(task).contains("documents it"));
    rig.complete(task);
    assert!(rig.prompt(task).contains("documents it"));
    let runs = Vec::from_iter(rig.runs(task).into_iter().skip(1).map(|run| (run.agent, run.trigger)));
    assert_eq!(runs, [("ada".into(), Trigger::Message), ("bob".into(), Trigger::Mention)]);
}

#[test]
fn a_notice_answered_during_a_gate_or_a_pause_is_not_left_behind() {
    for paused in [false, true] {
        let (mut rig, task) = at_work();
        rig.ask_user(task, "Keep the old API?", false);
        if paused {
            rig.call(PauseTask { task });
            answer(&mut rig, "Keep it");
            rig.call(ResumeTask { task });
        } else {
            rig.try_to(task, PUSH);
            answer(&mut rig, "Keep it");
            rig.deny(task, "");
        }
        rig.complete(task);
        assert!(rig.prompt(task).contains("Keep it"));
    }
}

#[test]
fn answering_a_notice_ends_no_stop() {
    let (mut rig, task) = at_work();
    rig.ask_user(task, "Keep the old API?", false);
    rig.call(StopTask { task });
    answer(&mut rig, "Keep it");
    rig.wind_down();
    assert_eq!((rig.doing(task).as_str(), rig.states(task).len()), ("idle: stopped", 1));
    rig.call(ResumeTask { task });
    assert!(rig.prompt(task).contains("Keep it"));
}

#[test]
fn notices_are_limited_can_be_dismissed_and_go_when_the_task_closes() {
    let (mut rig, task) = at_work();
    (0..limits::NOTICES).for_each(|number| rig.ask_user(task, &format!("Question {number}"), false));
    let one_more = ToolCall::AskUser { question: "And?".into(), blocking: Some(false) };
    assert!(rig.try_tool(task, one_more.clone()).unwrap_err().message.contains("limit"));
    rig.call(DismissNotice { notice: rig.notices()[0].id });
    rig.try_tool(task, one_more).unwrap();
    assert_eq!((rig.notices().len(), rig.runs(task).len()), (limits::NOTICES, 1));
    rig.move_to(task, TaskStatus::Done);
    assert!(rig.inbox().is_empty());
}
