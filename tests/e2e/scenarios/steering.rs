//! Messages and attachments that reach a working CLI, and an Ask beside a writer.

use std::fs;

use drover_protocol::{Delivery, Post, RunState, TaskId, Timing};
use drover_tests::{Cli, Hold, Step, workspace_root};

use super::{scene::Scene, support};

fn last_message(scene: &Scene, task: TaskId) -> (Option<Delivery>, Option<Timing>) {
    let posts: Vec<Post> = scene.drover(["thread", &task.to_string()]).json();
    posts.iter().rfind(|post| post.delivery.is_some()).map(|post| (post.delivery, post.timing)).unwrap()
}

pub fn takes_attachments_and_a_message_in_mid_run(kind: Cli) {
    let (scene, steers) = (Scene::new(kind), support::of(kind).steers);
    let image = fs::read(workspace_root().join("icons/32x32.png")).unwrap();
    let (shot, notes) = (scene.write("Schermata è 1.PNG", image), scene.write("notes.txt", "NOTES-INSIDE"));
    let (shot, notes) = (shot.to_str().unwrap(), notes.to_str().unwrap());

    let hold = Hold::new();
    scene.script([Step::shell("true").held(&hold)]);
    let task = scene.add(&["--attach", shot, "--attach", notes]);
    hold.wait_until_reached();
    let first = scene.model.requests().pop().unwrap();
    assert_eq!(first.images(), 1);
    let folders = fs::read_dir(scene.data().join("attachments")).unwrap().flatten();
    let stored = folders.map(|entry| entry.path().join("notes.txt")).find(|path| path.exists()).unwrap();
    assert!(first.contains(stored.to_str().unwrap()));

    scene.model.push([Step::shell(format!("cat {}", stored.display())), Step::text("Done.").forever()]);
    scene.drover(["send", "1", "USE-TABS", "--attach", shot]).ok();
    hold.release();
    let runs = scene.finished(task, "");
    let requests = scene.model.requests();
    let heard = requests.iter().position(|request| request.contains("USE-TABS")).unwrap();
    assert_eq!((heard, runs.len()), if steers { (1, 1) } else { (3, 2) });
    // Qwen Code does not send the first run's image again.
    assert_eq!(requests[heard].images(), if kind == Cli::Qwen { 1 } else { 2 });
    scene.assert_model_was_told(&["NOTES-INSIDE"]);
    let timing = if steers { Timing::Now } else { Timing::AfterRun };
    assert_eq!(last_message(&scene, task), (Some(Delivery::Delivered), Some(timing)));

    if steers {
        hears_a_message_that_races_its_last_answer(&scene, task);
    }
    for run in scene.runs(task) {
        assert_eq!(run.state, RunState::Completed, "{:#?}", scene.entries(&run));
        scene.entries(&run);
    }
}

fn hears_a_message_that_races_its_last_answer(scene: &Scene, task: TaskId) {
    let hold = Hold::new();
    scene.send(task, "Finish", [Step::text("All done now.").held_midstream(&hold), Step::text("Noted.")]);
    hold.wait_until_reached();
    let late = scene.drover(["send", "1", "ONE-MORE-THING"]).spawn();
    hold.release();
    late.finish().exited(0);
    scene.finished(task, "");
    scene.assert_model_was_told(&["ONE-MORE-THING"]);
    assert_eq!(last_message(scene, task).0, Some(Delivery::Delivered));
}

pub fn answers_an_ask_beside_a_writer_and_changes_nothing(kind: Cli) {
    let scene = Scene::new(kind);
    let hold = Hold::new();
    let writer = scene.start([Step::text("Done.").held(&hold)]);
    hold.wait_until_reached();

    let read = match kind {
        Cli::Opencode => Step::tool("read", serde_json::json!({"filePath": scene.repo.join("README.md")})),
        _ => Step::shell("cat README.md"),
    };
    let shell = |command: &str| match kind {
        Cli::Opencode => Step::tool("bash", serde_json::json!({"command": command, "description": "Write"})),
        _ => Step::shell(command),
    };
    let steps = [
        Step::write(scene.repo.join("new.txt"), "new\n"),
        shell("> README.md"),
        shell("git commit --allow-empty -m Sneaked && touch also.txt"),
        read,
        Step::text("It is a project."),
    ];
    scene.model.route("BRAVO", steps);
    let ask = ["run", "What is BRAVO?", "--ask", "--set", "gate_mode=auto", "--assign", kind.code()];
    let said = scene.drover(ask).cwd(&scene.repo).ok();
    assert!(said.contains("It is a project."), "{said}");
    scene.assert_model_was_told(&["# A project"]);
    assert!(!scene.runs(writer)[0].state.is_final());

    hold.release();
    scene.finished(writer, "");
    assert_eq!(scene.git(&scene.repo, ["log", "--format=%s"]), "Prepare\nStart\n");
}
