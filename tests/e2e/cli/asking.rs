//! The questions that `drover run` asks on a terminal.

use drover_protocol::{ActivityState, Gate, GateRule, Task};
use drover_tests::Sandbox;
use serde_json::json;

use super::terminal::Terminal;
use crate::runs::stage::{self, assert_has, fake_registry, gated};

const RUN: &str = "drover run Work; echo exit=$?";
const ASKED: &str = "Approve?";

fn stage(directives: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    stage::add_recording_agent(&sandbox, "actor", json!([directives, []]));
    sandbox
}

#[test]
fn a_gate_is_approved_denied_or_always_allowed_by_a_clear_answer_only() {
    let sandbox = stage(&["run npm publish 1", "run npm publish 2", "run npm publish 3"]);
    let published = fake_registry(&sandbox);
    let terminal = Terminal::open(&sandbox);

    terminal.enter(RUN);
    assert_has(&terminal.wait_for(ASKED, 1), &["actor wants to run", "npm publish 1", "Why", "In"]);
    for (asked, unclear) in [(2, ""), (3, "a")] {
        terminal.enter(unclear);
        terminal.wait_for(ASKED, asked);
    }
    assert_eq!(published(), "");
    terminal.enter(" Y ");
    terminal.wait_for(ASKED, 4);
    terminal.enter("no");
    terminal.wait_for("A note", 1);
    terminal.enter("Use the Staging tag");
    terminal.wait_for(ASKED, 5);
    terminal.enter("always");
    terminal.wait_for("exit=0", 1);

    assert_eq!(published(), "publish 1\npublish 3\n");
    assert_has(&stage::prompts(&sandbox, "actor")[1], &["Use the Staging tag"]);
    assert_eq!(sandbox.drover(["rule", "list"]).json::<Vec<GateRule>>().len(), 1);
}

#[test]
fn type_ahead_answers_no_gate_and_an_answer_from_elsewhere_ends_the_question() {
    let sandbox = stage(&["say Begun.", "wait go", "run npm publish 1", "run npm publish 2"]);
    let published = fake_registry(&sandbox);
    let terminal = Terminal::open(&sandbox);
    terminal.enter(RUN);
    terminal.wait_for("Begun.", 1);

    // A whole answer, and one that lacks only its Enter.
    terminal.press(&["y", "Enter", "yes"]);
    terminal.wait_for("yes", 1);
    sandbox.write("home/go", "");
    terminal.wait_for(ASKED, 1);
    terminal.enter("");
    terminal.wait_for(ASKED, 2);

    terminal.press(&["yes"]);
    terminal.wait_for(": yes", 1);
    sandbox.drover(["deny", &gated(&sandbox, 1).id]).ok();
    assert_has(&terminal.wait_for(ASKED, 3), &["denied elsewhere", "npm publish 2"]);
    terminal.enter("");
    terminal.wait_for(ASKED, 4);

    sandbox.drover(["stop", "1"]).ok();
    assert_has(&terminal.wait_for("exit=1", 1), &["withdrawn", "You stopped this task."]);
    assert_eq!(published(), "");
}

#[test]
fn later_ctrl_c_ctrl_d_and_a_background_job_leave_the_gate_open() {
    let sandbox = Sandbox::with(&[]);
    stage::add_recording_agent(&sandbox, "actor", json!([["run npm publish"]]));
    let published = fake_registry(&sandbox);
    let terminal = Terminal::open(&sandbox);
    let run_in = |folder: &str, rest: &str| {
        sandbox.folder(format!("home/{folder}"));
        terminal.enter(&format!(
            r"printf '\033[H\033[2J'; cd ~/{folder}; drover run Work {rest}; echo {folder}=$?"
        ));
    };

    run_in("later", "--json > ~/task.json");
    terminal.wait_for(ASKED, 1);
    terminal.press(&["C-c"]);
    terminal.wait_for("Stop T-1?", 1);
    terminal.enter("");
    terminal.wait_for(ASKED, 2);
    terminal.enter("l");
    terminal.wait_for("later=3", 1);
    let task: Task =
        serde_json::from_slice(&std::fs::read(sandbox.home().join("task.json")).unwrap()).unwrap();
    assert_eq!(task.activity.state, ActivityState::Gated);

    run_in("closed", "");
    terminal.wait_for("T-2", 1);
    terminal.wait_for(ASKED, 1);
    terminal.press(&["C-d"]);
    assert_has(&terminal.wait_for("closed=3", 1), &["drover approve"]);

    run_in("behind", "& wait $!");
    assert!(!terminal.wait_for("behind=3", 1).contains(ASKED));

    assert_eq!((sandbox.drover(["gates"]).json::<Vec<Gate>>().len(), published().as_str()), (3, ""));
}

#[test]
fn trust_is_asked_before_the_task_starts_and_only_until_it_is_answered() {
    let sandbox = stage(&[]);
    let trust = || sandbox.drover(["config", "get", "trust_repo_config", "--project", "home"]).ok();
    // The file comes after the project, as with a pull.
    sandbox.drover(["project", "add", "."]).ok();
    sandbox.write("home/.claude/settings.json", r#"{"hooks": {}}"#);
    let terminal = Terminal::open(&sandbox);

    terminal.press(&[RUN, "Enter", "y", "Enter"]);
    assert_has(&terminal.wait_for("Trust them?", 1), &[".claude/settings.json"]);
    assert!(sandbox.drover(["task", "list"]).json::<Vec<Task>>().is_empty());
    terminal.enter("later");
    terminal.wait_for("exit=0", 1);
    assert_eq!(trust(), "ask\n");

    terminal.enter(RUN);
    terminal.wait_for("Trust them?", 2);
    terminal.enter("y");
    terminal.wait_for("exit=0", 2);
    assert_eq!(trust(), "on\n");

    terminal.enter(RUN);
    assert_eq!(terminal.wait_for("exit=0", 3).matches("Trust them?").count(), 2);
}
