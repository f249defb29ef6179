use drover_protocol::{Canceller, Checkpoint, RunState, TaskId};
use drover_tests::{Cli, Step, wait_for, wait_until};

use super::{own_settings::codex, scene::Scene};
use crate::cli::terminal::Terminal;

pub fn opens_its_session_in_a_terminal_and_hands_it_back(kind: Cli) {
    let scene = Scene::new(kind);
    let task = scene
        .start([Step::text("REMEMBER-THIS").and(Step::shell("true")), Step::shell(scene.long_command())]);
    scene.wait_for_process("sleep 300");
    if !kind.is_built_in() {
        return is_refused_and_works_on(&scene, task);
    }
    scene.skip_first_launch(kind, &scene.repo);

    let terminal = Terminal::open(&scene);
    terminal.enter("drover takeover t-1");
    terminal.wait_for("REMEMBER-THIS", 1);
    assert_eq!(scene.runs(task)[0].cancelled_by, Some(Canceller::TakenOver));
    assert!(scene.run_processes().is_empty());
    scene.script([Step::text("Done.").forever()]);
    let other = scene.add(&[]);
    assert_eq!(scene.runs(other)[0].state, RunState::WaitingLocalDirectory);

    scene.write("repo/mine.txt", "mine\n");
    terminal.press(&["-l", "/exit"]);
    terminal.wait_for("exit", 1);
    wait_until("the CLI to close", || {
        terminal.press(&["Enter"]);
        !scene.task(task).taken_over
    });
    assert!(terminal.wait_for("Hand T-1 back", 1).contains("mine.txt"));
    let checkpoints: Vec<Checkpoint> = scene.drover(["checkpoints", "1"]).json();
    assert_eq!(checkpoints.iter().filter(|checkpoint| checkpoint.run.is_none()).count(), 2);
    scene.drover(["wait", "2"]).ok();

    terminal.enter("y");
    wait_until("the task to be handed back", || scene.runs(task).len() == 2);
    scene.drover(["wait", "1"]).ok();
    scene.assert_model_was_told(&["REMEMBER-THIS", "The user took over", "mine.txt"]);
}

fn is_refused_and_works_on(scene: &Scene, task: TaskId) {
    let terminal = Terminal::open(scene);
    terminal.enter("drover takeover t-1");
    terminal.wait_for("does not know how to open a session", 1);
    assert_eq!(scene.runs(task)[0].state, RunState::Running);
}

#[test]
fn codex_s_own_interface_has_the_user_s_sandbox_and_approval_policy_again() {
    for (settings, command, sandbox, policy) in [
        ("", "drover takeover t-1", "workspace-write", "Escalation Requests"),
        (
            "sandbox_mode = 'read-only'\napproval_policy = 'never'",
            "codex resume --last --no-daemon",
            "read-only",
            "never",
        ),
    ] {
        let scene = Scene::prepared(Cli::Codex, |sandbox| codex::configure(sandbox, settings));
        let task =
            scene.start([Step::text("REMEMBER-THIS").and(Step::shell("true")), Step::shell("sleep 300")]);
        scene.wait_for_process("sleep 300");
        scene.skip_first_launch(Cli::Codex, &scene.repo);
        if !command.starts_with("drover") {
            scene.drover(["stop", "1"]).ok();
            wait_until("the run to end", || scene.runs(task)[0].state.is_final());
        }
        scene.script([Step::text("Done.").forever()]);

        let terminal = Terminal::open(&scene);
        terminal.enter(&format!("cd {} && {command}", scene.repo.display()));
        terminal.wait_for("REMEMBER-THIS", 1);
        terminal.press(&["-l", "BRAVO"]);
        terminal.wait_for("BRAVO", 1);
        let request = wait_for("the user's own turn", || {
            terminal.press(&["Enter"]);
            let mut requests = scene.model.requests().into_iter();
            requests.find(|request| request.contains("BRAVO") && request.contains("sleep 300"))
        });
        // Codex tells the model of its permissions again whenever they change.
        let input = request.body["input"].to_string();
        let (_, latest) = input.rsplit_once("<permissions instructions>").unwrap();
        let (latest, _) = latest.split_once("</permissions instructions>").unwrap();
        assert!(
            latest.contains(&format!("`sandbox_mode` is `{sandbox}`")) && latest.contains(policy),
            "{latest}"
        );
    }
}
