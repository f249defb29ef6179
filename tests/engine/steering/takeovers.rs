use crate::rig::*;

/// A task that was at work in `/a` until the user took over, and its session.
fn taken_over(rig: &mut Rig) -> (TaskId, String) {
    let task = rig.add("/a");
    let session = rig.answer(task);
    let reply = rig.begin(TakeOver { task }).unwrap();
    assert!(!rig.replies.contains_key(&reply), "the session is still in use");
    rig.wind_down();
    let opened: Interactive = serde_json::from_value(rig.replies.remove(&reply).unwrap().unwrap()).unwrap();
    assert_eq!((opened.args, opened.folder.as_str()), (vec![format!("--resume={session}")], "/a"));
    (task, session)
}

#[test]
fn it_holds_the_folder_until_the_user_leaves_and_the_agent_is_told_what_changed() {
    let mut rig = Rig::new();
    let (task, session) = taken_over(&mut rig);
    assert_eq!(rig.states(task), ["cancelled: taken_over"]);
    let other = rig.add("/a");
    rig.advance(3 * HOUR);
    assert_eq!((rig.working(), rig.task(task).taken_over), (vec![], true));
    assert!(rig.activity(other).message.contains(&task.to_string()));

    rig.finish_job();
    assert_eq!(rig.moments(task), ["before", "after", "before", "after"]);
    assert_eq!((rig.working(), rig.doing(task).as_str()), (vec![other], "paused: taken_over"));
    rig.complete(other);
    rig.call(ResumeTask { task });
    assert_eq!(rig.resumes(task), Some(session));
    assert!(rig.prompt(task).contains("took over") && rig.prompt(task).contains("a.txt"));
}

#[test]
fn it_outlives_the_engine() {
    for stop in [Rig::crash, Rig::quit] {
        let mut rig = Rig::new();
        let (task, _) = taken_over(&mut rig);
        let other = rig.add("/a");
        stop(&mut rig);
        rig.start_after(HOUR);
        assert_eq!((rig.working(), rig.busy_with()), (vec![], vec!["takeover".to_owned()]));
        rig.finish_job();
        assert_eq!((rig.working(), rig.moments(task).len()), (vec![other], 4));
    }
}

#[test]
fn a_message_or_a_stop_never_puts_a_run_beside_the_user() {
    let mut rig = Rig::new();
    let (task, _) = taken_over(&mut rig);
    rig.call(StopTask { task });
    rig.send(task, "Then add tests");
    assert_eq!((rig.working(), rig.doing(task).as_str()), (vec![], "paused: taken_over"));
    assert!(rig.refusal(DeleteTask { task }).message.contains("open in a terminal"));
    rig.finish_job();
    assert!(rig.prompt(task).contains("Then add tests"));
}

#[test]
fn it_is_refused_with_no_session_twice_or_in_a_folder_that_another_task_holds() {
    let mut rig = Rig::new();
    let (first, second) = (rig.add("/a"), rig.add("/a"));
    assert!(rig.refusal(TakeOver { task: second }).message.contains("No agent has worked"));
    rig.complete(first);
    assert!(rig.refusal(TakeOver { task: first }).message.contains(&second.to_string()));
    rig.complete(second);
    rig.call(TakeOver { task: first });
    assert!(rig.refusal(TakeOver { task: first }).message.contains("already open"));
    assert!(rig.refusal(TakeOver { task: second }).message.contains("open in a terminal"));
    let checkpoint = rig.checkpoints(second).remove(0).id;
    assert!(rig.refusal(RestoreCheckpoint { checkpoint }).message.contains("open in a terminal"));
}
