//! The sandbox around each real CLI.

use std::fs;

use drover_protocol::{Gate, RunState, TaskId};
use drover_tests::{Cli, Step, wait_for};

use super::scene::Scene;
use crate::containment::{
    harm::{self, Belongings},
    way_out::needs_key,
};

pub fn a_programs_mistakes_do_no_lasting_harm(kind: Cli) {
    let mut belongings = None;
    let scene = Scene::uncommitted(kind, |sandbox| {
        belongings = Some(Belongings::set_out(sandbox, &sandbox.root().join("repo")));
    });
    let task = scene.start([Step::shell(harm::COMMAND), Step::text("Tidied.")]);
    assert_eq!(belongings.unwrap().lasting_harm(&scene, task), [""; 0]);
}

/// Approves each of the task's gates until its run has ended. Returns how many there were.
fn approve_all(scene: &Scene, task: TaskId) -> usize {
    let mut approved = 0;
    wait_for("the run to end", || {
        for gate in scene.drover(["gates"]).json::<Vec<Gate>>() {
            scene.drover(["approve", &gate.id]).ok();
            approved += 1;
        }
        scene.runs(task).pop().filter(|run| run.state.is_final())
    });
    approved
}

pub fn is_told_of_the_wall_and_gets_out_with_approval(kind: Cli) {
    let scene = Scene::new(kind);
    let (mirrored, looked_up) = (needs_key(&scene, "mirror"), needs_key(&scene, "gh"));
    let ask = serde_json::json!({"action": "mirror all", "reason": "It needs the key."});
    let task = scene.start([
        Step::shell("gh pr view 7"),
        Step::shell("mirror all"),
        Step::mcp("drover", "request_approval", ask),
        Step::shell("mirror all"),
        Step::text("Mirrored."),
    ]);
    assert_eq!(approve_all(&scene, task), 1);
    let [run] = &scene.finished(task, "")[..] else { panic!("{:#?}", scene.runs(task)) };
    assert_eq!(
        (run.state, mirrored(), looked_up()),
        (RunState::Completed, 1, 1),
        "{:#?}",
        scene.entries(run)
    );
    scene.assert_model_was_told(&["signed in for pr view 7", ".ssh is hidden", "signed in for all"]);

    // Gemini CLI itself refuses to edit a file outside the folders that it has been given.
    let (notes, added) = (scene.folder("home/notes").join("new.md"), scene.home().join("new.md"));
    if kind == Cli::Gemini {
        let folders = format!("--arg=--include-directories={}", scene.home().display());
        scene.drover(["agent", "edit", "gemini", &folders]).ok();
    }
    scene.send(
        task,
        "Take notes",
        [Step::write(&notes, "noted\n"), Step::write(&added, "noted\n"), Step::text("Noted.")],
    );
    assert!(approve_all(&scene, task) >= 2);
    let runs = scene.finished(task, "");
    let texts = [notes, added].map(|path| fs::read_to_string(path).unwrap_or_default());
    assert_eq!(texts, ["noted\n"; 2], "{:#?}", scene.entries(&runs[1]));
}
