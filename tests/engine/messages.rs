//! No message is lost, and none is given twice.

use Delivery::*;

use crate::rig::*;

#[test]
fn messages_that_arrive_during_a_run_join_one_pending_run_and_are_delivered_once() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.send(task, "Use tabs");
    rig.send(task, "No, spaces");
    assert_eq!(rig.states(task), ["dispatched", "queued"]);
    rig.answer(task);
    assert_eq!(rig.deliveries(task), [Waiting, Waiting]);
    rig.complete(task);

    let prompt = rig.prompt(task);
    assert_eq!(["Use tabs", "No, spaces"].map(|text| prompt.matches(text).count()), [1, 1]);
    assert!(prompt.find("Use tabs") < prompt.find("No, spaces"));
    rig.come_up(task);
    assert_eq!(rig.deliveries(task), [Sending, Sending]);
    rig.answer(task);
    assert_eq!(rig.deliveries(task), [Delivered, Delivered]);
    assert_eq!(rig.ask(GetThread { task })[0].run, Some(rig.last(task).id));
    rig.complete(task);
    assert_eq!(rig.states(task), ["completed", "completed"]);

    rig.send(task, "Thanks");
    assert!(!rig.prompt(task).contains("tabs"));
}

#[test]
fn a_message_joins_a_first_run_that_has_not_started() {
    let mut rig = Rig::new();
    let holder = rig.add("/a");
    let (in_line, later) = (rig.add("/a"), rig.add_for_later("/b", HOUR));
    rig.send(in_line, "Use tabs");
    rig.send(later, "Use tabs");
    rig.complete(holder);
    rig.advance(MINUTE);
    assert_eq!(rig.states(later), ["deferred"]);
    rig.sleep(HOUR);
    for task in [in_line, later] {
        assert!(rig.prompt(task).contains("Fix the tests") && rig.prompt(task).contains("Use tabs"));
        rig.complete(task);
        assert_eq!(rig.states(task), ["completed"]);
    }
}

#[test]
fn a_message_that_the_model_never_answered_passes_to_the_next_run() {
    let cuts: [fn(&mut Rig, TaskId); 4] = [
        |rig, task| rig.fail(task, FailureReason::Network),
        |rig, task| {
            rig.fail(task, FailureReason::Auth);
            assert_eq!(rig.deliveries(task), [Waiting]);
            rig.send(task, "I have signed in");
        },
        |rig, task| {
            rig.call(StopTask { task });
            rig.wind_down();
            rig.call(ResumeTask { task });
        },
        |rig, _| {
            rig.crash();
            rig.start_after(0);
        },
    ];
    for cut in cuts {
        let mut rig = Rig::new();
        let task = rig.add("/a");
        rig.complete(task);
        rig.send(task, "Use tabs");
        rig.come_up(task);
        cut(&mut rig, task);
        assert_eq!(rig.prompt(task).matches("Use tabs").count(), 1);
        rig.answer(task);
        assert_eq!(rig.deliveries(task)[0], Delivered);
    }
}

#[test]
fn a_delivered_message_is_repeated_only_to_a_retry_in_a_new_session() {
    for (reason, times) in [(FailureReason::Network, 0), (FailureReason::AgentInactivity, 1)] {
        let mut rig = Rig::new();
        let task = rig.add("/a");
        rig.complete(task);
        let long = format!("{}Use tabs", "Mind this. ".repeat(1000));
        rig.send(task, &long);
        rig.answer(task);
        rig.fail(task, reason);
        assert_eq!(rig.prompt(task).matches(&long).count(), times, "{reason}");
    }
}

#[test]
fn a_pending_run_takes_the_place_of_a_retry() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    rig.send(task, "Use tabs");
    rig.fail(task, FailureReason::Network);
    assert_eq!(rig.states(task), ["failed: agent_error.network", "dispatched"]);
    assert!(rig.prompt(task).contains("Use tabs"));
}

#[test]
fn a_message_with_nobody_assigned_waits_for_an_agent() {
    let mut rig = Rig::new();
    let task = rig.add_with("/a", |task| task.assignee = None);
    rig.send(task, "Use tabs");
    assert_eq!((rig.deliveries(task), rig.activity(task).action), (vec![Waiting], Some(NextAction::Assign)));
    rig.assign(task, "bob");
    assert!(rig.prompt(task).contains("Use tabs"));
}

#[test]
fn a_waiting_message_follows_the_task_to_its_new_agent() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.send(task, "Use tabs");
    rig.assign(task, "bob");
    rig.complete(task);
    assert_eq!(rig.process(task).agent, "bob");
    assert!(rig.prompt(task).contains("Use tabs") && rig.prompt(task).contains("All green."));
}

#[test]
fn a_waiting_message_survives_giving_the_task_away_and_back() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.send(task, "Use tabs");
    rig.assign(task, "bob");
    rig.assign(task, "ada");
    rig.complete(task);
    assert!(rig.prompt(task).contains("Use tabs"));
}

#[test]
fn a_message_on_its_way_to_one_agent_is_not_recapped_to_another() {
    let mut rig = Rig::new();
    let task = rig.add_scratch();
    rig.complete(task);
    rig.send(task, "Use tabs");
    rig.edit(task, |fields| fields.assignee = agent("bob"));
    rig.call(StartTask { task, fresh: true });
    let told = rig.processes.iter().map(|it| (it.agent.as_str(), it.launch.prompt.contains("Use tabs")));
    assert_eq!(Vec::from_iter(told), [("ada", true), ("bob", false)]);
}

#[test]
fn a_message_for_an_agent_that_is_archived_meanwhile_goes_to_the_assignee() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    rig.send(task, "@bob Use tabs");
    rig.call(EditAgent { agent: "bob".into(), archived: Some(true), ..EditAgent::default() });
    rig.complete(task);
    assert!(rig.prompt(task).contains("Use tabs"));
}
