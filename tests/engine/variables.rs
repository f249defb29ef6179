//! Which terminal's variables go with which task.

use drover_engine::Input;

use crate::rig::*;

/// Types a command in a terminal in `folder` that has `KEY` set to `key`.
fn type_in<C: Call + Into<Command>>(rig: &mut Rig, folder: &str, key: &str, command: C) -> C::Reply {
    let terminal = wire::Terminal { folder: folder.into(), variables: [("KEY".into(), key.into())].into() };
    serde_json::from_value(rig.step(Input::FromTerminal { command: command.into(), terminal }).unwrap())
        .unwrap()
}

fn key_of(rig: &Rig, task: TaskId) -> Option<&str> {
    rig.process(task).launch.terminal_env.get("KEY").map(String::as_str)
}

#[test]
fn a_terminal_s_variables_reach_its_task_and_sub_tasks_alone_also_after_a_restart() {
    let mut rig = Rig::new();
    let draft = rig.draft("/a");
    let task = type_in(&mut rig, "/a", "for-a", draft).id;
    assert_eq!(rig.last_job_env["KEY"], "for-a");
    let other = rig.add("/b");
    rig.crash();
    rig.start_after(MINUTE);
    assert_eq!((key_of(&rig, task), key_of(&rig, other)), (Some("for-a"), None));

    rig.complete(other);
    rig.try_tool(task, tool::ToolCall::CreateTask { title: "A part".into(), body: None, assignee: None })
        .unwrap();
    rig.complete(task);
    assert_eq!(key_of(&rig, rig.working()[0]), Some("for-a"));
}

#[test]
fn a_rerun_corrects_a_key_only_from_a_terminal_in_the_task_s_project() {
    let mut rig = Rig::new();
    rig.draft("/b");
    let draft = rig.draft("/a");
    let task = type_in(&mut rig, "/a", "wrong", draft).id;
    for (folder, key, expected) in [("/b", "for-b", "wrong"), ("/a/src", "right", "right")] {
        rig.fail(task, FailureReason::Auth);
        let run = rig.last(task).id.0;
        type_in(&mut rig, folder, key, Rerun { run, fresh: false });
        assert_eq!(key_of(&rig, task), Some(expected));
    }
}

#[test]
fn an_automation_s_tasks_have_its_terminal_s_variables_wherever_it_is_run_from() {
    let mut rig = Rig::new();
    let AddTask { place, assignee, .. } = rig.draft("/a");
    let fields =
        AutomationFields { prompt: Some("Tidy up".into()), place, assignee, ..AutomationFields::default() };
    type_in(&mut rig, "/a", "for-a", AddAutomation { name: "tidy".into(), fields });
    type_in(&mut rig, "/b", "for-b", RunAutomation { automation: "tidy".into() });
    assert_eq!(key_of(&rig, rig.working()[0]), Some("for-a"));
}

#[test]
fn a_closed_task_s_variables_are_removed_after_a_week_and_a_message_from_a_terminal_brings_new_ones() {
    let mut rig = Rig::new();
    let [closed, reopened] = ["/a", "/b"].map(|folder| {
        let draft = rig.draft(folder);
        let task = type_in(&mut rig, folder, "old", draft).id;
        rig.complete(task);
        rig.move_to(task, TaskStatus::Done);
        task
    });
    rig.sleep(6 * 24 * HOUR);
    rig.move_to(reopened, TaskStatus::InReview);
    rig.sleep(2 * 24 * HOUR);
    let last_event = rig.history(closed, HistoryKind::Status).pop().unwrap();
    assert!(last_event.message.contains("removed the variables"), "{last_event:?}");

    rig.send(closed, "More");
    rig.send(reopened, "More");
    assert_eq!((key_of(&rig, closed), key_of(&rig, reopened)), (None, Some("old")));

    rig.complete(closed);
    rig.move_to(closed, TaskStatus::Done);
    type_in(&mut rig, "/a", "new", SendMessage::new(closed, "More".to_owned()));
    assert_eq!(key_of(&rig, closed), Some("new"));
}
