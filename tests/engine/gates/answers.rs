//! Approving, denying and withdrawing.

use super::*;

#[test]
fn a_gate_shows_the_exact_action_its_folder_its_agent_and_why() {
    let (mut rig, task) = at_work();
    let typed = "git  push origin 'main' # $5 é";
    rig.request(task, Action::Command { command: typed.into(), cwd: Some("/a/sub".into()) });
    rig.request(task, edit("/etc/hosts"));
    let [push, change] = &rig.gates(task)[..] else { panic!("expected two gates") };
    assert_eq!((&*push.action, &*push.folder, &*push.agent, push.risk), (typed, "/a/sub", "ada", Risk::Push));
    assert!(push.why.contains("push"), "{}", push.why);
    assert_eq!(
        (change.kind, change.detail.as_deref(), &*change.folder),
        (ActionKind::Edit, Some("-old\n+new"), "/a")
    );
    assert_eq!(rig.doing(task), "gated: approval_needed");
    assert_eq!(rig.activity(task).action, Some(NextAction::Decide { gate: push.id.clone() }));
}

#[test]
fn an_approval_is_one_execution_and_goes_on_the_thread() {
    let (mut rig, task, request) = at_gate();
    assert_eq!(rig.allowed(&request), None);
    let gate = rig.approve(task);
    assert_eq!((rig.allowed(&request), rig.doing(task).as_str()), (Some(true), "running: working"));
    assert!(rig.posts_by(task, Author::Drover)[0].contains(PUSH));
    assert!(!rig.gets_through(task, PUSH), "while the first is running");
    rig.tool_result(task, &request, false);
    assert!(!rig.gets_through(task, PUSH), "after the first has run");
    assert_eq!(rig.reread(&gate).execution, Some(Execution::Succeeded));
}

#[test]
fn a_denial_gives_the_agent_the_note_and_the_run_goes_on() {
    let (mut rig, task, request) = at_gate();
    rig.deny(task, "Open a pull request");
    assert!(
        matches!(rig.decision(&request), Some(Decision::Deny { note }) if note.contains("Open a pull request"))
    );
    rig.tool_result(task, &request, true);
    rig.complete(task);
    assert_eq!(
        (rig.doing(task).as_str(), rig.posts_by(task, Author::Drover)),
        ("completed: finished", vec![])
    );
    assert!(rig.history(task, HistoryKind::Gate)[0].message.contains("denied"));
}

#[test]
fn a_gate_is_decided_once() {
    let (mut rig, task, _) = at_gate();
    let approved = rig.approve(task);
    rig.try_to(task, "npm publish");
    let denied = rig.deny(task, "");
    assert_cannot_be_answered(&mut rig, &approved, "already been approved");
    assert_cannot_be_answered(&mut rig, &denied, "already been denied");
    assert_eq!(rig.decisions.len(), 2);
}

#[test]
fn a_note_over_the_limit_leaves_the_gate_open() {
    let (mut rig, task, request) = at_gate();
    rig.refusal(DenyGate { gate: rig.gate(task).id, note: Some("x".repeat(limits::TEXT_BYTES + 1)) });
    assert_eq!((rig.allowed(&request), rig.gate(task).state), (None, GateState::Open));
}

#[test]
fn always_allows_just_that_action_in_just_that_project() {
    let (mut rig, task, request) = at_gate();
    let other = rig.add("/b");
    rig.call(ApproveGate { note: None, gate: rig.gate(task).id[..6].to_uppercase(), always: true });
    assert_eq!(rig.allowed(&request), Some(true));
    assert!(rig.gets_through(task, PUSH));
    assert!(!rig.gets_through(task, "git push --force origin main") && !rig.gets_through(other, PUSH));
}

#[test]
fn always_is_refused_without_a_project() {
    let mut rig = Rig::new();
    let task = rig.add_scratch();
    let request = rig.try_to(task, PUSH);
    rig.refusal(ApproveGate { note: None, gate: rig.gate(task).id, always: true });
    assert_eq!((rig.allowed(&request), rig.ask(ListGateRules {})), (None, vec![]));
}

#[test]
fn stopping_or_closing_the_task_withdraws_its_gate_open_or_parked() {
    let ways: [fn(&mut Rig, TaskId); 4] = [
        |rig, task| drop(rig.call(StopTask { task })),
        |rig, task| rig.move_to(task, TaskStatus::Done),
        |rig, task| rig.move_to(task, TaskStatus::Cancelled),
        |rig, task| rig.edit(task, |fields| fields.archived = Some(true)),
    ];
    for (end, is_parked) in ways.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        let (mut rig, task, request) = at_gate();
        let gate = rig.gate(task);
        if is_parked {
            rig.park();
        }
        end(&mut rig, task);
        rig.wind_down();
        assert_eq!((rig.allowed(&request), rig.inbox()), (Some(false), vec![]));
        assert_ne!(rig.status(task), TaskStatus::InProgress);
        assert_cannot_be_answered(&mut rig, &gate, "withdrawn");
    }
}

#[test]
fn deleting_the_task_takes_its_gate_and_a_verdict_on_its_way_opens_none() {
    let (mut rig, task, first) = at_gate();
    let (gate, second) = (rig.gate(task), rig.begin_request(task, command("npm publish")));
    rig.call(DeleteTask { task });
    rig.hand_in_verdicts();
    assert_eq!([rig.allowed(&first), rig.allowed(&second)], [Some(false); 2]);
    assert_eq!(
        rig.refusal(ApproveGate { note: None, gate: gate.id, always: false }).code,
        ProblemCode::NotFound
    );
    assert!(rig.inbox().is_empty());
}

#[test]
fn a_run_that_outlives_its_closed_task_leaves_no_gate_behind() {
    let (mut rig, task) = at_work();
    rig.move_to(task, TaskStatus::Done);
    assert!(!rig.gets_through(task, PUSH));
    rig.park();
    assert_eq!((rig.doing(task).as_str(), rig.inbox()), ("idle: closed", vec![]));
}

#[test]
fn a_request_that_the_cli_takes_back_closes_its_gate() {
    let (mut rig, task, id) = at_gate();
    let gate = rig.gate(task);
    rig.output(task, vec![AgentEvent::PermissionWithdrawn { id }], false);
    assert_eq!((rig.doing(task).as_str(), rig.decisions.len()), ("running: working", 0));
    assert_cannot_be_answered(&mut rig, &gate, "withdrawn");
}

#[test]
fn a_request_taken_back_before_its_verdict_opens_no_gate() {
    let (mut rig, task) = at_work();
    let id = rig.begin_request(task, command(PUSH));
    rig.output(task, vec![AgentEvent::PermissionWithdrawn { id }], false);
    rig.hand_in_verdicts();
    assert_eq!((rig.doing(task).as_str(), rig.decisions.len()), ("running: working", 0));
}

#[test]
fn the_note_of_an_approval_reaches_the_agent_once_whether_or_not_its_run_has_parked() {
    for wait in [0, HOUR] {
        let mut rig = Rig::new();
        let task = rig.add("/a");
        rig.answer(task);
        rig.try_to(task, PUSH);
        rig.advance(wait);
        rig.wind_down();
        let gate = rig.gates(task).remove(0).id;
        rig.call(ApproveGate { gate, note: Some("Then tag it.".into()), always: false });

        let process = &rig.processes[0];
        let told = process.steers.iter().map(|steer| &steer.text).chain([&process.launch.prompt]);
        assert_eq!(told.filter(|text| text.contains("Then tag it.")).count(), 1, "{wait}");
    }
}
