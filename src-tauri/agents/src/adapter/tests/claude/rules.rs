//! Deny rules, ask rules and the sandbox.

use drover_protocol::Guard;

use super::*;

const SHARED: &str = "checkout/.claude/settings.json";
const LOCAL: &str = "checkout/.claude/settings.local.json";

fn added(talk: &Talk) -> Value {
    file(talk, "settings.json").parse().unwrap_or_default()
}

/// Claude Code has reported Drover's settings, and these of the user's.
fn started(launch: &Launch, user: Value) -> Talk {
    let mut talk = Talk::new(launch);
    let sources = json!([{"source": "userSettings", "settings": user}, {"source": "flagSettings", "settings": added(&talk)}]);
    talk.hear(answer("get_settings", json!({"effective": user, "sources": sources})));
    talk
}

fn asking(rule: &str) -> Talk {
    started(&launch(Claude), json!({"permissions": {"ask": [rule]}}))
}

fn ask_rule(talk: &mut Talk, tool: &str, input: Value) -> Option<String> {
    talk.hear(hook(tool, &input));
    talk.requests().last().unwrap().ask_rule.clone()
}

fn prompt(command: &str, reason: Value) -> Value {
    let mut request = json!({"subtype": "can_use_tool", "tool_name": "Bash", "input": {"command": command}, "tool_use_id": "call"});
    request.as_object_mut().unwrap().extend(reason.as_object().unwrap().clone());
    json!({"type": "control_request", "request_id": "prompt", "request": request})
}

#[test]
fn a_command_rule_fits_each_command_of_a_script_and_no_mere_text() {
    for (rule, script, fits) in [
        ("Bash", "ls", true),
        ("Bash(touch:*)", "touch", true),
        ("Bash(touch:*)", "touchy a", false),
        ("Bash(touch *)", "cd x && A=1 timeout 5 'touch'  a 2>&1 | cat", true),
        ("Bash(touch *)", "echo \"$(touch a)\"", true),
        ("Bash(touch *)", "if true; then (touch a); fi", true),
        ("Bash(touch *)", "echo `touch a`", true),
        ("Bash(touch *)", "echo 'a; touch a' \"b; touch (b)\" # ; touch c", false),
        ("Bash(touch *)", "git commit -m \"$(cat <<'END'\ntouch it's\nEND\n)\"", false),
        ("Bash(touch *)", "cat <<END\ntext\nEND\ntouch a", true),
        ("Bash(touch *)", "sudo -u me bash -c '/bin/touch a'", true),
        ("Bash(touch *)", "timeout 5 grep touch notes", false),
        ("Bash(git * main)", "git push origin main", true),
        ("Bash(npm test)", "npm test --watch", false),
        ("Bash(timeout:*)", "ls", false),
    ] {
        let found = ask_rule(&mut asking(rule), "Bash", json!({"command": script, "timeout": 5}));
        assert_eq!(found.is_some_and(|sentence| sentence.contains(rule)), fits, "{rule} {script}");
    }
}

#[test]
fn other_rules_fit_their_tools() {
    for (rule, tool, input, fits) in [
        ("Read(./.env)", "Read", json!({"file_path": "/repo/app/.env"}), true),
        ("Read(./.env)", "Read", json!({"file_path": "/other/.env"}), false),
        ("Read(a/*.pem)", "Read", json!({"file_path": "/repo/b/a/x.pem"}), false),
        ("Read(//etc)", "Grep", json!({"path": "/repo/../etc/ssh"}), true),
        ("Edit(docs/**)", "Write", json!({"file_path": "/repo/docs/a/b.md"}), true),
        ("Edit(docs/**)", "Read", json!({"file_path": "/repo/docs/a/b.md"}), false),
        ("WebFetch(domain:*.A.test)", "WebFetch", json!({"url": "https://me@b.a.test:8/x"}), true),
        ("WebFetch(domain:a.test)", "WebFetch", json!({"url": "https://b.test/a.test"}), false),
        ("mcp__db", "mcp__db__query", json!({}), true),
        ("mcp__db__get_*", "mcp__db__query", json!({}), false),
        ("Task(Explore)", "Agent", json!({"subagent_type": "Explore"}), true),
        ("Agent(model:opus)", "Agent", json!({"model": "opus"}), true),
        ("Skill(ship *)", "Skill", json!({"skill": "project:ship"}), true),
    ] {
        assert_eq!(ask_rule(&mut asking(rule), tool, input.clone()).is_some(), fits, "{rule} {input}");
    }
}

