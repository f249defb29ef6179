//! A resumed session hears of a changed brief in its next message, and a loop's is reminded of what it may forget.

use super::*;

/// Whether the task's run resumes a session and brings the whole brief in its message.
#[track_caller]
fn is_briefed_again(rig: &Rig, task: TaskId) -> bool {
    let Launch { brief, prompt, resume, .. } = &rig.process(task).launch;
    assert!(resume.is_some());
    assert_eq!(prompt.contains(brief), prompt.contains("These replace"), "{prompt}");
    prompt.contains(brief)
}

#[test]
fn each_kind_of_change_is_sent_once() {
    type Change = fn(&mut Rig, TaskId);
    let changes: [(bool, Change, &str); 6] = [
        (false, |rig, task| drop(rig.call(KeepAsTask { task })), "finish the task"),
        (
            false,
            |rig, task| {
                rig.call(KeepAsTask { task });
                rig.set_on(task, UntilDone, "on");
                rig.set_on(task, CheckCommand, "make test");
            },
            "make test",
        ),
        (true, |rig, task| rig.set_on(task, ReadOnly, "off"), "Change files only when"),
        (false, |rig, _| rig.instruct("ada", "Use tabs."), "Use tabs."),
        (false, |rig, _| rig.set(SettingKey::GateMode, "auto"), "approvals off"),
        // A session from a release that kept no record of its brief.
        (false, |rig, _| rig.tamper("UPDATE runs SET told_brief = NULL"), "in a chat"),
    ];
    for (read_only, change, news) in changes {
        let mut rig = Rig::new();
        let task = rig.chat_with_ada("Hello", read_only);
        rig.complete(task);
        change(&mut rig, task);
        rig.send(task, "Go on");
        assert!(is_briefed_again(&rig, task) && rig.prompt(task).contains(news), "{news}");
        rig.send(task, "And on");
        rig.complete(task);
        assert!(!is_briefed_again(&rig, task), "{news}");
    }
}

#[test]
fn after_a_run_with_no_answer_the_session_is_briefed_again_even_if_the_change_is_undone() {
    for instructions in ["Use tabs.", ""] {
        let mut rig = Rig::new();
        let task = rig.add("/a");
        rig.complete(task);
        rig.instruct("ada", "Use tabs.");
        rig.send(task, "Go on");
        rig.come_up(task);
        rig.instruct("ada", instructions);
        rig.fail(task, FailureReason::Network);
        assert!(is_briefed_again(&rig, task));
    }
}

#[test]
fn a_loop_reminds_only_the_clis_that_can_lose_their_brief() {
    for (cli, is_reminded) in
        [("claude", false), ("codex", false), ("gemini", true), ("opencode", true), ("copilot", true)]
    {
        let mut rig = Rig::new();
        let task = rig.add_on(cli, &[(UntilDone, "on")]);
        rig.instruct(cli, "Use tabs.");
        rig.complete(task);
        assert!(is_briefed_again(&rig, task));
        rig.complete(task);
        assert!(!is_briefed_again(&rig, task));
        let prompt = rig.prompt(task);
        assert_eq!(
            ["Use tabs.", "Never weaken"].map(|words| prompt.contains(words)),
            [is_reminded; 2],
            "{cli}"
        );
    }
}

#[test]
fn a_loop_repeats_a_bounded_part_of_the_task_and_does_not_send_its_images_again() {
    let mut rig = Rig::new();
    let image = Attachment {
        name: "a.png".into(),
        path: "/data/a.png".into(),
        bytes: 1,
        image: Some("image/png".into()),
    };
    let task = rig.add_with("/a", |task| {
        (task.body, task.attachments) = (Some("Mind this. ".repeat(50_000)), Some(vec![image]));
        task.settings = Some([(UntilDone, "on".into())].into());
    });
    let size = |rig: &Rig| (rig.prompt(task).len() / 100_000, rig.process(task).launch.attachments.len());
    assert_eq!(size(&rig), (5, 1));
    rig.complete(task);
    assert_eq!(size(&rig), (0, 0));
    assert!(rig.prompt(task).contains("Mind this.") && rig.prompt(task).contains("/data/a.png"));
}
