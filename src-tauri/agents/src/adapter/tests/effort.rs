use RuntimeKind::{Acp, Claude, Codex, Copilot, Gemini, Opencode};

use super::*;

fn with_effort(effort: &str, launch: Launch) -> Launch {
    Launch { effort: Some(effort.to_owned()), ..launch }
}

impl Talk {
    fn carry(&self) -> Value {
        let mut sessions =
            self.pick(|event| if let AgentEvent::Session(it) = event { Some(it) } else { None });
        sessions.pop().unwrap().carry.clone()
    }

    fn has_notice(&self, words: &str) -> bool {
        self.entries().iter().any(|entry| matches!(entry, Entry::Notice { text } if text.contains(words)))
    }

    #[track_caller]
    fn assert_refused(&mut self, words: &str) {
        self.run_timer();
        let Some(Outcome::Failed(failure)) = self.outcome() else { panic!("{:?}", self.events) };
        assert_eq!(failure.reason, FailureReason::Model);
        assert!(failure.words.contains(words), "{}", failure.words);
        assert!(!json!(self.sent).to_string().contains("Go."), "the prompt was sent");
    }
}

fn claude(effort: &str, applied: Value) -> Talk {
    let mut talk = Talk::new(&with_effort(effort, launch(Claude)));
    let models = json!([
        {"value": "sonnet", "resolvedModel": "big", "supportedEffortLevels": ["low", "high"]},
        {"value": "old", "resolvedModel": "old"},
    ]);
    for (id, body) in
        [("initialize", json!({"models": models})), ("get_settings", json!({"applied": applied}))]
    {
        let response = json!({"subtype": "success", "request_id": id, "response": body});
        talk.hear(json!({"type": "control_response", "response": response}));
    }
    talk
}

#[test]
fn claude_is_prompted_only_once_it_has_taken_the_effort() {
    let talk = claude("low", json!({"model": "big", "effort": "low"}));
    assert!(talk.invocation.args.contains(&"--effort=low".to_owned()));
    assert_eq!(talk.last_sent()["message"]["content"], "Go.");
    claude("xhigh", json!({"model": "big", "effort": "high"})).assert_refused("It takes: low, high.");
    claude("low", json!({"model": "old", "effort": null})).assert_refused("old has no reasoning effort");
    claude("low", json!({"model": "big", "effort": "high"})).assert_refused("\"high\" in place of \"low\"");
    claude("low", Value::Null).assert_refused("does not say");
}

#[test]
fn claudes_own_variable_gives_way_to_the_effort() {
    let env = Env::from([("CLAUDE_CODE_EFFORT_LEVEL".to_owned(), "max".to_owned())]);
    let talk = Talk::new(&with_effort("low", Launch { env, ..launch(Claude) }));
    assert_eq!(talk.invocation.env["CLAUDE_CODE_EFFORT_LEVEL"], "low");
}

/// Answers every request up to the first turn. The model `big` is on the second page of the list.
fn codex(launch: &Launch, model: &str, threads_effort: Option<&str>, config: Value) -> Talk {
    let efforts = ["low", "high"].map(|effort| json!({"reasoningEffort": effort}));
    let big = json!({"model": "big", "supportedReasoningEfforts": efforts, "defaultReasoningEffort": "low"});
    let mut talk = Talk::new(launch);
    let mut answered = 0;
    while let Some(request) = talk.sent.get(answered).filter(|it| it["method"] != "turn/start").cloned() {
        answered += 1;
        let result = match request["method"].as_str().unwrap() {
            "initialized" => continue,
            "config/read" => json!({"config": config}),
            "model/list" if request["params"]["cursor"] == "2" => json!({"data": [big]}),
            "model/list" => json!({"data": [{"model": "small"}], "nextCursor": "2"}),
            "thread/start" | "thread/resume" => json!({
                "thread": {"id": "id1"}, "approvalPolicy": "untrusted", "model": model, "reasoningEffort": threads_effort,
            }),
            _ => json!({}),
        };
        talk.hear(json!({"id": request["id"], "result": result}));
    }
    talk
}

fn turns_effort(talk: &Talk) -> Option<&str> {
    assert_eq!(talk.last_sent()["method"], "turn/start");
    talk.last_sent()["params"]["effort"].as_str()
}

#[test]
fn codex_gets_an_effort_unless_it_lists_the_model_without_it() {
    let run = |effort, model| codex(&with_effort(effort, launch(Codex)), model, None, json!({}));
    assert_eq!(turns_effort(&run("high", "big")), Some("high"));
    assert_eq!(turns_effort(&run("max", "unlisted")), Some("max"));
    run("max", "big").assert_refused("It takes: low, high.");
}

