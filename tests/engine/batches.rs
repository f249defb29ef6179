//! A list of items, landed one at a time on a branch of their own.

use drover_engine::notification::Notifier;
use drover_protocol::folder::{Done, Job};

use crate::rig::*;

fn merge(task: TaskId) -> MergeTask {
    MergeTask { task, ..MergeTask::default() }
}

fn discard(task: TaskId, with_dependants: bool) -> DiscardTask {
    DiscardTask { task, with_dependants: Some(with_dependants) }
}

fn night(rig: &Rig, batch: TaskId) -> [Vec<TaskId>; 3] {
    let report = rig.ask(GetReport { task: batch }).batch.unwrap();
    [report.needs_you, report.landed, report.not_landed]
        .map(|items| items.iter().map(|item| item.task.id).collect())
}

fn notifications(rig: &Rig, notifier: &mut Notifier, now: Millis) -> Vec<String> {
    let inbox = rig.ask(GetInbox {});
    notifier.update(&inbox, None, "all", now);
    notifier.update(&inbox, None, "all", now + MINUTE).into_iter().map(|it| it.title).collect()
}

#[test]
fn items_start_from_the_batchs_branch_in_order_and_one_merge_takes_them() {
    let mut rig = Rig::new();
    let (batch, items) = rig.add_batch("1. A\n2. B (after 1)\n3. C", &[]);
    assert_eq!(rig.working(), [items[0], items[2]]);
    assert_eq!(rig.doing(items[1]), "waiting: predecessor");
    for item in [items[0], items[2], items[1]] {
        assert_eq!(rig.doing(batch), "running: working");
        rig.finish_item(item);
        assert_eq!((rig.status(item), rig.task(item).prospect), (TaskStatus::Done, Prospect::OnBatchBranch));
    }
    for job in &rig.jobs_started {
        if let Job::Open { work_folder } = job {
            assert!(work_folder.worktree.clone().unwrap().base.unwrap().starts_with("drover/T-1-"));
        }
    }
    assert_eq!((rig.doing(batch), rig.inbox()), ("completed: finished".into(), vec!["review"]));
    rig.call(merge(batch));
    let Some(Job::Merge { style, terms, .. }) = rig.jobs_started.iter().rfind(|job| job.terms().is_some())
    else {
        panic!()
    };
    assert_eq!((*style, terms.passed.len()), (MergeStyle::AsTheyAre, 1));
    assert_eq!((rig.status(batch), rig.task(items[0]).prospect), (TaskStatus::Done, Prospect::Landed));
}

#[test]
fn a_red_base_starts_nothing_until_the_user_says() {
    let mut rig = Rig::new();
    rig.slow_jobs = true;
    let (batch, items) = rig.add_batch("- A\n- B", &[]);
    for _ in 0..2 {
        assert_eq!(
            [rig.doing(batch), rig.doing(items[0])],
            ["running: checking_base", "waiting: checking_base"]
        );
        rig.finish_job_with(Ok(Done::BatchOpened {
            base: "main".into(),
            tree: TREE.into(),
            failure: Some("2 failed".into()),
        }));
        assert_eq!((rig.doing(batch), rig.inbox()), ("paused: red_base".into(), vec!["landing"]));
        assert!(rig.launched.is_empty() && rig.posts_by(batch, Author::Drover)[0].contains("2 failed"));
        rig.call(CheckTask { task: batch });
    }
    rig.finish_job_with(Ok(Done::BatchOpened {
        base: "main".into(),
        tree: TREE.into(),
        failure: Some(String::new()),
    }));
    rig.hurry();
    rig.call(ResumeTask { task: batch });
    assert_eq!(rig.working(), items);
}

#[test]
fn an_item_goes_back_to_its_agent_three_times_and_then_to_the_user() {
    let mut rig = Rig::new();
    let mut notifier = Notifier::new(rig.now);
    let (batch, items) = rig.add_batch("1. A\n2. B (after 1)\n3. C", &[]);
    for result in [conflict(), red_check(), conflict()] {
        rig.finish_item_with(items[0], Ok(result));
        assert!(
            rig.prompt(items[0]).contains("Settle a.txt.") && rig.prompt(items[0]).contains("report_blocked")
        );
    }
    rig.finish_item_with(items[0], Ok(conflict()));
    assert_eq!(
        [rig.doing(items[0]), rig.doing(items[1])],
        ["awaiting_user: not_landed", "paused: predecessor_stuck"]
    );
    assert!(notifications(&rig, &mut notifier, 0).is_empty());
    rig.finish_item(items[2]);
    assert_eq!(
        (rig.doing(batch), rig.inbox()),
        ("awaiting_user: items_left".into(), vec!["batch", "landing"])
    );
    assert_eq!(notifications(&rig, &mut notifier, HOUR), ["T-1 has ended: Fix the tests"]);
    assert_eq!(night(&rig, batch), [[items[0]], [items[2]], [items[1]]]);

    // What has landed can be merged, and the rest goes on from there.
    rig.call(merge(batch));
    assert_eq!((rig.status(batch), rig.status(items[0])), (TaskStatus::InReview, TaskStatus::InReview));
    rig.call(ResumeTask { task: items[0] });
    rig.finish_item(items[1]);
    assert_eq!(rig.task(batch).batch.unwrap().unmerged, 2);
    rig.call(merge(batch));
    assert_eq!(rig.status(batch), TaskStatus::Done);
}

