//! When the user is called back, on the inboxes that the engine really makes.

use drover_engine::notification::{Notifier, chat_reply};

use crate::rig::*;

/// The titles that are shown at `now`.
fn shown(
    notifier: &mut Notifier,
    rig: &Rig,
    in_view: Option<TaskId>,
    setting: &str,
    now: Millis,
) -> Vec<String> {
    let inbox = rig.ask(GetInbox {});
    notifier.update(&inbox, in_view, setting, now).into_iter().map(|shown| shown.title).collect()
}

/// The start of each title that is shown once news has had its time to gather.
fn eventually(notifier: &mut Notifier, rig: &Rig, setting: &str) -> Vec<String> {
    let titles = [0, MINUTE].into_iter().flat_map(|now| shown(notifier, rig, None, setting, now));
    titles.map(|title| title.split(':').next().unwrap().to_owned()).collect()
}

fn complete_one(rig: &mut Rig) -> TaskId {
    let task = rig.add_scratch();
    rig.complete(task);
    task
}

#[test]
fn news_gathers_is_told_once_and_is_followed_by_quiet() {
    let mut rig = Rig::new();
    let mut notifier = Notifier::new(rig.now);
    let mut counts =
        |rig: &Rig, times: [Millis; 3]| times.map(|now| shown(&mut notifier, rig, None, "all", now).len());
    complete_one(&mut rig);
    assert_eq!(counts(&rig, [0, 699, 700]), [0, 0, 1]);
    complete_one(&mut rig);
    assert_eq!(counts(&rig, [800, 3699, 3700]), [0, 0, 1]);
    assert_eq!(counts(&rig, [4000, MINUTE, HOUR]), [0, 0, 0]);
}

#[test]
fn the_setting_chooses_among_kinds() {
    let mut rig = Rig::new();
    let started = rig.now;
    complete_one(&mut rig);
    let gated = rig.add("/a");
    rig.try_to(gated, PUSH);
    let told = |setting| eventually(&mut Notifier::new(started), &rig, setting);
    assert_eq!(told("all"), ["T-2 needs approval", "T-1 is ready for review"]);
    assert_eq!(told("needs_you"), ["T-2 needs approval"]);
    assert_eq!(told("off"), [""; 0]);
}

#[test]
fn a_burst_is_one_summary() {
    let mut rig = Rig::new();
    let mut notifier = Notifier::new(rig.now);
    for _ in 0..6 {
        complete_one(&mut rig);
    }
    let inbox = rig.ask(GetInbox {});
    notifier.update(&inbox, None, "all", 0);
    let [summary] = &notifier.update(&inbox, None, "all", MINUTE)[..] else { panic!("not one notification") };
    assert_eq!((summary.title.as_str(), summary.causes.len()), ("6 things need you", 6));
    assert_eq!(summary.body.lines().nth(4), Some("and 2 more"));
}

#[test]
fn nothing_is_told_that_is_old_seen_settled_or_the_users_own_doing() {
    let mut rig = Rig::new();
    complete_one(&mut rig);
    rig.advance(MINUTE);
    let mut notifier = Notifier::new(rig.now);
    let (seen, settled) = (complete_one(&mut rig), complete_one(&mut rig));
    let moved = rig.add_with("/a", |task| task.status = Some(TaskStatus::Backlog));
    rig.move_to(moved, TaskStatus::InReview);

    assert!(shown(&mut notifier, &rig, Some(seen), "all", 0).is_empty() && notifier.is_gathering());
    rig.move_to(settled, TaskStatus::Done);

    assert!(shown(&mut notifier, &rig, None, "all", MINUTE).is_empty() && !notifier.is_gathering());
}

#[test]
fn an_engine_that_gave_up_is_news_to_an_app_that_starts_later() {
    let mut rig = Rig::new();
    rig.add("/a");
    rig.crash();
    rig.give_up();
    assert_eq!(eventually(&mut Notifier::new(rig.now + HOUR), &rig, "all"), ["T-1 failed"]);
}

#[test]
fn a_chat_calls_the_user_once_it_is_answered() {
    let mut rig = Rig::new();
    let (assignee, text) = (agent("ada").unwrap(), "Hello".to_owned());
    let chat = rig.call(Chat {
        assignee,
        place: Place::Scratch,
        text,
        new: true,
        read_only: None,
        attachments: None,
    });
    assert_eq!(chat_reply(rig.task(chat.id)), None);
    rig.complete(chat.id);
    assert!(chat_reply(rig.task(chat.id)).is_some());
    let task = complete_one(&mut rig);
    assert_eq!(chat_reply(rig.task(task)), None);
}
