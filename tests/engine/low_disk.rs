//! Work pauses before its disk is full, and goes on once there is room.

use drover_engine::HEARTBEAT;

use crate::{gates::at_work, rig::*};

const PAUSED: &str = "paused: low_disk";
const LOW: u64 = GB / 2;

fn make_room(rig: &mut Rig) {
    rig.world.free_bytes.clear();
    rig.advance(HEARTBEAT);
}

#[test]
fn a_run_is_ended_without_a_failure_and_goes_on_in_its_session_once_there_is_ample_room() {
    let mut rig = Rig::new();
    let (task, elsewhere) = (rig.add("/a"), rig.add("/b"));
    let session = rig.answer(task);
    rig.leave_free("/a", LOW);
    rig.wind_down();

    assert_eq!(
        (rig.doing(task).as_str(), rig.inbox(), rig.working()),
        (PAUSED, vec!["low_disk"], vec![elsewhere])
    );
    assert_eq!(rig.activity(task).message, "Paused, as the free space on the disk of /a fell below 1.0 GB.");
    assert_eq!(rig.states(task), ["cancelled: low_disk", "queued"]);
    rig.complete(elsewhere);
    assert!(rig.has_active_work() && rig.disk_watch.is_none());

    rig.leave_free("/a", GB + GB / 4);
    rig.advance(HEARTBEAT);
    assert_eq!(rig.doing(task), PAUSED);
    make_room(&mut rig);
    assert_eq!((rig.resumes(task), rig.last(task).attempt), (Some(session), 1));
    assert!(rig.prompt(task).contains("fell below 1.0 GB"), "{}", rig.prompt(task));
}

#[test]
fn no_run_starts_on_a_low_disk_and_the_data_folders_holds_up_all() {
    let mut rig = Rig::new();
    rig.leave_free("/a", LOW);
    let (in_place, worktree, ask) = (rig.add("/a"), rig.add_in_worktree("/a"), rig.add_ask("/a"));
    assert_eq!([rig.doing(in_place), rig.doing(worktree)], [PAUSED; 2]);
    assert_eq!(rig.working(), [ask]);

    rig.leave_free("/data", LOW);
    rig.wind_down();
    let elsewhere = rig.add("/b");
    assert_eq!([rig.doing(ask), rig.doing(elsewhere)], [PAUSED; 2]);

    rig.crash();
    rig.world.free_bytes.clear();
    rig.start_after(HOUR);
    assert_eq!(rig.working().len(), 4);
}

#[test]
fn resume_needs_only_the_floor_and_the_setting_moves_that() {
    let mut rig = Rig::new();
    rig.leave_free("/a", LOW);
    let task = rig.add("/a");
    rig.call(ResumeTask { task });
    assert_eq!(rig.doing(task), PAUSED);
    rig.leave_free("/a", GB + 1);
    rig.call(ResumeTask { task });
    assert_eq!(rig.working(), [task]);

    rig.set(SettingKey::MinFreeGb, "50");
    rig.wind_down();
    assert_eq!(rig.doing(task), PAUSED);
    rig.set(SettingKey::MinFreeGb, "off");
    assert_eq!((rig.working(), rig.disk_watch.is_none()), (vec![task], true));
}

#[test]
fn a_check_is_ended_and_later_run_again_with_no_turn() {
    let mut rig = Rig::new();
    rig.slow_shells = true;
    rig.set(SettingKey::CheckCommand, "make test");
    let task = rig.add("/a");
    rig.complete(task);
    rig.leave_free("/a", LOW);
    assert_eq!((rig.doing(task).as_str(), rig.shells().count()), (PAUSED, 0));

    make_room(&mut rig);
    // This time it fails for lack of space before the watcher has looked.
    rig.world.free_bytes.insert("/a".into(), 0);
    rig.end_check(1);
    assert_eq!(rig.doing(task), PAUSED);

    make_room(&mut rig);
    rig.end_check(0);
    assert_eq!((rig.states(task), rig.launched.len()), (vec!["completed".to_owned(); 3], 1));
    assert_eq!(Vec::from_iter(rig.ask(GetTask { task }).evidence.iter().map(|check| check.passed)), [true]);
}

#[test]
fn work_that_fills_the_disk_again_and_again_waits_for_the_user() {
    let (mut rig, task) = at_work();
    for _ in 0..3 {
        assert_eq!(rig.working(), [task]);
        rig.leave_free("/a", LOW);
        rig.wind_down();
        make_room(&mut rig);
    }
    rig.advance(HOUR);
    assert_eq!((rig.doing(task).as_str(), rig.inbox()), ("paused: disk_cap", vec!["low_disk"]));
    assert!(!rig.has_active_work());
    rig.call(ResumeTask { task });
    assert_eq!(rig.working(), [task]);
}

#[test]
fn an_approved_action_is_left_to_finish_and_an_open_gate_is_parked() {
    let (mut rig, task) = at_work();
    let approved = rig.try_to(task, PUSH);
    rig.approve(task);
    rig.try_to(task, "npm publish");
    rig.leave_free("/a", LOW);
    assert!(!rig.process(task).told_to_stop);

    rig.tool_result(task, &approved, false);
    rig.wind_down();
    assert_eq!(
        (rig.states(task)[0].as_str(), rig.gate(task).state),
        ("cancelled: low_disk", GateState::Parked)
    );
}

#[test]
fn a_stop_while_it_is_being_ended_is_final() {
    let (mut rig, task) = at_work();
    rig.leave_free("/a", LOW);
    rig.call(StopTask { task });
    rig.wind_down();
    make_room(&mut rig);
    assert_eq!(
        (rig.states(task), rig.doing(task).as_str()),
        (vec!["cancelled: user".to_owned()], "idle: stopped")
    );
}

#[test]
fn a_run_is_ended_once_the_last_of_its_approved_actions_has_finished() {
    let (mut rig, task) = at_work();
    let approved = [PUSH, "npm publish"].map(|command| {
        let request = rig.try_to(task, command);
        rig.approve(task);
        request
    });
    rig.leave_free("/a", LOW);
    for request in approved {
        assert!(!rig.process(task).told_to_stop);
        rig.tool_result(task, &request, false);
    }
    assert!(rig.process(task).told_to_stop);
}
