//! A check or a set-up command that needs something which the sandbox keeps from it.

use SettingKey::*;

use crate::rig::*;

const SOCKET: &str = "/run/docker.sock";
const AT_WALL: &str = "paused: sandbox_wall";

fn add(rig: &mut Rig, settings: &[(SettingKey, &str)]) -> TaskId {
    let settings = settings.iter().map(|(key, value)| (*key, (*value).to_owned())).collect();
    rig.add_with("/a", |task| task.settings = Some(settings))
}

/// A loop whose first claim has met the wall.
fn loop_at_wall() -> (Rig, TaskId) {
    let mut rig = Rig::new();
    rig.set(SandboxOpen, "~/.gradle");
    let task = add(&mut rig, &[(UntilDone, "on"), (CheckCommand, "needs /run/docker.sock")]);
    claim_done(&mut rig, task);
    (rig, task)
}

fn claim_done(rig: &mut Rig, task: TaskId) {
    rig.try_tool(task, claim()).unwrap();
    rig.complete(task);
}

fn opened(rig: &Rig, scope: Scope) -> String {
    rig.ask(ListSettings { scope }).into_iter().find(|setting| setting.key == SandboxOpen).unwrap().value
}

fn checks(rig: &Rig, task: TaskId) -> Vec<bool> {
    let evidence = rig.ask(GetTask { task }).evidence.into_iter();
    evidence.filter(|evidence| evidence.kind == EvidenceKind::Check).map(|check| check.passed).collect()
}

#[test]
fn opening_it_runs_the_check_again_with_no_turn_and_keeps_what_the_project_inherited() {
    let (mut rig, task) = loop_at_wall();
    rig.crash();
    rig.start_after(HOUR);
    assert_eq!((rig.doing(task).as_str(), rig.inbox()), (AT_WALL, vec!["sandbox"]));
    assert!(rig.activity(task).message.contains("Its check needs /run/docker.sock"));
    assert_eq!(rig.activity(task).action, Some(NextAction::OpenInSandbox { path: SOCKET.into() }));

    rig.call(OpenInSandbox { task });

    assert_eq!(opened(&rig, Scope::Project { project: "a".into() }), "~/.gradle,/run/docker.sock");
    assert_eq!(opened(&rig, Scope::Global), "~/.gradle");
    assert!(rig.process(task).audit && rig.prompt(task).contains("and it passed"));
    rig.try_tool(task, verdict(true)).unwrap();
    rig.complete(task);
    let triggers = Vec::from_iter(rig.runs(task).iter().map(|run| run.trigger));
    assert_eq!(triggers, [Trigger::Assignment, Trigger::Check, Trigger::Audit]);
    assert_eq!((rig.doing(task).as_str(), rig.task(task).iteration), ("completed: verified", 1));
    assert_eq!(checks(&rig, task), [true]);
    assert!(rig.refusal(OpenInSandbox { task }).message.contains("is not waiting"));
}

#[test]
fn resume_goes_on_without_it_and_the_same_path_is_then_an_ordinary_failure() {
    let (mut rig, task) = loop_at_wall();
    rig.call(ResumeTask { task });
    assert!(rig.prompt(task).contains("It needs /run/docker.sock"), "{}", rig.prompt(task));
    claim_done(&mut rig, task);

    assert_eq!((rig.working(), checks(&rig, task)), (vec![task], vec![false, false]));
    assert_eq!(opened(&rig, Scope::Task { task }), "~/.gradle");
}

#[test]
fn a_message_goes_to_the_agent_in_place_of_the_check() {
    let (mut rig, task) = loop_at_wall();
    rig.send(task, "Test it without Docker.");
    assert!(rig.prompt(task).contains("Test it without Docker."));
    assert_eq!(rig.states(task), ["completed", "cancelled: superseded", "dispatched"]);
}

#[test]
fn stop_ends_the_question() {
    let (mut rig, task) = loop_at_wall();
    rig.call(StopTask { task });
    assert_eq!((rig.doing(task).as_str(), rig.inbox()), ("idle: stopped", vec![]));
}

#[test]
fn it_is_opened_for_a_task_that_has_no_project_or_a_list_of_its_own() {
    let mut rig = Rig::new();
    rig.set(CheckCommand, "needs /run/docker.sock");
    let (scratch, own) = (rig.add_scratch(), add(&mut rig, &[(SandboxOpen, "GH_TOKEN")]));
    for (task, expected) in [(scratch, SOCKET), (own, "GH_TOKEN,/run/docker.sock")] {
        rig.complete(task);
        rig.call(OpenInSandbox { task });
        assert_eq!((opened(&rig, Scope::Task { task }).as_str(), checks(&rig, task)), (expected, vec![true]));
    }
    assert_eq!((opened(&rig, Scope::Global).as_str(), rig.launched.len()), ("off", 2));
}

#[test]
fn a_set_up_command_uses_no_attempt_and_fails_only_if_the_user_goes_on_without() {
    for opens in [true, false] {
        let mut rig = Rig::new();
        let task = add(&mut rig, &[(Workspace, "worktree"), (SetupCommand, "needs /opt/sdk")]);
        assert_eq!(rig.states(task), ["cancelled: sandbox_wall", "queued"]);
        assert!(rig.activity(task).message.contains("Its set-up command needs /opt/sdk"));
        if opens {
            rig.call(OpenInSandbox { task });
            assert!(rig.prompt(task).contains("Fix the tests"));
            assert_eq!((rig.last(task).attempt, rig.task(task).iteration), (1, 1));
        } else {
            rig.call(ResumeTask { task });
            assert_eq!(rig.doing(task), "error: environment_prepare_failed");
            assert!(rig.activity(task).message.contains("It needs /opt/sdk"));
        }
    }
}

#[test]
fn output_that_would_open_more_than_one_path_is_not_offered() {
    for path in ["/tmp/a,/", "/tmp/a\n/etc", "GH_TOKEN", "relative/path", "/tmp/a'"] {
        let mut rig = Rig::new();
        rig.slow_shells = true;
        let task = add(&mut rig, &[(CheckCommand, "make test")]);
        rig.complete(task);
        rig.finish_job_with(Ok(at_wall(path)));
        assert!(rig.task(task).check_failed, "{path}");
    }
}

#[test]
fn a_check_that_names_a_new_path_each_time_stops_asking() {
    let mut rig = Rig::new();
    rig.slow_shells = true;
    let task = add(&mut rig, &[(CheckCommand, "make test")]);
    rig.complete(task);
    for number in 0..10 {
        rig.finish_job_with(Ok(at_wall(&format!("/opt/{number}"))));
        assert_eq!(rig.doing(task), AT_WALL);
        rig.call(ResumeTask { task });
    }
    rig.finish_job_with(Ok(at_wall("/opt/more")));
    assert!(rig.task(task).check_failed);
}
