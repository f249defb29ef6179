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
        if name == "tests" || name == "empty-app" {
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
