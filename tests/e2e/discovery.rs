//! Finding the CLIs as a terminal would, and telling the user what is wrong with each.

use std::fs;

use drover_protocol::{Billing, ProblemCode, RunState, Runtime, RuntimeKind::*, SignIn, Task};
use drover_tests::{Sandbox, Step, wait_for, wait_until};

/// Waits until the engine has asked this CLI about itself.
#[track_caller]
fn probed(sandbox: &Sandbox, name: &str) -> Runtime {
    wait_for(&format!("{name} to be probed"), || {
        let runtimes: Vec<Runtime> = sandbox.drover(["runtime", "list"]).json();
        let has_news =
            |it: &Runtime| it.online && (it.health.version.is_some() || it.health.problem.is_some());
        runtimes.into_iter().find(|it| it.name == name && !it.probing && has_news(it))
    })
}

#[track_caller]
fn assert_problem(sandbox: &Sandbox, name: &str, code: ProblemCode, words: &str) {
    let problem = probed(sandbox, name).health.problem.unwrap();
    assert!(problem.code == code && problem.to_string().contains(words), "{problem:?}");
}

#[track_caller]
fn assert_works(sandbox: &Sandbox, name: &str) {
    sandbox.model.push([Step::text("Hello.")]);
    let task: Task = sandbox.drover(["run", "Say hello", "--agent", name]).cwd(sandbox.repo("repo")).json();
    assert_eq!(sandbox.runs(task.id)[0].state, RunState::Completed);
}

#[test]
fn a_cli_and_its_node_are_found_where_only_the_shell_s_rc_file_looks() {
    let sandbox = Sandbox::with(&[Codex]);
    let nvm = sandbox.folder("home/.nvm/versions/node/v20/bin");
    for name in ["codex", "node"] {
        fs::rename(sandbox.bin().join(name), nvm.join(name)).unwrap();
    }
    let rc = "case $- in *i*) ;; *) return ;; esac\n\
              echo 'PATH=noise'; read answer; sleep 300 &\n\
              export PATH=~/.nvm/versions/node/v20/bin:$PATH\n";
    sandbox.write("home/.bashrc", rc);
    sandbox.set_env("SHELL", sandbox.bin().join("bash"));
    let _daemon = sandbox.daemon();

    let codex = probed(&sandbox, "codex");
    assert_eq!((codex.path.as_deref(), codex.health.problem), (nvm.join("codex").to_str(), None));
    assert_works(&sandbox, "codex");
}

#[test]
fn each_broken_cli_is_named_and_the_others_work() {
    let sandbox = Sandbox::with(&[Claude, Codex]);
    fs::remove_file(sandbox.bin().join("node")).unwrap();
    sandbox.fake("gemini", "setsid sleep 301 & sleep 302");
    sandbox.fake("opencode", "echo 'Error: the native binary is not installed.' >&2; exit 1");
    sandbox.fake("copilot", "#!/no/such/interpreter");
    let _daemon = sandbox.daemon();
    let hung = ["sleep 301", "sleep 302"].map(|command| sandbox.wait_for_process(command).pid);

    assert_works(&sandbox, "claude");
    assert_eq!(probed(&sandbox, "claude").health.problem, None);
    assert_problem(&sandbox, "codex", ProblemCode::RuntimeBroken, "needs Node.js");
    assert_problem(&sandbox, "opencode", ProblemCode::RuntimeBroken, "the native binary is not installed");
    assert_problem(&sandbox, "copilot", ProblemCode::RuntimeBroken, "cannot be started");
    assert_problem(&sandbox, "gemini", ProblemCode::RuntimeBroken, "--version` did not finish");
    wait_until("the hung probe to be ended", || !hung.into_iter().any(drover_tests::is_alive));
}

#[test]
fn every_cli_shows_its_version_and_the_key_that_is_billed() {
    let sandbox = Sandbox::with(&[Claude, Codex, Gemini, Opencode, Copilot]);
    // The inherited key silently wins over this subscription.
    sandbox.set_env("CLAUDE_CODE_OAUTH_TOKEN", "dummy-token");
    let _daemon = sandbox.daemon();
    let pinned = fs::read_to_string(drover_tests::workspace_root().join("tests/clis/package.json")).unwrap();
    for (kind, source) in [
        (Claude, "ANTHROPIC_API_KEY"),
        (Codex, "codex login"),
        (Gemini, "GEMINI_API_KEY"),
        (Opencode, "ANTHROPIC_API_KEY, GEMINI_API_KEY"),
        (Copilot, "COPILOT_PROVIDER_API_KEY"),
    ] {
        let health = probed(&sandbox, kind.code()).health;
        let pin = pinned.lines().find(|line| line.contains(kind.code())).unwrap();
        assert!(pin.contains(&format!("{:?}", health.version.as_ref().unwrap())), "{pin} {health:?}");
        assert_eq!((health.billing, health.billing_source.as_deref()), (Billing::ApiKey, Some(source)));
    }
}

#[test]
fn a_subscription_and_a_missing_sign_in_are_told_apart() {
    let sandbox = Sandbox::with(&[Claude, Codex]);
    sandbox.unset_env("ANTHROPIC_API_KEY");
    sandbox.set_env("CLAUDE_CODE_OAUTH_TOKEN", "dummy-token");
    fs::remove_file(sandbox.home().join(".codex/auth.json")).unwrap();
    let _daemon = sandbox.daemon();

    let claude = probed(&sandbox, "claude").health;
    assert_eq!((claude.sign_in, claude.billing), (SignIn::SignedIn, Billing::Subscription));
    assert_problem(&sandbox, "codex", ProblemCode::SignedOut, "`codex login`");
}
