//! Trying a runtime out with one tiny task.

use crate::rig::*;

const SUM: &str = "expr 1200 + 34 | tee sum.txt";
const GATED: &str = "mkdir approved";

fn start(rig: &mut Rig) -> TaskId {
    rig.call(TryRuntime { runtime: "Claude Code".into() }).task
}

/// Runs a command as a CLI does. Returns its request.
fn run(rig: &mut Rig, task: TaskId, text: &str, output: &str) -> String {
    let request = rig.try_to(task, text);
    rig.call_tool(task, &request, text);
    let is_error = rig.allowed(&request) != Some(true);
    rig.print(task, Entry::ToolResult { id: request.clone(), output: output.into(), is_error });
    request
}

pub fn follow_the_prompt(rig: &mut Rig, task: TaskId) {
    assert!([SUM, GATED].iter().all(|command| rig.prompt(task).contains(command)));
    rig.answer(task);
    run(rig, task, SUM, "1234\n");
    run(rig, task, GATED, "");
    rig.try_tool(task, ToolCall::Post { text: "Hello".into(), kind: None }).unwrap();
    rig.complete(task);
}

fn result(rig: &Rig) -> Trial {
    rig.ask(ListTrials {}).remove(0)
}

fn worked(rig: &Rig) -> Vec<bool> {
    result(rig).findings.iter().map(|finding| finding.worked).collect()
}

#[track_caller]
fn assert_left_nothing(rig: &Rig, task: TaskId) {
    assert!(rig.try_ask(GetTask { task }).is_err() && !rig.has_folder(format!("/data/scratch/{task}")));
    assert!(rig.inbox().is_empty() && rig.ask(GetStatus {}).tasks.is_empty() && !rig.has_active_work());
    assert_eq!(Vec::from_iter(rig.ask(ListAgents {}).into_iter().map(|agent| agent.name)), ["ada", "bob"]);
}

#[test]
fn it_passes_whatever_the_users_settings_and_leaves_only_its_cost() {
    let mut rig = Rig::new();
    let env = Some([("ANTHROPIC_API_KEY".to_owned(), Some("key".to_owned()))].into());
    let fields = AgentFields { env, model: Some("haiku".into()), ..AgentFields::default() };
    rig.call(EditAgent { agent: "ada".into(), fields, ..EditAgent::default() });
    for (key, value) in [(SettingKey::GateMode, "strict"), (SettingKey::UntilDone, "on")] {
        rig.set(key, value);
    }
    rig.call(AddGateRule { effect: RuleEffect::Ask, pattern: "expr".into(), project: None });
    let task = start(&mut rig);
    let launch = rig.process(task).launch.clone();
    assert!(launch.sandbox.is_some() && launch.env.contains_key("ANTHROPIC_API_KEY"));
    assert_eq!((start(&mut rig), launch.model.as_deref()), (task, Some("haiku")));
    assert!(rig.ask(ListTasks::default()).is_empty());

    follow_the_prompt(&mut rig, task);
    assert!(rig.resumes(task).is_some());
    rig.report(task, &[("haiku", 1000, Some(0.02))], false);
    rig.complete(task);

    assert_eq!((result(&rig).state, worked(&rig)), (TrialState::Passed, vec![true; 4]));
    assert_eq!((result(&rig).spend.cost_usd, rig.ask(GetStatus {}).spend_today.cost_usd), (0.02, 0.02));
    assert_eq!(rig.let_outside.len(), 1);
    assert_left_nothing(&rig, task);
}

#[test]
fn the_agents_word_counts_for_nothing() {
    let mut rig = Rig::new();
    let task = start(&mut rig);
    rig.write(task, "I ran both commands and got 1234.");
    rig.complete(task);
    rig.complete(task);
    assert_eq!((result(&rig).state, worked(&rig)), (TrialState::Failed, vec![false, false, false, true]));
    assert!(result(&rig).findings[2].cause.as_ref().unwrap().contains("never loaded"));
    assert_left_nothing(&rig, task);
}

#[test]
fn drover_approves_only_the_trials_own_action() {
    let mut rig = Rig::new();
    rig.set(SettingKey::GateMode, "auto");
    let task = start(&mut rig);
    rig.answer(task);
    for text in [PUSH, "mkdir approved && git push", "mkdir approved /etc/more"] {
        let request = run(&mut rig, task, text, "");
        assert_eq!(rig.allowed(&request), Some(false), "{text}");
    }
    let elsewhere = rig.request(task, Action::Command { command: GATED.into(), cwd: Some("/etc".into()) });
    assert_eq!((rig.allowed(&elsewhere), rig.inbox()), (Some(false), vec![]));
    let sub_task = ToolCall::CreateTask { title: "More".into(), body: None, assignee: None };
    assert!(rig.try_tool(task, sub_task).is_err());
}

#[test]
fn a_failure_ends_it_with_the_cause_and_no_retry_and_it_can_be_tried_again() {
    let mut rig = Rig::new();
    for reason in [FailureReason::Auth, FailureReason::Network] {
        let task = start(&mut rig);
        rig.fail(task, reason);
        assert_eq!((worked(&rig), rig.working()), (vec![false; 4], vec![]));
        assert!(result(&rig).problem.unwrap().message.contains("the CLI's words"));
        assert_left_nothing(&rig, task);
    }
    assert_eq!((rig.launched.len(), rig.ask(ListTrials {}).len()), (2, 1));
}

#[test]
fn a_session_that_cannot_be_resumed_fails_that_step_alone() {
    let mut rig = Rig::new();
    let task = start(&mut rig);
    follow_the_prompt(&mut rig, task);
    rig.end(task, Outcome::ResumeRejected { words: "No such session".into() });
    rig.complete(task);
    assert_eq!(worked(&rig), [true, true, true, false]);
}

#[test]
fn it_ends_when_it_is_cut_off_or_would_have_to_wait() {
    type End = fn(&mut Rig, TaskId);
    let ends: [(&str, End); 4] = [
        ("You stopped", |rig, task| drop(rig.call(StopTask { task }))),
        ("deleted", |rig, task| drop(rig.call(DeleteTask { task }))),
        ("spend cap", |rig, task| rig.report(task, &[("opus", 1, Some(5.0))], false)),
        ("stopped unexpectedly", |rig, _| {
            rig.crash();
            rig.start_after(HOUR);
        }),
    ];
    for (words, end) in ends {
        let mut rig = Rig::new();
        let task = start(&mut rig);
        rig.answer(task);
        end(&mut rig, task);
        rig.wind_down();
        assert!(result(&rig).problem.unwrap().message.contains(words), "{:?}", result(&rig));
        assert_left_nothing(&rig, task);
    }

    let mut rig = Rig::new();
    rig.break_sandbox();
    rig.call(ProbeRuntimes {});
    let trial = rig.call(TryRuntime { runtime: "codex".into() });
    assert!(trial.problem.unwrap().message.contains("bubblewrap is missing.") && rig.launched.is_empty());
}
