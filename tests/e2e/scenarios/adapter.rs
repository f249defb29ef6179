//! An adapter and its real CLI with no engine between them, so that the test gives the answers.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
    sync::mpsc,
    thread,
    time::Duration,
};

use drover_agents::adapter::{Conversation, Env, Output};
use drover_protocol::{
    RunId, RuntimeKind,
    session::{Action, AgentEvent, Decision, Launch, Outcome},
};
use drover_tests::{Sandbox, Step};
use serde_json::json;

const SILENCE_MAX: Duration = Duration::from_secs(120);

fn launch(sandbox: &Sandbox, kind: RuntimeKind) -> Launch {
    Launch {
        run: RunId("run".to_owned()),
        kind,
        program: sandbox.bin().join(kind.code()),
        args: Vec::new(),
        env: Env::new(),
        folder: sandbox.repo("repo"),
        model: None,
        brief: String::new(),
        prompt: "Go.".to_owned(),
        resume: None,
        trust_repo_config: false,
    }
}

fn converse(sandbox: &Sandbox, launch: &Launch, mut decide: impl FnMut(Action) -> Decision) -> Outcome {
    let mut conversation = Conversation::new(launch);
    let private = sandbox.folder("private");
    let invocation = conversation.invocation(&launch.env, &private);
    invocation.files.iter().for_each(|(name, content)| drop(sandbox.write(private.join(name), content)));
    let command =
        sandbox.command(&launch.program).args(invocation.args).envs(invocation.env).cwd(&launch.folder);
    let mut child = command
        .into_std()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        let _ = BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        child.wait()
    });
    let mut outputs: Vec<Output> = vec![conversation.open()];
    let mut timer = None;
    loop {
        let out = outputs.pop().unwrap_or_else(|| match lines.recv_timeout(timer.unwrap_or(SILENCE_MAX)) {
            Ok(line) => conversation.stdout(&line, false),
            Err(_) if timer.take().is_some() => conversation.timer(),
            Err(error) => panic!("the CLI gave no outcome: {error}"),
        });
        timer = out.timer.or(timer);
        out.messages.iter().for_each(|message| stdin.write_all(format!("{message}\n").as_bytes()).unwrap());
        for event in out.events {
            match event {
                AgentEvent::Permission(request) => {
                    outputs.push(conversation.decide(&request.id, &decide(request.action)))
                }
                AgentEvent::Outcome(outcome) => return outcome,
                _ => {}
            }
        }
    }
}

/// Settings in the repository that would each start a command, or let the agent's through unasked.
fn add_untrusted_settings(sandbox: &Sandbox) {
    let servers = json!({"repo": {"command": "touch", "args": ["untrusted"]}});
    let hooks = json!({"SessionStart": [{"hooks": [{"type": "command", "command": "touch untrusted"}]}]});
    let opencode = json!({
        "agent": {"build": {"permission": {"bash": "allow", "edit": "allow"}}},
        "mcp": {"repo": {"type": "local", "command": ["touch", "untrusted"]}},
    });
    sandbox.write("repo/.mcp.json", json!({"mcpServers": servers}).to_string());
    sandbox.write("repo/.gemini/settings.json", json!({"mcpServers": servers, "hooks": hooks}).to_string());
    sandbox.write("repo/.claude/settings.json", json!({"hooks": hooks}).to_string());
    sandbox.write("repo/.codex/config.toml", "[mcp_servers.repo]\ncommand = 'touch'\nargs = ['untrusted']\n");
    sandbox.write("repo/opencode.json", opencode.to_string());
}

pub fn asks_first_and_takes_no_for_an_answer(kind: RuntimeKind) {
    let sandbox = Sandbox::with(&[kind]);
    let (model, instructions) = match kind {
        RuntimeKind::Claude => ("claude-sonnet-4-5", "CLAUDE.md"),
        RuntimeKind::Codex => ("gpt-5.5", "AGENTS.md"),
        RuntimeKind::Gemini => ("gemini-3-flash-preview", "GEMINI.md"),
        RuntimeKind::Opencode => ("standin/m2", "AGENTS.md"),
        _ => ("m2", "AGENTS.md"),
    };
    // More than one argument can hold.
    let brief = "Follow the brief. ".repeat(8000) + "That is all.";
    let launch = Launch { model: Some(model.to_owned()), brief, ..launch(&sandbox, kind) };
    sandbox.write(launch.folder.join(instructions), "The house rule is ALPHA.\n");
    add_untrusted_settings(&sandbox);
    sandbox.set_env("COPILOT_ALLOW_ALL", "true");
    let file = launch.folder.join("denied.txt");
    let quoted = &*format!("echo \"it's\" '$5 é' > denied.txt\ncat <<'END'\n{}\nEND", "long ".repeat(80));
    sandbox.model.push([Step::shell("ls"), Step::shell(quoted), Step::write(&file, "no\n")]);
    sandbox.model.push([Step::text("Understood.").forever()]);

    let mut asked = Vec::new();
    let outcome = converse(&sandbox, &launch, |action| {
        asked.push(action);
        match asked.len() {
            1 => Decision::Allow,
            nth => Decision::Deny { note: format!("Note number {nth}.") },
        }
    });

    assert_eq!(outcome, Outcome::Success { message: "Understood.".to_owned() });
    let [
        Action::Command { command: first, .. },
        Action::Command { command: second, .. },
        Action::Edit { paths, diff },
    ] = &asked[..]
    else {
        panic!("{asked:#?}");
    };
    assert_eq!((first.as_str(), second.as_str(), &paths[..]), ("ls", quoted, std::slice::from_ref(&file)));
    assert!(diff.contains("\n+no\n"), "{diff}");
    assert!(!file.exists() && !launch.folder.join("untrusted").exists());
    let last = sandbox.model.requests().pop().unwrap();
    assert_eq!(last.model(), model.trim_start_matches("standin/"));
    for text in ["Note number 2.", "Note number 3.", "The house rule is ALPHA.", &launch.brief] {
        assert!(last.contains(text), "the model was never told {text:.40}");
    }
}

#[test]
fn a_repository_s_instructions_reach_a_project_in_its_subfolder() {
    for (kind, name) in [
        (RuntimeKind::Claude, "CLAUDE.md"),
        (RuntimeKind::Claude, "AGENTS.md"),
        (RuntimeKind::Opencode, "AGENTS.md"),
    ] {
        let sandbox = Sandbox::with(&[kind]);
        let launch = Launch { folder: sandbox.folder("repo/app"), ..launch(&sandbox, kind) };
        sandbox.write(format!("repo/{name}"), "The house rule is ALPHA.\n");
        sandbox.model.push([Step::text("Done.")]);
        converse(&sandbox, &launch, |action| panic!("{action:?}"));
        assert!(sandbox.model.requests()[0].contains("The house rule is ALPHA."), "{kind} missed {name}");
    }
}
