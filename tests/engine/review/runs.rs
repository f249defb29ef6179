//! What happens to the folder around a run.

use drover_protocol::folder::ShellEnd;

use super::*;

#[test]
fn a_run_starts_after_one_checkpoint_and_is_final_after_another() {
    let mut rig = Rig::new();
    rig.slow_jobs = true;
    let [task, next] = ["/a", "/a"].map(|folder| rig.add(folder));
    rig.advance(4 * MINUTE);
    assert_eq!((rig.working(), rig.states(task)), (vec![], vec!["dispatched".to_owned()]));
    rig.finish_job();
    rig.complete(task);
    assert_eq!((rig.states(task), rig.last(next).held_by), (vec!["running".to_owned()], Some(task)));
    rig.hurry();
    let run = rig.last(task);
    assert_eq!((run.state, run.files_changed, run.working_ms), (RunState::Completed, Some(1), 0));
    assert_eq!((rig.moments(task), rig.working()), (vec!["before", "after"], vec![next]));
}

#[test]
fn a_sandbox_is_set_up_during_the_first_checkpoint_and_its_cli_is_launched_after_it() {
    let mut rig = Rig::new();
    rig.slow_jobs = true;
    rig.add("/a");
    let early = rig.early.values().next().unwrap().clone();
    assert!(rig.launched.is_empty());
    rig.finish_job();
    assert_eq!(early, Launch { prompt: String::new(), ..rig.launched[0].launch.clone() });

    rig.set(SettingKey::Sandbox, "off");
    rig.add("/b");
    assert_eq!((rig.jobs.len(), rig.early.len()), (1, 0));
}

#[test]
fn no_agent_works_without_a_checkpoint_unless_they_are_turned_off() {
    let mut rig = Rig::new();
    rig.slow_jobs = true;
    let task = rig.add("/a");
    rig.finish_job_with(Err(trouble()));
    assert_eq!(rig.states(task), ["failed: environment_prepare_failed"]);
    assert!(rig.activity(task).message.contains("The disk is full.") && rig.launched.is_empty());
    rig.set(SettingKey::Checkpoints, "off");
    rig.rerun(task, false);
    rig.complete(task);
    assert_eq!((rig.last(task).state, rig.last(task).files_changed), (RunState::Completed, None));
}

#[test]
fn a_checkpoint_that_fails_afterwards_is_told_of_and_fails_no_run() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.slow_jobs = true;
    rig.complete(task);
    rig.finish_job_with(Err(trouble()));
    assert_eq!((rig.last(task).state, rig.last(task).files_changed), (RunState::Completed, None));
    assert!(rig.history(task, HistoryKind::Files)[0].message.contains("The disk is full."));
}

#[test]
fn a_stop_does_not_wait_for_the_first_checkpoint_but_the_next_run_does() {
    let mut rig = Rig::new();
    rig.slow_jobs = true;
    let [task, next] = ["/a", "/a"].map(|folder| rig.add(folder));
    rig.call(StopTask { task });
    assert_eq!((rig.states(task), rig.last(next).held_by), (vec!["cancelled: user".to_owned()], Some(task)));
    rig.hurry();
    assert_eq!(rig.working(), [next]);
}

#[test]
fn a_stop_during_the_last_checkpoint_keeps_a_success_and_forestalls_a_retry() {
    let mut rig = Rig::new();
    let [done, failed] = ["/a", "/b"].map(|folder| rig.add(folder));
    rig.slow_jobs = true;
    rig.complete(done);
    rig.fail(failed, FailureReason::Network);
    for task in [done, failed] {
        rig.call(StopRun { run: rig.last(task).id.0 });
    }
    rig.hurry();
    assert_eq!([rig.states(done), rig.states(failed)], [["completed"], ["cancelled: user"]]);
}

