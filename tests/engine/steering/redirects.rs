use Delivery::*;

use crate::rig::*;

fn timings(rig: &Rig, task: TaskId) -> Vec<Timing> {
    rig.ask(GetThread { task }).into_iter().filter_map(|post| post.timing).collect()
}

#[test]
fn a_message_joins_the_run_and_is_delivered_when_the_model_has_it() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    assert!(rig.ask(GetTask { task }).steerable);
    rig.call(SendMessage::new(task, "Use tabs"));
    assert_eq!((rig.deliveries(task), timings(&rig, task)), (vec![Sending], vec![Timing::Now]));
    assert!(rig.hear(task)[0].text.contains("Use tabs"));
    assert_eq!(rig.deliveries(task), [Delivered]);
    rig.complete(task);
    assert_eq!(rig.states(task), ["completed"]);
    rig.send(task, "Thanks");
    assert!(!rig.prompt(task).contains("tabs"));
}

#[test]
fn one_that_the_model_never_had_is_in_the_next_run_however_this_one_ends() {
    let ends: [fn(&mut Rig, TaskId); 4] = [
        |rig, task| drop(rig.complete(task)),
        |rig, task| rig.fail(task, FailureReason::Network),
        |rig, _| {
            rig.crash();
            rig.start_after(0);
        },
        |rig, _| {
            rig.quit();
            rig.start_after(0);
        },
    ];
    for end in ends {
        let mut rig = Rig::new();
        let task = rig.add("/a");
        rig.answer(task);
        rig.say(task, "Use tabs", Timing::Now);
        end(&mut rig, task);
        rig.advance(5 * MINUTE);
        assert_eq!(rig.prompt(task).matches("Use tabs").count(), 1);
        rig.complete(task);
        assert_eq!((rig.deliveries(task), timings(&rig, task)), (vec![Delivered], vec![Timing::AfterRun]));
        assert_eq!(rig.working(), []);
    }
}

#[test]
fn a_stop_keeps_an_unheard_message_and_starts_nothing() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    rig.say(task, "Use tabs", Timing::Now);
    rig.call(StopTask { task });
    rig.wind_down();
    assert_eq!((rig.working(), rig.deliveries(task)), (vec![], vec![Waiting]));
    rig.call(ResumeTask { task });
    assert!(rig.prompt(task).contains("Use tabs"));
}

#[test]
fn an_interruption_ends_the_run_and_the_next_keeps_its_session_and_its_folder() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let session = rig.answer(task);
    rig.add("/a");
    rig.say(task, "Not that file", Timing::Interrupt);
    rig.wind_down();
    assert_eq!(rig.states(task), ["cancelled: redirected", "dispatched"]);
    assert_eq!((rig.working(), rig.resumes(task)), (vec![task], Some(session)));
    assert!(rig.prompt(task).contains("Not that file"));
    assert_eq!(timings(&rig, task), [Timing::Interrupt]);
}

#[test]
fn with_no_run_under_way_the_timing_makes_no_difference() {
    for timing in Timing::ALL {
        let mut rig = Rig::new();
        let task = rig.add("/a");
        rig.complete(task);
        assert_eq!(rig.say(task, "More", *timing).timing, None);
        assert_eq!(rig.states(task), ["completed", "dispatched"]);
    }
}
