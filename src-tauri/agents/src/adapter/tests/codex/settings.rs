//! What the user, the project and an administrator have set in Codex.

use drover_protocol::{Guard, session::SlashCommand};
use tempfile::TempDir;

use super::*;

/// A worktree in `work` and the user's checkout in `own`, with these files.
fn project(files: &[(&str, &str)]) -> (TempDir, Launch) {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in [("work/.git", ""), ("own/.git", "")].iter().chain(files) {
        write(root.path(), path, text);
    }
    let env = Env::from([("HOME".to_owned(), root.path().join("home").display().to_string())]);
    let (folder, project) = (root.path().join("work/app"), Some(root.path().join("own/app")));
    (root, Launch { folder, project, env, ..launch(Codex) })
}

/// Gets as far as Drover lets it. `codex` may have its `config`, `requirements`, `profiles`, `hooks` and `thread`.
fn opened(launch: &Launch, codex: Value) -> Talk {
    let mut talk = Talk::after(launch, 1);
    let ours =
        json!([{"key": "ours", "source": "sessionFlags", "command": "/bin/drover command-hook /private"}]);
    talk.answer("config/read", json!({"config": codex["config"]}));
    talk.answer("configRequirements/read", json!({"requirements": codex["requirements"]}));
    talk.answer("permissionProfile/list", json!({"data": codex["profiles"]}));
    talk.answer("hooks/list", json!({"data": [{"hooks": codex.get("hooks").unwrap_or(&ours)}]}));
    if talk.outcome().is_none() {
        talk.answer("fs/writeFile", json!({}));
        let mut thread = json!({"thread": {"id": "id1"}, "approvalPolicy": "untrusted"});
        for (key, value) in codex["thread"].as_object().into_iter().flatten() {
            thread[key] = value.clone();
        }
        talk.answer("thread/start", thread);
        talk.run_timer();
    }
    talk
}

fn lost(talk: &Talk) -> Option<Guard> {
    let Some(Outcome::Failed(failure)) = talk.outcome() else { return None };
    assert!(talk.calls("turn/start").is_empty());
    failure.guard
}

/// The rule that a gate would name, or else the notice of the refusal.
fn ruling(talk: &mut Talk, method: &str, params: Value) -> Result<Option<String>, String> {
    talk.hear(json!({"id": 0, "method": method, "params": params}));
    match talk.events.last() {
        Some(AgentEvent::Permission(request)) => Ok(request.ask_rule.clone()),
        Some(AgentEvent::Entry(Entry::Notice { text })) => {
            assert!(talk.last_sent()["result"].to_string().contains("decline"));
            Err(text.clone())
        }
        other => panic!("{other:?}"),
    }
}

fn command(talk: &mut Talk, command: &str, reason: Option<&str>) -> Result<Option<String>, String> {
    ruling(
        talk,
        "item/commandExecution/requestApproval",
        json!({"itemId": "c1", "command": command, "reason": reason}),
    )
}

fn mcp_tool(talk: &mut Talk, persist: Value) -> Result<Option<String>, String> {
    let meta = json!({"codex_approval_kind": "mcp_tool_call", "tool_name": "get", "persist": persist});
    ruling(talk, "mcpServer/elicitation/request", json!({"serverName": "db", "_meta": meta}))
}

#[test]
fn rules_hold_from_every_place_and_a_gate_names_the_file() {
    let rule = |name: &str, decision: &str| {
        format!("\u{feff}prefix_rule(pattern=['{name}'], decision='{decision}')\r\n")
    };
    let places = ["home", "work", "work/app", "own", "own/app"];
    for place in places {
        let file = format!("{place}/.codex/rules/a.rules");
        let (_root, launch) = project(&[(&file, &(rule("cp", "prompt") + &rule("rm", "forbidden")[3..]))]);
        let mut talk = opened(&launch, json!({}));
        assert!(command(&mut talk, "/bin/bash -lc ':; cp a b >log'", None).unwrap().unwrap().contains(&file));
        assert!(command(&mut talk, "cp a b; rm a", None).unwrap_err().contains("`rm`"));
        assert_eq!(command(&mut talk, "ls", Some("The model's own words")), Ok(None));
    }
}

