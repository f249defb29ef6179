//! Agents' questions, and the rest of what needs the user.

use drover_protocol::{ActivityState, InboxItem, InboxKind, TaskStatus};
use drover_tests::Sandbox;
use serde_json::json;

use crate::runs::stage::{self, add, assert_has, completes, gated, prompts, scripted};

fn inbox(sandbox: &Sandbox) -> Vec<InboxItem> {
    sandbox.drover(["inbox"]).json()
}

#[test]
fn a_question_leaves_no_process_waiting_and_its_answer_reaches_the_agent() {
    let sandbox = Sandbox::with(&[]);
    let ask = r#"call ask_user {"question": "Which port?\n80 or \u001b[31m443"}"#;
    stage::add_recording_agent(&sandbox, "actor", json!([[ask], []]));

    let run = stage::run(&sandbox, &[]).output().exited(3);

    assert!(sandbox.run_processes().is_empty());
    assert_has(&run.stdout, &["awaiting user", "Which port?", "drover send T-1"]);
    for view in ["status", "status 1", "report 1"] {
        assert_has(&sandbox.drover(view.split(' ')).ok(), &["Which port?", "drover send T-1"]);
    }
    assert_has(&sandbox.drover(["inbox"]).ok(), &["Which port?\n  80 or 443", "drover answer 1"]);
    assert_has(&sandbox.drover(["dismiss", "1"]).refused(), &["waiting for this answer"]);
    assert_has(&sandbox.drover(["answer", "1", " "]).refused(), &["empty"]);

    sandbox.drover(["answer", "t-1", "-"]).stdin("8443\r\n").ok();
    completes(&sandbox, 1);
    assert_has(&prompts(&sandbox, "actor")[1], &["8443"]);
    assert_has(
        &sandbox.drover(["answer", "1", "Again"]).refused(),
        &["no unanswered question", "drover inbox"],
    );
}

#[test]
fn notices_stop_nothing_and_are_answered_or_dismissed_one_by_one() {
    let sandbox = Sandbox::with(&[]);
    let ask = |question| format!("call ask_user {}", json!({"question": question, "blocking": false}));
    stage::add_recording_agent(&sandbox, "actor", json!([[ask("Tabs?"), ask("Rename it?")], []]));

    let run = stage::run(&sandbox, &[]).ok();

    assert_has(&run, &["completed", "Tabs?", "drover dismiss 1", "Rename it?", "drover answer 2"]);
    assert_has(&sandbox.drover(["answer", "T-1", "Yes"]).refused(), &["2 unanswered questions"]);
    sandbox.drover(["dismiss", "1"]).ok();
    assert_eq!(sandbox.runs(1).len(), 1);
    sandbox.drover(["answer", "#2", "Keep the name"]).ok();
    completes(&sandbox, 1);
    assert_has(&prompts(&sandbox, "actor")[1], &["Rename it?", "Keep the name"]);
    assert!(inbox(&sandbox).iter().all(|item| item.notice.is_none()));
}

#[test]
fn the_inbox_puts_the_urgent_first_and_gives_each_its_command_with_no_engine() {
    let sandbox = scripted();
    completes(&sandbox, add(&sandbox, &[]));
    sandbox.settled(add(&sandbox, &["fail 401 Bad key"]));
    let blocked = sandbox.settled(add(&sandbox, &[r#"call report_blocked {"reason": "No token"}"#]));
    gated(
        &sandbox,
        add(&sandbox, &[r#"call request_approval {"action": "Email them", "reason": "It is due"}"#]),
    );
    sandbox.drover(["shutdown"]).ok();

    assert_eq!((blocked.activity.state, blocked.status), (ActivityState::AwaitingUser, TaskStatus::Blocked));
    let kinds: Vec<_> = inbox(&sandbox).iter().map(|item| item.kind).collect();
    assert_eq!(kinds, [InboxKind::Gate, InboxKind::Question, InboxKind::Error, InboxKind::Review]);
    let story =
        ["Email them", "It is due", "drover approve", "No token", "drover answer", "Bad key", "drover rerun"];
    assert_has(&sandbox.drover(["inbox"]).ok(), &story);
    assert_has(&sandbox.drover(["inbox"]).ok(), &[&sandbox.task(2).activity.advice.unwrap()]);
    assert_has(&sandbox.command("drover").ok(), &["drover inbox"]);
}
