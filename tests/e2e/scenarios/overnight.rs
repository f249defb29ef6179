//! A night's work by the real Claude Code and the real Codex as a team, with all that can go wrong in it.

use std::fs;

use drover_protocol::{
    Cause,
    EvidenceKind::{Audit, Check},
    FailureReason, HOUR, Report, RuntimeKind, Status, Task,
};
use drover_tests::{Fault, Hold, Sandbox, Step, kill, wait_until};
use serde_json::{Value, json};

use crate::runs::stage::assert_has;

const CHECK: &str = "grep -x hello greeting.txt || { echo 'The greeting is misspelt.'; exit 1; }";

fn call(tool: &str, arguments: Value) -> Step {
    Step::mcp("drover", tool, arguments)
}

fn plan(done: bool) -> Step {
    call(
        "plan",
        json!({"items": [{"text": "Take notes", "done": true}, {"text": "Write the greeting", "done": done}]}),
    )
}

fn night(crash: &Hold) -> Vec<Step> {
    let steps = [
        plan(false),
        Step::text("The greeting goes in greeting.txt.").and(Step::shell("echo ALPHA > notes.txt")),
        Step::error(Fault::UsageLimit { resets_in_s: 5 * 3600 }),
        // Codex takes over.
        Step::shell("echo helo > greeting.txt")
            .header("x-codex-primary-used-percent", 35)
            .header("x-codex-primary-window-minutes", 300),
        call("claim_done", json!({"summary": "The greeting is written."})),
        Step::text("Claimed."),
        // The check has failed.
        Step::text("Never said.").held(crash),
        Step::shell("echo hello > greeting.txt"),
        plan(true),
        call("claim_done", json!({"summary": "The greeting is written, and now spelt right."})),
        Step::text("Claimed again."),
        // The audit.
        Step::shell("cat greeting.txt"),
        call("verdict", json!({"passed": true})),
        Step::text("Audited."),
    ];
    steps.map(|step| step.usage(4000, 1000, 0, 0)).into()
}

#[test]
fn a_team_gets_through_a_usage_limit_a_failed_check_and_a_crash() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude, RuntimeKind::Codex]);
    sandbox.unset_env("ANTHROPIC_API_KEY");
    sandbox.set_env("CLAUDE_CODE_OAUTH_TOKEN", "dummy-token");
    let (repo, crash, mut daemon) = (sandbox.repo("repo"), Hold::new(), sandbox.daemon());
    sandbox.model.push(night(&crash));
    sandbox.drover(["project", "add"]).arg(&repo).ok();
    // Both cost $2 for a million tokens in, and $10 for a million out.
    for (name, model) in [("claude", "claude-sonnet-5"), ("codex", "gpt-6.2-sol")] {
        sandbox.drover(["agent", "add", name, "--runtime", name, "--model", model]).ok();
    }
    sandbox.drover(["team", "add", "pair", "--members", "claude,codex"]).ok();
    let add = sandbox.drover(["task", "add", "Greet the world", "--assign", "pair", "--check", CHECK]);
    let task = add.cwd(&repo).json::<Task>().id;

    sandbox
        .wait_for_task(task, |task| sandbox.model.requests().len() >= 7 || !task.activity.state.is_active());
    let status = sandbox.drover(["status", "1"]).ok();
    assert_has(
        &status,
        &["Write the greeting (1 of 2 done)", "of $25.00", "Claude Code", "held until", "5 h: 100% used"],
    );
    kill(daemon.pid());
    wait_until("the engine to die", || !daemon.is_running());
    let _daemon = sandbox.daemon();
    let task = sandbox.settled(task);

    let (report, text) =
        (sandbox.drover(["report", "1"]).json::<Report>(), sandbox.drover(["report", "1"]).ok());
    assert_eq!(task.activity.reason, Cause::Verified.into());
    assert_eq!(fs::read_to_string(repo.join("greeting.txt")).unwrap(), "hello\n");
    assert_agents_were_told(&sandbox);
    assert_runs_and_totals(&sandbox, &report);
    assert_has(
        &text,
        &[
            "the audit by codex passed",
            "5 runs",
            "60,000 tokens",
            "$0.22",
            "WHAT HAPPENED",
            "claude starts",
            "Claude Code is at its usage limit",
            "codex takes over from claude",
            "codex claims done: “The greeting is written.”",
            "The check failed",
            "Attempt 1 by codex failed",
            "The check passed",
            "The audit by codex passed",
            "codex for claude",
            "✓ Write the greeting",
            "A greeting.txt",
            "A notes.txt",
            "2 files changed",
            "EVIDENCE",
            "│ hello",
            "now spelt right",
        ],
    );

    // The hold has outlasted the crash.
    let providers = sandbox.drover(["status"]).json::<Status>().providers;
    let [claude, codex] = &providers[..] else { panic!("{providers:#?}") };
    assert_eq!((claude.hold.as_ref().unwrap().until - task.created_at + HOUR / 2) / HOUR, 5);
    assert_eq!((&codex.hold, codex.windows[0].used_percent), (&None, 35.0));
    assert!(sandbox.run_processes().is_empty(), "{:#?}", sandbox.run_processes());
}

fn assert_agents_were_told(sandbox: &Sandbox) {
    let requests = sandbox.model.requests();
    assert_eq!((requests.len(), sandbox.model.steps_left()), (14, 0));

    let (hand_off, reopened, audit) = (&requests[3], &requests[7], &requests[11]);
    let note = [
        "Greet the world",
        "[ ] Write the greeting",
        "taking over from claude",
        "goes in greeting.txt",
        "notes.txt",
    ];
    assert_has(&hand_off.user_text(), &note);
    assert!(reopened.user_text().contains("The greeting is misspelt.\n[It exited with code 1.]"));
    assert!(audit.contains("now spelt right") && !audit.contains("echo helo"), "the audit has a new session");
}

fn assert_runs_and_totals(sandbox: &Sandbox, Report { task, runs, .. }: &Report) {
    let outline: Vec<_> =
        runs.iter().map(|run| (run.agent.as_str(), run.failure_reason, run.tokens.total())).collect();
    let expected = [
        ("claude", Some(FailureReason::UsageLimit), 10_000),
        ("codex", None, 15_000),
        ("codex", Some(FailureReason::RuntimeRecovery), 0),
        ("codex", None, 20_000),
        ("codex", None, 15_000),
    ];
    assert_eq!(outline, expected);
    let evidence: Vec<_> = task.evidence.iter().map(|it| (it.kind, it.passed)).collect();
    assert_eq!(evidence, [(Check, false), (Check, true), (Audit, true)]);
    assert_eq!(task.totals.tokens, sandbox.model.served());
    assert!((task.totals.spend.cost_usd - 12.0 * 0.018).abs() < 1e-6, "{:?}", task.totals);
}
