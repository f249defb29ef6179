mod copilot;
mod gemini;
mod generic;
mod opencode;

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

fn failure(talk: &Talk) -> drover_protocol::session::Failure {
    let Some(Outcome::Failed(failure)) = talk.outcome() else { panic!("{:?}", talk.events) };
    failure
}

/// A throw-away HOME, an untrusted project in it, and a worktree of that project.
struct Setup {
    root: tempfile::TempDir,
    launch: Launch,
}

impl Setup {
    fn new(kind: RuntimeKind) -> Self {
        let root = tempfile::tempdir().unwrap();
        let env = [("HOME".to_owned(), root.path().display().to_string())].into();
        let (folder, project) = (root.path().join("worktree"), Some(root.path().join("project")));
        Self { launch: Launch { env, folder, project, ..launch(kind) }, root }
    }

    fn write(&self, path: &str, text: impl ToString) {
        write(self.root.path(), path, text.to_string());
    }

    fn invocation(&self) -> Invocation {
        Talk::new(&self.launch).invocation
    }

    /// Its first prompt has been sent.
    fn working(&self) -> Talk {
        let talk = Talk::after(&self.launch, 2);
        assert_eq!(talk.invocation.refusal, None);
        talk
    }
}

/// What becomes of a request: `judged`, `allowed`, `asks: RULE` or `refused: RULE`.
fn ruling(talk: &mut Talk, call: Value) -> String {
    let (before, sent) = (talk.events.len(), talk.sent.len());
    let options = ["allow_once", "reject_once"].map(|kind| json!({"kind": kind, "optionId": kind}));
    talk.hear(json!({"id": before, "method": "session/request_permission", "params": {"toolCall": call, "options": options}}));
    let found = talk.events[before..].iter().find_map(|event| match event {
        AgentEvent::Permission(PermissionRequest { ask_rule: Some(rule), .. }) => {
            Some(format!("asks: {rule}"))
        }
        AgentEvent::Permission(_) => Some("judged".to_owned()),
        AgentEvent::Entry(Entry::Notice { text }) => Some(format!("refused: {text}")),
        _ => None,
    });
    let is_allowed =
        talk.sent[sent..].iter().any(|sent| sent["result"]["outcome"]["optionId"] == "allow_once");
    assert_eq!(is_allowed, found.is_none(), "{:?}", talk.sent);
    found.unwrap_or("allowed".to_owned())
}

fn command(text: &str) -> Value {
    json!({"toolCallId": text, "kind": "execute", "title": text, "rawInput": {"command": text}})
}

/// `expected` is the start of the ruling, and then words that its rule must hold.
#[track_caller]
fn assert_ruling(talk: &mut Talk, call: Value, expected: &[&str]) {
    let found = ruling(talk, call.clone());
    let holds = found.starts_with(expected[0]) && expected[1..].iter().all(|words| found.contains(words));
    assert!(holds, "{call}: {found}");
}

#[test]
fn a_limit_holds_only_the_model_or_the_vendor_that_it_is_for() {
    let on_this_model = "You have exhausted your daily quota on this model.";
    for (kind, model, words, models) in [
        (Gemini, "Gemini-2.5-Pro", on_this_model, Some("gemini-2.5-pro")),
        (Gemini, "auto", on_this_model, None),
        (Copilot, "gpt-5.5", "You've hit the rate limit for this model.", Some("gpt-5.5")),
        (Copilot, "gpt-5.5", "You've hit your session rate limit.", None),
        (Opencode, "openai/gpt-5.5", "The usage limit has been reached", Some("openai/")),
    ] {
        let mut talk = Talk::after(&Launch { model: Some(model.to_owned()), ..launch(kind) }, 2);
        talk.hear(json!({"id": 3, "result": {}}));
        talk.hear(json!({"id": 4, "error": {"code": 429, "message": words}}));
        assert_eq!((talk.reason(), failure(&talk).models.as_deref()), (UsageLimit, models), "{words}");
    }
}

#[test]
fn a_denial_s_note_is_not_sent_after_a_stop() {
    for kind in [Gemini, Opencode, Copilot, Acp] {
        let mut talk = working(kind);
        ruling(&mut talk, command("git push"));
        talk.decide(deny("No."));
        talk.call(Conversation::interrupt);
        talk.hear(ends(3, "end_turn"));
        let prompts = talk.sent.iter().filter(|sent| sent["method"] == "session/prompt").count();
        assert_eq!((prompts, talk.outcome()), (1, Some(Outcome::Interrupted)), "{kind}");
    }
}

#[test]
fn a_settings_file_that_cannot_be_read_stops_the_run_and_is_named() {
    let nested = "[".repeat(100_000);
    for (kind, file, text) in [
        (Gemini, "project/.gemini/settings.json", "{\"tools\": "),
        (Gemini, ".gemini/policies/mine.toml", "[[rule"),
        (Opencode, "worktree/opencode.json", &nested),
        (Copilot, "project/.github/copilot/settings.json", "{]"),
    ] {
        let setup = Setup::new(kind);
        setup.write(file, text);
        let refusal = setup.invocation().refusal.unwrap();
        assert!(refusal.reason == Config && refusal.words.contains(file), "{refusal:?}");
    }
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
        (Gemini, says("Again"), "max_turn_requests", AgentLooping),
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
    talk.hear(update(json!({"sessionUpdate": "usage_update", "used": 1110})));
    assert_eq!(talk.used(), (tokens(1110, 0, 1010, 0), None, true));
    let share =
        |model, input| json!({"model": model, "token_count": {"input_tokens": input, "output_tokens": 5}});
    talk.hear(json!({"id": 3, "result": {
        "usage": {"inputTokens": 1000, "outputTokens": 10, "cachedReadTokens": 400},
        "_meta": {"quota": {"model_usage": [share("auto", 900), share("lite", 100)]}},
    }}));
    let models: Vec<_> = talk.usage().models.into_iter().map(|used| (used.model, used.tokens)).collect();
    assert_eq!(
        models,
        [("gemini-3.1-pro-preview".into(), tokens(540, 5, 360, 0)), ("lite".into(), tokens(60, 5, 40, 0))]
    );
}

#[test]
fn an_open_request_is_answered_when_the_turn_is_cancelled() {
    let mut talk = working(Gemini);
    talk.hear(json!({"id": 0, "method": "session/request_permission", "params": {}}));
    talk.call(Conversation::interrupt);
    assert_eq!(talk.last_sent()["result"]["outcome"]["outcome"], "cancelled");
}
