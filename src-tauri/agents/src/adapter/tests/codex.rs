mod ending;
mod settings;

use FailureReason::*;
use RuntimeKind::Codex;
use drover_protocol::{Time, session::Failure, tool::QUESTION_TAKEN};

use super::*;

/// The lines of the fixture up to the one in which the thread opens.
const UNTIL_THREAD: usize = 7;

/// The turn `id2` of the thread `id1` has started.
fn working() -> Talk {
    Talk::after(&launch(Codex), UNTIL_THREAD + 3)
}

impl Talk {
    /// The parameters of each request with this method.
    fn calls(&self, method: &str) -> Vec<&Value> {
        self.sent.iter().filter(|sent| sent["method"] == method).map(|sent| &sent["params"]).collect()
    }

    /// Answers the last request with this method.
    fn answer(&mut self, method: &str, result: Value) {
        let request = self.sent.iter().rfind(|sent| sent["method"] == method).expect(method);
        self.hear(json!({"id": request["id"], "result": result}));
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.hear(json!({"method": method, "params": params}));
    }

    /// The outcome, once Codex has had its time to tidy up.
    fn ended(&mut self) -> Option<Outcome> {
        self.run_timer();
        self.outcome()
    }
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
    let mut talk = Talk::whole(Codex);
    assert_eq!(talk.outline(), "text tool_call tool_result tool_call tool_result text");
    assert_eq!(talk.ended(), success("Done."));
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
        let mut talk = Talk::after(&resuming(Codex, Value::Null), UNTIL_THREAD + 1);
        if replayed {
            talk.hear(total("id1", "earlier", 1000, 600));
        }
        talk.answer("turn/start", json!({"turn": {"id": "id2"}}));
        [(1500, 500), (1500, 500), (1800, 300)]
            .into_iter()
            .for_each(|(sum, last)| talk.hear(total("id1", "id2", sum, last)));
        assert_eq!(talk.used().0.input, 800);
    }
}

#[test]
fn a_sub_agent_is_counted_under_its_own_model_and_does_not_end_the_run() {
    for (tier, suffix) in [(Value::Null, ""), (json!("priority"), ":priority")] {
        let mut talk = Talk::after(&launch(Codex), UNTIL_THREAD - 1);
        let thread = json!({"thread": {"id": "id1"}, "model": "big", "serviceTier": tier, "approvalPolicy": "untrusted"});
        talk.answer("thread/start", thread);
        talk.notify("turn/started", json!({"threadId": "id1", "turn": {"id": "id2"}}));
        for item in [
            json!({"type": "subAgentActivity", "agentThreadId": "child", "model": "small"}),
            json!({"type": "collabAgentToolCall", "receiverThreadIds": ["sibling"], "model": "small"}),
        ] {
            talk.notify("item/completed", json!({"threadId": "id1", "item": item}));
        }
        for (thread, count) in [("id1", 100), ("child", 50), ("sibling", 20), ("unnamed", 3)] {
            talk.hear(total(thread, "id2", count, count));
        }
        talk.notify("turn/completed", json!({"threadId": "child", "turn": {"status": "completed"}}));
        let used: Vec<_> =
            talk.usage().models.into_iter().map(|used| (used.model, used.tokens.input)).collect();
        assert_eq!(used, [(format!("big{suffix}"), 103), (format!("small{suffix}"), 70)]);
        assert_eq!(talk.ended(), None);
    }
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
        (
            json!("usageLimitExceeded"),
            "You’ve hit your usage limit. Upgrade to Plus to continue.",
            UsageLimit,
        ),
        (json!("usageLimitExceeded"), "Your workspace is out of credits. Add credits to continue.", Quota),
        (json!("usageLimitExceeded"), "You hit your spend cap set in your workspace.", Quota),
        (json!("usageLimitExceeded"), "To use Codex with your ChatGPT plan, upgrade to Plus.", Quota),
        (json!("apiKeySpendLimitExceeded"), "This API key has reached its limit.", Quota),
        (json!("projectSpendLimitExceeded"), "Limit reached.", Quota),
        (json!("organizationSpendLimitExceeded"), "Limit reached.", Quota),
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
        assert_eq!(talk.ended(), Some(Outcome::Failed(Failure::new(reason, message))));
    }
}