#[test]
fn a_crash_loses_neither_the_last_checkpoint_nor_a_success() {
    let mut rig = Rig::new();
    let [done, cut_off] = ["/a", "/b"].map(|folder| rig.add(folder));
    rig.slow_jobs = true;
    rig.complete(done);
    rig.crash();
    rig.start_after(HOUR);
    rig.hurry();
    assert_eq!(
        (rig.states(done), rig.moments(done)),
        (vec!["completed".to_owned()], vec!["before", "after"])
    );
    assert_eq!(rig.states(cut_off), ["failed: runtime_recovery", "dispatched"]);
    assert_eq!(rig.moments(cut_off), ["before", "after", "before"]);
}

#[test]
fn a_message_sent_while_the_folder_is_prepared_joins_that_run() {
    let mut rig = Rig::new();
    rig.slow_jobs = true;
    let task = rig.add_in_worktree("/a");
    rig.send(task, "Use tabs");
    rig.hurry();
    assert!(rig.prompt(task).contains("Use tabs"));
    rig.complete(task);
    assert_eq!(rig.states(task), ["completed"]);
}

#[test]
fn worktree_tasks_run_beside_each_other_and_beside_one_in_place() {
    let mut rig = Rig::new();
    let tasks = [rig.add("/a"), rig.add_in_worktree("/a"), rig.add_in_worktree("/a")];
    assert_eq!(rig.working(), tasks);
    assert_eq!(rig.last(tasks[1]).workdir.as_deref(), Some("/data/worktrees/T-2"));
}

#[test]
fn only_a_repository_can_have_a_worktree() {
    let mut rig = Rig::new();
    let settings = Some([(SettingKey::Workspace, "worktree".into())].into());
    let task = AddTask { settings, ..rig.draft("/plain") };
    assert_eq!(rig.refusal(task.clone()).code, ProblemCode::Refused);
    assert_eq!(rig.refusal(AddTask { place: None, ..task }).code, ProblemCode::Refused);
    rig.set(SettingKey::Workspace, "worktree");
    let task = rig.add("/plain");
    assert_eq!(rig.last(task).workdir.as_deref(), Some("/plain"));
}

#[test]
fn the_set_up_command_runs_until_it_has_succeeded_once() {
    let mut rig = Rig::new();
    rig.set(SettingKey::SetupCommand, "npm ci");
    rig.slow_jobs = true;
    let task = rig.add_in_worktree("/a");
    rig.finish_job();
    rig.advance(29 * MINUTE);
    rig.finish_job_with(Ok(shell_end(ShellEnd::Exited(3))));
    assert_eq!(rig.last(task).error.unwrap(), "setup_command exited with code 3.\nits last words");

    rig.rerun(task, false);
    rig.finish_job();
    assert!(rig.call(StopTask { task }).activity.state.is_active(), "its processes are not gone yet");
    rig.hurry();
    assert_eq!(rig.last(task).cancelled_by, Some(Canceller::User));

    rig.rerun(task, false);
    rig.complete(task);
    rig.send(task, "More");
    rig.add("/a");
    assert_eq!(rig.jobs_started.iter().filter(|job| kind_of(job) == "shell").count(), 3);
}

#[test]
fn a_worktree_and_its_session_last_until_the_folder_is_gone_or_the_user_starts_fresh() {
    let mut rig = Rig::new();
    let task = rig.add_in_worktree("/a");
    let next_run = |rig: &mut Rig, fresh| {
        let session = rig.answer(task);
        rig.fail(task, FailureReason::Process);
        rig.rerun(task, fresh);
        (rig.resumes(task) == Some(session), rig.last(task).workdir.unwrap())
    };
    let scope = Scope::Task { task };
    rig.call(SetSetting { key: SettingKey::Workspace, value: Some("in_place".into()), scope: scope.clone() });
    assert_eq!(next_run(&mut rig, false), (true, "/data/worktrees/T-1".into()));
    rig.world.remove("/data/worktrees/T-1");
    assert_eq!(next_run(&mut rig, false), (false, "/data/worktrees/T-1".into()));
    assert_eq!(next_run(&mut rig, true), (false, "/a".into()));
    rig.call(SetSetting { key: SettingKey::Workspace, value: Some("worktree".into()), scope });
    assert_eq!(next_run(&mut rig, true), (false, "/data/worktrees/T-1.3".into()));
    assert!(rig.has_folder("/data/worktrees/T-1"));
}
