use serde_json::json;

use crate::rig::*;

const WEEK: Millis = 7 * 24 * HOUR;

/// A task whose agent has called `wake_me` and ended its turn, and its session.
fn asleep(rig: &mut Rig, task: TaskId, arguments: serde_json::Value) -> String {
    rig.wake_me(task, arguments).unwrap();
    let session = rig.complete(task);
    assert_eq!((rig.doing(task).as_str(), rig.status(task)), ("waiting: scheduled", TaskStatus::InProgress));
    session
}

#[test]
fn an_agent_is_woken_on_time_in_its_session_after_a_restart() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let session = asleep(&mut rig, task, json!({"in_minutes": 90, "command": "", "note": "Look at CI."}));
    assert_eq!(rig.activity(task).resume_at, Some(rig.now + 90 * MINUTE));
    assert!(rig.inbox().is_empty() && rig.has_active_work());
    rig.quit();
    rig.start_after(HOUR);
    rig.advance(30 * MINUTE - 1);
    assert!(rig.working().is_empty());
    rig.advance(1);
    assert_eq!((rig.last(task).trigger, rig.resumes(task)), (Trigger::Wakeup, Some(session)));
    assert!(rig.prompt(task).contains("Look at CI."), "{}", rig.prompt(task));
    rig.complete(task);
    assert_eq!((rig.doing(task).as_str(), rig.status(task)), ("completed: finished", TaskStatus::InReview));
}

#[test]
fn an_interval_fires_as_often_as_asked_and_once_for_a_long_sleep() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    rig.wake(task, Condition::Every { every_ms: HOUR }, 3);
    rig.sleep(10 * HOUR);
    for _ in 0..3 {
        rig.complete(task);
        assert!(rig.working().is_empty());
        rig.advance(HOUR);
    }
    assert_eq!((rig.runs(task).len(), rig.doing(task).as_str()), (4, "completed: finished"));
}

#[test]
fn a_command_wakes_it_each_time_that_it_starts_to_succeed() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    asleep(&mut rig, task, json!({"command": "test -f ready", "times": 2}));
    for runs in [2, 3] {
        rig.advance(HOUR);
        assert_eq!(rig.runs(task).len(), runs - 1);
        rig.commands_succeed = true;
        rig.advance(MINUTE);
        assert!(rig.prompt(task).contains("$ test -f ready\nits output"));
        rig.complete(task);
        rig.advance(HOUR);
        assert_eq!(rig.runs(task).len(), runs);
        rig.commands_succeed = false;
    }
    assert!((180..250).contains(&rig.tried), "{} tries", rig.tried);
}

#[test]
fn a_time_limit_wakes_the_agent_once_if_its_event_has_not_come() {
    for (event, news) in [
        (json!({"command": "test -f ready", "times": 2}), "The last try exited with code 1: its output"),
        (json!({"task": "T-2"}), "when T-2 is in review"),
    ] {
        let mut rig = Rig::new();
        let (task, _) = (rig.add("/a"), rig.add_for_later("/b", WEEK));
        let mut arguments = event;
        arguments["in_minutes"] = json!(30);
        let session = asleep(&mut rig, task, arguments);
        rig.advance(30 * MINUTE - 1);
        assert!(rig.working().is_empty());
        rig.advance(1);
        assert_eq!(rig.resumes(task), Some(session));
        assert!(rig.prompt(task).contains("time limit has passed") && rig.prompt(task).contains(news));
        rig.complete(task);
        assert_eq!(rig.doing(task), "completed: finished");
    }
}

#[test]
fn an_event_that_comes_within_its_time_limit_ends_the_limit() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    asleep(&mut rig, task, json!({"command": "test -f ready", "in_minutes": 30}));
    rig.commands_succeed = true;
    rig.advance(MINUTE);
    assert!(rig.prompt(task).contains("The command has succeeded."));
    rig.complete(task);
    rig.advance(HOUR);
    assert_eq!(rig.runs(task).len(), 2);
}

#[test]
fn another_tasks_status_wakes_it_even_if_that_passed_while_it_worked() {
    let mut rig = Rig::new();
    let (task, other) = (rig.add("/a"), rig.add("/b"));
    rig.wake_me(task, json!({"task": "t-2", "status": "In Review"})).unwrap();
    rig.complete(other);
    rig.move_to(other, TaskStatus::Done);
    assert_eq!(rig.runs(task).len(), 1);
    rig.complete(task);
    assert!(rig.prompt(task).contains("T-2 is in review."));
}

#[test]
fn a_loop_sleeps_until_its_sub_tasks_have_ended() {
    let mut rig = Rig::new();
    let task = rig.add_with("/a", |task| task.settings = Some([(SettingKey::UntilDone, "on".into())].into()));
    assert!(rig.wake_me(task, json!({"sub_tasks": true})).unwrap_err().message.contains("no sub-tasks"));
    for _ in 0..2 {
        rig.try_tool(task, ToolCall::CreateTask { title: "A part".into(), body: None, assignee: None })
            .unwrap();
    }
    asleep(&mut rig, task, json!({"sub_tasks": true}));
    rig.complete(TaskId(2));
    assert_eq!(rig.working(), [TaskId(3)]);
    rig.fail(TaskId(3), FailureReason::Auth);
    assert!(rig.prompt(task).contains("All green.") && rig.prompt(task).contains("All sub-tasks have ended"));
    asleep(&mut rig, task, json!({"in_minutes": 5}));
    rig.call(RemoveWakeup { wakeup: rig.ask(GetTask { task }).wakeups[0].id });
    assert_eq!(rig.last(task).trigger, Trigger::Loop);
}