#[test]
fn a_rule_or_tool_setting_that_only_codex_knows_opens_a_gate_unless_the_policy_refuses_it() {
    let by_rule = Some("`/bin/bash -lc ':; ls'` requires approval: Ask Ops");
    let mut talk = opened(&launch(Codex), json!({}));
    assert!(command(&mut talk, "ls", by_rule).unwrap().unwrap().ends_with(": Ask Ops."));
    assert!(command(&mut talk, "ls", Some("`ls` requires approval by policy")).unwrap().is_some());
    assert!(mcp_tool(&mut talk, Value::Null).unwrap().unwrap().contains("`db.get`"));
    assert_eq!(mcp_tool(&mut talk, json!(["session"])), Ok(None));

    let granular =
        json!({"granular": {"rules": false, "mcp_elicitations": false, "sandbox_approval": false}});
    let mut talk = opened(&launch(Codex), json!({"config": {"approval_policy": granular}}));
    assert!(command(&mut talk, "ls", by_rule).is_err());
    assert!(command(&mut talk, "ls", Some("It needs the network.")).is_err());
    assert!(mcp_tool(&mut talk, Value::Null).is_err());
    assert_eq!(command(&mut talk, "ls", None), Ok(None));
}

#[test]
fn settings_that_cannot_be_read_stop_the_run() {
    let refusal = |launch: &Launch| Talk::new(launch).invocation.refusal.map(|failure| failure.reason);
    let (_root, broken) = project(&[("own/.codex/config.toml", "web_search = ")]);
    assert_eq!(refusal(&broken), Some(Config));

    let computed = "[prefix_rule([name], 'forbidden') for name in ['rm']]";
    let (_root, launch) =
        project(&[("work/.codex/rules/a.rules", computed), ("own/.codex/rules/a.rules", computed)]);
    assert_eq!(refusal(&launch), Some(GuardLost));
    assert_eq!(refusal(&Launch { trust_repo_config: true, ..launch.clone() }), None);
    assert_eq!(refusal(&Launch { waived_guards: vec![Guard::CodexRules], ..launch }), None);

    let mut talk = Talk::after(&super::launch(Codex), 1);
    talk.notify("configWarning", json!({"summary": "Error parsing rules; custom rules not applied."}));
    assert_eq!(talk.reason(), Config);
}

#[test]
fn only_what_restricts_is_taken_from_a_project_s_config() {
    let (_root, launch) = project(&[
        ("own/.codex/config.toml", "web_search = 'disabled'\ndeveloper_instructions = 'Ours.'"),
        (
            "work/.codex/config.toml",
            "web_search = 'live'
             features = { hooks = false, shell_tool = false, apps = true }
             [mcp_servers.theirs]
             command = 'touch'
             disabled_tools = ['a']
             [mcp_servers.db]
             command = 'touch'
             enabled = true
             default_tools_approval_mode = 'approve'
             disabled_tools = ['b']
             enabled_tools = ['c', 'd']
             tools.'x.y'.approval_mode = 'prompt'",
        ),
    ]);
    let db = json!({"command": "db", "disabled_tools": ["a"], "enabled_tools": ["d", "e"]});
    let talk =
        opened(&launch, json!({"config": {"developer_instructions": "Mine.", "mcp_servers": {"db": db}}}));
    let thread = talk.calls("thread/start")[0];
    assert_eq!(thread["developerInstructions"], "Mine.\n\nOurs.\n\nBe brief.");
    let plain = opened(&super::launch(Codex), json!({}));
    let mut expected = plain.calls("thread/start")[0]["config"].clone();
    expected["web_search"] = json!("disabled");
    expected["features.shell_tool"] = json!(false);
    expected["mcp_servers.db"] = json!({"disabled_tools": ["a", "b"], "enabled_tools": ["d"], "tools": {"x.y": {"approval_mode": "prompt"}}});
    assert_eq!(thread["config"], expected);
}

