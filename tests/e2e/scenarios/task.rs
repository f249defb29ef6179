//! A task given to `drover`, from its start to its recorded end.

use std::fs;

use drover_protocol::{FailureReason, Run, RunState, TaskId, Tokens};
use drover_tests::{Cli, Cut, Fault, Finish, Hold, Step};

use super::{scene::Scene, support};

const WORK: &str = "?? hello.txt\n?? twice.txt\n";

pub fn works_resumes_stops_and_is_counted(kind: Cli) {
    let scene = Scene::new(kind);
    let task = writes_a_file(&scene);
    resumes_and_counts_each_run_alone(&scene, task);
    stops_in_mid_command(&scene, task);
    remembers_a_turn_that_is_stopped_in_mid_answer(&scene, task);
    starts_afresh_when_the_session_is_gone(&scene, task);
}

pub fn names_each_failure(kind: Cli) {
    let scene = Scene::new(kind);
    recovers_from_a_cut_stream(&scene);
    assert_fails(&scene, Fault::ContextOverflow, FailureReason::ContextOverflow);
    fails_on_a_filtered_answer(&scene);
    // Claude Code's default, which it would spend three minutes on.
    scene.drover(["agent", "edit", kind.code(), "--env", "CLAUDE_CODE_MAX_RETRIES=10"]).ok();
    let before = scene.model.requests().len();
    assert_fails(&scene, Fault::Unauthorized, FailureReason::Auth);
    assert!(scene.model.requests().len() - before <= 4);
}

fn writes_a_file(scene: &Scene) -> TaskId {
    let task = scene.start([
        Step::text("Writing.").and(Step::write(scene.repo.join("hello.txt"), "hello\n")).usage(300, 50, 0, 0),
        Step::shell("cat hello.txt hello.txt > twice.txt").usage(100, 30, 200, 0),
        Step::text("Greeted.").usage(50, 20, 250, 0),
    ]);
    let run = scene.finished(task, WORK).remove(0);
    assert_eq!(fs::read_to_string(scene.repo.join("twice.txt")).unwrap(), "hello\nhello\n");
    assert_eq!(scene.texts(&run), ["Writing.", "Greeted."]);
    task
}

/// The session's running total goes from 1,000 tokens to 1,800.
fn resumes_and_counts_each_run_alone(scene: &Scene, task: TaskId) {
    // Far above any real price, which shows where a cost came from.
    let rates = ["--input", "9000", "--output", "9000"];
    scene.drover(["price", "set", &scene.runs(task)[0].models[0].model]).args(rates).ok();
    let before = scene.model.served();
    scene.send(task, "Once more", [Step::text("Again.").usage(400, 100, 300, 0)]);
    let [first, second] = &scene.finished(task, WORK)[..] else { panic!("{:#?}", scene.runs(task)) };
    assert_counted(scene, first, before);
    assert_counted(scene, second, scene.model.served().since(before));
    assert_eq!((before.total(), second.tokens.total()), (1000, 800));
    assert_eq!((&second.session, scene.texts(second)), (&first.session, vec!["Again.".to_owned()]));
    scene.assert_model_was_told(&["Greet ALPHA", "cat hello.txt hello.txt", "Once more"]);
}

#[track_caller]
fn assert_counted(scene: &Scene, run: &Run, served: Tokens) {
    let support = support::of(scene.kind);
    assert_eq!(run.state, RunState::Completed, "{run:#?}");
    if support.exact_tokens {
        assert_eq!(run.tokens, served);
    } else {
        assert!(run.tokens.total() > 0 && run.tokens.since(served) == Tokens::default(), "{run:#?}");
    }
    assert_eq!(run.spend.cost_at_least, !support.exact_tokens, "{run:#?}");
    assert_eq!(run.spend.cost_usd < 0.5, support.gives_cost, "{run:#?}");
    assert!(run.spend.cost_usd > 0.0, "{run:#?}");
}

