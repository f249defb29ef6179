use drover_protocol::{Guard, session::SlashCommand};

use super::*;

fn shell_rule(fields: &str, decision: &str, priority: u32) -> String {
    format!(
        "[[rule]]\ntoolName = 'run_shell_command'\n{fields}\ndecision = '{decision}'\npriority = {priority}\n"
    )
}

#[test]
fn an_owner_s_exception_holds_for_their_own_rules_and_for_nobody_else_s() {
    let setup = Setup::new(Gemini);
    let mine = [
        shell_rule("commandPrefix = ['git', 'rm']", "deny", 100),
        shell_rule("commandPrefix = 'git status'", "allow", 200),
        shell_rule("commandRegex = 'npm (i|install)'", "ask_user", 100),
        shell_rule("commandPrefix = 'ls'\nmodes = ['plan']", "deny", 100),
    ];
    setup.write(".gemini/policies/mine.toml", format!("\u{feff}{}", mine.concat().replace('\n', "\r\n")));
    let theirs =
        shell_rule("commandPrefix = 'rm'", "allow", 999) + &shell_rule("commandPrefix = 'dd'", "deny", 1);
    setup.write("project/.gemini/policies/theirs.toml", theirs);
    setup.write(".gemini/extensions/x/policies/x.toml", shell_rule("argsPattern = 'prod'", "ask_user", 1));
    let mut talk = setup.working();
    for (script, expected) in [
        ("git status && ls; rmdir x; echo 'rm x'", &["judged"][..]),
        ("git status; git push", &["refused", "(git)", "mine.toml"]),
        ("sudo rm x", &["refused", "(rm)"]),
        ("echo $(dd)", &["refused", "theirs.toml"]),
        ("ls | npm install", &["asks", "npm (i|install)"]),
        ("deploy prod", &["asks", "x.toml"]),
    ] {
        assert_ruling(&mut talk, command(script), expected);
    }
}

#[test]
fn a_project_s_list_of_tools_holds_and_a_tool_that_is_off_is_not_offered() {
    let setup = Setup::new(Gemini);
    let tools = json!({"core": ["ShellTool(git)", "read_file"], "confirmationRequired": ["read_file"]});
    setup.write("worktree/.gemini/settings.json", json!({"tools": tools, "mcp": {"excluded": ["jira"]}}));
    let mut talk = setup.working();
    assert_ruling(&mut talk, command("git log"), &["judged"]);
    assert_ruling(&mut talk, command("git log; ls"), &["refused", "tools.core"]);
    let read = json!({"toolCallId": "1", "kind": "read", "locations": [{"path": "/a"}]});
    assert_ruling(&mut talk, read, &["asks", "tools.confirmationRequired"]);
    assert!(matches!(talk.actions().pop(), Some(Action::Read { paths, .. }) if paths == [Path::new("/a")]));

    let policy: Value = toml::from_str(&talk.invocation.files[0].1).unwrap();
    let rules = policy["rule"].as_array().unwrap();
    let decision = |tool| &rules.iter().find(|rule| rule["toolName"] == tool).unwrap()["decision"];
    assert_eq!(["write_file", "mcp_jira_*", "run_shell_command"].map(decision), ["deny", "deny", "ask_user"]);
}

#[test]
fn each_address_of_a_fetch_is_judged_before_it_is_allowed() {
    let mut talk = working(Gemini);
    let title = "Compare https://a.invalid/x, and https://b.invalid.";
    ruling(&mut talk, json!({"toolCallId": "web_fetch__1", "kind": "fetch", "title": title}));
    talk.decide(Decision::Allow);
    assert_eq!(talk.last_sent()["method"], "session/prompt");
    talk.decide(Decision::Allow);
    assert_eq!(talk.last_sent()["result"]["outcome"]["optionId"], "allow_once");
    assert_eq!(
        talk.actions(),
        ["https://a.invalid/x", "https://b.invalid"].map(|url| Action::Fetch { url: url.into() })
    );
}

#[test]
fn a_protection_that_cannot_be_kept_stops_the_run_until_it_is_waived() {
    let hooks = json!({"hooks": {"BeforeTool": [{"hooks": [{"type": "command", "command": "guard"}]}]}});
    for (file, settings, guard) in [
        (".gemini/settings.json", hooks.clone(), Some(Guard::GeminiHooks)),
        ("worktree/.gemini/settings.json", hooks, Some(Guard::GeminiHooks)),
        (".gemini/settings.json", json!({"tools": {"sandbox": "docker"}}), Some(Guard::GeminiSandbox)),
        (
            ".gemini/settings.json",
            json!({"tools": {"sandbox": false}, "security": {"toolSandboxing": true}}),
            None,
        ),
        (
            "project/.gemini/settings.json",
            json!({"security": {"toolSandboxing": true}}),
            Some(Guard::GeminiSandbox),
        ),
    ] {
        let mut setup = Setup::new(Gemini);
        setup.write(file, &settings);
        assert_eq!(setup.invocation().refusal.map(|failure| failure.guard.unwrap()), guard, "{settings}");
        setup.launch.waived_guards.extend(guard);
        assert_eq!(setup.invocation().refusal, None);
    }
}

