//! The queries that views make, with the arguments that cost the most.

use drover_protocol::Query;
use serde_json::{Value, json};

use super::fill::Landmarks;

/// Git and the disk answer these, so their time goes with a folder's size and not the database's.
const ABOUT_FILES: [&str; 5] = ["GetChanges", "GetDiffs", "PreviewRestore", "GetDiskUse", "SuggestCheck"];

fn query(name: &str, mut arguments: Value) -> Value {
    arguments["type"] = json!(name);
    arguments
}

/// It finds nothing, so it reads everything.
pub fn search(run: &str) -> Value {
    query("SearchTranscript", json!({"run": run, "text": "deadlock"}))
}

pub fn of_views(Landmarks { task, run, long_run, gate }: &Landmarks) -> Vec<Value> {
    let mut all = vec![search(run)];
    let mut add = |names: &str, arguments: Value| {
        all.extend(names.split(' ').map(|name| query(name, arguments.clone())))
    };
    add("GetStatus GetInbox ListProjects ListRuntimes ListAgents ListTeams ListSkills", json!({}));
    add("ListWakeups ListAutomations ListGates ListGateRules ListPrices", json!({}));
    add("GetTask GetThread GetHistory GetReport ListRuns GetTimeline", json!({"task": task}));
    add("ListCheckpoints DraftPullRequest", json!({"task": task}));
    add("GetRecipients", json!({"task": task, "text": "@agent-1 look"}));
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
        json!({"kind": "chat"}),
    ] {
        filter["limit"] = json!(100);
        add("ListTasks CountTasks", filter);
    }
    // The choice of a task to wait for has no pages.
    add("ListTasks", json!({"statuses": ["backlog", "todo", "in_progress", "in_review", "blocked"]}));
    for by in ["agent", "model", "project", "day"] {
        for days in [Some(1), Some(30), Some(90), None] {
            add("GetUsage GetUsageOverTime", json!({"by": by, "days": days}));
        }
    }
    assert_complete(&all);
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
