//! Usage windows, and when a limit lifts.

use chrono::{DateTime, Utc};
use drover_protocol::{HOUR, Time, Zone};

use super::*;
use crate::adapter::{failure::classify, reset};

fn windows(kind: RuntimeKind, message: Value) -> Vec<(String, f64, Option<Time>)> {
    let mut talk = Talk::new(&launch(kind));
    talk.hear(message);
    let reports = talk.pick(|event| if let AgentEvent::Windows(all) = event { Some(all) } else { None });
    reports.into_iter().flatten().map(|it| (it.name.clone(), it.used_percent, it.resets_at)).collect()
}

#[test]
fn claude_and_codex_report_their_windows_alike() {
    let claude =
        |info| windows(RuntimeKind::Claude, json!({"type": "rate_limit_event", "rate_limit_info": info}));
    let codex = |limits| {
        windows(
            RuntimeKind::Codex,
            json!({"method": "account/rateLimits/updated", "params": {"rateLimits": limits}}),
        )
    };
    let both = [("5 h".to_owned(), 57.0, Some(Time(9000))), ("week".to_owned(), 40.0, None)];
    let unified =
        json!({"five_hour": {"utilization": 0.57, "resetsAt": 9}, "seven_day": {"utilization": 0.4}});
    assert_eq!(
        claude(json!({"rateLimitType": "five_hour", "utilization": 0.57, "unifiedWindows": unified})),
        both
    );
    let limits = json!({
        "primary": {"usedPercent": 57, "windowDurationMins": 300, "resetsAt": 9},
        "secondary": {"usedPercent": 40, "windowDurationMins": 10080},
    });
    assert_eq!(codex(limits), both);
    let spent = claude(json!({"rateLimitType": "seven_day_opus", "status": "rejected"}));
    assert_eq!(spent, [("week opus".to_owned(), 100.0, None)]);
    assert_eq!(claude(json!({"rateLimitType": "five_hour", "status": "allowed"})), []);
    assert_eq!(codex(json!({"primary": null, "secondary": null})), []);
}

/// On a machine in Berlin. Both times are UTC.
fn reset_at(now: &str, words: &str) -> Option<String> {
    let now: DateTime<Utc> = format!("{now}Z").parse().unwrap();
    reset::from_words(words, now, &Zone::named("Europe/Berlin").unwrap())
        .map(|time| time.utc().format("%m-%d %H:%M").to_string())
}

#[test]
fn a_limit_that_gives_only_a_clock_time_lifts_at_the_next_such_time() {
    for (words, expected) in [
        ("Or try again at 3:35 AM.", "12-27 02:35"),
        ("Try again at 11:35\u{202f}p.m.", "12-26 22:35"),
        ("Your limit · resets 3:35am (UTC)", "12-27 03:35"),
        ("resets 3pm (America/Los_Angeles)", "12-26 23:00"),
        ("It will reset at 3:35 AM PST.", "12-27 11:35"),
        ("resets 3:35 AM GMT+5:30", "12-26 22:05"),
        ("Limited until 15:35", "12-27 14:35"),
        ("resets 12am", "12-26 23:00"),
        ("resets 12pm", "12-27 11:00"),
        ("resets 10:59pm", "12-26 21:59"),
        ("resets Jan 2, 9am (UTC)", "01-02 09:00"),
        ("try again at Jan 2nd, 2027 9:05 AM.", "01-02 08:05"),
        ("It will reset at 2026-12-29 04:00:00", "12-29 03:00"),
        ("resets at 2026-12-29T04:00:00Z.", "12-29 04:00"),
        ("Your quota will reset after 1h30m2.5s.", "12-26 23:30"),
        ("Try again in 2 days and 5 minutes.", "12-28 22:05"),
    ] {
        assert_eq!(reset_at("2026-12-26T22:00:00", words).as_deref(), Some(expected), "{words}");
    }
    for words in
        ["At 3:35 AM it failed", "resets soon, error 429", "resets 25:61", "resets in 9999999 days", "reseté"]
    {
        assert_eq!(reset_at("2026-12-26T22:00:00", words), None, "{words}");
    }
}

#[test]
fn a_clock_time_is_found_on_the_nights_that_the_clocks_change() {
    assert_eq!(reset_at("2027-03-27T22:00:00", "resets 2:30am").unwrap(), "03-28 01:30");
    assert_eq!(reset_at("2027-10-31T00:45:00", "resets 2:30am").unwrap(), "10-31 01:30");
}

#[test]
fn an_acp_agent_s_words_tell_a_usage_limit_and_its_end() {
    for words in
        ["You've hit your 5-hour limit", "Weekly limit reached", "Rate limit exceeded: requests per day"]
    {
        assert_eq!(classify(Some(429), words), FailureReason::UsageLimit, "{words}");
    }
    assert_eq!(classify(Some(429), "Rate limit reached. Try again in 2s."), FailureReason::Overloaded);

    let mut talk = Talk::new(&launch(RuntimeKind::Gemini));
    let message = "You have exhausted your capacity on this model. Your quota will reset after 7h.";
    let before = Time(Utc::now().timestamp_millis());
    talk.hear(json!({"id": talk.last_sent()["id"], "error": {"code": 429, "message": message}}));
    let Some(Outcome::Failed(failure)) = talk.outcome() else { panic!("{:?}", talk.events) };
    assert_eq!((failure.reason, (failure.reset_at.unwrap() - before) / HOUR), (FailureReason::UsageLimit, 7));
}

#[test]
fn a_limit_that_resets_is_told_from_money_that_has_run_out_and_from_a_busy_moment() {
    use FailureReason::{Overloaded, Quota, UsageLimit};
    let google = "You exceeded your current quota, please check your plan and billing details.";
    for (words, reason) in [
        ("You've hit your session rate limit.", UsageLimit),
        ("You've hit your rate limit. Please wait for your limit to reset in 2 hours.", UsageLimit),
        ("You've hit the rate limit for this model.", UsageLimit),
        ("You've hit your usage limit. Upgrade to Plus, or try again in 3 days.", UsageLimit),
        ("You've run out of your included AI credits for the month.", Quota),
        ("You've reached your additional usage limit for your plan.", Quota),
        ("Your workspace is out of credits.", Quota),
        ("You hit your spend cap.", Quota),
        ("To use Codex with your ChatGPT plan, upgrade to Plus.", Quota),
        ("Your project has exceeded its monthly spending cap.", Quota),
        (google, Quota),
        (&format!("{google} limit: 0. Please retry in 20.5s."), Quota),
        (&format!("{google} limit: 5. Please retry in 20.5s."), Overloaded),
        (&format!("{google} Suggested retry after 7200s."), UsageLimit),
    ] {
        assert_eq!([classify(Some(429), words), classify(None, words)], [reason; 2], "{words}");
    }
}