#[test]
fn a_strong_warning_holds_an_item_until_the_user_accepts_it() {
    let mut rig = Rig::new();
    let (batch, items) = rig.add_batch("- A\n- B", &[]);
    rig.finish_item(items[0]);
    rig.finish_item_with(items[1], Ok(Done::Warned(vec![skipped_test()])));
    assert_eq!(rig.activity(items[1]).action, Some(NextAction::AcceptWarnings));
    for task in [batch, items[1]] {
        rig.call(StopTask { task });
        assert_eq!(rig.doing(items[1]), "awaiting_user: strong_warning");
    }
    assert!(
        rig.refusal(MergeTask { force: Some(true), ..merge(items[1]) }).message.contains("checked commit")
    );
    rig.call(merge(items[1]));
    let accepted =
        rig.jobs_started.iter().filter_map(|job| job.terms()?.item.clone()).map(|item| item.accepted.len());
    assert_eq!(Vec::from_iter(accepted), [0, 0, 1]);
    assert_eq!(night(&rig, batch)[1], [items[1], items[0]]);
}

#[test]
fn one_item_cannot_eat_the_budget_and_the_batch_tells_of_its_end_once() {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    let (batch, items) = rig.add_batch("- A\n- B\n- C\n- D", &[(SettingKey::MaxSpendUsd, "$10")]);
    for (item, cap) in [(items[0], "paused: item_spend_cap"), (items[1], "paused: spend_cap")] {
        rig.answer(item);
        rig.report(item, &[("m", 1, Some(5.0))], false);
        rig.wind_down();
        assert_eq!(rig.doing(item), cap);
    }
    assert_eq!([rig.doing(batch), rig.doing(items[3])], ["paused: spend_cap", "paused: spend_cap"]);
    assert_eq!(rig.inbox(), ["cap"]);
    rig.call(RaiseCap { task: batch, value: Some("30".into()) });
    assert_eq!((rig.doing(batch), rig.working().len()), ("running: working".into(), 1));
}

#[test]
fn an_item_that_has_begun_goes_ahead_of_those_that_have_not() {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    let (_, items) = rig.add_batch("- A\n- B\n- C", &[]);
    rig.complete(items[0]);
    assert_eq!(rig.working(), [items[0]]);
}

#[test]
fn pause_stop_and_resume_reach_every_item_and_its_landing() {
    let mut rig = Rig::new();
    let (batch, items) = rig.add_batch("1. A\n2. B (after 1)\n3. C", &[(SettingKey::AuditByAgent, "off")]);
    rig.call(PauseTask { task: batch });
    rig.complete(items[2]);
    rig.end_turn(items[0]);
    assert_eq!([rig.doing(batch), rig.doing(items[0])], ["paused: user", "paused: user"]);
    rig.slow_jobs = true;
    rig.call(ResumeTask { task: batch });
    assert_eq!(rig.doing(items[0]), "running: landing");
    rig.call(StopTask { task: batch });
    while !rig.jobs.is_empty() {
        rig.finish_job_with(Err(Problem::new(ProblemCode::Stopped, "Stopped.", "")));
    }
    rig.hurry();
    assert_eq!((rig.doing(batch), rig.has_active_work()), ("idle: stopped".into(), false));
    rig.call(ResumeTask { task: batch });
    assert_eq!(rig.task(items[0]).prospect, Prospect::OnBatchBranch);
    assert_eq!(rig.working().len(), 2);
}

#[test]
fn a_landed_item_is_taken_out_only_with_what_has_landed_on_it() {
    let mut rig = Rig::new();
    let (batch, items) = rig.add_batch("1. A\n2. B (after 1)\n3. C (after 2)\n4. D", &[]);
    for item in [0, 1, 3] {
        rig.finish_item(items[item]);
    }
    rig.call(StopTask { task: items[2] });
    rig.wind_down();
    let refusal = rig.refusal(discard(items[0], false));
    assert!(refusal.code == ProblemCode::HasDependants && refusal.message.contains("T-3 (B)"), "{refusal}");
    assert!(rig.call(discard(items[0], true)).undo.is_some());
    rig.call(ResumeTask { task: items[2] });
    assert_eq!(rig.doing(items[2]), "paused: predecessor_dropped");
    assert_eq!(night(&rig, batch), [vec![items[2]], vec![items[3]], vec![items[0], items[1]]]);
}

