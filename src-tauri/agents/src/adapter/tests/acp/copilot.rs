use drover_protocol::{Guard, Time, session::SlashCommand};

use super::*;

fn event(kind: &str, data: Value) -> Value {
    json!({"method": "github.com/copilot/sessionEvent", "params": {"type": kind, "data": data}})
}

#[test]
fn a_denied_address_covers_what_is_below_it_and_nothing_beside_it() {
    let setup = Setup::new(Copilot);
    let denied = json!({"deniedUrls": ["*.a.invalid", "http://b.invalid/admin"]});
    setup.write("project/.github/copilot/settings.local.json", denied);
    let mut talk = setup.working();
    assert!(talk.invocation.args.contains(&"--deny-url=*.a.invalid".to_owned()));
    for (url, expected) in [
        ("HTTPS://me@X.A.invalid:8443/y", "refused"),
        ("http://b.invalid/admin/users?all", "refused"),
        ("http://b.invalid/administer", "judged"),
        ("https://x.a.invalid.example", "judged"),
    ] {
        let fetch = json!({"toolCallId": url, "kind": "fetch", "rawInput": {"url": url}});
        assert_ruling(&mut talk, fetch, &[expected]);
        assert_ruling(&mut talk, command(&format!("curl '{url}'")), &[expected]);
    }
    assert!(talk.actions().contains(&Action::Fetch { url: "http://b.invalid/administer".into() }));
}

#[test]
fn an_administrator_s_rule_and_the_sandbox_want_a_person() {
    let mut talk = working(Copilot);
    for (flag, expected) in
        [("managedApprovalRequired", "asks"), ("requestSandboxBypass", "asks"), ("other", "judged")]
    {
        talk.hear(event(
            "permission.requested",
            json!({"permissionRequest": {"toolCallId": flag, flag: true}}),
        ));
        assert_ruling(&mut talk, command(flag), &[expected]);
    }
}

#[test]
fn additional_usage_is_a_usage_limit_unless_it_is_allowed_or_free() {
    for (paid_overage, cost, percent, is_limit) in
        [(false, 1, 0, true), (true, 1, 0, false), (false, 0, 0, false), (false, 1, 3, false)]
    {
        let mut talk = Talk::after(&Launch { paid_overage, ..launch(Copilot) }, 2);
        let quota = json!({"overageAllowedWithExhaustedQuota": true, "remainingPercentage": percent, "resetDate": "1970-01-01T00:00:09Z"});
        let call = json!({"model": "gpt-5.5", "inputTokens": 90, "cacheReadTokens": 80, "cost": cost, "quotaSnapshots": {"premium_interactions": quota}});
        talk.hear(event("assistant.usage", call));
        assert_eq!((talk.used().0, talk.outcome().is_some()), (tokens(10, 0, 80, 0), is_limit));
        if is_limit {
            assert_eq!((talk.reason(), failure(&talk).reset_at), (UsageLimit, Some(Time(9000))));
            assert_eq!(talk.last_sent()["method"], "session/cancel");
        }
    }
}

#[test]
fn a_slash_command_that_would_stop_it_from_asking_is_sent_as_plain_words() {
    let command = SlashCommand { name: "allow-all".into(), arguments: String::new(), context: String::new() };
    let mut talk = Talk::after(&Launch { slash_command: Some(command), ..launch(Copilot) }, 1);
    talk.hear(update(
        json!({"sessionUpdate": "available_commands_update", "availableCommands": [{"name": "allow-all"}]}),
    ));
    talk.hear(json!({"id": 2, "result": {"sessionId": "id1"}}));
    assert!(talk.last_sent()["params"]["prompt"][0]["text"].as_str().unwrap().ends_with("Go."));
}

#[test]
fn a_guard_hook_that_only_the_checkout_would_run_needs_the_user_s_consent() {
    let settings = ["project/.claude/settings.json", "worktree/.claude/settings.json"];
    for (files, trusted_in_copilot, is_lost) in [
        (&["project/.github/hooks/a.json"][..], "other", true),
        (&["project/.github/hooks/a.json", "worktree/.github/hooks/a.json"], "other", false),
        (&settings, "project", true),
        (&settings, "", false),
        (&settings, "other", false),
    ] {
        let mut setup = Setup::new(Copilot);
        setup.launch.trust_repo_config = true;
        let trusted = setup.root.path().join(trusted_in_copilot);
        setup.write(".copilot/config.json", json!({"trustedFolders": [trusted]}));
        files.iter().for_each(|file| setup.write(file, with_hook("preToolUse")));
        let guard = setup.invocation().refusal.map(|failure| failure.guard.unwrap());
        assert_eq!(guard, is_lost.then_some(Guard::ProjectHooks), "{files:?} {trusted_in_copilot}");
    }
}

#[test]
fn an_untrusted_project_s_hooks_are_found_however_their_key_is_written() {
    let setup = Setup::new(Copilot);
    setup.write(".copilot/config.json", json!({"trustedFolders": [setup.launch.folder]}));
    setup.write("worktree/.claude/settings.json", r#"{"\u0068ooks": {}}"#);
    assert!(setup.invocation().refusal.unwrap().words.contains("would run the hooks"));
}

#[test]
fn an_answer_that_spends_the_allowance_stands_unless_a_tool_call_follows() {
    let quota = json!({"overageAllowedWithExhaustedQuota": true, "remainingPercentage": 0});
    for calls_tool in [false, true] {
        let mut talk = working(Copilot);
        talk.hear(says("Done."));
        talk.hear(event("assistant.usage", json!({"quotaSnapshots": {"chat": quota}})));
        if calls_tool {
            talk.hear(update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "kind": "read"})));
            assert_eq!((talk.reason(), &talk.last_sent()["method"]), (UsageLimit, &json!("session/cancel")));
        } else {
            talk.hear(ends(3, "end_turn"));
            assert_eq!((talk.outcome(), talk.holds_later_runs()), (success("Done."), true));
        }
    }
}