#[test]
fn a_usage_limit_resets_with_the_window_that_is_spent() {
    let mut talk = working();
    let limits = json!({"primary": {"usedPercent": 100, "resetsAt": 5}, "secondary": {"usedPercent": 40, "resetsAt": 9}});
    talk.hear(json!({"method": "account/rateLimits/updated", "params": {"rateLimits": limits}}));
    talk.hear(failed(json!("usageLimitExceeded"), "Spent"));
    let failure = Failure { reset_at: Some(Time(5000)), ..Failure::new(UsageLimit, "Spent") };
    assert_eq!(talk.ended(), Some(Outcome::Failed(failure)));
}

#[test]
fn a_limit_of_one_model_names_it() {
    for (name, models) in
        [("GPT-6.3 Astra", "gpt-6.3-astra"), ("Astra", "astra"), ("codex_other", "gpt-6.3-astra")]
    {
        let mut talk = working();
        let words =
            format!("You’ve hit your usage limit for {name}. Switch to another model now, or try later.");
        talk.hear(failed(json!("usageLimitExceeded"), &words));
        let failure = Failure { models: Some(models.to_owned()), ..Failure::new(UsageLimit, words) };
        assert_eq!(talk.ended(), Some(Outcome::Failed(failure)));
    }
    let mut talk = working();
    talk.notify("account/rateLimits/updated", json!({"rateLimits": limits(Some("GPT-6-Luna"), 5, false)}));
    let Some(AgentEvent::Windows(windows)) = talk.events.last() else { panic!("{:?}", talk.events) };
    assert_eq!(windows[0].models.as_deref(), Some("gpt-6-luna"));
}

fn limits(name: Option<&str>, percent: i64, has_credits: bool) -> Value {
    let window = json!({"usedPercent": percent, "resetsAt": 5});
    json!({"limitName": name, "primary": window, "secondary": null, "credits": {"hasCredits": has_credits}})
}

#[test]
fn a_run_ends_when_a_window_of_its_model_is_spent_and_credits_would_pay() {
    for (limits, paid_overage, ends) in [
        (limits(None, 100, true), false, true),
        (limits(Some("GPT-6.3-Astra"), 100, true), false, true),
        (limits(Some("GPT-6-Luna"), 100, true), false, false),
        (limits(None, 99, true), false, false),
        (limits(None, 100, false), false, false),
        (limits(None, 100, true), true, false),
    ] {
        let mut talk = Talk::after(&Launch { paid_overage, ..launch(Codex) }, UNTIL_THREAD);
        talk.run_timer();
        talk.notify("account/rateLimits/updated", json!({"rateLimits": limits}));
        assert_eq!(talk.calls("turn/interrupt").len(), usize::from(ends), "{limits}");
        match talk.ended() {
            Some(Outcome::Failed(failure)) if ends => {
                assert_eq!((failure.reason, failure.reset_at), (UsageLimit, Some(Time(5000))));
                assert_eq!(failure.models.is_some(), limits["limitName"].is_string());
            }
            outcome => assert_eq!((outcome, ends), (None, false)),
        }
    }
}

#[test]
fn no_turn_starts_on_a_subscription_that_is_already_on_credits() {
    let own = json!({"limitName": "GPT-6.3-Astra", "primary": {"usedPercent": 100}});
    for answer in [
        json!({"rateLimits": limits(None, 100, true)}),
        json!({"rateLimits": limits(None, 10, true), "rateLimitsByLimitId": {"astra": own}}),
    ] {
        let mut talk = Talk::after(&launch(Codex), UNTIL_THREAD);
        talk.answer("account/rateLimits/read", answer);
        talk.run_timer();
        assert_eq!((talk.reason(), talk.calls("turn/start").len()), (UsageLimit, 0));
    }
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
            talk.ended(),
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
