//! Tasks that begin with a plan.

use crate::rig::*;

fn add(rig: &mut Rig, settings: &[(SettingKey, &str)]) -> TaskId {
    let all =
        settings.iter().chain(&[(SettingKey::PlanFirst, "on")]).map(|(key, value)| (*key, value.to_string()));
    rig.add_with("/a", |task| task.settings = Some(all.collect()))
}

fn propose(rig: &mut Rig, task: TaskId, plan: &str) {
    rig.answer(task);
    rig.end(task, Outcome::Success { message: plan.into() });
}

#[test]
fn the_agent_only_reads_until_its_plan_is_accepted_and_the_same_session_then_builds_it() {
    for workspace in ["in_place", "worktree"] {
        let mut rig = Rig::new();
        let task = add(&mut rig, &[(SettingKey::Workspace, workspace), (SettingKey::UntilDone, "on")]);
        rig.answer(task);
        let edit = rig.try_to(task, "touch a");
        assert_eq!(rig.allowed(&edit), Some(false));
        let planning = rig.processes[0].clone();
        rig.end(task, Outcome::Success { message: "Change a.txt.".into() });

        assert_eq!(rig.doing(task), "awaiting_user: plan_ready");
        assert_eq!(rig.ask(GetTask { task }).proposal.as_deref(), Some("Change a.txt."));
        assert_eq!(Vec::from_iter(rig.ask(GetInbox {}).iter().map(|item| item.kind)), [InboxKind::Plan]);
        assert!(!rig.task(task).allows(TaskAction::Merge));

        rig.call(AcceptPlan { task, plan: None });
        let building = &rig.processes[0].launch;
        assert_eq!((planning.launch.read_only, building.read_only), (true, false));
        assert_eq!(
            building.resume.as_ref().map(|session| &session.id),
            planning.session.as_ref(),
            "{workspace}"
        );
        assert_eq!(building.folder, planning.launch.folder);
        assert!(building.prompt.contains("I accept this plan") && building.prompt.contains("claim_done"));
        assert!(rig.task(task).until_done);
    }
}

#[test]
fn a_message_asks_for_another_plan_and_an_amended_one_replaces_it() {
    let mut rig = Rig::new();
    let task = add(&mut rig, &[]);
    propose(&mut rig, task, "First.");
    rig.send(task, "Smaller, please.");
    assert!(rig.processes[0].launch.read_only);
    assert_eq!(rig.refusal(AcceptPlan { task, plan: None }).code, ProblemCode::Refused);
    propose(&mut rig, task, "Second.");

    assert_eq!(rig.refusal(AcceptPlan { task, plan: Some(" \r\n".into()) }).code, ProblemCode::Invalid);
    rig.call(AcceptPlan { task, plan: Some("Ask @bob.\r\nThen build.".into()) });
    let [process] = &rig.processes[..] else { panic!("{:?}", rig.processes) };
    assert_eq!(process.agent, "ada");
    assert!(process.launch.prompt.contains("replaces yours. Build it now.\n\nAsk @bob.\nThen build."));
    rig.complete(task);
    assert_eq!(rig.doing(task), "completed: finished");
}

#[test]
fn a_plan_lasts_through_a_restart_and_holds_up_what_comes_after_it() {
    let mut rig = Rig::new();
    let task = add(&mut rig, &[]);
    let later = rig.add_with("/a", |later| later.after = Some(vec![task]));
    propose(&mut rig, task, "The plan.");
    rig.crash();
    rig.start_after(HOUR);
    assert_eq!(
        [task, later].map(|task| rig.doing(task)),
        ["awaiting_user: plan_ready", "paused: predecessor_stuck"]
    );
}

#[test]
fn the_setting_for_all_tasks_holds_up_no_work_that_has_begun_and_no_ask() {
    let mut rig = Rig::new();
    let begun = rig.add("/a");
    rig.set(SettingKey::PlanFirst, "on");
    let (new, ask) = (rig.add("/b"), rig.add_ask("/c"));
    assert_eq!([begun, new, ask].map(|task| rig.task(task).planning), [false, true, false]);
}