#[test]
fn a_list_that_cannot_run_makes_nothing_and_a_closed_batch_closes_its_items() {
    let mut rig = Rig::new();
    let item =
        |after: &[u32]| BacklogItem { title: "A".into(), after: after.into(), ..BacklogItem::default() };
    for items in [vec![], vec![item(&[1]), item(&[0])], vec![item(&[5])], vec![item(&[]); 501]] {
        let batch = rig.draft("/a");
        rig.refusal(AddBatch { batch, items });
    }
    assert!(rig.ask(ListTasks::default()).is_empty());
    let (batch, items) = rig.add_batch("1. A\n2. B (after 1)", &[]);
    rig.move_to(batch, TaskStatus::Cancelled);
    rig.wind_down();
    assert!(items.iter().all(|item| rig.status(*item) == TaskStatus::Cancelled) && !rig.has_active_work());
    rig.call(DeleteTask { task: batch });
    assert!(rig.ask(ListTasks::default()).is_empty());
}

#[test]
fn an_auditor_is_on_another_provider_if_one_works_and_is_given_the_warnings() {
    let mut rig = Rig::new();
    let (_, items) = rig.add_batch("- A", &[]);
    rig.slow_jobs = true;
    rig.end_turn(items[0]);
    let saved = folder::Saved { snapshot: "after".into(), skipped: Vec::new() };
    rig.finish_job_with(Ok(Done::Saved {
        saved,
        changed: Some(Vec::new()),
        warnings: Some(vec![skipped_test()]),
    }));
    rig.hurry();
    assert!(rig.prompt(items[0]).contains("test_skipped at a.test.js:3"));
    assert_ne!(rig.last(items[0]).runtime, rig.runs(items[0])[0].runtime);
    rig.fail(items[0], FailureReason::Auth);
    assert_eq!((rig.process(items[0]).audit, rig.last(items[0]).agent), (true, "ada".into()));
}

#[test]
fn the_news_is_what_has_happened_since_the_user_last_looked() {
    let mut rig = Rig::new();
    let (early, late) = (rig.add("/b"), rig.add("/c"));
    rig.complete(early);
    rig.advance(MINUTE);
    rig.call(MarkSeen {});
    rig.advance(MINUTE);
    rig.complete(late);
    let (batch, items) = rig.add_batch("- A", &[]);
    rig.finish_item(items[0]);
    let news = rig.ask(GetNews {});
    assert_eq!(
        (news.completed, news.failed, Vec::from_iter(news.batches.iter().map(|it| it.id))),
        (1, 0, vec![batch])
    );
}

#[test]
fn a_landing_that_a_crash_cut_off_is_seen_through_though_the_item_is_paused() {
    let mut rig = Rig::new();
    let (batch, items) = rig.add_batch("- A", &[]);
    rig.bring_to_landing(items[0]);
    rig.call(PauseTask { task: batch });
    rig.crash();
    rig.start_after(MINUTE);
    rig.hurry();
    assert_eq!(rig.task(items[0]).prospect, Prospect::OnBatchBranch);
}

#[test]
fn taking_an_item_out_leaves_what_an_earlier_merge_took_of_it() {
    let mut rig = Rig::new();
    let (batch, items) = rig.add_batch("- A\n- B", &[]);
    rig.finish_item(items[0]);
    rig.call(merge(batch));
    rig.send(items[0], "More.");
    rig.finish_item(items[0]);
    rig.call(discard(items[0], false));
    let landed = rig.ask(GetReport { task: batch }).batch.unwrap().landed;
    assert_eq!((landed[0].task.prospect, landed[0].commits.len()), (Prospect::Landed, 1));
}

#[test]
fn a_run_whose_budget_goes_while_its_folder_is_prepared_is_not_launched() {
    let mut rig = Rig::new();
    let (_, items) = rig.add_batch("- A\n- B", &[(SettingKey::MaxSpendUsd, "2")]);
    rig.slow_jobs = true;
    rig.complete(items[1]);
    rig.finish_job();
    rig.answer(items[0]);
    rig.report(items[0], &[("m", 1, Some(2.0))], false);
    rig.hurry();
    assert_eq!((rig.launched.len(), rig.doing(items[1])), (2, "paused: spend_cap".into()));
}
