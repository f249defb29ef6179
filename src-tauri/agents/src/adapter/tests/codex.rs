use FailureReason::*;
use RuntimeKind::Codex;
use drover_protocol::{Time, session::Failure, tool::QUESTION_TAKEN};

use super::*;

/// The turn `id2` of the thread `id1` has started.
fn working() -> Talk {
    Talk::after(&launch(Codex), 5)
}

fn failed(info: Value, message: &str) -> Value {
    let turn = json!({"status": "failed", "error": {"message": message, "codexErrorInfo": info}});
    json!({"method": "turn/completed", "params": {"threadId": "id1", "turn": turn}})
}

fn http(status: impl Into<Value>) -> Value {
    json!({"httpConnectionFailed": {"httpStatusCode": status.into()}})
}

fn total(thread: &str, turn: &str, total: i64, last: i64) -> Value {
    let usage = json!({"total": {"inputTokens": total}, "last": {"inputTokens": last}});
    json!({"method": "thread/tokenUsage/updated", "params": {"threadId": thread, "turnId": turn, "tokenUsage": usage}})
}

#[test]
fn a_turn_becomes_entries_actions_and_disjoint_counts() {
    let talk = Talk::whole(Codex);
    assert_eq!(talk.outline(), "text tool_call tool_result tool_call tool_result text");
    assert_eq!(talk.outcome(), success("Done."));
    assert_eq!(talk.used(), (tokens(1200, 240, 5000, 300), None, false));
    let diff = "--- /repo/hello.txt\n+++ /repo/hello.txt\n@@ -0,0 +1 @@\n+hi\n".to_owned();
    let edit = Action::Edit { paths: vec!["/repo/hello.txt".into()], diff };
    assert_eq!(
        talk.actions(),
        [edit, Action::Command { command: "cat hello.txt".into(), cwd: Some("/repo".into()) }]
    );
}

#[test]
fn a_resumed_thread_counts_only_its_growth_whether_or_not_the_total_is_replayed() {
    for replayed in [true, false] {
        let mut talk = Talk::after(&resuming(Codex, Value::Null), 3);
        if replayed {
            talk.hear(total("id1", "earlier", 1000, 600));
        }
        talk.hear(json!({"id": 4, "result": {"turn": {"id": "id2"}}}));
        [(1500, 500), (1500, 500), (1800, 300)]
            .into_iter()
            .for_each(|(sum, last)| talk.hear(total("id1", "id2", sum, last)));
        assert_eq!(talk.used().0.input, 800);
    }
}

#[test]
fn a_sub_agent_adds_usage_but_does_not_end_the_run() {
    let mut talk = working();
    talk.hear(total("id1", "id2", 100, 100));
    talk.hear(total("child", "other", 50, 50));
    talk.hear(
        json!({"method": "turn/completed", "params": {"threadId": "child", "turn": {"status": "completed"}}}),
    );
    assert_eq!((talk.outcome(), talk.used().0.input), (None, 150));
}

