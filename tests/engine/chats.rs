use crate::rig::*;

fn say(rig: &mut Rig, to: &str, text: &str, new: bool) -> TaskId {
    rig.call(Chat {
        assignee: agent(to).unwrap(),
        place: Place::Scratch,
        text: text.into(),
        new,
        read_only: None,
        attachments: None,
    })
    .id
}

#[test]
fn a_chat_keeps_its_session_off_the_board_and_can_become_a_task() {
    let mut rig = Rig::new();
    rig.set(SettingKey::UntilDone, "on");
    let task = say(&mut rig, "ada", "/etc: what is in it?", false);
    assert_eq!(rig.prompt(task), "Message from the user:\n\n/etc: what is in it?");
    let session = rig.complete(task);
    assert_eq!(rig.activity(task).message, "ada has replied.");
    assert!(rig.ask(ListTasks::default()).is_empty() && rig.inbox().is_empty());

    assert_eq!((say(&mut rig, "ADA", "And then?", false), rig.resumes(task)), (task, Some(session.clone())));
    rig.complete(task);
    assert_eq!([say(&mut rig, "bob", "Hi", false), say(&mut rig, "ada", "Hi", true)], [TaskId(2), TaskId(3)]);

    rig.call(KeepAsTask { task });
    assert_eq!(Vec::from_iter(rig.ask(ListTasks::default()).iter().map(|task| task.id)), [task]);
    rig.send(task, "Do it.");
    assert_eq!(rig.resumes(task), Some(session));
}

#[test]
fn a_mention_in_a_chat_brings_in_another_agent_beside_its_own() {
    let mut rig = Rig::new();
    let task = say(&mut rig, "ada", "What would @bob do?", false);
    let runs = Vec::from_iter(rig.runs(task).into_iter().map(|run| (run.agent, run.trigger)));
    assert_eq!(runs, [("ada".into(), Trigger::Message), ("bob".into(), Trigger::Mention)]);
}
