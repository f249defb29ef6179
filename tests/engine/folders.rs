//! One run at a time in a folder.

use crate::rig::*;

#[test]
fn tasks_on_one_folder_take_turns_and_tasks_on_others_do_not() {
    let mut rig = Rig::new();
    let [holder, waiter, namesake] = ["/work/app", "/work/app", "/work/app2"].map(|folder| rig.add(folder));
    let scratch = [rig.add_scratch(), rig.add_scratch()];
    assert_eq!(rig.working(), [holder, namesake, scratch[0], scratch[1]]);
    assert_eq!(
        (rig.doing(waiter).as_str(), rig.last(waiter).held_by),
        ("waiting: directory_busy", Some(holder))
    );
    assert!(rig.activity(waiter).message.contains(&holder.to_string()));
    rig.complete(holder);
    assert_eq!(rig.states(waiter), ["dispatched"]);
}

#[test]
fn a_symlinked_spelling_is_the_same_folder() {
    let mut rig = Rig::new();
    let holder = rig.add("/real");
    rig.world.put_link("/link", "/real");
    let place = Place::Around { folder: "/link".into(), adopt: drover_protocol::Adopt::Always };
    let through_link = rig.add_with("/real", |task| task.place = Some(place));

    let moved = rig.draft("/moved");
    rig.world.put_link("/moved", "/real");
    let moved = rig.call(moved).id;
    for task in [holder, through_link, moved] {
        assert_eq!(rig.working(), [task]);
        assert_eq!(rig.last(task).workdir.as_deref(), Some("/real"));
        rig.complete(task);
    }
}

#[test]
fn a_folder_conflicts_with_its_parents_and_its_children() {
    for folders in [["/a", "/a/b/c"], ["/a/b/c", "/a"]] {
        let mut rig = Rig::new();
        let [holder, waiter] = folders.map(|folder| rig.add(folder));
        assert_eq!((rig.working(), rig.last(waiter).held_by), (vec![holder], Some(holder)));
    }
}

#[test]
fn the_line_is_first_come_first_served_and_names_each_holder() {
    let mut rig = Rig::new();
    let tasks = [Priority::Normal, Priority::Low, Priority::Normal, Priority::Urgent]
        .map(|priority| rig.add_with("/a", |task| task.priority = Some(priority)));
    for holder in &tasks[..3] {
        assert_eq!(rig.working(), [*holder]);
        assert!(rig.activity(tasks[3]).message.contains(&holder.to_string()));
        rig.complete(*holder);
    }
}

#[test]
fn a_run_on_a_parent_is_not_starved_by_later_runs_on_its_children() {
    let mut rig = Rig::new();
    let tasks = ["/a/x", "/a", "/a/y"].map(|folder| rig.add(folder));
    for task in tasks {
        assert_eq!(rig.working(), [task]);
        rig.complete(task);
    }
}

#[test]
fn waiting_for_a_folder_holds_no_slot_and_has_no_deadline() {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "2");
    rig.set(SettingKey::IdleTimeoutMin, "off");
    let [holder, waiter, elsewhere] = ["/a", "/a", "/b"].map(|folder| rig.add(folder));
    rig.complete(elsewhere);
    rig.answer(holder);
    rig.advance(100 * HOUR);
    assert_eq!(rig.states(waiter), ["waiting_local_directory"]);
}

#[test]
fn the_lock_frees_only_when_every_process_is_gone() {
    let endings: [fn(&mut Rig, TaskId); 4] = [
        |rig, task| drop(rig.call(StopTask { task })),
        |rig, task| drop(rig.call(DeleteTask { task })),
        |rig, _| rig.advance(2 * HOUR),
        |rig, task| {
            rig.output(task, vec![AgentEvent::Outcome(Outcome::Success { message: "Done.".into() })], false)
        },
    ];
    for ending in endings {
        let mut rig = Rig::new();
        let [holder, waiter] = ["/a", "/a"].map(|folder| rig.add(folder));
        rig.answer(holder);
        ending(&mut rig, holder);
        rig.advance(MINUTE);
        assert_eq!(rig.working(), [holder]);
        rig.end(holder, Outcome::Interrupted);
        assert_eq!(rig.working(), [waiter]);
    }
}

#[test]
fn a_paused_or_offline_run_does_not_block_the_line() {
    let mut rig = Rig::new();
    let [holder, paused] = ["/a", "/a"].map(|folder| rig.add(folder));
    rig.add_with("/a", |task| task.assignee = agent("bob"));
    let last = rig.add("/a");
    rig.call(PauseTask { task: paused });
    rig.turn("codex", false);
    rig.complete(holder);
    assert_eq!(rig.working(), [last]);
}

#[test]
fn a_folder_that_cannot_be_used_fails_the_run_and_says_which_step() {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    let [first, missing] = ["/a", "/gone"].map(|folder| rig.add(folder));
    let (scratch, last) = (rig.add_scratch(), rig.add("/b"));
    rig.world.remove("/gone");
    rig.world.disk_full = true;
    rig.complete(first);
    for (task, words) in [(missing, "/gone does not exist"), (scratch, "disk is too full")] {
        assert_eq!(rig.states(task), ["failed: environment_prepare_failed"]);
        assert!(rig.activity(task).message.contains(words), "{:?}", rig.activity(task));
        assert_eq!(rig.status(task), TaskStatus::Todo);
    }
    assert_eq!(rig.working(), [last]);
}

#[test]
fn the_disk_is_not_read_inside_a_transaction() {
    let mut rig = Rig::new();
    rig.watch_disk_reads();
    let (first, second) = (rig.add("/a"), rig.add("/a"));
    rig.complete(first);
    assert_eq!(rig.working(), [second]);
}
