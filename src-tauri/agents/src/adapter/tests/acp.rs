use FailureReason::*;
use RuntimeKind::*;

use super::*;

/// The prompt, whose id is 3, has been sent.
fn working(kind: RuntimeKind) -> Talk {
    Talk::after(&launch(kind), 2)
}

fn update(update: Value) -> Value {
    json!({"method": "session/update", "params": {"update": update}})
}

pub fn says(text: &str) -> Value {
    update(json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}))
}

pub fn ends(id: u32, reason: &str) -> Value {
    json!({"id": id, "result": {"stopReason": reason}})
}

#[test]
fn each_cli_s_turn_becomes_the_same_entries_and_actions() {
    for (kind, used) in [
        (Gemini, (tokens(5500, 70, 1500, 0), None, false)),
        (Opencode, (tokens(3000, 40, 1000, 0), Some(0.00635), true)),
        (Copilot, (tokens(5500, 70, 1500, 0), None, false)),
    ] {
        let talk = Talk::whole(kind);
        let outline = talk.outline().replace("notice ", "");
        assert_eq!(outline, "text tool_call tool_result tool_call tool_result text", "{kind}");
        assert_eq!((talk.outcome(), talk.used()), (success("Done."), used), "{kind}");
        let [Action::Edit { paths, diff }, Action::Command { command, .. }] = &talk.actions()[..] else {
            panic!("{kind}: {:?}", talk.actions());
        };
        assert_eq!(
            (&paths[..], command.as_str()),
            (&["/repo/hello.txt".into()][..], "cat hello.txt && touch ran.txt")
        );
        assert!(diff.ends_with("\n+hello\n"), "{kind}: {diff}");
        assert!(talk.entries().iter().any(|entry| json!(entry)["summary"] == *command), "{kind}");
    }
}

#[test]
fn chunks_continue_each_other_and_empty_ones_are_nothing() {
    let mut talk = working(Acp);
    let before = talk.events.len();
    talk.hear(says(""));
    assert_eq!(talk.events.len(), before);
    [says("Hel"), says("lo"), ends(3, "end_turn")].into_iter().for_each(|line| talk.hear(line));
    assert_eq!(talk.entries()[1], &Entry::Text { text: "lo".into(), continues: true });
    assert_eq!(talk.outcome(), success("Hello"));
}

#[test]
fn a_loaded_session_replays_nothing_and_costs_only_its_growth() {
    let mut talk = Talk::after(&resuming(Opencode, json!({"cost_usd": 1.0})), 1);
    talk.hear(says("Earlier."));
    talk.hear(json!({"id": 2, "result": null}));
    assert_eq!(talk.last_sent()["params"]["prompt"][0]["text"], "Go.");
    assert!(talk.entries().is_empty() && !talk.events.contains(&AgentEvent::Answered));
    talk.hear(update(json!({"sessionUpdate": "usage_update", "cost": {"amount": 1.75, "currency": "USD"}})));
    assert_eq!(talk.used().1, Some(0.75));
    let session = Session { id: "id1".into(), carry: json!({"cost_usd": 1.75}) };
    assert_eq!(talk.events.last(), Some(&AgentEvent::Session(session)));
}

