//! Finding the known ACP agents, with scripts in place of their programs.

use std::fs;

use drover_protocol::{KNOWN_AGENTS, Proof, Runtime};
use drover_tests::{Sandbox, workspace_root};

use crate::runs::stage::assert_has;

/// Installs a program that prints this version, and otherwise is the scripted agent. Returns its arguments so far.
fn install(sandbox: &Sandbox, program: &str, version: &str) -> impl Fn() -> Vec<String> + use<> {
    let log = sandbox.write(sandbox.marks().join(program), "");
    let script = format!(
        "echo \"$*\" >> {log:?}; [ \"$1\" = --version ] && echo '{version}' && exit; exec drover scripted-agent"
    );
    sandbox.fake(program, &script);
    move || {
        let mut calls = Vec::from_iter(fs::read_to_string(&log).unwrap().lines().map(str::to_owned));
        calls.dedup();
        calls
    }
}

/// The runtimes that `drover doctor` lists after the five that are built in.
fn others(sandbox: &Sandbox) -> Vec<(String, Option<Proof>)> {
    let runtimes: Vec<Runtime> = sandbox.drover(["doctor"]).json();
    runtimes.into_iter().skip(5).map(|runtime| (runtime.name, runtime.proof)).collect()
}

#[test]
fn an_agent_is_offered_while_it_is_installed_and_a_program_of_the_same_name_never() {
    let sandbox = Sandbox::with(&[]);
    let migrations = install(&sandbox, "goose", "goose version: v3.24.1");
    let kimi = install(&sandbox, "kimi", "2.1.1");
    let found = [("kimi".to_owned(), Some(Proof::Untested))];
    assert_eq!(others(&sandbox), found);
    let _daemon = sandbox.daemon();
    assert_eq!(others(&sandbox), found);
    assert_has(&sandbox.drover(["doctor"]).ok(), &["? untested", "drover doctor --try kimi"]);

    let refusal = |options: &[&str]| sandbox.drover(["task", "add", "Greet"]).args(options).output().stderr;
    assert_has(&refusal(&["--assign", "goose"]), &["does not seem to be the agent goose", "v3.24.1"]);
    assert_has(&refusal(&["--assign", "vibe"]), &["not installed", "uv tool install mistral-vibe"]);
    assert_has(&sandbox.drover(["run", "Greet"]).output().stderr, &["Kimi Code", "once you have chosen it"]);
    assert_eq!([migrations(), kimi()], [["--version"]; 2]);

    fs::remove_file(sandbox.bin().join("kimi")).unwrap();
    assert_eq!(others(&sandbox), []);
}

#[test]
fn an_agent_works_as_soon_as_it_is_named_but_not_with_the_settings_of_an_untrusted_project() {
    let sandbox = Sandbox::with(&[]);
    let _daemon = sandbox.daemon();
    let (kimi, repo) = (install(&sandbox, "kimi", "2.1.1"), sandbox.repo("repo"));
    sandbox.write("repo/.kimi-code/mcp.json", "{}");
    let run =
        |options: &[&str]| sandbox.drover(["run", "say Hello", "--agent", "kimi"]).args(options).cwd(&repo);
    let refused = run(&[]).output();
    assert_has(&(refused.stdout + &refused.stderr), &[".kimi-code/mcp.json", "trust_repo_config"]);
    assert!(!kimi().contains(&"acp".to_owned()));
    run(&["--set", "trust_repo_config=on"]).ok();
    assert!(kimi().contains(&"acp".to_owned()));
}

#[test]
fn a_runtime_that_the_user_adds_has_the_name_whichever_came_first() {
    let sandbox = Sandbox::with(&[]);
    let _daemon = sandbox.daemon();
    let add = |name| sandbox.drover(["runtime", "add", name, "--acp", "--", "drover", "scripted-agent"]).ok();
    let _goose = install(&sandbox, "goose", " 1.46.0");
    assert_eq!(others(&sandbox), [("goose".to_owned(), Some(Proof::Untested))]);
    add("goose");
    add("kimi");
    let kimi = install(&sandbox, "kimi", "2.1.1");
    assert_eq!(others(&sandbox), [("goose".to_owned(), None), ("kimi".to_owned(), None)]);
    assert_eq!(kimi(), [""; 0]);
}

#[test]
fn the_manual_lists_each_agent_as_the_table_has_it() {
    let manual = fs::read_to_string(workspace_root().join("docs/more-agents.md")).unwrap();
    for agent in &KNOWN_AGENTS {
        let (tested, install) =
            (if agent.is_tested { "yes" } else { "no" }, agent.install_command.replace('|', "\\|"));
        let row = format!(
            "| {} | `{}` | {tested} | `{install}` | `{}` |",
            agent.title, agent.name, agent.sign_in_command
        );
        assert!(manual.contains(&row), "docs/more-agents.md should hold:\n{row}");
    }
}
