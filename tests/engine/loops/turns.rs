//! Whose turn it is, and what they are told.

use super::*;

#[test]
fn the_turn_goes_to_whoever_is_mentioned_and_else_to_the_leader() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[]);
    for (text, next) in [("Yours, @Bob.", "bob"), ("I, @bob, go on.", "ada"), ("See `@bob`.", "ada")] {
        rig.end_with(task, post(text, PostKind::Work));
        assert_eq!(rig.process(task).agent, next, "after {text}");
    }
}

#[test]
fn a_last_message_hands_over_too_and_overrules_an_earlier_post() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[]);
    rig.call(AddAgent { name: "cy".into(), runtime: "codex".into(), fields: AgentFields::default() });
    rig.call(EditTeam { team: "pair".into(), name: None, members: Some(members(&["ada", "bob", "cy"])) });
    rig.try_tool(task, post("Thanks, @bob.", PostKind::Work)).unwrap();
    rig.end(task, Outcome::Success { message: "Yours, @cy.".into() });
    assert_eq!(rig.process(task).agent, "cy");
}

#[test]
fn the_brief_stays_the_same_and_each_message_holds_the_task_and_what_is_new() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[CHECK]);
    let brief = rig.process(task).launch.brief.clone();
    assert!(brief.contains("make test") && brief.contains("bob"));
    rig.spend(task, 1.0);
    rig.end_with(task, post("Yours, @bob.", PostKind::Work));
    rig.advance(MINUTE);
    rig.end_with(task, post("Reviewed.", PostKind::Work));
    assert_eq!(rig.process(task).launch.brief, brief);
    let prompt = rig.prompt(task);
    assert!(
        prompt.contains("[bob] Reviewed.") && !prompt.contains("Yours") && prompt.contains("Fix the tests")
    );
    rig.end_with(task, work());
    assert_eq!(rig.process(task).launch.brief, brief);
    assert!(!rig.prompt(task).contains("Reviewed."));
}

#[test]
fn a_new_thread_forgets_all_but_the_spend() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[(MaxIterations, "1")]);
    rig.spend(task, 2.0);
    assert_eq!(rig.refusal(NewThread { task }).code, ProblemCode::Refused);
    rig.end_with(task, work());
    rig.call(NewThread { task });
    let thread = rig.ask(GetThread { task });
    assert!(!thread.is_empty() && thread.iter().all(|post| post.archived));
    rig.assert_resumes(task);
    assert_eq!((rig.resumes(task), rig.task(task).iteration), (None, 1));
    assert!(rig.prompt(task).contains("Fix the tests") && !rig.prompt(task).contains("One more step."));
    assert_eq!(money(rig.task(task).spend), "$2.00");
}
