//! Which variables reach which task.

use std::{fs, path::Path};

use drover_protocol::{AddTask, Assignee, Place, ProblemCode, Runtime, RuntimeKind, Task};
use drover_tests::{Cmd, Sandbox, Step};

use crate::runs::stage::{add_agent, script};

const LOOK: &str = "run echo \"$DATABASE_URL,$PATH\" > seen";

/// A terminal that `direnv` has set up for the project in `a`.
fn in_a(sandbox: &Sandbox, command: Cmd) -> Cmd {
    let path = format!("{}/a/venv:{}", sandbox.root().display(), sandbox.bin().display());
    let variables = [("DATABASE_URL", "db-of-a"), ("GIT_AUTHOR_EMAIL", "a@example.invalid"), ("PATH", &path)];
    command.envs(variables).cwd(sandbox.root().join("a"))
}

fn seen(folder: &Path) -> String {
    fs::read_to_string(folder.join("seen")).unwrap()
}

/// Adds a task as the window does, and gives what its agent saw.
fn seen_from_the_window(sandbox: &Sandbox) -> String {
    let folder = sandbox.repo("from-window");
    let place =
        Some(Place::Around { folder: folder.display().to_string(), adopt: drover_protocol::Adopt::Always });
    let command = AddTask {
        body: Some(script(&[LOOK])),
        place,
        assignee: Some(Assignee::Default),
        ..AddTask::default()
    };
    sandbox.settled(sandbox.client().ask(command).unwrap().id);
    seen(&folder)
}

#[test]
fn a_terminal_that_happens_to_start_the_engine_gives_its_variables_to_its_own_task_alone() {
    let sandbox = Sandbox::with(&[]);
    sandbox.set_env("SHELL", sandbox.bin().join("bash"));
    let (a, b) = (sandbox.repo("a"), sandbox.repo("b"));
    in_a(&sandbox, sandbox.drover(["project", "add", "."])).ok();
    add_agent(&sandbox, "actor", &[]);

    let check = "test $DATABASE_URL = db-of-a";
    let of_a: Task = in_a(&sandbox, sandbox.drover(["run", &script(&[LOOK]), "--check", check])).json();
    let of_b: Task = sandbox.drover(["run", &script(&[LOOK])]).cwd(&b).json();
    assert!(of_a.activity.message.contains("the check passed"), "{of_a:?}");
    assert!(seen(&a).starts_with("db-of-a,") && seen(&a).contains("/a/venv"), "{}", seen(&a));
    let clean = format!(",{}\n", sandbox.bin().display());
    assert_eq!((seen(&b), seen_from_the_window(&sandbox)), (clean.clone(), clean));

    // Each commit has its own task's author, whichever terminal asks for it.
    sandbox.drover(["commit", &of_a.id.to_string()]).cwd(&b).ok();
    in_a(&sandbox, sandbox.drover(["commit", &of_b.id.to_string()])).ok();
    let authors = [a, b].map(|repo| sandbox.git(&repo, ["log", "-1", "--format=%ae"]));
    assert_eq!(authors, ["a@example.invalid\n", "test@example.invalid\n"]);
}

#[test]
fn an_engine_that_is_started_on_purpose_keeps_its_environment() {
    let sandbox = Sandbox::with(&[]);
    sandbox.folder("a");
    in_a(&sandbox, sandbox.drover(["start"])).ok();
    add_agent(&sandbox, "actor", &[]);
    assert!(seen_from_the_window(&sandbox).starts_with("db-of-a,"));
}

#[test]
fn a_key_that_is_exported_for_one_run_reaches_the_model() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    sandbox.unset_env("ANTHROPIC_API_KEY");
    let _daemon = sandbox.daemon();
    sandbox.model.push([Step::text("Hello.")]);
    sandbox
        .drover(["run", "Say hello"])
        .env("ANTHROPIC_API_KEY", "dummy-of-this-terminal")
        .cwd(sandbox.repo("repo"))
        .ok();
    assert_eq!(sandbox.model.requests()[0].key.as_deref(), Some("dummy-of-this-terminal"));
}

/// What `doctor` finds of a CLI in `~/tools`, which these start-up files are to put on the PATH.
fn found_with(profile: &str, bashrc: &str) -> (Runtime, String) {
    let sandbox = Sandbox::with(&[]);
    let cli = sandbox.fake("copilot", "echo 99.0.0");
    fs::rename(cli, sandbox.folder("home/tools").join("copilot")).unwrap();
    sandbox.write("home/.profile", format!("PATH='{}'\n{profile}\n. ~/.bashrc\n", sandbox.bin().display()));
    sandbox.write("home/.bashrc", bashrc);
    sandbox.set_env("SHELL", sandbox.bin().join("bash"));
    let _daemon = sandbox.daemon();
    let runtimes: Vec<Runtime> = sandbox.drover(["doctor"]).json();
    (runtimes.into_iter().find(|it| it.name == "copilot").unwrap(), sandbox.drover(["doctor"]).ok())
}

#[test]
fn a_cli_is_found_behind_a_start_up_file_that_is_slow_or_hands_over_to_another_program() {
    let tools = "export PATH=~/tools:$PATH";
    for (profile, bashrc) in [
        ("", format!("case $- in *i*) {tools}; exec sh;; esac")),
        (tools, "case $- in *i*) exec false;; esac".to_owned()),
        ("", format!("sleep 6; {tools}")),
    ] {
        assert!(found_with(profile, &bashrc).0.online, "{bashrc}");
    }
}

#[test]
fn doctor_says_when_the_login_shell_gives_no_answer() {
    let (copilot, printed) = found_with("export PATH=~/tools:$PATH", "exit");
    assert_eq!(copilot.health.problem.unwrap().code, ProblemCode::LoginShell);
    assert!(printed.contains("Your login shell"), "{printed}");
}
