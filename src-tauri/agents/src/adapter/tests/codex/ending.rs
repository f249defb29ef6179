use drover_protocol::session::Steer;

use super::*;

fn says(talk: &mut Talk, item: Value) {
    talk.notify("item/completed", json!({"threadId": "id1", "item": item}));
}

fn ends_turn(talk: &mut Talk, text: &str) {
    says(talk, json!({"type": "agentMessage", "text": text}));
    talk.notify("turn/completed", json!({"threadId": "id1", "turn": {"status": "completed"}}));
}

fn with_a_command() -> Talk {
    let mut talk = working();
    let item = json!({"type": "commandExecution", "id": "call", "command": "serve"});
    talk.notify("item/started", json!({"threadId": "id1", "item": item}));
    talk
}

#[test]
fn the_agent_is_asked_once_about_what_still_runs() {
    let running = json!({"data": [{"command": ":; serve"}]});
    let mut talk = with_a_command();
    talk.notify("turn/started", json!({"threadId": "child", "turn": {"id": "other"}}));
    ends_turn(&mut talk, "It is running.");
    talk.answer("thread/backgroundTerminals/list", running.clone());
    assert_eq!(talk.ended(), None);
    assert!(talk.calls("turn/start")[1].to_string().contains("command: serve\\n- child: a sub-agent"));

    ends_turn(&mut talk, "NOT NEEDED");
    talk.answer("thread/backgroundTerminals/list", running);
    assert_eq!(talk.calls("turn/interrupt"), [&json!({"threadId": "child", "turnId": "other"})]);
    talk.answer("thread/settings/update", json!({}));
    assert_eq!(talk.outcome(), None);
    talk.answer("thread/backgroundTerminals/clean", json!({}));
    let answer =
        "It is running.\n\nDrover ended what was still running in the background: `serve`, `a sub-agent`.";
    assert_eq!((talk.outcome(), talk.calls("turn/start").len()), (success(answer), 2));
}

#[test]
fn a_message_starts_a_turn_while_a_command_is_waited_for() {
    let mut talk = with_a_command();
    for message in ["It is running.", "It is slow."] {
        ends_turn(&mut talk, message);
        talk.answer("thread/backgroundTerminals/list", json!({"data": [{"command": "serve"}]}));
    }
    assert_eq!((talk.ended(), talk.calls("turn/start").len()), (None, 2));
    let steer = Steer { post: 1, text: "And more.".to_owned(), attachments: Vec::new() };
    talk.call(|conversation| conversation.steer(&steer, Vec::new()));
    assert_eq!(talk.calls("turn/start")[2]["input"][0]["text"], "And more.");
}

#[test]
fn an_answer_that_spends_the_window_stands_if_its_turn_ends() {
    for turn_ends in [true, false] {
        let mut talk = working();
        says(&mut talk, json!({"type": "agentMessage", "text": "Done."}));
        talk.notify("account/rateLimits/updated", json!({"rateLimits": limits(None, 100, true)}));
        if turn_ends {
            ends_turn(&mut talk, "Done.");
            assert_eq!((talk.ended(), talk.holds_later_runs()), (success("Done."), true));
        } else {
            talk.run_timer();
            talk.run_timer();
            assert_eq!(talk.reason(), UsageLimit);
        }
    }
}

#[test]
fn a_command_whose_end_is_reported_late_costs_no_turn() {
    let mut talk = with_a_command();
    ends_turn(&mut talk, "Done.");
    talk.answer("thread/backgroundTerminals/list", json!({"data": []}));
    assert_eq!((talk.ended(), talk.calls("turn/start").len()), (success("Done."), 1));
}

#[test]
fn neither_an_aside_nor_an_empty_message_replaces_the_answer() {
    let mut talk = working();
    says(&mut talk, json!({"type": "agentMessage", "text": "The answer."}));
    says(&mut talk, json!({"type": "agentMessage", "text": "Anything else?", "delivery": "async"}));
    ends_turn(&mut talk, " ");
    assert_eq!(talk.ended(), success("The answer."));
}

#[test]
fn after_a_stop_at_any_moment_nothing_is_sent_that_asks_the_model() {
    let asks_model = |talk: &Talk| talk.calls("turn/start").len() + talk.calls("turn/steer").len();
    for heard in 0..fixture(Codex).lines().count() {
        let mut talk = Talk::after(&launch(Codex), heard);
        let steer = Steer { post: 1, text: "And more.".to_owned(), attachments: Vec::new() };
        talk.call(|conversation| conversation.steer(&steer, Vec::new()));
        let before = asks_model(&talk);
        talk.call(Conversation::interrupt);
        assert_eq!(talk.calls("turn/interrupt").len(), talk.calls("turn/start").len(), "{heard}");
        fixture(Codex).lines().skip(heard).for_each(|line| talk.hear(line));
        assert_eq!((talk.ended(), asks_model(&talk)), (Some(Outcome::Interrupted), before), "{heard}");
    }

    let mut talk = with_a_command();
    ends_turn(&mut talk, "It is running.");
    talk.call(Conversation::interrupt);
    talk.answer("thread/backgroundTerminals/list", json!({"data": [{"command": "serve"}]}));
    assert_eq!(asks_model(&talk), 1);
}
