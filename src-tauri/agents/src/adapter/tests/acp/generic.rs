use drover_protocol::session::SlashCommand;

use super::*;

fn opened(launch: &Launch, session: Value) -> Talk {
    let mut talk = Talk::after(launch, 1);
    talk.hear(json!({"id": 2, "result": session}));
    talk
}

fn carry(talk: &Talk) -> Value {
    let carry =
        |event: &AgentEvent| if let AgentEvent::Session(it) = event { Some(it.carry.clone()) } else { None };
    talk.pick(carry).pop().unwrap()
}

#[test]
fn an_agent_that_cannot_load_a_session_resumes_it() {
    let mut talk = Talk::new(&resuming(Acp, Value::Null));
    let capabilities = json!({"sessionCapabilities": {"resume": {}}});
    talk.hear(json!({"id": 1, "result": {"protocolVersion": 1, "agentCapabilities": capabilities}}));
    assert_eq!(
        [&talk.last_sent()["method"], &talk.last_sent()["params"]["sessionId"]],
        ["session/resume", "id1"]
    );
}

#[test]
fn a_mode_that_does_not_ask_is_left_for_one_that_does() {
    for (current, others, expected) in [
        ("bypassPermissions", ["plan", "default"], Some("default")),
        ("auto", ["chat", "approve"], Some("approve")),
        ("agent", ["plan", "ask"], None),
    ] {
        let modes = json!({"currentModeId": current, "availableModes": others.map(|id| json!({"id": id}))});
        let talk = opened(&launch(Acp), json!({"sessionId": "id1", "modes": modes}));
        assert_eq!(talk.last_sent()["params"]["modeId"].as_str(), expected);
        let option = json!({"id": "m", "category": "mode", "currentValue": current, "options": others.map(|id| json!({"value": id}))});
        let talk = opened(&launch(Acp), json!({"sessionId": "id1", "configOptions": [option]}));
        assert_eq!(talk.last_sent()["params"]["value"].as_str(), expected);
    }
}

#[test]
fn a_model_is_chosen_by_its_label_and_an_agent_with_no_choice_says_so() {
    let launch = Launch { model: Some("big one".into()), ..launch(Acp) };
    let option = json!({"id": "model", "options": [{"group": "all", "options": [{"value": "b-1", "name": "Big One"}]}]});
    let talk = opened(&launch, json!({"sessionId": "id1", "configOptions": [option]}));
    assert_eq!(talk.last_sent()["params"]["value"], "b-1");
    let mut talk = opened(&launch, json!({"sessionId": "id1"}));
    talk.hear(json!({"id": 3, "error": {"code": -32601, "message": "Method not found"}}));
    assert!(talk.reason() == Model && failure(&talk).words.contains("no choice of model"));
}

#[test]
fn a_session_s_totals_are_counted_by_their_growth_until_they_fail_to_grow() {
    let mut carried = Value::Null;
    for (reported, counted) in [(100, 100), (250, 150), (200, 200), (300, 300)] {
        let mut talk = opened(&resuming(Acp, carried), Value::Null);
        talk.hear(json!({"id": 3, "result": {"stopReason": "end_turn", "usage": {"inputTokens": reported}}}));
        assert_eq!(talk.used().0, tokens(counted, 0, 0, 0));
        carried = carry(&talk);
    }
}

#[test]
fn a_command_that_says_nothing_is_a_success_and_the_next_run_gets_the_brief() {
    let command = SlashCommand { name: "clear".into(), arguments: "all".into(), context: String::new() };
    let mut talk =
        opened(&Launch { slash_command: Some(command), ..launch(Acp) }, json!({"sessionId": "id1"}));
    talk.hear(update(
        json!({"sessionUpdate": "available_commands_update", "availableCommands": [{"name": "clear"}]}),
    ));
    talk.run_timer();
    assert_eq!(talk.last_sent()["params"]["prompt"][0]["text"], "/clear all");
    talk.hear(ends(3, "end_turn"));
    assert_eq!(talk.outcome(), success("/clear is done."));

    let next = opened(&resuming(Acp, carry(&talk)), Value::Null);
    assert!(next.last_sent().to_string().contains("Be brief."));
    let third = opened(&resuming(Acp, carry(&next)), Value::Null);
    assert!(!third.last_sent().to_string().contains("Be brief."));
}

#[test]
fn words_that_are_none_of_the_agent_s_commands_go_as_the_whole_prompt() {
    let command = SlashCommand { name: "etc".into(), arguments: String::new(), context: String::new() };
    let mut talk =
        opened(&Launch { slash_command: Some(command), ..launch(Acp) }, json!({"sessionId": "id1"}));
    while talk.timer.is_some() {
        talk.run_timer();
    }
    assert!(talk.last_sent()["params"]["prompt"][0]["text"].as_str().unwrap().ends_with("Go."));
}
