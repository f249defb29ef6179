//! A subscription's limits and paid credits.

use super::*;

const RESET: Option<Time> = Some(Time(9000));

fn limit(window: &str, more: Value) -> Value {
    let mut info = json!({"status": "rejected", "resetsAt": 9, "rateLimitType": window});
    info.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({"type": "rate_limit_event", "rate_limit_info": info})
}

fn failure(talk: &Talk) -> (FailureReason, Option<Time>, Option<String>) {
    let Some(Outcome::Failed(failure)) = talk.outcome() else { panic!("{:?}", talk.events) };
    (failure.reason, failure.reset_at, failure.models)
}

fn refused(talk: &mut Talk, code: &str, words: &str) {
    talk.hear(json!({"type": "assistant", "error": "rate_limit", "message": {"model": "<synthetic>"}}));
    talk.hear(result(json!({"is_error": true, "api_error_status": 429, "api_error": code, "result": words})));
}

#[test]
fn paid_credits_end_the_run_as_a_usage_limit() {
    for (event, models) in [
        (limit("five_hour", json!({"isUsingOverage": true})), None),
        (limit("seven_day_opus", json!({"isUsingOverage": true})), Some("opus")),
        (limit("five_hour", json!({"status": "allowed", "overageInUse": true})), Some("claude-opus-5-6")),
    ] {
        let mut talk = Talk::after(&launch(Claude), 5);
        talk.hear(&event);
        talk.hear(hook("Bash", &json!({"command": "ls"})));
        assert!(
            talk.requests().is_empty() && talk.sent.iter().all(|sent| sent["type"] != "control_response")
        );
        assert_eq!(failure(&talk), (UsageLimit, RESET, models.map(str::to_owned)), "{event}");
        assert!(controls(&talk).contains(&"interrupt"));
    }
}

#[test]
fn an_answer_that_was_paid_with_credits_stands_unless_another_request_follows() {
    let response = json!({"type": "stream_event", "event": {"type": "message_start"}});
    for (responses, stands) in [(0, true), (2, false)] {
        let mut talk = Talk::after(&launch(Claude), 5);
        talk.hear(limit("five_hour", json!({"isUsingOverage": true})));
        (0..responses).for_each(|_| talk.hear(&response));
        talk.hear(result(json!({})));
        assert_eq!(talk.outcome() == success("Done."), stands);
        assert!(!stands || talk.holds_later_runs());
    }
}

#[test]
fn with_paid_credits_allowed_a_passing_429_is_not_held_until_the_window_resets() {
    for words in
        ["API Error: Server is temporarily limiting requests (not your usage limit)", "API Error: 429"]
    {
        let mut talk = Talk::after(&Launch { paid_overage: true, ..launch(Claude) }, 2);
        (0..2).for_each(|_| talk.hear(limit("five_hour", json!({"isUsingOverage": true}))));
        assert_eq!((talk.outcome(), talk.outline().as_str()), (None, "notice"));
        refused(&mut talk, "", words);
        assert_eq!(failure(&talk), (Overloaded, None, None), "{words}");
    }
}

#[test]
fn each_limit_has_its_class_and_its_models() {
    let (reached, credits) = ("usage_limit_reached", "model_requires_usage_credits");
    for (window, code, words, reason, models) in [
        ("five_hour", reached, "You've hit your 5-hour limit", UsageLimit, None),
        ("seven_day_sonnet", reached, "You've hit your Sonnet limit", UsageLimit, Some("sonnet")),
        ("seven_day_overage_included", credits, "You're out of usage credits.", UsageLimit, Some("fable")),
        ("seven_day", reached, "You're out of extra usage", UsageLimit, None),
        ("overage", reached, "You're out of usage credits", Quota, None),
        ("overage", reached, "You've hit your org's monthly spend limit", Quota, None),
        ("overage", reached, "Your seat type doesn't include usage credits", Quota, None),
    ] {
        let mut talk = working();
        talk.hear(limit(window, json!({})));
        refused(&mut talk, code, words);
        let reset_at = RESET.filter(|_| reason == UsageLimit);
        assert_eq!(failure(&talk), (reason, reset_at, models.map(str::to_owned)), "{words}");
        let windows =
            talk.pick(|event| if let AgentEvent::Windows(all) = event { all.first() } else { None });
        assert_eq!(windows[0].models.as_deref(), models);
    }
}
