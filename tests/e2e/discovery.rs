//! Finding the CLIs as a terminal would, and telling the user what is wrong with each.

use std::fs;

use drover_protocol::{Billing, ProblemCode, RunState, Runtime, RuntimeKind::*, SignIn, Task};
use drover_tests::{Sandbox, Step, wait_for, wait_until};

use crate::runs::stage::assert_has;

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
        assert_eq!(health.problem, None);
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

/// What `doctor` finds wrong with this CLI.
#[track_caller]
fn diagnosis(sandbox: &Sandbox, name: &str) -> Option<ProblemCode> {
    let runtimes: Vec<Runtime> = sandbox.drover(["doctor"]).json();
    runtimes.into_iter().find(|it| it.name == name).unwrap().health.problem.map(|problem| problem.code)
}

#[test]
fn doctor_says_which_cli_is_too_old_and_how_to_update_it() {
    let sandbox = Sandbox::with(&[]);
    let old = [
        ("claude", "2.1.99 (Claude Code)", "@anthropic-ai/claude-code"),
        ("codex", "codex-cli 0.98.0-alpha.2", "@openai/codex"),
        ("gemini", "0.9.0", "@google/gemini-cli"),
        ("opencode", "0.15.31", "opencode-ai"),
        ("copilot", "GitHub Copilot CLI 1.0.77.", "@github/copilot"),
    ];
    for (name, printed, _) in old {
        sandbox.fake(name, &format!("echo '{printed}'"));
    }
    let report = sandbox.drover(["doctor"]).ok();
    for (name, _, package) in old {
        assert_has(&report, &[&format!("! {name}: "), "is too old", &format!("npm install -g {package}")]);
    }
    assert_has(&report, &["No agent CLI is ready"]);

    assert_eq!(diagnosis(&sandbox, "copilot"), Some(ProblemCode::RuntimeTooOld));
    sandbox.fake("copilot", "echo 'GitHub Copilot CLI 1.10.0-3.'");
    assert_eq!(diagnosis(&sandbox, "copilot"), None);
}

#[test]
fn an_individual_google_account_is_retired_and_one_that_may_have_a_licence_is_not() {
    let sandbox = Sandbox::with(&[]);
    sandbox.fake("gemini", "echo 99.0.0");
    let settings = "\u{feff}// Mine\r\n{\"security\": {\"auth\": {\"selectedType\": \"oauth-personal\"}}}";
    sandbox.write("home/.gemini/settings.json", settings);
    let sign_in_as = |address: &str| {
        sandbox.write("home/.gemini/google_accounts.json", format!(r#"{{"active": "{address}"}}"#))
    };
    let is_retired = || diagnosis(&sandbox, "gemini") == Some(ProblemCode::SignInRetired);

    sign_in_as("user@example.invalid");
    assert_eq!(diagnosis(&sandbox, "gemini"), None);
    sign_in_as("@GMail.com");
    assert!(is_retired());
    let report = sandbox.drover(["doctor"]).ok();
    assert_has(&report, &["no longer serves", "Antigravity CLI", "API key", "GOOGLE_CLOUD_PROJECT"]);
    assert!(!report.contains("subscription"), "{report}");

    sandbox.write("home/.gemini/.env", "export GOOGLE_CLOUD_PROJECT = \"shop\"\r\n");
    assert_eq!(diagnosis(&sandbox, "gemini"), None);
    sandbox.write("home/.gemini/.env", "# GOOGLE_CLOUD_PROJECT=shop\nGOOGLE_CLOUD_PROJECT=''\n");
    assert!(is_retired());
    sandbox.set_env("GOOGLE_CLOUD_PROJECT_ID", "shop");
    assert_eq!(diagnosis(&sandbox, "gemini"), None);
}

#[test]
fn a_sign_in_that_opencode_or_copilot_ignores_is_a_problem_only_if_nothing_else_may_work() {
    let sandbox = Sandbox::with(&[]);
    sandbox.fake("opencode", "echo 99.0.0");
    sandbox.fake("copilot", "echo 99.0.0");

    sandbox.write("home/.local/share/opencode/auth.json", r#"{"anthropic": {"type": "oauth"}}"#);
    assert_eq!(diagnosis(&sandbox, "opencode"), Some(ProblemCode::SignInRetired));
    sandbox.set_env("OPENAI_API_KEY", "dummy");
    assert_eq!(diagnosis(&sandbox, "opencode"), None);
    sandbox.unset_env("OPENAI_API_KEY");
    sandbox.write("home/.config/opencode/opencode.jsonc", r#"{"plugin": ["sign-in"], /* mine */}"#);
    assert_eq!(diagnosis(&sandbox, "opencode"), None);

    sandbox.set_env("GH_TOKEN", "ghp_dummy");
    assert_eq!(diagnosis(&sandbox, "copilot"), None);
    assert!(!sandbox.drover(["doctor"]).ok().contains("GH_TOKEN"));
    sandbox.set_env("COPILOT_GITHUB_TOKEN", "ghp_dummy");
    assert_eq!(diagnosis(&sandbox, "copilot"), Some(ProblemCode::SignInRetired));
    sandbox.set_env("GITHUB_TOKEN", "github_pat_dummy");
    assert_eq!(diagnosis(&sandbox, "copilot"), None);
}
