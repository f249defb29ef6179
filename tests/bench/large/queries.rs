//! The queries that views make, with the arguments that cost the most.

use drover_protocol::Query;
use serde_json::{Value, json};

use super::fill::Landmarks;

/// Git, the disk or a CLI answers these, so their time does not go with the database's size.
const ABOUT_FILES: [&str; 11] = [
    "GetChanges",
    "GetDiffs",
    "GetFile",
    "PreviewRestore",
    "GetDiskUse",
    "SuggestCheck",
    "LookAtWork",
    "PreviewBatch",
    "ListModels",
    "ReadIssue",
    "ListIssues",
];

fn query(name: &str, mut arguments: Value) -> Value {
    arguments["type"] = json!(name);
    arguments
}

/// One finds nothing, and so rules out every passage. The other finds a part of a word, once.
pub fn in_transcript(run: &str) -> Vec<Value> {
    Vec::from(
        ["deadlock", "ark-199997"].map(|text| query("SearchTranscript", json!({"run": run, "text": text}))),
    )
}

/// Words that are nowhere, in one place, and in every title, every post or every transcript.
pub fn in_all_tasks() -> Vec<Value> {
    let texts = [
        "deadlock",
        "mark-199997",
        "T-5000",
        "failing checkout",
        "tests pass",
        "che",
        "round total",
        "\"is rounded\"",
    ];
    Vec::from(texts.map(|text| query("Search", json!({"text": text}))))
}

pub fn of_views(Landmarks { task, run, long_run, gate }: &Landmarks) -> Vec<Value> {
    let mut all = in_transcript(run);
    let mut add = |names: &str, arguments: Value| {
        all.extend(names.split(' ').map(|name| query(name, arguments.clone())))
    };
    add("GetStatus GetInbox ListProjects ListRuntimes ListAgents ListTeams ListSkills", json!({}));
    add(
        "GetNews GetSandbox ListTrials ListWakeups ListAutomations ListGates ListGateRules ListPrices",
        json!({}),
    );
    add("FindTask GetTask GetThread GetHistory GetReport ListRuns GetTimeline", json!({"task": task}));
    add("ListCheckpoints DraftPullRequest", json!({"task": task}));
    add("GetRecipients", json!({"task": task, "text": "@agent-1 look"}));
    add("GetDependents", json!({"of": {"kind": "agent", "name": "agent-1"}}));
    add("ReadBacklog", json!({"text": "- An item\n".repeat(200)}));
    add("GetRun", json!({"run": run}));
    add("GetGate", json!({"gate": gate}));
    add("GetAutomation", json!({"automation": "nightly"}));
    add("ListFirings", json!({"automation": "nightly", "limit": 100}));
    add("PreviewSchedule", json!({"cron": "0 9 * * mon-fri", "zone": "Europe/Berlin", "count": 5}));
    add("ListSettings", json!({"scope": {"kind": "task", "task": task}}));
    for before in [100_000, u32::MAX] {
        add("GetTranscript", json!({"run": long_run, "before": before, "limit": 250, "clip": 8192}));
    }
    for mut filter in [
        json!({}),
        json!({"offset": 9000}),
        json!({"statuses": ["done"]}),
        json!({"project": "project-3", "assignee": "agent-2"}),
        json!({"search": "checkout failing"}),
        json!({"search": "nowhere"}),
        json!({"statuses": ["backlog", "todo", "in_progress", "in_review", "blocked"]}),
        json!({"kind": "chat"}),
    ] {
        filter["limit"] = json!(100);
        add("ListTasks CountTasks", filter);
    }
    for by in ["agent", "model", "project", "day"] {
        for days in [Some(1), Some(30), Some(90), None] {
            add("GetUsage GetUsageOverTime", json!({"by": by, "days": days}));
        }
    }
    assert_complete(&[all.clone(), in_all_tasks()].concat());
    all
}

/// Serde lists the variants when it meets an unknown one.
fn assert_complete(timed: &[Value]) {
    let error = serde_json::from_value::<Query>(query("?", json!({}))).unwrap_err().to_string();
    let names: Vec<_> = error.split('`').skip(3).step_by(2).collect();
    assert!(names.contains(&"GetStatus"), "{error}");
    for name in names {
        assert!(
            ABOUT_FILES.contains(&name) || timed.iter().any(|query| query["type"] == name),
            "{name} is not timed"
        );
    }
}