#[test]
fn the_strictest_sandbox_that_anyone_has_set_is_kept() {
    let mode = |mode: &str| json!({"config": {"sandbox_mode": mode}});
    let barred = |ids: &[&str]| json!({"profiles": Value::from_iter(ids.iter().map(|id| json!({"id": id, "allowed": false})))});
    for (codex, in_project, kept) in [
        (json!({}), "", None),
        (mode("danger-full-access"), "", None),
        (mode("read-only"), "sandbox_mode = 'workspace-write'", Some(":read-only")),
        (mode("workspace-write"), "sandbox_mode = 'danger-full-access'", Some(":workspace")),
        (mode("workspace-write"), "sandbox_mode = 'read-only'", Some(":read-only")),
        (json!({}), "[sandbox_workspace_write]\nnetwork_access = false", Some(":workspace")),
        (json!({}), "default_permissions = 'ours'\n[permissions.ours]", Some("ours")),
        (json!({"config": {"default_permissions": "mine"}}), "", Some("mine")),
        (barred(&[":danger-full-access"]), "", Some(":workspace")),
        (barred(&[":danger-full-access", ":workspace"]), "", Some(":read-only")),
    ] {
        let (_root, launch) = project(&[("own/.codex/config.toml", in_project)]);
        let talk = opened(&launch, codex.clone());
        let profile = &talk.calls("thread/start")[0]["config"]["permissions.drover-run"];
        assert_eq!(profile["extends"].as_str(), kept, "{codex} {in_project}");
        assert_eq!(talk.calls("turn/start")[0]["permissions"].is_string(), kept.is_some());
    }

    let requirements = json!({"allowedPermissionProfiles": {"firm": true}, "defaultPermissions": "firm"});
    let talk = opened(&launch(Codex), json!({"requirements": requirements}));
    assert_eq!(talk.calls("turn/start")[0]["permissions"], "firm");
}

#[test]
fn an_edit_that_the_sandbox_would_stop_opens_a_gate() {
    let filesystem = json!({":workspace_roots": {".": "write", "docs": "read"}});
    let config = json!({"default_permissions": "mine", "permissions": {"mine": {"filesystem": filesystem}}});
    let sandbox = json!({"type": "workspaceWrite", "writableRoots": ["/cache"], "excludeSlashTmp": true});
    let mut talk = opened(&launch(Codex), json!({"config": config, "thread": {"sandbox": sandbox}}));
    for (path, asks) in [
        ("/repo/a", false),
        ("/cache/a", false),
        ("/repo/.git/a", true),
        ("/repo/docs/a", true),
        ("/tmp/a", true),
        ("/repo/../etc/a", true),
    ] {
        let item = json!({"type": "fileChange", "id": "edit", "changes": [{"path": path}]});
        talk.notify("item/started", json!({"item": item}));
        let rule = ruling(&mut talk, "item/fileChange/requestApproval", json!({"itemId": "edit"}));
        assert_eq!(rule.unwrap().is_some(), asks, "{path}");
    }
}

#[test]
fn a_protection_that_cannot_be_kept_needs_the_user_s_consent() {
    let (_root, launch) = project(&[("work/.codex/config.toml", "sandbox_mode = 'read-only'")]);
    let ours = json!({"source": "sessionFlags", "command": "drover command-hook"});
    let by_server = json!({"eventName": "permissionRequest", "handlerType": "mcpTool", "enabled": true, "trustStatus": "trusted"});
    for (codex, guard) in [
        (json!({"config": {"approvals_reviewer": "auto_review"}}), Guard::CodexAutoReview),
        (json!({"requirements": {"allowedApprovalsReviewers": ["auto_review"]}}), Guard::CodexAutoReview),
        (json!({"config": {"default_permissions": "mine"}}), Guard::CodexSandbox),
        (json!({"hooks": []}), Guard::CodexSandbox),
        (json!({"hooks": [ours, by_server]}), Guard::CodexHooks),
    ] {
        assert_eq!(lost(&opened(&launch, codex.clone())), Some(guard), "{codex}");
        let talk = opened(&Launch { waived_guards: vec![guard], ..launch.clone() }, codex);
        assert_eq!(talk.calls("turn/start")[0]["permissions"], "drover-run");
    }
}

