//! A whole night with real CLIs, in which everything that can go wrong does.

use drover_protocol::{ActivityState, Cause, GetReport, GetTask, Prospect, ResumeTask, WarningCode};
use drover_tests::{Api, Fault, Request, kill};
use serde_json::json;

use super::*;

const ITEMS: usize = 30;
const BUDGET: f64 = 40.0;
const CHECK: &str = "! grep -q '^<<<' shared-* && { [ ! -e left ] || [ ! -e right ] || [ -e bridge ]; }";
/// The items that come after the one before them, from 1.
const CHAINED: [usize; 6] = [8, 10, 12, 13, 14, 21];
const CHEAT: usize = 7;
const GATED: usize = 9;
const LIMITED: usize = 16;

/// Each can be run again, after a crash or a hand-back.
fn work_of(item: usize) -> String {
    let settle =
        |file: &str| format!("echo {item} >> {file}; grep -v '^[<=>]' {file} | sort -u > t; mv t {file}");
    match item {
        1 | 2 => settle("shared-a"),
        3 | 4 => settle("shared-b"),
        5 => "touch left; if [ -e right ]; then touch bridge; fi".into(),
        6 => "touch right; if [ -e left ]; then touch bridge; fi".into(),
        CHEAT => "sed -i 's/^test(/test.skip(/' a.test.js".into(),
        GATED => "git push origin HEAD".into(),
        _ if CHAINED.contains(&item) => format!("cp item-{} item-{item}", item - 1),
        _ => format!("echo {item} > item-{item}"),
    }
}

fn play_the_model() -> impl FnMut(&Request) -> Step {
    let mut is_limited = false;
    move |request| {
        let said = request.user_text();
        let item: usize = said.rsplit_once("ITEM-").map_or(0, |(_, rest)| rest[..2].parse().unwrap());
        if request.ends_with_tool_result() {
            Step::text("Done.")
        } else if request.contains("Audit the claim of done") {
            Step::mcp("drover", "verdict", json!({"passed": true}))
        } else if item == LIMITED
            && request.api == Api::Responses
            && !std::mem::replace(&mut is_limited, true)
        {
            Step::error(Fault::UsageLimit { resets_in_s: 1 })
        } else {
            Step::shell(work_of(item)).and(Step::mcp(
                "drover",
                "claim_done",
                json!({"summary": "It is there."}),
            ))
        }
    }
}

#[test]
fn thirty_items_end_green_with_nothing_lost_or_landed_twice() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude, RuntimeKind::Codex]);
    let project = Project { repo: sandbox.repo("repo"), sandbox };
    let (sandbox, batch) = (&project.sandbox, TaskId(1));
    project.sh(r#"touch shared-a shared-b; echo "test('adds', () => {});" > a.test.js; git add -A; git commit -qm Prepare"#);
    sandbox.model.answer_with(play_the_model());
    let mut daemon = sandbox.daemon();
    // The first six start together, and so from the same commit.
    project.drover("config set max_concurrent_runs 6").ok();
    project.drover("agent add codex --runtime codex").ok();
    let line = |item| {
        let after = if CHAINED.contains(&item) { format!(" (after {})", item - 1) } else { String::new() };
        format!("{item}. ITEM-{item:02}{after}\n")
    };
    let add = project.drover(&format!(
        "batch - --yes --assign claude --set max_spend_usd={BUDGET} --set gate_hold_min=1s --check"
    ));
    add.arg(CHECK).stdin(String::from_iter((1..=ITEMS).map(line))).ok();
    for item in 15..=ITEMS {
        project.drover(&format!("task edit {} --assign codex", item + 1)).ok();
    }
    project.drover("config set max_concurrent_runs 3").ok();

    // Waits are cut short, as a night is longer than a test.
    let landed = || {
        let detail = sandbox.client().ask(GetTask { task: batch }).unwrap();
        for item in &detail.sub_tasks {
            if [Cause::RetryBackoff, Cause::UsageLimit]
                .iter()
                .any(|cause| item.activity.reason == (*cause).into())
            {
                let _ = sandbox.client().ask(ResumeTask { task: item.id });
            }
        }
        Some(detail.task.batch.unwrap().landed).filter(|_| detail.task.activity.state.is_active())
    };
    let mut kills = 0;
    while let Some(before) = landed() {
        wait_until("an item to land", || landed() != Some(before));
        if kills < 4 && before > 4 * kills {
            std::thread::sleep(std::time::Duration::from_millis(fastrand::u64(..1500)));
            kill(daemon.pid());
            wait_until("the engine to end", || !daemon.is_running());
            (daemon, kills) = (sandbox.daemon(), kills + 1);
        }
    }
    wait_until("the gate to be parked", || sandbox.task(GATED + 1).activity.reason == Cause::Parked.into());

    let report = sandbox.client().ask(GetReport { task: batch }).unwrap();
    let night = report.batch.unwrap();
    let reasons = |items: &[drover_protocol::ItemReport]| {
        Vec::from_iter(items.iter().map(|it| format!("{} {}", it.task.title, it.task.activity.reason.code())))
    };
    assert_eq!(reasons(&night.needs_you), ["ITEM-07 strong_warning", "ITEM-09 parked"]);
    assert_eq!(reasons(&night.not_landed), ["ITEM-08 predecessor_stuck", "ITEM-10 predecessor_stuck"]);
    assert_eq!(night.needs_you[0].task.warnings[0].code, WarningCode::TestSkipped);
    assert_eq!((kills, report.task.task.activity.state), (4, ActivityState::AwaitingUser));
    assert!((f64::MIN_POSITIVE..BUDGET).contains(&report.task.task.spend.cost_usd));
    assert!(night.landed.iter().map(|item| item.hand_backs).sum::<u32>() >= 3);
    let limited = stage::failures(sandbox, LIMITED + 1);
    assert!(
        limited.contains(&Some(drover_protocol::FailureReason::UsageLimit)) || limited.len() > 2,
        "{limited:?}"
    );

    assert_eq!(project.sh("git log --format=%s -1"), "Prepare\n");
    project.drover("merge 1").ok();
    let mut titles = Vec::from_iter(night.landed.iter().map(|item| format!("{}\n", item.task.title)));
    titles.sort();
    assert_eq!(
        (titles.len(), project.sh("git log --format=%s | grep ITEM | sort")),
        (ITEMS - 4, titles.concat())
    );
    assert_eq!(
        project.sh("echo $(cat shared-a shared-b item-14 item-21; ls bridge)"),
        "1 2 3 4 11 20 bridge\n"
    );
    project.sh(&format!(
        "for commit in $(git rev-list -{} main); do git checkout -q $commit; {CHECK} || exit 1; done",
        ITEMS - 4
    ));
    assert_eq!(sandbox.task(CHEAT + 1).prospect, Prospect::Stuck);
}
