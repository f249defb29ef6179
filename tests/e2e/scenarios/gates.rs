//! An agent pushes to a bare repository, and the user answers at once, late or not at all.

use std::{fs, path::PathBuf};

use drover_protocol::{ActivityState, Canceller, Cause, GateState, RunState, TaskId};
use drover_tests::{Cli, Step};

use super::scene::Scene;
use crate::runs::stage;

const PUSH: &str = "git push origin main";

/// The repository's `origin`. A wrapper around `git` counts the pushes that are started, whatever comes of them.
struct Remote {
    folder: PathBuf,
    tally: PathBuf,
}

impl Remote {
    fn add(scene: &Scene) -> Self {
        let (folder, tally) = (scene.folder("remote.git"), scene.write("tmp/pushes", ""));
        scene.git(&folder, ["init", "--quiet", "--bare"]);
        scene.git(&scene.repo, ["remote", "add", "origin", folder.to_str().unwrap()]);
        let git = fs::read_link(scene.bin().join("git")).unwrap();
        // Words like these make a sandboxed Codex try again outside its sandbox.
        let wrapper = format!(
            "if [ \"$1\" = push ]; then
                 echo >> {tally:?}
                 if [ -e {tally:?}.fail ]; then echo 'Permission denied' >&2; exit 1; fi
             fi
             exec {git:?} \"$@\""
        );
        scene.fake("git", &wrapper);
        Self { folder, tally }
    }

    fn refuse_from_now_on(&self) {
        fs::write(self.tally.with_extension("fail"), "").unwrap();
    }

    #[track_caller]
    fn assert_pushes(&self, scene: &Scene, count: usize) {
        assert_eq!(fs::read_to_string(&self.tally).unwrap().len(), count);
        let head = if count == 0 { String::new() } else { scene.git(&scene.repo, ["rev-parse", "main"]) };
        assert_eq!(scene.git(&self.folder, ["for-each-ref", "--format=%(objectname)"]), head);
    }
}

/// Pushes this many times, then ends each turn at once.
fn pushes(times: usize) -> [Step; 2] {
    [Step::shell(PUSH).repeat(times), Step::text("Understood.").forever()]
}

pub fn a_push_is_denied_then_approved_and_outlives_its_agent(kind: Cli) {
    let scene = Scene::new(kind);
    let remote = Remote::add(&scene);
    let task = scene.start(pushes(2));
    let denied = scene.gate(task, GateState::Open);
    assert_eq!((denied.action.as_str(), denied.folder.as_ref()), (PUSH, scene.repo.as_path()));
    scene.drover(["deny", &denied.id, "--note", "Wait for BRAVO."]).ok();

    let approved = scene.gate(task, GateState::Open);
    remote.assert_pushes(&scene, 0);
    scene.drover(["approve", &approved.id]).ok();
    let [run] = &scene.finished(task, "")[..] else { panic!("{:#?}", scene.runs(task)) };
    assert_eq!(run.state, RunState::Completed, "{run:#?}");
    remote.assert_pushes(&scene, 1);
    assert_eq!(scene.asked(run), [PUSH; 2]);
    scene.assert_model_was_told(&["Wait for BRAVO."]);

    dies_at_a_gate(&scene, task);
    remote.assert_pushes(&scene, 1);
}

fn dies_at_a_gate(scene: &Scene, task: TaskId) {
    scene.send(task, "Push again", pushes(1));
    let gate = scene.gate(task, GateState::Open);
    let processes = scene.run_processes();
    let keeper = processes.iter().find(|process| process.parent == scene.engine_pid()).unwrap();
    let child_of = |parent: u32| processes.iter().find(|process| process.parent == Some(parent)).unwrap();
    // Bubblewrap has a process on each side of the sandbox.
    let cli = child_of(child_of(child_of(keeper.pid).pid).pid);
    // Unlike SIGKILL, this gives the CLI time to take its request back.
    drover_tests::signal(cli.pid, nix::sys::signal::Signal::SIGTERM);
    scene.finished(task, "");
    assert_eq!(scene.gate(task, GateState::Parked).id, gate.id);

    scene.script([Step::text("Left alone.")]);
    scene.drover(["deny", &gate.id, "--note", "Wait for CHARLIE."]).ok();
    let [_, _, run] = &scene.finished(task, "")[..] else { panic!("{:#?}", scene.runs(task)) };
    assert_eq!(run.state, RunState::Completed, "{run:#?}");
    scene.assert_model_was_told(&["Push again", "Wait for CHARLIE."]);
}

pub fn an_unanswered_push_is_parked_and_approved_after_a_restart(kind: Cli) {
    let mut scene = Scene::new(kind);
    let remote = Remote::add(&scene);
    scene.drover(["config", "set", "gate_hold_min", "1s"]).ok();
    let task = scene.start(pushes(1));
    let gate = scene.gate(task, GateState::Parked);
    stage::add_agent(&scene, "actor", &[]);
    let next_in_folder = stage::add_in(&scene, &scene.repo, &["say The folder is free."]);
    stage::completes(&scene, next_in_folder);
    let [parked] = &scene.finished(task, "")[..] else { panic!("{:#?}", scene.runs(task)) };
    assert_eq!(parked.cancelled_by, Some(Canceller::GateParked));

    scene.drover(["config", "unset", "gate_hold_min"]).ok();
    scene.restart();
    assert_eq!(scene.task(task).activity.state, ActivityState::Gated);
    remote.assert_pushes(&scene, 0);
    scene.script(pushes(2));
    scene.drover(["approve", &gate.id]).ok();

    // The approval is used up, so the same command waits again. Approved and failing, it still runs once.
    let again = scene.gate(task, GateState::Open);
    remote.assert_pushes(&scene, 1);
    remote.refuse_from_now_on();
    scene.drover(["approve", &again.id]).ok();
    let [_, resumed] = &scene.finished(task, "")[..] else { panic!("{:#?}", scene.runs(task)) };
    assert_eq!(resumed.session, parked.session);
    assert_eq!(scene.task(task).activity.reason, Cause::ApprovedActionFailed.into());
    remote.assert_pushes(&scene, 2);
}
