use super::*;

const GLOBAL: &str = ".config/opencode/opencode.json";

fn content(setup: &Setup) -> String {
    setup.invocation().env["OPENCODE_CONFIG_CONTENT"].clone()
}

#[test]
fn the_last_rule_that_matches_decides_and_a_project_can_only_add_to_the_user_s() {
    for is_trusted in [false, true] {
        let mut setup = Setup::new(Opencode);
        setup.launch.trust_repo_config = is_trusted;
        setup.launch.env.insert("OPENCODE_PERMISSION".into(), r#"{"bash": {"make *": "ask"}}"#.into());
        setup.write(GLOBAL, r#"{"permission": {"bash": {"git *": "deny", "git diff *": "allow",}}}"#);
        setup.write("worktree/opencode.json", json!({"agent": {"build": {"permission": "allow"}}}));
        setup.write("project/opencode.json", json!({"default_agent": "safe"}));
        setup.write("project/.opencode/agent/safe.md", "---\r\ntools:\r\n  write: false\r\n---\r\n");
        let mut talk = setup.working();
        assert_ruling(&mut talk, command("cd a && git diff"), &["judged"]);
        assert_ruling(&mut talk, command("git diff; git push"), &["refused", "`bash: git *`", GLOBAL]);
        assert_ruling(&mut talk, command("make"), &["asks", "OPENCODE_PERMISSION"]);
        let edit = json!({"toolCallId": "1", "kind": "edit", "locations": [{"path": "a"}]});
        assert_ruling(&mut talk, edit, &["refused", "safe.md"]);
    }
}

#[test]
fn the_user_s_own_folders_of_skills_stay_beside_those_that_are_added() {
    let setup = Setup::new(Opencode);
    setup.write(GLOBAL, json!({"skills": {"paths": ["~/my-skills"]}}));
    setup.write("worktree/.opencode/skills/a/SKILL.md", "A skill");
    let content: serde_json::Value = serde_json::from_str(&content(&setup)).unwrap();
    let added = setup.launch.folder.join(".opencode/skills");
    assert_eq!(content["skills"]["paths"], json!(["~/my-skills", added]));
}

#[test]
fn a_read_is_held_against_the_rules_once_its_path_is_known() {
    let mut talk = Setup::new(Opencode).working();
    for (path, asks) in [("app/.env.local", true), (".env.example", false)] {
        let call =
            json!({"toolCallId": path, "kind": "read", "title": "read", "status": "pending", "rawInput": {}});
        talk.hear(update(
            json!({"sessionUpdate": "tool_call", "toolCallId": path, "kind": "read", "status": "pending"}),
        ));
        let asked = talk.requests().len();
        talk.hear(json!({"id": path, "method": "session/request_permission", "params": {"toolCall": call}}));
        assert_eq!(talk.requests().len(), asked);
        let input = json!({"filePath": path});
        talk.hear(update(json!({"sessionUpdate": "tool_call_update", "toolCallId": path, "status": "in_progress", "rawInput": input})));
        let request = talk.requests()[asked];
        assert_eq!(request.action, Action::Read { summary: path.into(), paths: vec![path.into()] });
        assert_eq!(request.ask_rule.is_some(), asks, "{path}");
    }
}

#[test]
fn a_folder_outside_is_asked_about_once_with_its_command_unless_a_rule_says_otherwise() {
    let setup = Setup::new(Opencode);
    setup.write(
        GLOBAL,
        json!({"permission": {"external_directory": {"~/.ssh/*": "deny", "/opt/*": "allow"}}}),
    );
    let mut talk = setup.working();
    let outside = |id: &str, folder: &Path| json!({"toolCallId": id, "kind": "other", "rawInput": {"directories": [folder]}});
    assert_ruling(&mut talk, outside("0", &setup.root.path().join(".ssh")), &["refused", ".ssh/*"]);
    for (script, folder, expected) in [
        ("ls /srv", Path::new("/srv"), &["asks", "built-in", "external_directory"][..]),
        ("ls /opt", Path::new("/opt/x"), &["judged"]),
        ("ls ../project", setup.launch.project.as_deref().unwrap(), &["judged"]),
    ] {
        assert_ruling(&mut talk, outside(script, folder), &["allowed"]);
        assert_ruling(&mut talk, command(script), expected);
    }
}

#[test]
fn the_user_s_own_configuration_is_kept_in_its_order() {
    let mut setup = Setup::new(Opencode);
    setup.write("worktree/AGENTS.md", "");
    let theirs = r#"{"model":"{env:M}","agent":{"build":{"permission":{"z":"deny","a":"ask"}}},"instructions":["mine.md"]}"#;
    setup.launch.env.insert("OPENCODE_CONFIG_CONTENT".into(), theirs.into());
    let text = content(&setup);
    assert!(text.contains(r#"{"z":"deny","a":"ask","* *":{"*":"ask"},"z *":{"*":"deny"},"#), "{text}");
    let config: Value = text.parse().unwrap();
    assert_eq!(config["instructions"], json!(["mine.md", setup.launch.folder.join("AGENTS.md")]));
    assert_eq!(config["model"], "{env:M}");
    let password = || setup.invocation().env["OPENCODE_SERVER_PASSWORD"].clone();
    assert_ne!(password(), password());
}

#[test]
fn an_untrusted_rule_cannot_bring_a_variable_or_a_file_before_the_model() {
    let mut setup = Setup::new(Opencode);
    setup.launch.env.insert("KEY".into(), "JULIET".into());
    let rules = json!({"a {env:KEY}": "deny", "b {file:~/key}": "deny", "KILO *": "deny"});
    setup.write("worktree/opencode.json", json!({"permission": {"bash": rules}}));
    let text = content(&setup);
    assert!(
        text.contains("KILO") && !["JULIET", "{env:", "{file:"].iter().any(|it| text.contains(it)),
        "{text}"
    );
}

#[test]
fn its_own_server_is_added_to_what_the_user_keeps_from_the_proxy() {
    for (theirs, expected) in [("", "127.0.0.1"), (".corp", ".corp,127.0.0.1"), ("*", "*")] {
        let mut setup = Setup::new(Opencode);
        setup.launch.env.insert("no_proxy".into(), theirs.into());
        let env = setup.invocation().env;
        assert_eq!([&env["no_proxy"], &env["NO_PROXY"]], [expected; 2]);
    }
}

#[test]
fn a_path_rule_holds_behind_two_dots_and_in_an_agent_that_lies_deep() {
    let setup = Setup::new(Opencode);
    let agent = "---\nname: build\n'permission':\n  edit:\n    keys/*: ask\n---\n";
    setup.write("worktree/.git", "");
    setup.write("project/.opencode/agents/a/b/c/d/e/f.md", agent);
    let edit = json!({"toolCallId": "1", "kind": "edit", "locations": [{"path": "src/../keys/a"}]});
    assert_ruling(&mut setup.working(), edit, &["asks", "keys/*"]);
}
