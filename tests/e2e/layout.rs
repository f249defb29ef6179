//! Dependencies point one way.

use std::{collections::BTreeSet, process::Command};

use drover_tests::{Cmd, binary, workspace_root};
use serde_json::Value;

/// What each crate may use, besides `protocol`. The root package holds both binaries.
const EDGES: &[(&str, &[&str])] = &[
    ("desktop", &["cli", "service"]),
    ("cli", &["service"]),
    ("service", &["engine", "agents", "workspace", "policy"]),
    ("engine", &["store", "rules", "policy"]),
    ("agents", &[]),
    ("workspace", &[]),
    ("store", &[]),
    ("rules", &["policy"]),
    ("policy", &[]),
    ("protocol", &[]),
];

fn cargo(args: &str) -> Cmd {
    Cmd::from(Command::new(env!("CARGO"))).args(args.split(' ')).arg("--frozen").cwd(workspace_root())
}

/// Every crate that goes into a package, however indirectly.
fn built_from(package: &str) -> BTreeSet<String> {
    let tree = cargo(&format!("tree --edges normal --prefix none --package {package}")).ok();
    let names: BTreeSet<_> =
        tree.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect();
    assert!(names.contains("serde"), "{tree}");
    names
}

#[test]
fn each_crate_uses_only_the_crates_below_it() {
    let metadata: Value = cargo("metadata --no-deps --format-version 1").output().exited(0).json();
    let own_name = |item: &Value| item["name"].as_str().unwrap().strip_prefix("drover-").map(str::to_owned);
    for package in metadata["packages"].as_array().unwrap() {
        let name = own_name(package).unwrap();
        if name.ends_with("tests") || name == "empty-app" {
            continue;
        }
        let Some((_, allowed)) = EDGES.iter().find(|(known, _)| *known == name) else {
            panic!("give {name} its place in EDGES")
        };
        for used in package["dependencies"].as_array().unwrap().iter().filter_map(own_name) {
            assert!(used == "protocol" || allowed.contains(&used.as_str()), "{name} must not use {used}");
        }
    }
}

#[test]
fn the_engine_knows_no_async_runtime_process_or_socket() {
    let engine = built_from("drover-engine");
    for outside in ["tokio", "nix", "sysinfo", "interprocess"] {
        assert!(!engine.contains(outside), "the engine must not use {outside}");
    }
    assert!(!built_from("drover-rules").contains("rusqlite"));
}

#[test]
fn only_the_app_knows_tauri_and_loads_webkit() {
    let knows_tauri = |package| built_from(package).iter().any(|name| name.starts_with("tauri"));
    let packages = ["drover-desktop", "drover-desktop --no-default-features", "drover-tests"];
    assert_eq!(packages.map(knows_tauri), [true, false, false]);

    let loads_webkit = |name| Cmd::from(Command::new("ldd")).arg(binary(name)).ok().contains("webkit");
    assert_eq!(["drover-desktop", "drover"].map(loads_webkit), [true, false]);
}

/// The requests that one side has no need of, with what it has instead.
const NOT_IN_THE_WINDOW: [(&str, &str); 6] = [
    ("AttachSkill", "EditAgent sets an agent's skills"),
    ("TakeOver", "it opens a terminal that runs `drover takeover`"),
    ("Shutdown", "Quit"),
    ("GetReport", "the task's page"),
    ("ListWakeups", "GetTask has a task's wake-ups"),
    ("ListGates", "GetInbox has them"),
];
const NOT_IN_THE_COMMAND: [(&str, &str); 6] = [
    ("AddDefaultAgents", "a runtime's name makes its agent"),
    ("CountTasks", "`task list` prints them all"),
    ("GetUsageOverTime", "`usage --by day`"),
    ("GetRecipients", "it fills in a form"),
    ("DraftPullRequest", "it fills in a form"),
    ("SuggestCheck", "it fills in a form"),
];

#[test]
fn the_window_and_the_command_each_use_the_whole_api() {
    let api = std::fs::read_to_string(workspace_root().join("src-tauri/protocol/src/api.rs")).unwrap();
    let is_name = |name: &&str| !name.is_empty() && name.chars().all(char::is_alphabetic);
    let requests: Vec<_> =
        api.lines().filter_map(|line| Some(line.split_once(" => ")?.0.trim())).filter(is_name).collect();
    let unused_in = |folder: &str, quote: &str| -> BTreeSet<&str> {
        let grep = |request: &str| {
            let mut grep = Command::new("grep");
            grep.args([
                "-rqw",
                "--exclude=generated.ts",
                "--exclude=*.test.ts",
                &format!("{quote}{request}{quote}"),
                folder,
            ]);
            grep.current_dir(workspace_root()).status().unwrap().success()
        };
        requests.iter().copied().filter(|request| !grep(request)).collect()
    };
    assert_eq!(unused_in("ui/src", "\""), NOT_IN_THE_WINDOW.map(|(request, _)| request).into());
    assert_eq!(unused_in("src-tauri/cli/src", ""), NOT_IN_THE_COMMAND.map(|(request, _)| request).into());
}
