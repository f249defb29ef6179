//! Where a task's time went.

use crate::rig::*;

/// Each run's spans, as `kind cause minutes`. One that still lasts has no length.
fn spans(rig: &Rig, task: TaskId) -> Vec<Vec<String>> {
    let line = |span: Span| {
        let length = span.to.map(|to| format!(" {}", display::duration(to - span.from))).unwrap_or_default();
        format!("{} {}{length}", span.kind, span.cause)
    };
    rig.ask(GetTimeline { task })
        .runs
        .into_iter()
        .map(|run| run.spans.into_iter().map(line).collect())
        .collect()
}

#[test]
fn queueing_waits_work_and_gates_are_told_apart_and_a_retry_names_its_run() {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    let (first, task) = (rig.add("/b"), rig.add("/a"));
    rig.advance(2 * MINUTE);
    rig.complete(first);
    rig.advance(SECOND);
    rig.answer(task);
    rig.advance(3 * MINUTE);
    rig.try_to(task, PUSH);
    let gate = rig.gate(task).id;
    rig.advance(4 * MINUTE);
    rig.call(DenyGate { gate, note: None });
    rig.advance(5 * MINUTE);
    rig.fail(task, FailureReason::Overloaded);
    rig.advance(30 * SECOND);

    let failed = [
        "queue queued 2 min",
        "work starting 1 s",
        "work working 3 min",
        "gate approval_needed 4 min",
        "work working 5 min",
    ];
    assert_eq!(spans(&rig, task), [&failed[..], &["wait retry_backoff 30 s", "work starting"]]);
    let Timeline { runs, total, failed, cancelled, .. } = rig.ask(GetTimeline { task });
    assert_eq!(runs[1].run.follows.as_ref(), Some(&runs[0].run.id));
    assert_eq!((total.working_ms, failed, cancelled), (8 * MINUTE + SECOND, 1, 0));
}

#[test]
fn a_parked_gate_goes_on_after_its_run_until_it_is_answered() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    rig.try_to(task, PUSH);
    let gate = rig.gate(task).id;
    rig.advance(15 * MINUTE);
    rig.wind_down();
    assert_eq!(spans(&rig, task)[0][2..], ["gate approval_needed 15 min", "gate parked"]);
    rig.advance(6 * HOUR);
    rig.call(ApproveGate { note: None, gate, always: false });
    assert_eq!(spans(&rig, task)[0][3], "gate parked 6 h");
}

#[test]
fn a_pause_and_a_held_folder_are_waits_and_downtime_is_not_work() {
    let mut rig = Rig::new();
    let (holder, task) = (rig.add("/a"), rig.add("/a"));
    rig.answer(holder);
    rig.advance(MINUTE);
    rig.call(PauseTask { task });
    rig.advance(2 * MINUTE);
    rig.answer(holder);
    rig.crash();
    rig.start_after(9 * HOUR);
    assert_eq!(spans(&rig, task), [["wait directory_busy 1 min", "wait user"]]);
    assert_eq!(spans(&rig, holder)[0], ["work starting 0 s", "work working 3 min"]);
}