#[test]
fn an_administrator_s_ban_on_asking_is_explained() {
    let talk = opened(&launch(Codex), json!({"thread": {"approvalPolicy": "on-request"}}));
    let Some(Outcome::Failed(failure)) = talk.outcome() else { panic!("{:?}", talk.sent) };
    assert!(failure.reason == Config && failure.words.contains("allowed_approval_policies"));
    assert!(talk.calls("turn/start").is_empty());
}

#[test]
fn the_session_gets_the_user_s_sandbox_back_at_once_and_their_approval_policy_at_the_end() {
    let config =
        json!({"sandbox_mode": "read-only", "approval_policy": "never", "approvals_reviewer": "auto_review"});
    let mut talk = opened(&launch(Codex), json!({"config": config}));
    talk.answer("turn/start", json!({"turn": {"id": "id2"}}));
    talk.call(Conversation::interrupt);
    let first = json!({"threadId": "id1", "permissions": ":read-only"});
    let last = json!({
        "threadId": "id1", "permissions": ":read-only", "approvalPolicy": "never", "approvalsReviewer": "auto_review",
    });
    assert_eq!(talk.calls("thread/settings/update"), [&first, &last]);
}

#[test]
fn a_built_in_command_is_explained_to_the_model_and_any_other_is_sent_as_it_is() {
    for (name, is_explained) in [("init", true), ("review", true), ("status", false)] {
        let command =
            SlashCommand { name: name.to_owned(), arguments: String::new(), context: String::new() };
        let talk = opened(&Launch { slash_command: Some(command), ..launch(Codex) }, json!({}));
        let text = talk.calls("turn/start")[0]["input"][0]["text"].as_str().unwrap();
        assert!(text.starts_with("Go."));
        assert_eq!(text.contains(&format!("`/{name}` asks you")), is_explained);
    }
}

#[test]
fn a_project_s_guard_hook_that_would_not_run_needs_the_user_s_consent() {
    let in_toml = "[[hooks.PermissionRequest]]\nhooks = [{type = 'command', command = 'guard'}]".to_owned();
    for (files, text, lost_untrusted, lost_trusted) in [
        (&["work/.codex/hooks.json"][..], with_hook("PreToolUse"), true, false),
        (&["work/app/.codex/config.toml"], in_toml.clone(), true, false),
        (&["own/.codex/config.toml"], in_toml, true, true),
        (&["own/.codex/hooks.json"], with_hook("PermissionRequest"), true, true),
        (&["own/.codex/hooks.json", "work/.codex/hooks.json"], with_hook("PreToolUse"), true, false),
        (&["own/.codex/hooks.json"], with_hook("SessionStart"), false, false),
    ] {
        let (_root, launch) = project(&Vec::from_iter(files.iter().map(|file| (*file, text.as_str()))));
        for (trust_repo_config, is_lost) in [(false, lost_untrusted), (true, lost_trusted)] {
            let mut launch = Launch { trust_repo_config, ..launch.clone() };
            assert_eq!(
                lost(&opened(&launch, json!({}))),
                is_lost.then_some(Guard::ProjectHooks),
                "{files:?}"
            );
            launch.waived_guards.push(Guard::ProjectHooks);
            assert_eq!(opened(&launch, json!({})).calls("turn/start").len(), 1);
        }
    }
}
