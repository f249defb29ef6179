//! Needs you, and the question whether to trust a repository.

use crate::{gates::at_work, rig::*};

fn keys(rig: &Rig) -> Vec<String> {
    rig.ask(GetInbox {}).into_iter().map(|item| item.key).collect()
}

fn trust(rig: &mut Rig, project: &str, value: &str) {
    let scope = Scope::Project { project: project.into() };
    rig.call(SetSetting { key: SettingKey::TrustRepoConfig, value: Some(value.into()), scope });
}

#[test]
fn it_lists_what_needs_the_user_most_urgent_first_and_nothing_else() {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "20");
    let [review, stalled, error, asks, gated, stopped, paused, limited] =
        [1, 2, 3, 4, 5, 6, 7, 8].map(|number| rig.add(&format!("/{number}")));
    rig.complete(review);
    rig.answer(stalled);
    rig.ask_user(stalled, "Keep it?", false);
    rig.fail(error, FailureReason::Auth);
    rig.ask_user(asks, "Which one?", true);
    rig.complete(asks);
    rig.try_to(gated, PUSH);
    rig.call(StopTask { task: stopped });
    rig.call(PauseTask { task: paused });
    rig.complete(paused);
    rig.fail(limited, FailureReason::UsageLimit);
    let later = rig.now + MINUTE;
    rig.add_with("/offline", |task| (task.assignee, task.start_at) = (agent("bob"), Some(later)));
    rig.turn("codex", false);
    rig.add_for_later("/later", HOUR);
    rig.advance(40 * MINUTE);
    rig.wind_down();
    assert_eq!(rig.inbox(), ["gate", "question", "notice", "error", "runtime_offline", "stalled", "review"]);
    rig.crash();
    assert!(!rig.inbox().contains(&"stalled"));
}

#[test]
fn an_item_keeps_its_key_while_its_cause_lasts_and_no_longer() {
    let (mut rig, task) = at_work();
    rig.try_to(task, PUSH);
    let open = keys(&rig);
    rig.park();
    assert_eq!(keys(&rig), open);
    rig.deny(task, "");
    rig.fail(task, FailureReason::Auth);
    let failed = keys(&rig);
    rig.advance(HOUR);
    assert_eq!(keys(&rig), failed);
    rig.rerun(task, false);
    rig.fail(task, FailureReason::Auth);
    assert_ne!(keys(&rig), failed);
}

#[test]
fn reviewed_or_archived_work_leaves_it() {
    let mut rig = Rig::new();
    let [done, failed] = ["/a", "/b"].map(|folder| rig.add(folder));
    rig.complete(done);
    rig.fail(failed, FailureReason::Auth);
    rig.move_to(done, TaskStatus::Done);
    rig.edit(failed, |fields| fields.archived = Some(true));
    assert!(rig.inbox().is_empty());
}

#[test]
fn pause_all_pauses_what_would_go_on_by_itself() {
    let (mut rig, working) = at_work();
    let (later, failed) = (rig.add_for_later("/b", HOUR), rig.add("/c"));
    rig.fail(failed, FailureReason::Auth);
    let paused: Vec<_> = rig.call(PauseAll {}).iter().map(|task| task.id).collect();
    assert_eq!((paused, rig.inbox()), (vec![working, later], vec!["error"]));
}

#[test]
fn a_repositorys_hooks_stay_off_until_its_project_is_trusted() {
    for (answer, trusted) in [("on", true), ("off", false)] {
        let mut rig = Rig::new();
        rig.world.repo_config = vec![".mcp.json".into()];
        let task = rig.add("/a");
        assert!(!rig.process(task).launch.trust_repo_config);
        assert!(rig.ask(GetInbox {})[0].message.contains(".mcp.json"));
        trust(&mut rig, "a", answer);
        assert!(rig.inbox().is_empty());
        rig.fail(task, FailureReason::Network);
        let other = rig.add("/b");
        assert_eq!([task, other].map(|task| rig.process(task).launch.trust_repo_config), [trusted, false]);
    }
}

#[test]
fn hooks_that_arrive_later_are_asked_about_until_the_project_is_removed() {
    let (mut rig, task) = at_work();
    assert!(rig.inbox().is_empty());
    rig.world.repo_config = vec![".claude/settings.json".into()];
    rig.fail(task, FailureReason::Network);
    assert_eq!((rig.inbox(), rig.process(task).launch.trust_repo_config), (vec!["trust"], false));
    rig.complete(task);
    rig.call(RemoveProject { project: "a".into() });
    assert!(rig.inbox().is_empty());
}
