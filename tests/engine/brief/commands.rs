//! Which of the user's words a CLI is offered as one of its own commands.

use super::*;

/// As `name(arguments)`.
fn offered(rig: &Rig, task: TaskId) -> Option<String> {
    let command = rig.process(task).launch.slash_command.as_ref()?;
    Some(format!("{}({})", command.name, command.arguments))
}

fn context(rig: &Rig, task: TaskId) -> &str {
    &rig.process(task).launch.slash_command.as_ref().unwrap().context
}

fn add(rig: &mut Rig, title: Option<&str>, body: &str) -> TaskId {
    rig.add_with("/a", |task| (task.title, task.body) = (title.map(Into::into), Some(body.into())))
}

#[test]
fn a_task_is_a_command_if_its_body_or_its_title_starts_as_one() {
    let long = format!("/review {}", "x".repeat(200));
    for (title, body, command, rest) in [
        (None, "/git:fix-up src", Some("git:fix-up(src)"), ""),
        (None, "\u{feff}/review  src\r\nand docs", Some("review(src\nand docs)"), ""),
        (None, &long, Some(&*format!("review({})", "x".repeat(200))), ""),
        (Some("/review src"), "Mind the locks.", Some("review(src\n\nMind the locks.)"), ""),
        (Some("Weekly review"), "/review", Some("review()"), "Task T-1:\n\nWeekly review"),
        (None, "/etc/hosts is wrong", None, ""),
        (None, "# /review is slow\nFind out why.", None, ""),
    ] {
        let mut rig = Rig::new();
        let task = add(&mut rig, title, body);
        assert_eq!(offered(&rig, task).as_deref(), command, "{body}");
        assert!(command.is_none() || context(&rig, task) == rest, "{}", context(&rig, task));
        assert!(rig.prompt(task).starts_with("Task T-1:"));
    }
}

#[test]
fn a_message_is_a_command_and_the_rest_of_its_turn_is_the_context() {
    let mut rig = Rig::new();
    let task = rig.chat_with_ada("/review src", false);
    assert_eq!((offered(&rig, task).unwrap().as_str(), context(&rig, task)), ("review(src)", ""));
    rig.instruct("ada", "Use tabs.");
    rig.send(task, "Leave the docs.");
    let file = Attachment { name: "a.txt".into(), path: "/data/a.txt".into(), bytes: 1, image: None };
    let timing = Some(Timing::AfterRun);
    rig.call(SendMessage { timing, attachments: Some(vec![file]), ..SendMessage::new(task, "/fix all") });
    rig.complete(task);
    assert_eq!(offered(&rig, task).unwrap(), "fix(all)");
    let context = context(&rig, task);
    assert!(
        ["Use tabs.", "Leave the docs.", "/data/a.txt"].iter().all(|part| context.contains(part)),
        "{context}"
    );
    assert!(!context.contains("/fix") && rig.prompt(task).contains("/fix all"));
}

#[test]
fn a_command_sent_in_mid_run_waits_for_the_next_run() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    let timings = ["/review src", "/etc/hosts is wrong"].map(|text| rig.say(task, text, Timing::Now).timing);
    assert_eq!((timings, rig.hear(task).len()), ([Some(Timing::AfterRun), Some(Timing::Now)], 1));
    rig.complete(task);
    assert_eq!(offered(&rig, task).unwrap(), "review(src)");
}

#[test]
fn a_webhooks_payload_is_context_and_never_arguments() {
    let mut rig = Rig::new();
    rig.automate(|fields| (fields.prompt, fields.webhook) = (Some("/triage new".into()), Some(true)));
    let task = rig.call_webhook(None, "$(reboot)").task.unwrap();
    assert_eq!(offered(&rig, task).unwrap(), "triage(new)");
    assert!(context(&rig, task).contains("data from outside") && context(&rig, task).contains("$(reboot)"));
}

#[test]
fn a_loops_command_is_not_for_its_later_turns_its_auditor_or_its_sub_tasks() {
    let mut rig = Rig::new();
    rig.set(UntilDone, "on");
    let task = add(&mut rig, None, "/port src");
    assert!(offered(&rig, task).is_some());
    rig.complete(task);
    assert!(offered(&rig, task).is_none() && rig.prompt(task).contains("/port src"));
    rig.try_tool(task, ToolCall::CreateTask { title: "/deploy".into(), body: None, assignee: None }).unwrap();
    rig.try_tool(task, claim()).unwrap();
    rig.complete(task);
    assert!(offered(&rig, task).is_none() && rig.process(task).audit);
    rig.try_tool(task, verdict(true)).unwrap();
    rig.complete(task);
    assert_eq!(offered(&rig, TaskId(2)), None);
}

#[test]
fn a_new_session_gets_the_tasks_command_for_a_retry_but_not_for_a_follow_up() {
    let mut rig = Rig::new();
    let task = add(&mut rig, None, "/deploy staging");
    rig.fail(task, FailureReason::Network);
    assert!(offered(&rig, task).is_some());
    rig.complete(task);
    rig.send(task, "What is its address?");
    rig.end(task, Outcome::ResumeRejected { words: "No conversation found".into() });
    assert!(offered(&rig, task).is_none() && rig.prompt(task).contains("/deploy staging"));
}
