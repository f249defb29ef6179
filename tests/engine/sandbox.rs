//! A sandbox that cannot work holds the work up, and never lets it run unprotected in silence.

use drover_engine::HEARTBEAT;

use crate::rig::*;

const WAITING: &str = "paused: sandbox_unavailable";

fn restart_broken(rig: &mut Rig) {
    rig.crash();
    rig.break_sandbox();
    rig.start_after(SECOND);
}

fn waiting() -> (Rig, TaskId) {
    let mut rig = Rig::new();
    restart_broken(&mut rig);
    let task = rig.add("/a");
    (rig, task)
}

#[test]
fn a_task_waits_in_needs_you_with_the_cause_and_the_cure() {
    let (mut rig, task) = waiting();
    rig.advance(24 * HOUR);

    let activity = rig.activity(task);
    assert_eq!((rig.doing(task).as_str(), rig.inbox()), (WAITING, vec!["sandbox"]));
    assert!(
        activity.message.contains("bubblewrap is missing.")
            && activity.advice.unwrap().contains("Install it.")
    );
    assert_eq!(activity.action, Some(NextAction::RunWithoutSandbox));
    assert!(rig.launched.is_empty() && rig.jobs_started.is_empty());
    assert_eq!((rig.last(task).state, rig.last(task).sandbox), (RunState::Queued, None));
    assert_eq!(
        rig.ask(GetSandbox {}),
        SandboxStatus { enabled: true, problem: rig.world.sandbox_problem.clone() }
    );
}

#[test]
fn a_cure_takes_effect_by_itself_or_at_once_on_resume() {
    for resumes in [false, true] {
        let (mut rig, task) = waiting();
        rig.call(ResumeTask { task });
        assert_eq!(rig.doing(task), WAITING);

        rig.world.sandbox_problem = None;
        if resumes {
            rig.call(ResumeTask { task });
        } else {
            rig.advance(HEARTBEAT);
        }
        assert!(rig.process(task).launch.sandbox.is_some());
        assert_eq!((rig.last(task).sandbox, rig.ask(GetSandbox {}).problem), (Some(true), None));
    }
}

#[test]
fn it_is_probed_again_only_when_a_task_needs_it() {
    let mut rig = Rig::new();
    restart_broken(&mut rig);
    let probes = rig.world.sandbox_probes.get();
    rig.advance(HOUR);
    assert_eq!(rig.world.sandbox_probes.get(), probes);

    rig.world.sandbox_problem = None;
    let task = rig.add("/a");
    assert_eq!(rig.working(), [task]);
    rig.advance(MINUTE);
    assert_eq!(rig.world.sandbox_probes.get(), probes + 1);
}

#[test]
fn going_without_it_is_once_for_all_and_each_run_records_that() {
    let (mut rig, task) = waiting();
    let other = rig.add("/b");
    rig.call(RunWithoutSandbox { task });
    let later = rig.add("/c");

    assert_eq!(rig.working(), [task, other, later]);
    assert!(rig.processes.iter().all(|process| process.launch.sandbox.is_none()));
    assert_eq!((rig.last(task).sandbox, rig.ask(GetSandbox {}).enabled), (Some(false), false));
    assert!(rig.refusal(RunWithoutSandbox { task }).message.contains("is not waiting"));
}

#[test]
fn a_task_with_its_own_setting_waits_until_the_user_answers_for_it() {
    let (mut rig, _) = waiting();
    let task = rig.add_with("/b", |task| task.settings = Some([(SettingKey::Sandbox, "on".into())].into()));
    rig.set(SettingKey::Sandbox, "off");
    assert_eq!((rig.working().len(), rig.doing(task).as_str()), (1, WAITING));
    rig.call(RunWithoutSandbox { task });
    assert!(rig.process(task).launch.sandbox.is_none());
}

#[test]
fn a_check_that_a_restart_cut_off_waits_and_then_runs_with_no_new_turn() {
    let mut rig = Rig::new();
    rig.slow_shells = true;
    rig.set(SettingKey::CheckCommand, "make test");
    let task = rig.add("/a");
    rig.complete(task);
    restart_broken(&mut rig);
    assert_eq!((rig.doing(task).as_str(), rig.shells().count()), (WAITING, 0));

    rig.world.sandbox_problem = None;
    rig.advance(HEARTBEAT);
    assert_eq!(rig.doing(task), "running: checking");
    rig.end_check(0);
    assert_eq!((rig.doing(task).as_str(), rig.launched.len()), ("completed: finished", 1));
    assert!(rig.ask(GetTask { task }).evidence[0].passed);
}

#[test]
fn a_wake_ups_command_is_not_tried_until_the_user_has_chosen() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    let call = WakeMe { command: Some("test -f ready".into()), ..WakeMe::default() };
    rig.try_tool(task, ToolCall::WakeMe(call)).unwrap();
    rig.complete(task);
    let tried = rig.tried;
    restart_broken(&mut rig);
    rig.advance(HOUR);
    assert_eq!((rig.doing(task).as_str(), rig.tried), (WAITING, tried));

    rig.set(SettingKey::Sandbox, "off");
    assert_eq!((rig.doing(task).as_str(), rig.tried), ("waiting: scheduled", tried + 1));
}
