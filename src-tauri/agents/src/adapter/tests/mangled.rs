//! Whatever happens to a stream, there is no panic, one outcome, and no success that the CLI did not report.

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

use super::{
    acp::{ends, says},
    *,
};

#[derive(Debug, Clone)]
enum Damage {
    Drop,
    Repeat,
    SwapWith(Index),
    Cut(Index),
    /// Puts another value somewhere inside the message.
    Replace(Index, Value),
}

fn damages() -> impl Strategy<Value = Vec<(Index, Damage)>> {
    let values = json!([null, true, false, -1, 0, 3, i64::MAX, u64::MAX, 1e308, "", [], [[]], {}, {"": {}}]);
    let damage = prop_oneof![
        1 => Just(Damage::Drop),
        1 => Just(Damage::Repeat),
        1 => any::<Index>().prop_map(Damage::SwapWith),
        1 => any::<Index>().prop_map(Damage::Cut),
        5 => (any::<Index>(), select(values.as_array().unwrap().clone())).prop_map(|(at, value)| Damage::Replace(at, value)),
    ];
    prop::collection::vec((any::<Index>(), damage), 0..10)
}

fn pointers(value: &Value, at: String) -> Vec<String> {
    let inner: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), field)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        _ => Vec::new(),
    };
    let inner = inner.into_iter().flat_map(|(name, value)| pointers(value, format!("{at}/{name}")));
    inner.chain([at.clone()]).collect()
}

fn mangle(mut lines: Vec<String>, damages: Vec<(Index, Damage)>) -> Vec<String> {
    for (at, damage) in damages {
        let (count, at) = (lines.len(), at.index(lines.len()));
        let line = &mut lines[at];
        match damage {
            Damage::Drop => line.clear(),
            Damage::Repeat => lines.insert(at, lines[at].clone()),
            Damage::SwapWith(other) => lines.swap(at, other.index(count)),
            Damage::Cut(end) => line.truncate(line.floor_char_boundary(end.index(line.len().max(1)))),
            Damage::Replace(place, value) => {
                let mut message: Value = serde_json::from_str(line).unwrap_or_default();
                let pointer = place.get(&pointers(&message, String::new())).clone();
                *message.pointer_mut(&pointer).unwrap() = value;
                *line = message.to_string();
            }
        }
    }
    lines
}

fn good_turn(kind: RuntimeKind) -> Vec<String> {
    fixture(kind).lines().map(str::to_owned).collect()
}

/// A turn that gets as far as a tool call and then fails in its CLI's own way.
fn failed_turn(kind: RuntimeKind) -> Vec<String> {
    let ending = match kind {
        RuntimeKind::Claude => vec![
            json!({"type": "assistant", "error": "server_error", "message": {"model": "<synthetic>"}}),
            json!({"type": "result", "subtype": "success", "is_error": true, "terminal_reason": "api_error"}),
        ],
        RuntimeKind::Codex => {
            let turn = json!({"status": "failed", "error": {"codexErrorInfo": "other"}});
            vec![json!({"method": "turn/completed", "params": {"threadId": "id1", "turn": turn}})]
        }
        RuntimeKind::Copilot => vec![says("Error: 400 Bad request."), ends(3, "end_turn")],
        RuntimeKind::Gemini | RuntimeKind::Opencode => vec![ends(3, "end_turn")],
        RuntimeKind::Acp | RuntimeKind::Practice => {
            vec![json!({"id": 3, "error": {"code": 500, "message": "terminated"}})]
        }
    };
    let mut lines = good_turn(kind);
    lines.pop();
    lines.retain(|line| !line.contains("agent_message_chunk"));
    lines.extend(ending.iter().map(Value::to_string));
    lines
}

fn succeeds(kind: RuntimeKind, lines: &[impl ToString]) -> bool {
    let mut talk = Talk::new(&launch(kind));
    for line in lines {
        let asked = talk.requests().len();
        talk.hear(line.to_string());
        if talk.requests().len() > asked {
            talk.decide(Decision::Allow);
        }
        talk.run_timer();
    }
    talk.call(|conversation| conversation.exited("exited with code 0"));
    for used in talk.usage().models {
        assert_eq!(used.tokens, used.tokens.since(Tokens::default()), "a count is negative");
        assert!(used.cost_usd.is_none_or(|usd| usd.is_finite() && usd > 0.0));
    }
    matches!(talk.outcome().expect("every run has an outcome"), Outcome::Success { .. })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn only_a_whole_stream_succeeds(kind in select(RuntimeKind::ALL), end: Index) {
        let whole = fixture(kind).trim_end();
        let cut = &whole[..whole.floor_char_boundary(end.index(whole.len()))];
        prop_assert!(succeeds(kind, &good_turn(kind)));
        prop_assert!(!succeeds(kind, &cut.lines().collect::<Vec<_>>()));
    }

    #[test]
    fn a_mangled_stream_succeeds_only_if_it_still_says_so(kind in select(RuntimeKind::ALL), damages in damages()) {
        let lines = mangle(good_turn(kind), damages);
        let says_so = |message: Value| {
            message["type"] == "result" && message["is_error"] == false
                || message["params"]["turn"]["status"] == "completed"
                || message["result"]["stopReason"] == "end_turn"
        };
        let reported = lines.iter().filter_map(|line| serde_json::from_str(line).ok()).any(says_so);
        prop_assert!(!succeeds(kind, &lines) || reported);
    }

    #[test]
    fn a_mangled_failure_never_succeeds(kind in select(RuntimeKind::ALL), damages in damages()) {
        prop_assert!(!succeeds(kind, &mangle(failed_turn(kind), damages)));
    }
}