fn stops_in_mid_command(scene: &Scene, task: TaskId) {
    let before = scene.model.served();
    let rest = Step::shell(format!("{}; touch late", scene.long_command()));
    scene.send(task, "Rest", [rest, Step::text("Stopped.").forever()]);
    let sleeper = scene.wait_for_process("sleep 300");
    scene.drover(["stop", &task.to_string()]).ok();
    let [_, _, run] = &scene.finished(task, WORK)[..] else { panic!("{:#?}", scene.runs(task)) };
    assert_eq!(run.state, RunState::Cancelled);
    assert!(!drover_tests::is_alive(sleeper.pid));
    assert!(run.tokens == scene.model.served().since(before) || run.spend.cost_at_least, "{run:#?}");
}

fn remembers_a_turn_that_is_stopped_in_mid_answer(scene: &Scene, task: TaskId) {
    let hold = Hold::new();
    scene.send(task, "Look", [Step::shell("echo BRAVO"), Step::text("Never said.").held(&hold)]);
    hold.wait_until_reached();
    scene.drover(["stop", &task.to_string()]).ok();
    scene.finished(task, WORK);
    hold.release();
    scene.send(task, "Go on", [Step::text("Going on.")]);
    scene.finished(task, WORK);
    scene.assert_model_was_told(&["sleep 300", "echo BRAVO", "Go on"]);
}

fn starts_afresh_when_the_session_is_gone(scene: &Scene, task: TaskId) {
    let sessions = match scene.kind {
        Cli::Claude => ".claude/projects",
        Cli::Codex => ".codex/sessions",
        Cli::Gemini => ".gemini/tmp",
        Cli::Opencode => ".local/share/opencode",
        Cli::Qwen => ".qwen/projects",
        Cli::Kilo => ".local/share/kilo",
        _ => ".copilot/session-state",
    };
    fs::remove_dir_all(scene.home().join(sessions)).unwrap();
    scene.send(task, "Wake up", [Step::text("Awake.")]);
    let [first, _, _, _, _, run] = &scene.finished(task, WORK)[..] else { panic!("{:#?}", scene.runs(task)) };
    assert!(run.state == RunState::Completed && run.session != first.session, "{run:#?}");
    scene.assert_model_was_told(&["Greet ALPHA", "Greeted.", "Wake up"]);
}

#[track_caller]
fn assert_fails(scene: &Scene, fault: Fault, reason: FailureReason) {
    let task = scene.start([Step::error(fault).forever()]);
    let [run] = &scene.finished(task, "")[..] else { panic!("{:#?}", scene.runs(task)) };
    assert_eq!((run.state, run.failure_reason), (RunState::Failed, Some(reason)), "{run:#?}");
    assert!(run.error.as_ref().is_some_and(|words| !words.is_empty()) && run.advice.is_some(), "{run:#?}");
}

/// Some CLIs report it as an ordinary end of turn.
fn fails_on_a_filtered_answer(scene: &Scene) {
    let task = scene.start([Step::default().finish(Finish::Filter).forever()]);
    let [run] = &scene.finished(task, "")[..] else { panic!("{:#?}", scene.runs(task)) };
    assert_eq!(run.state, RunState::Failed, "{run:#?}");
}

fn recovers_from_a_cut_stream(scene: &Scene) {
    // Kilo waits in silence until it can reach the internet, which the harness does not have.
    let (options, failure): (&[&str], _) = match scene.kind {
        Cli::Kilo => (&["--set", "idle_timeout_min=30s"], FailureReason::AgentInactivity),
        _ => (&[], FailureReason::Network),
    };
    scene.script([Step::text("Half of an answer.").cut(Cut::Midstream), Step::text("All of it.")]);
    let task = scene.add(options);
    let runs = scene.finished(task, "");
    let reasons: Vec<_> = runs.iter().map(|run| run.failure_reason).collect();
    let retried = [Some(failure), None];
    let expected = if support::of(scene.kind).hides_a_cut { &[None][..] } else { &retried };
    assert_eq!(reasons, expected, "{runs:#?}");
    assert!(scene.texts(runs.last().unwrap()).last().unwrap().ends_with("All of it."));
}
