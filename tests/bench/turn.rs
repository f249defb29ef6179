//! A turn of the real Claude Code, with one command that changes a file, through Drover and without it.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::Stdio,
    time::Instant,
};

use drover_agents::adapter::{Conversation, Env, LaunchContext};
use drover_protocol::{
    RunId, RuntimeKind,
    session::{AgentEvent, Decision, Launch, Outcome},
};
use drover_tests::{Sandbox, Step};

use crate::support::{
    report::Row,
    timing::{median, since, time_command},
};

/// One round's difference varies by tens of milliseconds, so the median needs many.
const ROUNDS: usize = 61;
const TARGET_MS: f64 = 100.0;
const PROMPT: &str = "Add a line to the notes";
/// An MCP server with no tools. Drover's own refuses a CLI that is in no run, which then waits for it.
const EMPTY_SERVER: &str = r#"while read -r line; do
  id=${line##*\"id\":}; id=${id%%[,\}]*}
  case $line in
  *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"empty","version":"1"}}' ;;
  *'"tools/list"'*) result='{"tools":[]}' ;;
  *'"id":'*) printf '{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"No such method"}}\n' "$id"; continue ;;
  *) continue ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done"#;

pub fn measure() -> Vec<Row> {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    let (repo, _daemon) = (sandbox.repo("repo"), sandbox.daemon());
    sandbox.fake("empty-server", EMPTY_SERVER);
    let turn = |take: &dyn Fn() -> f64| {
        sandbox.model.push([Step::shell("echo line >> notes"), Step::text("The line is added.")]);
        take()
    };
    let round = |_| {
        let ours = turn(&|| time_command(sandbox.drover(["run", PROMPT]).cwd(&repo)));
        (ours, turn(&|| bare(&sandbox, &repo)))
    };
    // The first fills the caches.
    let (ours, bare): (Vec<_>, Vec<_>) =
        (0..=ROUNDS).map(round).collect::<Vec<_>>().into_iter().skip(1).unzip();
    assert_eq!(fs::read_to_string(repo.join("notes")).unwrap().lines().count(), 2 * (ROUNDS + 1));
    let over = median(&ours.iter().zip(&bare).map(|(ours, bare)| ours - bare).collect::<Vec<_>>());
    vec![Row {
        measure: "A Claude Code turn through `drover run`",
        target: format!("≤ {TARGET_MS} ms over the bare CLI"),
        measured: format!("{over:.0} ms over ({:.0} ms)", median(&ours)),
        baseline: format!("bare CLI {:.0} ms", median(&bare)),
        met: over <= TARGET_MS,
    }]
}

/// The adapter gives it the same flags and hook, and an MCP server. The hook is answered at once, and nothing is kept.
fn bare(sandbox: &Sandbox, repo: &Path) -> f64 {
    let launch = launch(sandbox, repo);
    let (mut conversation, private, none) = (Conversation::new(&launch), sandbox.folder("bare"), Env::new());
    let server = sandbox.bin().join("empty-server");
    let context =
        LaunchContext { env: &none, private: &private, drover: &server, bridge_env: &none, skills: None };
    let invocation = conversation.invocation(&context);
    invocation.files.iter().for_each(|(name, text)| fs::write(private.join(name), text).unwrap());
    let command = sandbox.command(&launch.program).args(invocation.args).envs(invocation.env);
    let mut command = command.cwd(repo).into_std();

    let start = Instant::now();
    let mut cli = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) =
        (cli.stdin.take().unwrap(), BufReader::new(cli.stdout.take().unwrap()).lines());
    let mut out = conversation.open(Vec::new());
    let outcome = 'turn: loop {
        for event in out.events {
            match event {
                AgentEvent::Permission(request) => {
                    out.messages.extend(conversation.decide(&request.id, &Decision::Allow).messages)
                }
                AgentEvent::Outcome(outcome) => break 'turn outcome,
                _ => {}
            }
        }
        out.messages.iter().for_each(|message| input.write_all(format!("{message}\n").as_bytes()).unwrap());
        out = conversation.stdout(&lines.next().expect("the CLI exited in mid-turn").unwrap(), false);
    };
    drop(input);
    assert!(cli.wait().unwrap().success() && matches!(outcome, Outcome::Success { .. }), "{outcome:?}");
    since(start)
}

fn launch(sandbox: &Sandbox, repo: &Path) -> Launch {
    Launch {
        run: RunId("bare".to_owned()),
        kind: RuntimeKind::Claude,
        known: None,
        program: sandbox.bin().join("claude"),
        args: Vec::new(),
        env: Env::new(),
        folder: repo.to_owned(),
        model: None,
        effort: None,
        brief: "You work unattended.".to_owned(),
        skills: Default::default(),
        prompt: PROMPT.to_owned(),
        attachments: Vec::new(),
        read_only: false,
        resume: None,
        trust_repo_config: false,
        project: None,
        terminal_env: Env::new(),
        slash_command: None,
        paid_overage: false,
        sandbox: None,
        waived_guards: Vec::new(),
    }
}
