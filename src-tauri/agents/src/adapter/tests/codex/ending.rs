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
    assert!(talk.calls("turn/start")[1].to_string().contains("`serve`, 1 sub-agent"));

    ends_turn(&mut talk, "Done.");
    talk.answer("thread/backgroundTerminals/list", running);
    assert_eq!(talk.calls("turn/interrupt"), [&json!({"threadId": "child", "turnId": "other"})]);
    talk.answer("thread/settings/update", json!({}));
    assert_eq!(talk.outcome(), None);
    talk.answer("thread/backgroundTerminals/clean", json!({}));
    assert_eq!((talk.outcome(), talk.calls("turn/start").len()), (success("Done."), 2));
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
