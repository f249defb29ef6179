//! Work that outlasts a turn.

use drover_protocol::session::Steer;

use super::*;

/// Each id starts with `agent` for a sub-agent.
fn running(ids: &[&str]) -> Value {
    let task = |id: &&str| {
        let kind = if id.starts_with("agent") { "local_agent" } else { "local_bash" };
        json!({"task_id": id, "task_type": kind, "description": format!("Run {id}")})
    };
    json!({"type": "system", "subtype": "background_tasks_changed", "tasks": Vec::from_iter(ids.iter().map(task))})
}

fn ends(talk: &mut Talk, id: &str, status: &str, left: &[&str]) {
    talk.hear(json!({"type": "system", "subtype": "task_notification", "task_id": id, "status": status, "summary": "Over"}));
    talk.hear(running(left));
}

/// A whole turn, after which no other begins by itself.
fn turn(talk: &mut Talk, message: &str) {
    talk.hear(json!({"type": "system", "subtype": "init"}));
    talk.hear(result(json!({"result": message})));
    talk.run_timer();
}

/// The agent has given this answer with these commands running, and has been asked about them.
fn asked(ids: &[&str], message: &str) -> Talk {
    let mut talk = working();
    talk.hear(running(ids));
    turn(&mut talk, message);
    assert_eq!((talk.outcome(), said(&talk).len()), (None, 2));
    assert!(ids.iter().all(|id| said(&talk)[1].as_str().unwrap().contains(&format!("{id}: Run {id}"))));
    talk
}

#[test]
fn a_command_that_the_agent_waits_for_holds_the_run_until_its_result_is_told() {
    let mut talk = asked(&["tests"], "I will report.");
    turn(&mut talk, "**Waiting**");
    turn(&mut talk, "Half of them have run.");
    assert_eq!((talk.outcome(), talk.timer, said(&talk).len()), (None, None, 2));
    ends(&mut talk, "tests", "failed", &[]);
    turn(&mut talk, "Two fail.");
    assert_eq!(talk.outcome(), success("I will report.\n\nHalf of them have run.\n\nTwo fail."));
}

#[test]
fn a_command_is_waited_for_unless_the_agent_says_that_it_is_not_needed() {
    for reply in ["Still waiting for the tests; I will be notified.", "They are slow.", ""] {
        let mut talk = asked(&["tests"], "I will report.");
        turn(&mut talk, reply);
        talk.run_timer();
        assert_eq!((talk.outcome(), said(&talk).len()), (None, 2), "{reply}");
    }
}

#[test]
fn an_answer_is_kept_when_its_command_ends_before_the_agent_can_be_asked() {
    let mut talk = working();
    talk.hear(running(&["tests"]));
    talk.hear(result(json!({"result": "Fixed."})));
    ends(&mut talk, "tests", "completed", &[]);
    turn(&mut talk, "They pass.");
    assert_eq!(talk.outcome(), success("Fixed.\n\nThey pass."));
}

#[test]
fn a_cli_that_exits_while_a_command_is_awaited_has_not_succeeded() {
    let mut talk = asked(&["tests"], "I will report.");
    turn(&mut talk, "WAITING");
    talk.call(|conversation| conversation.exited("exited with code 0"));
    assert_eq!(talk.reason(), Process);
}

#[test]
fn a_server_that_is_left_running_is_ended_and_the_answer_stands() {
    let mut talk = asked(&["server"], "The page works.");
    turn(&mut talk, "Nothing has changed. NOT NEEDED");
    let ended = "Drover ended what was still running in the background: `Run server`.";
    assert_eq!(talk.outcome(), success(&format!("The page works.\n\nNothing has changed.\n\n{ended}")));
    assert!(format!("{:?}", talk.entries().last()).contains(ended));
    assert!(controls(&talk).contains(&"end_session"));
}

#[test]
fn a_server_that_outlasts_the_awaited_tests_does_not_hold_the_run() {
    let mut talk = asked(&["server", "tests"], "I will report.");
    turn(&mut talk, "WAITING");
    ends(&mut talk, "tests", "completed", &["server"]);
    turn(&mut talk, "They pass.");
    ends(&mut talk, "server", "stopped", &[]);
    turn(&mut talk, "They pass. I stopped the server.");
    assert_eq!(talk.outcome(), success("I will report.\n\nThey pass. I stopped the server."));
}

#[test]
fn a_background_agent_is_waited_for_with_the_turn_that_it_starts() {
    let mut talk = working();
    let used = json!({"m": {"inputTokens": 7000, "costUSD": 0.25}});
    talk.hear(running(&["server", "agent"]));
    talk.hear(result(json!({"model_usage_since_last_result": used})));
    talk.run_timer();
    talk.hear(running(&[]));
    talk.hear(json!({"type": "system", "subtype": "init"}));
    talk.run_timer();
    assert_eq!((talk.outcome(), said(&talk).len()), (None, 1));
    talk.hear(result(json!({"result": "It reported.", "model_usage_since_last_result": used})));
    talk.run_timer();
    assert_eq!((talk.outcome(), talk.used().1), (success("Done.\n\nIt reported."), Some(0.5)));
}

#[test]
fn a_stop_or_a_failure_leaves_claude_code_nothing_to_go_on_with() {
    let stop: fn(&mut Talk) = |talk| talk.call(Conversation::interrupt);
    for end in [stop, |talk| talk.hear(result(json!({"is_error": true})))] {
        let mut talk = working();
        let steer = Steer { post: 1, text: "More.".to_owned(), attachments: Vec::new() };
        talk.call(|conversation| conversation.steer(&steer, Vec::new()));
        talk.hear(running(&["tests"]));
        end(&mut talk);
        turn(&mut talk, "Too late.");
        let last: Vec<_> = talk.sent[talk.sent.len() - 2..].iter().map(|it| &it["request"]).collect();
        assert_eq!(
            json!(last),
            json!([{"subtype": "interrupt", "cancel_queued": true}, {"subtype": "end_session"}])
        );
    }
}