#[test]
fn after_a_week_it_expires_and_waits_for_the_user() {
    let mut rig = Rig::new();
    let (task, other) = (rig.add("/a"), rig.add_for_later("/b", 2 * WEEK));
    asleep(&mut rig, task, json!({"task": other}));
    rig.advance(WEEK - 1);
    assert_eq!(rig.doing(task), "waiting: scheduled");
    rig.advance(1);
    assert_eq!(
        (rig.doing(task).as_str(), rig.inbox()),
        ("awaiting_user: wakeup_expired", vec!["wakeup_expired"])
    );
    rig.call(ResumeTask { task });
    assert!(rig.prompt(task).contains("has expired"));
}

#[test]
fn no_wake_up_ends_a_pause_or_a_stop_and_closing_drops_it() {
    let mut rig = Rig::new();
    let tasks = ["/a", "/b", "/c"].map(|folder| rig.add(folder));
    for task in tasks {
        asleep(&mut rig, task, json!({"in_minutes": 5}));
    }
    rig.call(PauseTask { task: tasks[0] });
    rig.call(StopTask { task: tasks[1] });
    rig.move_to(tasks[2], TaskStatus::Done);
    rig.advance(HOUR);
    assert_eq!(tasks.map(|task| rig.doing(task)), ["paused: user", "idle: stopped", "completed: finished"]);
    assert_eq!((rig.ask(ListWakeups::default()).len(), rig.launched.len()), (1, 3));
    rig.call(ResumeTask { task: tasks[0] });
    assert_eq!(rig.last(tasks[0]).trigger, Trigger::Wakeup);
}

#[test]
fn an_agent_cannot_keep_itself_going_for_ever() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    for _ in 0..20 {
        asleep(&mut rig, task, json!({"in_minutes": 1}));
        rig.advance(MINUTE);
    }
    assert!(rig.wake_me(task, json!({"in_minutes": 1})).unwrap_err().message.contains("20 times"));
}

#[test]
fn a_condition_that_cannot_be_kept_is_refused() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.set(SettingKey::GateMode, "strict");
    for (arguments, cause) in [
        (json!({"command": "sleep 1 && git push"}), "cannot be a wake-up's condition"),
        (json!({"command": "npm install"}), "strict"),
        (json!({"in_minutes": 1e300}), "7 days"),
        (json!({"in_minutes": -5}), "passed"),
        (json!({"every_minutes": 5, "times": 21}), "1 to 20"),
        (json!({"at": "noon"}), "not a time"),
        (json!({"task": "1"}), "itself"),
        (json!({"task": "2", "command": "true"}), "exactly one"),
        (json!({"in_minutes": 5, "every_minutes": 5}), "exactly one"),
        (json!({"in_minutes": -5, "command": "true"}), "passed"),
    ] {
        let problem = rig.wake_me(task, arguments).unwrap_err();
        assert!(problem.message.contains(cause), "{problem}");
    }
    assert!(rig.ask(ListWakeups::default()).is_empty());
}

#[test]
fn a_sleeping_task_that_is_taken_from_its_agent_is_no_longer_in_progress() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.wake_me(task, serde_json::json!({"in_minutes": 20})).unwrap();
    rig.complete(task);
    rig.edit(task, |fields| fields.assignee = Some(Assignee::Nobody));
    assert_eq!(rig.status(task), TaskStatus::Todo);
}

#[test]
fn a_held_task_that_loses_its_last_wake_up_is_no_longer_in_progress() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.wake_me(task, json!({"in_minutes": 20})).unwrap();
    rig.try_to(task, PUSH);
    rig.approve(task);
    rig.complete(task);
    rig.call(RemoveWakeup { wakeup: rig.ask(ListWakeups { task: Some(task) })[0].id });
    assert_eq!(rig.doing(task), "error: approved_action_unknown");
    assert_eq!(rig.status(task), TaskStatus::InReview);
}

#[test]
fn a_task_with_an_empty_team_that_loses_its_last_wake_up_is_no_longer_in_progress() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[]);
    asleep(&mut rig, task, json!({"in_minutes": 20}));
    rig.call(EditTeam { team: "pair".into(), name: None, members: Some(Vec::new()) });
    rig.call(RemoveWakeup { wakeup: rig.ask(ListWakeups { task: Some(task) })[0].id });
    assert_eq!((rig.doing(task).as_str(), rig.status(task)), ("paused: no_participants", TaskStatus::Todo));
}

#[test]
fn removing_a_wake_up_that_ended_a_stop_does_not_hide_a_message_that_waits() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    let agent = rig.task(task).assignee.unwrap();
    let archive =
        |archived| EditAgent { agent: agent.clone(), archived: Some(archived), ..EditAgent::default() };
    rig.call(archive(true));
    rig.send(task, "More");
    rig.call(StopTask { task });
    rig.call(archive(false));
    let condition = Condition::Every { every_ms: HOUR };
    let wakeup = rig.call(AddWakeup { task, condition, note: None, times: Some(2) }).id;
    rig.call(RemoveWakeup { wakeup });
    assert_eq!(rig.doing(task), "idle: stopped");
    rig.call(ResumeTask { task });
    assert!(rig.prompt(task).contains("More"));
}