#[test]
fn a_cleared_effort_is_replaced_with_codexs_own() {
    let carry = codex(&with_effort("high", launch(Codex)), "big", None, json!({})).carry();
    let cleared = resuming(Codex, carry);
    assert_eq!(turns_effort(&codex(&cleared, "big", Some("high"), json!({}))), Some("low"));
    let config = json!({"model_reasoning_effort": "medium"});
    assert_eq!(turns_effort(&codex(&cleared, "big", Some("high"), config)), Some("medium"));
    assert!(codex(&cleared, "unlisted", Some("high"), json!({})).has_notice("keeps the effort \"high\""));
    let undone = codex(&cleared, "big", Some("low"), json!({}));
    assert_eq!((turns_effort(&undone), undone.carry().get("effort")), (None, None));
}

fn offer(current: &str) -> Value {
    let options = ["low", "medium", "high"].map(|value| json!({"value": value}));
    let effort =
        json!({"id": "think", "category": "thought_level", "currentValue": current, "options": options});
    json!({"sessionId": "id1", "configOptions": [effort]})
}

fn acp(launch: &Launch, session: Value) -> Talk {
    let mut talk = Talk::after(launch, 1);
    talk.hear(json!({"id": 2, "result": session}));
    talk
}

fn set_to(talk: &Talk) -> Option<&str> {
    let call = talk.sent.iter().find(|sent| sent["params"]["configId"] == "think")?;
    call["params"]["value"].as_str()
}

#[test]
fn an_acp_agent_gets_the_effort_among_those_of_the_chosen_model() {
    let run = |effort| {
        let launch = Launch { model: Some("big".to_owned()), ..with_effort(effort, launch(Acp)) };
        let mut talk = acp(&launch, json!({"sessionId": "id1", "configOptions": [{"id": "model"}]}));
        talk.hear(json!({"id": 3, "result": offer("low")}));
        talk
    };
    let mut talk = run("high");
    assert_eq!(set_to(&talk), Some("high"));
    talk.hear(json!({"id": 4, "result": {}}));
    assert_eq!(talk.last_sent()["method"], "session/prompt");

    run("max").assert_refused("big does not take the effort \"max\". It takes: low, medium, high.");
    let mut talk = run("high");
    talk.hear(json!({"id": 4, "error": {"code": -32602, "message": "Not on this plan"}}));
    talk.assert_refused("Not on this plan");
}

#[test]
fn a_cleared_effort_is_replaced_with_the_sessions_first() {
    let carry = acp(&with_effort("high", launch(Acp)), offer("low")).carry();
    let carry = acp(&with_effort("medium", resuming(Acp, carry)), offer("high")).carry();
    let cleared = resuming(Acp, carry);
    assert_eq!(set_to(&acp(&cleared, offer("medium"))), Some("low"));
    let chosen_by_hand = acp(&cleared, offer("high"));
    assert_eq!((set_to(&chosen_by_hand), chosen_by_hand.carry().get("effort")), (None, None));
}

#[test]
fn a_session_with_no_option_for_the_effort_says_so() {
    let run = |kind| acp(&with_effort("high", launch(kind)), json!({"sessionId": "id1"}));
    for talk in [Gemini, Acp].map(run) {
        assert!(talk.has_notice("\"high\" is not applied"));
        assert_eq!(talk.last_sent()["method"], "session/prompt");
    }
    for mut talk in [Opencode, Copilot].map(run) {
        talk.assert_refused("has no reasoning effort");
    }
}

#[test]
fn copilot_on_the_users_own_provider_takes_a_flag_that_cannot_be_undone() {
    let env = Env::from([("COPILOT_PROVIDER_BASE_URL".to_owned(), "http://localhost".to_owned())]);
    let first = with_effort("high", Launch { env: env.clone(), ..launch(Copilot) });
    let talk = acp(&first, json!({"sessionId": "id1"}));
    assert!(talk.invocation.args.contains(&"--reasoning-effort=high".to_owned()));
    assert_eq!(talk.last_sent()["method"], "session/prompt");
    let cleared = Launch { env, ..resuming(Copilot, talk.carry()) };
    assert!(acp(&cleared, json!({})).has_notice("keeps the effort \"high\""));

    let mut talk = Talk::new(&first);
    let words = "error: invalid value 'high' for '--reasoning-effort <level>' [possible values: none, low]";
    talk.call(|conversation| conversation.stderr(words, false));
    talk.call(|conversation| conversation.exited("exited with code 2"));
    talk.assert_refused("possible values: none, low");
}
