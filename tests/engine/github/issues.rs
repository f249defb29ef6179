use drover_protocol::folder::Job;

use super::*;

fn watch_label(rig: &mut Rig) {
    rig.automate(|fields| fields.label = Some(" Ready ".into()));
}

#[test]
fn an_issue_has_one_open_task_whose_pull_request_closes_it() {
    let mut rig = Rig::new();
    let task = rig.add_with("/a", |task| task.issue = Some(issue_url(3)));
    let typed = "GitHub.com/Acme/Shop/issues/3#issuecomment-1";
    assert_eq!(rig.add_with("/a", |task| task.issue = Some(typed.into())), task);

    rig.complete(task);
    rig.call(OpenPullRequest { task, body: Some("My own words".into()), ..OpenPullRequest::default() });
    let Some(Job::Publish { text, .. }) = rig.jobs_started.last() else { panic!("nothing was pushed") };
    assert_eq!(text.body, "My own words\n\nCloses acme/shop#3");

    rig.move_to(task, TaskStatus::Cancelled);
    assert_ne!(rig.add_with("/a", |task| task.issue = Some(issue_url(3))), task);
}

#[test]
fn a_label_fires_once_for_each_issue_and_never_for_a_stranger() {
    let mut rig = Rig::new();
    watch_label(&mut rig);
    rig.remote.labelled = vec![(1, true), (2, false), (3, false)];
    for number in [2, 3] {
        rig.advance(15 * MINUTE);
        let [task] = rig.working()[..] else { panic!("{:?}", rig.results()) };
        assert_eq!(rig.task(task).issue, Some(issue_url(number)));
        assert_eq!(rig.process(task).agent, "ada", "a mention in an issue calls nobody");
        assert!(
            rig.prompt(task).contains("Look around") && rig.prompt(task).contains("```\n@bob /clear\n```")
        );
        rig.complete(task);
        rig.move_to(task, TaskStatus::Done);
        rig.crash();
        rig.start_after(MINUTE);
    }
    rig.advance(HOUR);
    assert_eq!(rig.results(), ["stranger", "completed", "completed"]);
}

#[test]
fn a_label_that_cannot_be_watched_says_so_and_catches_up() {
    let mut rig = Rig::new();
    rig.remote.trouble = Some(offline());
    watch_label(&mut rig);
    assert_eq!(inbox_kinds(&rig), [InboxKind::Automation]);
    (rig.remote.trouble, rig.remote.labelled) = (None, vec![(2, false)]);
    rig.advance(2 * MINUTE);
    assert_eq!((rig.results(), inbox_kinds(&rig)), (vec!["active"], vec![]));
}

#[test]
fn github_is_asked_nothing_while_nothing_is_followed() {
    let mut rig = Rig::new();
    let task = rig.add_with("/a", |task| task.issue = Some(issue_url(3)));
    rig.complete(task);
    rig.advance(HOUR);
    assert_eq!(rig.remote.asked_at, []);

    watch_label(&mut rig);
    rig.call(EditAutomation { automation: "auto".into(), paused: Some(true), ..EditAutomation::default() });
    rig.advance(HOUR);
    assert_eq!(rig.remote.asked_at.len(), 1);
}
