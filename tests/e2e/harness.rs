//! The harness itself: it is sealed, and each real CLI works against the stand-in without Drover.

use std::{fs, net::TcpStream};

use drover_protocol::{BUILT_IN, RuntimeKind};
use drover_tests::{Hold, Sandbox, Step, is_alive};

fn works_on_the_stand_in(cli: RuntimeKind, args: &[&str]) {
    let sandbox = Sandbox::with(&[cli]);
    let repo = sandbox.repo("repo");
    sandbox.model.push([
        Step::text("Writing.").and(Step::write(repo.join("a.txt"), "héllo\n")),
        Step::shell("cp a.txt b.txt"),
        Step::text("All finished."),
    ]);

    let output = sandbox.command(cli.code()).args(args).cwd(&repo).stdin("Make two files").ok();

    assert!(output.contains("All finished."), "{output}");
    assert_eq!(fs::read_to_string(repo.join("b.txt")).unwrap(), "héllo\n");
    assert!(sandbox.model.requests()[0].user_text().contains("Make two files"));
    assert_eq!(sandbox.model.served().total(), 360);
}

#[test]
fn claude_works_on_the_stand_in() {
    works_on_the_stand_in(RuntimeKind::Claude, &["-p", "--allowedTools", "Bash,Write"]);
}

#[test]
fn codex_works_on_the_stand_in() {
    works_on_the_stand_in(RuntimeKind::Codex, &["exec", "--sandbox", "danger-full-access"]);
}

#[test]
fn gemini_works_on_the_stand_in() {
    let args = ["--skip-trust", "--allowed-tools", "write_file,run_shell_command"];
    works_on_the_stand_in(RuntimeKind::Gemini, &args);
}

#[test]
fn opencode_works_on_the_stand_in() {
    works_on_the_stand_in(RuntimeKind::Opencode, &["run"]);
}

#[test]
fn copilot_works_on_the_stand_in() {
    works_on_the_stand_in(RuntimeKind::Copilot, &["--allow-all-tools"]);
}

#[test]
fn nothing_of_the_machine_reaches_a_sandbox() {
    let sandbox = Sandbox::with(&[]);
    let environment = sandbox.command("env").ok();
    assert!(std::env::var("CARGO_MANIFEST_DIR").is_ok() && !environment.contains("CARGO"), "{environment}");
    for cli in BUILT_IN {
        sandbox.command("bash").args(["-lc", &format!("command -v {}", cli.kind)]).output().exited(1);
    }
    assert_eq!(
        sandbox.command("bash").args(["-lc", "echo $PATH"]).ok().trim(),
        sandbox.bin().to_str().unwrap()
    );

    let address = sandbox.model.url().replace("http://", "");
    sandbox.model.go_offline();
    drover_tests::wait_until("the port to close", || TcpStream::connect(&address).is_err());
    sandbox.model.go_online();
    TcpStream::connect(&address).unwrap();
}

#[test]
fn a_sandbox_ends_what_was_started_in_it() {
    let sandbox = Sandbox::with(&[]);
    sandbox.command("sh").args(["-c", "setsid env -i /bin/sleep 300 >/dev/null 2>&1 &"]).ok();
    let pid = sandbox.wait_for_process("/bin/sleep 300").pid;
    assert!(is_alive(pid));
    drop(sandbox);
    assert!(!is_alive(pid));
}

#[test]
fn conversations_follow_their_own_routes() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    let hold = Hold::new();
    sandbox.model.route("ALPHA", [Step::text("first").held_midstream(&hold)]);
    sandbox.model.route("BRAVO", [Step::text("second")]);

    let alpha = sandbox.command("claude").arg("-p").stdin("Say ALPHA").spawn();
    hold.wait_until_reached();
    assert_eq!(sandbox.command("claude").arg("-p").stdin("Say BRAVO").ok(), "second\n");
    hold.release();
    assert_eq!(alpha.finish().stdout, "first\n");
}

#[test]
#[should_panic(expected = "the model's script ran out")]
fn a_request_past_the_end_of_the_script_fails_the_test() {
    Sandbox::with(&[RuntimeKind::Claude]).command("claude").arg("-p").stdin("Hello").output();
}