#[test]
fn a_person_is_asked_once_whenever_claude_code_wants_one() {
    let mut talk = asking("Bash(ls)");
    ask_rule(&mut talk, "Bash", json!({"command": "ls"}));
    talk.decide(Decision::Allow);
    talk.hear(prompt("ls", json!({"decision_reason_type": "rule"})));
    assert_eq!(
        (talk.requests().len(), &talk.last_sent()["response"]["response"]["behavior"]),
        (1, &json!("allow"))
    );

    let named = json!({"source": "userSettings", "tool_name": "Bash", "rule_content": "l*"});
    for (reason, words) in [
        (
            json!({"decision_reason_type": "rule", "decision_reason_rule_source": "policySettings"}),
            "administrator",
        ),
        (json!({"decision_reason_type": "other", "matched_ask_rule": named}), "Bash(l*)"),
        (json!({"decision_reason_type": "hook", "decision_reason": "Mine"}), "Mine"),
        (json!({"decision_reason_type": "safetyCheck", "decision_reason": "Sensitive"}), "Sensitive"),
        (json!({"decision_reason_type": "sandboxOverride"}), "outside the sandbox"),
    ] {
        let mut talk = working();
        assert_eq!(ask_rule(&mut talk, "Bash", json!({"command": "ls"})), None);
        talk.decide(Decision::Allow);
        talk.hear(prompt("ls", reason));
        assert!(talk.requests()[1].ask_rule.as_ref().unwrap().contains(words), "{words}");
        assert_eq!(talk.actions()[0], talk.actions()[1]);
    }
}

#[test]
fn leaving_the_sandbox_asks_only_if_there_is_one() {
    for enabled in [true, false] {
        let mut talk = started(&launch(Claude), json!({"sandbox": {"enabled": enabled}}));
        let input = json!({"command": "ls", "dangerouslyDisableSandbox": true});
        assert_eq!(ask_rule(&mut talk, "Bash", input).is_some(), enabled);
    }
}

#[test]
fn only_what_restricts_is_taken_from_a_project() {
    let shared = json!({
        "permissions": {"allow": ["Bash"], "deny": ["Bash(rm:*)", 5], "defaultMode": "bypassPermissions"},
        "hooks": {"PreToolUse": [{}]}, "env": {"A": "b"}, "apiKeyHelper": "x",
        "sandbox": {
            "enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": true, "excludedCommands": ["x"],
            "filesystem": {"allowWrite": ["/"], "denyRead": ["./keys", "/etc"]},
            "network": {"allowedDomains": ["*"], "deniedDomains": ["a.test"], "httpProxyPort": 1},
            "credentials": {"envVars": [{"name": "A", "mode": "deny"}, {"name": "B", "mode": "mask"}]},
        },
    });
    let local = "\u{feff}// Mine\r\n{\"sandbox\": {\"failIfUnavailable\": false}, \"permissions\": {\"ask\": [\"Edit\",]}}";
    let project = Project::with(&[(SHARED, &shared.to_string()), (LOCAL, local)]);
    let refusal = Talk::new(&project.launch("checkout")).invocation.refusal;
    assert_eq!(refusal.unwrap().guard, Some(Guard::ProjectHooks));
    let talk = Talk::new(&Launch { waived_guards: vec![Guard::ProjectHooks], ..project.launch("checkout") });
    let mut expected = json!({
        "permissions": {"deny": ["Bash(rm:*)"], "ask": ["Edit"]},
        "sandbox": {
            "enabled": true,
            "filesystem": {"denyRead": [project.path("checkout/keys"), "/etc"]},
            "network": {"deniedDomains": ["a.test"]},
            "credentials": {"envVars": [{"name": "A", "mode": "deny"}]},
        },
    });
    assert_eq!(added(&talk), expected);
    assert_eq!(talk.invocation.refusal, None);

    let trusted = |folder| added(&Talk::new(&Launch { trust_repo_config: true, ..project.launch(folder) }));
    assert_eq!(trusted("worktree")["sandbox"]["enabled"], true);
    expected.as_object_mut().unwrap().remove("sandbox");
    assert_eq!(trusted("checkout"), expected);
}

