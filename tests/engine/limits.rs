//! Input at and past its limits.

use drover_protocol::limits::{MIB, TRANSCRIPT_BYTES};

use crate::rig::*;

#[test]
fn text_over_a_limit_is_refused_by_name_and_changes_nothing() {
    let mut rig = Rig::new();
    let (task, draft) = (rig.add("/a"), rig.draft("/a"));
    let (title, text) = (Some("é".repeat(501)), "a".repeat(MIB + 1));
    let edit = |title, body| EditTask { task, fields: TaskFields { title, body, ..TaskFields::default() } };
    let before = rig.ask(GetReport { task });
    for (problem, limit) in [
        (rig.refusal(AddTask { title: title.clone(), ..draft.clone() }), "500"),
        (rig.refusal(AddTask { body: Some(text.clone()), ..draft }), "1 MiB"),
        (rig.refusal(edit(title, Some("New".into()))), "500"),
        (rig.refusal(edit(Some("New".into()), Some(text.clone()))), "1 MiB"),
        (rig.refusal(SendMessage::new(task, text)), "1 MiB"),
    ] {
        assert_eq!(problem.code, ProblemCode::TooLarge);
        assert!(problem.message.contains(limit), "{problem}");
    }
    assert_eq!(rig.refusal(SendMessage::new(task, " \r\n")).code, ProblemCode::Invalid);
    assert_eq!((rig.ask(GetReport { task }), rig.ask(ListTasks::default()).len()), (before, 1));
}

#[test]
fn text_at_the_limit_reaches_the_agent_whole_and_never_as_a_command() {
    let mut rig = Rig::new();
    let (title, text) = (format!("-{}", "é".repeat(499)), format!("/etc{}", "a".repeat(MIB - 4)));
    let task = rig.add_with("/a", |task| (task.title, task.body) = (Some(title.clone()), Some(text.clone())));
    assert!(rig.prompt(task).contains(&title) && rig.prompt(task).contains(&text));
    rig.complete(task);
    rig.send(task, &text);
    assert!(rig.prompt(task).contains(&text));
    assert!(rig.launched.iter().all(|process| process.launch.prompt.starts_with(char::is_alphabetic)));
}

#[test]
fn a_transcript_past_its_limit_stops_the_run() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.tamper(&format!("UPDATE runs SET event_bytes = {TRANSCRIPT_BYTES} - 1000"));
    rig.write(task, "Within the limit.");
    assert!(!rig.process(task).told_to_stop);
    rig.write(task, &"a".repeat(1000));
    rig.wind_down();
    assert_eq!(rig.states(task), ["failed: agent_error.bad_output"]);
}

#[test]
fn a_huge_result_or_error_is_cut_between_characters() {
    let mut rig = Rig::new();
    let [completes, fails] = ["/a", "/b"].map(|folder| rig.add(folder));
    let huge = "€".repeat(MIB / 2);
    rig.end(completes, Outcome::Success { message: huge.clone() });
    rig.end(fails, Outcome::Failed(Failure::new(FailureReason::Unknown, huge)));
    let result = rig.ask(GetReport { task: completes }).result.unwrap();
    assert!(result.len() < MIB + 100 && result.contains("Cut at 1 MiB"));
    assert!(
        rig.last(fails).error.unwrap().len() < 10_000 && rig.activity(fails).message.chars().count() < 400
    );
}
