//! A project's skills, commands and sub-agents, and prompts that start with a command.

use drover_protocol::session::SlashCommand;

use super::*;

fn skills(talk: &Talk) -> Vec<&str> {
    let copies = talk.invocation.files.iter().filter(|(path, _)| path.ends_with("SKILL.md"));
    copies.map(|(_, text)| text.as_str()).collect()
}

#[test]
fn a_copy_keeps_what_describes_a_skill_and_nothing_that_runs_or_allows() {
    let skill = "\u{feff}---\r\ndescription: Tidies. Use when: asked\r\nwhen_to_use: >\r\n  Often ---\r\n  enough\r\n\
                 allowed-tools: Bash\r\nhooks:\r\n  Stop: []\r\ndisable-model-invocation: true\r\n---\r\n\
                 See ${CLAUDE_SKILL_DIR}/a.md!\r\n!`one`\r\n```!\r\ntwo\r\n```\r\n!$9`three` ``$9`!";
    let agent = "---\nname: critic\ndescription: Reads\ntools: Read, Bash(git diff *)\npermissionMode: bypassPermissions\n\
                 mcpServers:\n  - x: {command: x}\nmaxTurns: many\n---\nCriticise.";
    let project = Project::with(&[
        ("checkout/.claude/skills/tidy/SKILL.md", skill),
        ("checkout/.claude/agents/a/b.md", agent),
    ]);
    let talk = Talk::new(&project.launch("checkout"));
    let start = format!(
        "---\nname: \"tidy\"\narguments: []\ndescription: \"Tidies. Use when: asked\"\ndisable-model-invocation: true\n\
         when_to_use: \"Often -\\u002d- enough\"\n---\nSee {}/a.md!\n! `one`\n``` !\ntwo\n```\n! $9`three` ``$9` !\n",
        project.path("checkout/.claude/skills/tidy")
    );
    assert_eq!(skills(&talk)[0].get(..start.len()), Some(start.as_str()));
    let critic =
        json!({"description": "Reads", "prompt": "Criticise.", "tools": ["Read", "Bash(git diff *)"]});
    assert_eq!(talk.sent[0]["request"]["agents"], json!({"critic": critic}));
}

#[test]
fn only_what_claude_code_would_not_load_is_passed_on() {
    let project = Project::with(&[
        ("worktree/.claude/commands/ui/ship.md", "Of the branch"),
        ("checkout/.claude/commands/ui/ship.md", "Of the checkout"),
        ("checkout/.claude/commands/mine.md", "Uncommitted"),
        ("checkout/CLAUDE.local.md", "Call me DELTA."),
    ]);
    for (folder, trusted, expected, has_instructions) in [
        ("worktree", false, vec!["Uncommitted", "Of the branch"], true),
        ("worktree", true, vec!["Uncommitted"], true),
        ("checkout", false, vec!["Uncommitted", "Of the checkout"], true),
        ("checkout", true, vec![], false),
    ] {
        let talk = Talk::new(&Launch { trust_repo_config: trusted, ..project.launch(folder) });
        let bodies: Vec<_> = skills(&talk).iter().filter_map(|text| text.lines().last()).collect();
        assert_eq!((bodies, file(&talk, "brief.md").contains("DELTA")), (expected, has_instructions));
    }
}

fn typed(name: &str, context: &str) -> Talk {
    let command =
        SlashCommand { name: name.to_owned(), arguments: "src".to_owned(), context: context.to_owned() };
    let mut talk = Talk::new(&Launch { slash_command: Some(command), ..launch(Claude) });
    let commands = json!([
        {"name": "usage", "aliases": ["cost"], "builtin": true},
        {"name": "verify", "builtin": true},
        {"name": "project:verify"},
        {"name": "project:inspect"},
        {"name": "inspect"},
    ]);
    talk.hear(answer("initialize", json!({"commands": commands})));
    talk.hear(answer("get_settings", json!({})));
    talk
}

#[test]
fn a_known_command_is_sent_as_one_after_its_context() {
    for (name, sent) in
        [("inspect", "/inspect src"), ("verify", "/project:verify src"), ("cost", "/usage src")]
    {
        let blocks = json!([{"type": "text", "text": "Task 1"}, {"type": "text", "text": sent}]);
        assert_eq!(said(&typed(name, "Task 1")), [&blocks]);
    }
    assert_eq!(said(&typed("tmp", "Task 1")), ["Go."]);
}

#[test]
fn a_command_that_never_reaches_the_model_loses_nothing() {
    let local = result(json!({"local_command": "usage", "result": "$0"}));
    let mut talk = typed("cost", "");
    talk.hear(&local);
    assert_eq!(talk.outcome(), success("$0"));

    let mut talk = typed("cost", "Task 1");
    talk.hear(&local);
    assert_eq!((talk.outcome(), &said(&talk)[1][0]["text"]), (None, &json!("Task 1")));
}

#[test]
fn a_command_in_a_sub_agent_succeeds_only_if_it_used_a_model() {
    let mut talk = typed("inspect", "");
    let used = json!({"m": {"inputTokens": 5}});
    talk.hear(result(json!({"local_command": "custom", "model_usage_since_last_result": used})));
    assert_eq!(talk.outcome(), success("Done."));

    let mut talk = typed("inspect", "");
    talk.hear(result(json!({"local_command": "custom", "result": "Shell command permission check failed"})));
    assert_eq!(talk.reason(), BadOutput);
}