#[test]
fn path_rules_cover_the_worktree_and_the_checkout() {
    let rules =
        ["Read(./.env)", "Edit(/src/a)", "Read(~/checkout/keys/**)", "Edit(~/checkout/**)", "Read(//etc)"];
    let project = Project::with(&[(LOCAL, &json!({"permissions": {"deny": rules}}).to_string())]);
    let talk = started(&project.launch("worktree"), json!({"permissions": {"ask": ["Read(a/b)"]}}));
    let at = |tool: &str, path: &str| format!("{tool}(/{})", project.path(path));
    let deny = json!([
        rules[0],
        at("Read", "checkout/**/.env"),
        at("Edit", "checkout/src/a"),
        at("Edit", "worktree/src/a"),
        rules[2],
        at("Read", "worktree/keys/**"),
        rules[3],
        rules[4],
    ]);
    assert_eq!(added(&talk)["permissions"]["deny"], deny);
    let applied = &talk.sent[talk.sent.len() - 2]["request"]["settings"];
    assert_eq!(applied["permissions"], json!({"deny": deny, "ask": [at("Read", "checkout/a/b")]}));
}

#[test]
fn an_exception_lifts_only_the_rules_of_its_own_file() {
    let project = Project::with(&[
        (SHARED, r#"{"permissions": {"deny": ["Read(*.env)", "Read(!a.env)", "Read(!b.env)"]}}"#),
        (LOCAL, r#"{"permissions": {"deny": ["Read(b.env)"]}}"#),
    ]);
    let mut talk = started(&project.launch("checkout"), json!({}));
    assert_eq!(added(&talk)["permissions"]["deny"][3], "Read(b.env)");
    for name in ["a.env", "b.env", "c.env"] {
        talk.hear(hook("Read", &json!({"file_path": project.path(&format!("checkout/{name}"))})));
    }
    assert!(matches!(&talk.actions()[..], [Action::Read { paths, .. }] if paths[0].ends_with("a.env")));
    assert!(talk.last_sent().to_string().contains(&format!("Read(*.env) in {}", project.path(SHARED))));
}

#[test]
fn restrictions_that_cannot_be_applied_stop_the_run_before_its_prompt() {
    for broken in [r#"{"permissions": {"deny": ["#, r#"{"permissions": {"deny": "Bash"}}"#] {
        let project = Project::with(&[(LOCAL, broken)]);
        let refusal = Talk::new(&project.launch("worktree")).invocation.refusal.unwrap();
        assert!(refusal.reason == Config && refusal.words.contains(&project.path(LOCAL)), "{refusal:?}");
    }
    let project = Project::with(&[(SHARED, r#"{"permissions": {"deny": ["Bash"]}}"#), (LOCAL, "\n")]);
    let mut talk = Talk::new(&project.launch("checkout"));
    talk.hear(answer("get_settings", json!({"sources": []})));
    assert_eq!((talk.reason(), said(&talk).len()), (Config, 0));
}

#[test]
fn an_agent_s_own_settings_argument_does_not_replace_the_project_s_rules() {
    let project = Project::with(&[(SHARED, r#"{"permissions": {"deny": ["Bash"]}}"#)]);
    let talk =
        Talk::new(&Launch { args: vec!["--settings=mine.json".to_owned()], ..project.launch("checkout") });
    assert_eq!(talk.sent[1]["request"]["settings"], json!({"permissions": {"deny": ["Bash"]}}));
}

#[test]
fn a_trusted_worktree_waits_for_a_guard_hook_that_stays_behind_in_the_checkout() {
    let hooks = with_hook("PreToolUse");
    for (files, folder, is_lost) in [
        (&[SHARED][..], "worktree", true),
        (&["checkout/app/.claude/settings.local.json"], "worktree/app", true),
        (&[SHARED, "worktree/.claude/settings.json"], "worktree", false),
        (&[SHARED], "checkout", false),
    ] {
        let project = Project::with(&Vec::from_iter(files.iter().map(|file| (*file, hooks.as_str()))));
        let talk = Talk::new(&Launch { trust_repo_config: true, ..project.launch(folder) });
        let guard = talk.invocation.refusal.map(|failure| failure.guard.unwrap());
        assert_eq!(guard, is_lost.then_some(Guard::ProjectHooks), "{files:?} {folder}");
    }
}

#[test]
fn the_folders_above_give_their_instructions_and_are_not_opened_to_the_sandbox() {
    let project = Project::with(&[("checkout/CLAUDE.md", "ALPHA"), ("checkout/.claude/rules/a.md", "")]);
    let talk = Talk::new(&project.launch("checkout/app"));
    let added: Vec<_> =
        talk.invocation.args.iter().filter_map(|arg| arg.strip_prefix("--add-dir=")).collect();
    assert_eq!(added, [project.path("checkout/app")]);
    let brief = file(&talk, "brief.md");
    assert!(brief.matches("ALPHA").count() == 1 && brief.contains(".claude/rules"), "{brief}");
}