#[test]
fn a_sandbox_among_the_arguments_is_the_same_protection() {
    for (args, is_lost) in [
        ("--sandbox", true),
        ("-s", true),
        ("-ds", true),
        ("--sandbox=false", false),
        ("--screen-reader", false),
    ] {
        let mut setup = Setup::new(Gemini);
        setup.launch.args.push(args.to_owned());
        let guard = setup.invocation().refusal.map(|failure| failure.guard.unwrap());
        assert_eq!(guard, is_lost.then_some(Guard::GeminiSandbox), "{args}");
        setup.launch.waived_guards.push(Guard::GeminiSandbox);
        assert_eq!(setup.invocation().env.get("GEMINI_SANDBOX").is_some_and(|it| it == "false"), is_lost);
    }
}

#[test]
fn the_checkout_s_ignore_file_holds_however_a_path_is_written() {
    let setup = Setup::new(Gemini);
    setup.write("project/.geminiignore", format!("/keys\n{{a\n{}", "?".repeat(500_000)));
    let mut talk = setup.working();
    for (path, expected) in [("src/../keys/a", "refused"), ("{a", "refused"), ("src/keys", "judged")] {
        let locations = json!([{"path": setup.launch.folder.join(path)}]);
        assert_ruling(
            &mut talk,
            json!({"toolCallId": path, "kind": "read", "locations": locations}),
            &[expected],
        );
    }
}

#[test]
fn it_is_not_started_to_spend_credits_unless_that_is_allowed() {
    let mut setup = Setup::new(Gemini);
    let security = json!({"auth": {"selectedType": "oauth-personal"}});
    setup.write(
        ".gemini/settings.json",
        json!({"security": security, "billing": {"overageStrategy": "always"}}),
    );
    assert!(setup.invocation().refusal.unwrap().words.contains("paid_overage"));
    setup.launch.paid_overage = true;
    assert_eq!(setup.invocation().refusal, None);
}

#[test]
fn the_user_s_own_limit_on_calls_is_not_taken_for_a_loop() {
    let setup = Setup::new(Gemini);
    setup.write(".gemini/settings.json", json!({"model": {"maxSessionTurns": 1}}));
    let mut talk = setup.working();
    talk.hear(update(json!({"sessionUpdate": "usage_update", "used": 10})));
    talk.hear(ends(3, "max_turn_requests"));
    assert_eq!(talk.reason(), IterationLimit);
}

#[test]
fn a_custom_command_expands_but_leaves_its_commands_and_files_to_the_agent() {
    let mut setup = Setup::new(Gemini);
    setup.write(".gemini/commands/git/fix.toml", "prompt = 'Fix {{args}}: !{grep {{args}}} @{a.md}'");
    let (name, arguments, context) = ("git:fix".to_owned(), "a; b".to_owned(), "Turn 2.".to_owned());
    setup.launch.slash_command = Some(SlashCommand { name, arguments, context });
    let prompt = setup.working().last_sent()["params"]["prompt"][0]["text"].to_string();
    for words in ["Be brief.", "Fix a; b: ", "run first: grep 'a; b']", "content of a.md", "Turn 2."] {
        assert!(prompt.contains(words), "{words}: {prompt}");
    }
}

#[test]
fn a_note_that_did_not_reach_the_model_with_its_denial_follows_as_a_prompt() {
    for (result, follows) in [("Not now.", false), ("[object Object]", true)] {
        let mut talk = working(Gemini);
        ruling(&mut talk, command("ls"));
        talk.decide(deny("Not now."));
        talk.hear(update(json!({"sessionUpdate": "tool_call_update", "toolCallId": "ls", "status": "failed", "rawOutput": result})));
        [says("I see."), ends(3, "end_turn")].into_iter().for_each(|line| talk.hear(line));
        assert_eq!(talk.outcome().is_none(), follows);
    }
}

#[test]
fn it_loses_the_tools_only_to_untrusted_settings_that_may_run_commands_and_says_so() {
    let mut setup = Setup::new(Gemini);
    for (settings, is_trusted, has_tools) in [
        (r#"{"model": {}, "mcpServers": {}, "tools": {"exclude": []}} // Mine"#, false, true),
        (r#"{"hooks": {}}"#, false, false),
        (r#"{"tools": {"discoveryCommand": "x"}}"#, false, false),
        (r#"{"hooks": {}}"#, true, true),
    ] {
        setup.write("worktree/.gemini/settings.json", settings);
        setup.launch.trust_repo_config = is_trusted;
        let Invocation { args, notices, .. } = setup.invocation();
        let seen = (args.contains(&"--skip-trust".to_owned()), notices.is_empty());
        assert_eq!(seen, (has_tools, has_tools), "{settings}");
        let is_told = setup.working().last_sent().to_string().contains("not available in this run");
        assert_eq!(is_told, !has_tools, "{settings}");
    }
}

#[test]
fn a_stop_in_mid_answer_cancels_as_soon_as_it_could_call_the_model_again() {
    let retry = json!({"sessionUpdate": "agent_thought_chunk", "content": {"text": "[Retry 1/10] Busy. Retrying in 5s..."}});
    let request = json!({"id": 0, "method": "session/request_permission", "params": {}});
    for next in [update(retry), request] {
        let mut talk = working(Gemini);
        let is_cancelled = |talk: &Talk| talk.sent.iter().any(|sent| sent["method"] == "session/cancel");
        talk.hear(says("First,"));
        talk.call(Conversation::interrupt);
        assert!(!is_cancelled(&talk) && talk.outcome().is_none());
        talk.hear(&next);
        assert!(is_cancelled(&talk), "{next}");
    }
}