#[test]
fn failures_have_their_reason() {
    for (info, message, reason) in [
        (http(401), "unexpected status 401", Auth),
        (http(402), "unexpected status 402", Quota),
        (http(529), "unexpected status 529", Overloaded),
        (http(Value::Null), "Connection failed: error sending request", Unreachable),
        (
            json!({"responseTooManyFailedAttempts": {"httpStatusCode": 429}}),
            "exceeded retry limit",
            Overloaded,
        ),
        (json!("usageLimitExceeded"), "Quota exceeded. Check your plan and billing details.", Quota),
        (json!("usageLimitExceeded"), "You’ve hit your usage limit.", UsageLimit),
        (json!("internalServerError"), "High demand", Overloaded),
        (json!("contextWindowExceeded"), "Out of room", ContextOverflow),
        (json!("modelNotFound"), "The model does not exist", Model),
        (json!("other"), "stream disconnected before completion: idle timeout", Network),
        (json!("other"), "stream disconnected before completion: reason: content_filter", ApiInvalidRequest),
        (json!("other"), "stream disconnected before completion: reason: max_output_tokens", BadOutput),
        (json!("other"), r#"{"error": {"type": "invalid_request_error"}}"#, ApiInvalidRequest),
    ] {
        let mut talk = working();
        talk.hear(failed(info, message));
        assert_eq!(talk.outcome(), Some(Outcome::Failed(Failure::new(reason, message))));
    }
}

#[test]
fn a_usage_limit_resets_with_the_window_that_is_spent() {
    let mut talk = working();
    let limits = json!({"primary": {"usedPercent": 100, "resetsAt": 5}, "secondary": {"usedPercent": 40, "resetsAt": 9}});
    talk.hear(json!({"method": "account/rateLimits/updated", "params": {"rateLimits": limits}}));
    talk.hear(failed(json!("usageLimitExceeded"), "Spent"));
    let failure = Failure { reset_at: Some(Time(5000)), ..Failure::new(UsageLimit, "Spent") };
    assert_eq!(talk.outcome(), Some(Outcome::Failed(failure)));
}

#[test]
fn a_silent_wait_after_a_429_ends_unless_the_model_answers() {
    for answers in [true, false] {
        let mut talk = working();
        let error = json!({"message": "Reconnecting... 1/5", "codexErrorInfo": http(429)});
        talk.hear(json!({"method": "error", "params": {"error": error, "willRetry": true}}));
        if answers {
            talk.hear(json!({"method": "item/started", "params": {"item": {"type": "reasoning"}}}));
        }
        talk.run_timer();
        assert_eq!(
            talk.outcome(),
            (!answers).then(|| Outcome::Failed(Failure::new(Overloaded, "Reconnecting... 1/5")))
        );
    }
}

#[test]
fn every_request_is_answered_even_if_its_id_is_one_of_ours() {
    let mut talk = Talk::after(&launch(Codex), 3);
    let question =
        json!({"id": "colour", "question": "Which?", "options": [{"label": "Red", "description": "Warm"}]});
    talk.hear(json!({"id": 4, "method": "item/tool/requestUserInput", "params": {"questions": [question]}}));
    assert_eq!(talk.last_sent()["result"]["answers"]["colour"]["answers"][0], QUESTION_TAKEN);
    let asked = AgentEvent::Question { text: "Which?\n- Red: Warm".to_owned(), blocking: true };
    assert_eq!(talk.events.last(), Some(&asked));
    talk.hear(json!({"id": 3, "method": "something/new"}));
    assert_eq!(talk.last_sent()["error"]["code"], -32601);
    let meta = json!({"codex_approval_kind": "mcp_tool_call", "tool_name": "drop"});
    talk.hear(json!({"id": 5, "method": "mcpServer/elicitation/request", "params": {"serverName": "db", "_meta": meta}}));
    talk.decide(Decision::Allow);
    assert_eq!(
        (talk.actions()[0].summary(), &talk.last_sent()["result"]["action"]),
        ("db.drop".into(), &json!("accept"))
    );
}

#[test]
fn only_a_request_that_is_resolved_without_an_answer_is_withdrawn() {
    let mut talk = working();
    for id in 0..3 {
        talk.hear(
            json!({"id": id, "method": "item/commandExecution/requestApproval", "params": {"command": "ls"}}),
        );
        if id == 0 {
            talk.decide(Decision::Allow);
        }
        talk.hear(json!({"method": "serverRequest/resolved", "params": {"requestId": id}}));
    }
    let withdrawn =
        talk.pick(|event| if let AgentEvent::PermissionWithdrawn { id } = event { Some(id) } else { None });
    assert_eq!(withdrawn, ["1"]);
}

#[test]
fn a_command_that_ran_unasked_is_pointed_out() {
    let mut talk = working();
    let item = json!({"type": "commandExecution", "id": "call", "command": "ls", "status": "completed"});
    talk.hear(json!({"method": "item/completed", "params": {"item": item}}));
    assert_eq!(
        talk.entries()[0],
        &Entry::Notice { text: "The CLI did this without asking Drover: ls".into() }
    );
}