#[test]
fn errors_have_their_reason() {
    for (code, message, reason) in [
        (-32000, "Gemini API key is missing or not configured.", Auth),
        (400, r#"{"error":{"message":"API key not valid. Please pass a valid API key."}}"#, Auth),
        (
            400,
            r#"{"error":{"message":"The input token count (1200000) exceeds the maximum"}}"#,
            ContextOverflow,
        ),
        (400, "Bad request.", ApiInvalidRequest),
        (429, "Rate limit reached.", Overloaded),
        (429, "You have exhausted your daily quota on this model.", UsageLimit),
        (500, "exception TypeError: fetch failed sending request", Unreachable),
        (500, "terminated", Network),
        (-32603, "Internal error: Incorrect API key provided.", Auth),
        (-32603, "Internal error: You exceeded your current quota.", Quota),
        (-32603, "Internal error: Internal server error.", Overloaded),
        (-32603, "Internal error: Cannot connect to API: ECONNREFUSED", Unreachable),
        (-32603, "Internal error", Unknown),
    ] {
        let mut talk = working(Acp);
        talk.hear(json!({"id": 3, "error": {"code": code, "message": message}}));
        assert_eq!(talk.reason(), reason, "{message}");
    }
}

#[test]
fn failures_passed_off_as_a_normal_end_still_fail() {
    let retry = json!({"sessionUpdate": "agent_thought_chunk", "content": {"text": "[Retry 3/4] SAFETY_BLOCKED. Retrying in 4s..."}});
    let call = json!({"sessionUpdate": "tool_call", "toolCallId": "1", "status": "completed"});
    for (kind, last, stop, reason) in [
        (Copilot, says("Error: Authentication failed with provider (HTTP 401)."), "end_turn", Auth),
        (
            Copilot,
            says("Error: Failed to get response; retried 5 times. Last error: 500 Oops"),
            "end_turn",
            Overloaded,
        ),
        (
            Copilot,
            says("Error: 400 This model's maximum context length is 200000"),
            "end_turn",
            ContextOverflow,
        ),
        (Copilot, says("Error: Could not connect to local model provider"), "end_turn", Unreachable),
        (Gemini, update(retry), "end_turn", BadOutput),
        (Opencode, update(call), "end_turn", BadOutput),
        (Acp, says("No."), "refusal", ApiInvalidRequest),
        (Acp, says("And"), "max_tokens", BadOutput),
        (Gemini, says("And"), "max_tokens", ContextOverflow),
        (Acp, says("Next"), "max_turn_requests", IterationLimit),
        (Acp, says("Next"), "cancelled", Unknown),
    ] {
        let mut talk = working(kind);
        [&says("Looking."), &last, &ends(3, stop)].into_iter().for_each(|line| talk.hear(line));
        assert_eq!(talk.reason(), reason, "{last}");
    }
}

#[test]
fn an_answer_that_was_retried_is_only_the_last_try() {
    let mut talk = working(Copilot);
    let lines = [
        says("Partial ans"),
        says("Info: Response was interrupted. Retrying..."),
        says("Whole."),
        ends(3, "end_turn"),
    ];
    lines.into_iter().for_each(|line| talk.hear(line));
    assert_eq!((talk.outline().as_str(), talk.outcome()), ("text notice text", success("Whole.")));
}

#[test]
fn gemini_s_usage_is_split_by_model_and_survives_a_failure() {
    let mut talk = working(Gemini);
    talk.hear(update(json!({"sessionUpdate": "usage_update", "used": 1010})));
    assert_eq!(talk.used(), (tokens(1010, 0, 0, 0), None, true));
    let share =
        |model, input| json!({"model": model, "token_count": {"input_tokens": input, "output_tokens": 5}});
    talk.hear(json!({"id": 3, "result": {
        "usage": {"inputTokens": 1000, "outputTokens": 10, "cachedReadTokens": 400},
        "_meta": {"quota": {"model_usage": [share("pro", 900), share("flash", 100)]}},
    }}));
    let models: Vec<_> = talk.usage().models.into_iter().map(|used| (used.model, used.tokens)).collect();
    assert_eq!(models, [("flash".into(), tokens(100, 5, 0, 0)), ("pro".into(), tokens(500, 5, 400, 0))]);
}

#[test]
fn an_open_request_is_answered_when_the_turn_is_cancelled() {
    let mut talk = working(Gemini);
    talk.hear(json!({"id": 0, "method": "session/request_permission", "params": {}}));
    talk.call(Conversation::interrupt);
    assert_eq!(talk.last_sent()["result"]["outcome"]["outcome"], "cancelled");
}

#[test]
fn opencode_keeps_the_user_s_own_configuration() {
    let folder = tempfile::tempdir().unwrap();
    let instructions = folder.path().join("AGENTS.md");
    std::fs::write(&instructions, "").unwrap();
    let mut launch = Launch { folder: folder.path().to_owned(), ..launch(Opencode) };
    let theirs = r#"{"model":"a/b","agent":{"mine":{"z":1,"a":2}},"instructions":["mine.md"]}"#;
    launch.env.insert("OPENCODE_CONFIG_CONTENT".into(), theirs.into());
    launch.env.insert("OPENCODE_PERMISSION".into(), r#"{"bash":"allow","edit":"deny"}"#.into());
    let env = Talk::new(&launch).invocation.env;
    let config = &env["OPENCODE_CONFIG_CONTENT"];
    let [config, rules] = [config, &env["OPENCODE_PERMISSION"]].map(|it| it.parse::<Value>().unwrap());
    assert_eq!(
        (&config["instructions"], &config["model"]),
        (&json!(["mine.md", instructions]), &json!("a/b"))
    );
    assert!(env["OPENCODE_CONFIG_CONTENT"].contains(r#""mine":{"z":1,"a":2}"#));
    assert_eq!((&rules["bash"], &rules["edit"]), (&json!("ask"), &json!("deny")));
    assert_eq!(config["agent"]["build"]["permission"], rules);
    assert_ne!(
        env["OPENCODE_SERVER_PASSWORD"],
        Talk::new(&launch).invocation.env["OPENCODE_SERVER_PASSWORD"]
    );
}

#[test]
fn gemini_loses_the_tools_only_to_untrusted_settings_that_may_run_commands_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join(".gemini")).unwrap();
    for (settings, trust_repo_config, has_tools) in [
        (r#"{"model": {}, "mcpServers": {}}"#, false, true),
        (r#"{"hooks": {}}"#, false, false),
        (r#"{"tools": {}} // Not plain JSON"#, false, false),
        (r#"{"hooks": {}}"#, true, true),
    ] {
        std::fs::write(folder.path().join(".gemini/settings.json"), settings).unwrap();
        let launch = Launch { folder: folder.path().to_owned(), trust_repo_config, ..launch(Gemini) };
        let Invocation { args, notices, .. } = Talk::new(&launch).invocation;
        let seen = (args.contains(&"--skip-trust".to_owned()), notices.is_empty());
        assert_eq!(seen, (has_tools, has_tools), "{settings}");
    }
}
