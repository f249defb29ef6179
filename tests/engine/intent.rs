//! What the user wants, what went wrong and what holds a task are separate facts, and none hides another.

use crate::rig::*;

fn set_archived(rig: &mut Rig, name: &str, archived: bool, replacement: Option<&str>) {
    let replacement = replacement.map(str::to_owned);
    rig.call(EditAgent { agent: name.into(), archived: Some(archived), replacement, ..EditAgent::default() });
}

#[test]
fn a_follow_up_reaches_the_model_once_across_stop_and_resume() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    rig.send(task, "Use tabs");
    rig.call(StopTask { task });
    rig.wind_down();
    rig.call(ResumeTask { task });
    let mut times = 0;
    while !rig.working().is_empty() {
        times += rig.prompt(task).matches("Use tabs").count();
        rig.complete(task);
    }
    assert_eq!(times, 1);
}

#[test]
fn two_blocking_questions_are_both_shown() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.ask_user(task, "Which port?", true);
    rig.ask_user(task, "Which host?", true);
    rig.complete(task);
    let inbox = format!("{:?}", rig.ask(GetInbox {}));
    assert!(inbox.contains("Which port?") && inbox.contains("Which host?"), "{inbox}");
}

#[test]
fn a_task_whose_agent_is_archived_needs_the_user_and_goes_on_when_it_is_restored() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    let dependents = rig.ask(GetDependents { of: Dependency::Agent { name: "ada".into() } });
    assert_eq!(dependents.tasks[0].id, task);
    assert!(dependents.replacements.contains(&"bob".to_owned()));
    set_archived(&mut rig, "ada", true, None);
    rig.wind_down();
    assert_eq!(rig.doing(task), "paused: no_participants");
    assert_eq!(rig.inbox().len(), 1);
    set_archived(&mut rig, "ada", false, None);
    assert_eq!(rig.process(task).agent, "ada");
}

#[test]
fn a_replacement_takes_over_an_archived_agents_work_and_fallbacks() {
    let mut rig = Rig::new();
    rig.fall_back("bob", "ada");
    let task = rig.add("/a");
    rig.answer(task);
    assert_eq!(rig.ask(GetDependents { of: Dependency::Agent { name: "ada".into() } }).agents, ["bob"]);
    set_archived(&mut rig, "ada", true, Some("bob"));
    rig.wind_down();
    assert_eq!(rig.process(task).agent, "bob");
    assert!(rig.ask(ListAgents {}).iter().all(|agent| agent.fallback.is_none()));
}

#[test]
fn a_removed_teams_task_needs_the_user_or_goes_to_its_replacement() {
    for replacement in [None, Some("bob".to_owned())] {
        let mut rig = Rig::new();
        let task = rig.add_for_pair(&[]);
        assert_eq!(rig.ask(GetDependents { of: Dependency::Team { name: "pair".into() } }).tasks[0].id, task);
        rig.call(RemoveTeam { team: "pair".into(), replacement: replacement.clone() });
        rig.complete(task);
        assert_eq!(rig.task(task).assignee, replacement);
        match replacement {
            Some(name) => assert_eq!(rig.process(task).agent, name),
            None => assert_eq!((rig.doing(task).as_str(), rig.inbox().len()), ("paused: no_participants", 1)),
        }
    }
}

#[test]
fn an_automation_whose_agent_is_archived_needs_the_user_until_it_is_restored() {
    let mut rig = Rig::new();
    rig.automate(|_| {});
    assert_eq!(rig.ask(GetDependents { of: Dependency::Agent { name: "ada".into() } }).automations.len(), 1);
    set_archived(&mut rig, "ada", true, None);
    assert_eq!(rig.inbox(), ["automation"]);
    set_archived(&mut rig, "ada", false, None);
    assert!(rig.inbox().is_empty());
}

#[test]
fn a_task_that_is_taken_over_stays_in_needs_you() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.ask_user(task, "Which port?", true);
    rig.complete(task);
    rig.begin(TakeOver { task }).unwrap();
    assert_eq!(rig.inbox(), ["taken_over"]);
}

#[test]
fn an_archived_task_says_that_its_run_was_stopped() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    assert!(rig.task(task).allows(TaskAction::Stop));
    rig.edit(task, |fields| fields.archived = Some(true));
    rig.wind_down();
    let message = rig.activity(task).message;
    assert!(message.to_lowercase().contains("stopped"), "{message}");
    assert_eq!(
        rig.task(task).actions,
        [TaskAction::Duplicate, TaskAction::TryAnother, TaskAction::Restore, TaskAction::Delete]
    );
}

#[test]
fn a_rerun_is_not_offered_while_its_agent_works_on_the_task() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.fail(task, FailureReason::Auth);
    let failed = rig.last(task);
    assert_eq!(failed.actions, [RunAction::Rerun]);

    rig.rerun(task, false);
    assert_eq!(rig.runs(task)[0].actions, []);
    let refusal = rig.refusal(Rerun { run: failed.id.0, fresh: false });
    assert!(refusal.message.contains("already working"), "{refusal:?}");

    rig.complete(task);
    assert_eq!(rig.runs(task)[0].actions, [RunAction::Rerun]);
}

#[test]
fn a_task_at_its_cap_is_not_queued_and_the_cap_must_rise_above_what_is_spent() {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxSpendUsd, "1");
    let task = rig.add("/a");
    rig.answer(task);
    rig.report(task, &[("claude-haiku-4-5", 1000, Some(3.0))], false);
    rig.wind_down();
    assert_eq!(rig.doing(task), "paused: spend_cap");
    assert!(rig.last(task).paused);
    rig.refusal(RaiseCap { task, value: Some("2".into()) });
    rig.call(RaiseCap { task, value: Some("4".into()) });
    assert_eq!(rig.working(), [task]);
}

#[test]
fn a_pause_does_not_hide_an_action_whose_outcome_is_unknown() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.try_to(task, "git push origin main");
    rig.approve(task);
    rig.crash();
    rig.start_after(0);
    rig.call(PauseTask { task });
    assert!(rig.doing(task).ends_with("approved_action_unknown"), "{}", rig.doing(task));
    assert_eq!(rig.inbox().len(), 1);
}

#[test]
fn an_approval_waits_for_an_archived_agent() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.try_to(task, "git push origin main");
    rig.park();
    set_archived(&mut rig, "ada", true, None);
    rig.approve(task);
    assert_eq!(rig.inbox().len(), 1);
    set_archived(&mut rig, "ada", false, None);
    assert!(rig.gets_through(task, "git push origin main"));
}

#[test]
fn a_merge_and_a_discard_cannot_both_succeed() {
    let mut rig = Rig::new();
    let [merged, discarded] = ["/a", "/b"].map(|folder| rig.add_in_worktree(folder));
    rig.complete(merged);
    rig.complete(discarded);
    rig.slow_jobs = true;
    let merge = |task| MergeTask { task, message: None, style: None, into: None, ..MergeTask::default() };
    rig.begin(merge(merged)).unwrap();
    rig.begin(DiscardTask { task: discarded, with_dependants: None }).unwrap();
    assert!(rig.begin(DiscardTask { task: merged, with_dependants: None }).is_err());
    assert!(rig.begin(merge(discarded)).is_err());
    let fields = TaskFields { status: Some(TaskStatus::Cancelled), ..TaskFields::default() };
    rig.refusal(EditTask { task: merged, fields });
    rig.hurry();
    assert_eq!([merged, discarded].map(|task| rig.status(task)), [TaskStatus::Done, TaskStatus::Cancelled]);
}
