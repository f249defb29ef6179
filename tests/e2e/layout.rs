//! Dependencies point one way.

use std::{collections::BTreeSet, fs, process::Command};

use drover_tests::{Cmd, binary, workspace_root};
use serde_json::Value;

/// What each crate may use, besides `protocol`. The root package holds both binaries.
const EDGES: &[(&str, &[&str])] = &[
    ("desktop", &["cli", "service"]),
    ("cli", &["service"]),
    ("service", &["engine", "agents", "workspace", "policy", "sandbox", "warnings", "os"]),
    ("engine", &["store", "rules", "model", "policy"]),
    ("agents", &["sandbox", "os"]),
    ("sandbox", &["os"]),
    ("workspace", &["os"]),
    ("os", &[]),
    ("warnings", &[]),
    ("store", &["model"]),
    ("rules", &["model", "policy"]),
    ("model", &[]),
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

/// The text of each source file of a crate, by its path under `src`.
fn sources_of(name: &str) -> Vec<(String, String)> {
    let root = workspace_root().join("src-tauri").join(name).join("src");
    let (mut folders, mut sources) = (vec![root.clone()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                let name = path.strip_prefix(&root).unwrap().to_string_lossy().into_owned();
                sources.push((name, fs::read_to_string(path).unwrap()));
            }
        }
    }
    sources
}

/// Lists the first segment of every path that follows `crate::`, also inside braces.
fn modules_used(source: &str) -> Vec<String> {
    let word =
        |text: &str| text.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let mut used = Vec::new();
    for rest in source.split("crate::").skip(1) {
        if !rest.starts_with('{') {
            used.push(word(rest));
            continue;
        }
        let mut depth = 0;
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            if depth == 0 {
                break;
            }
            if depth == 1 && matches!(c, '{' | ',') {
                used.push(word(&rest[at + 1..]));
            }
        }
    }
    used
}

#[test]
fn each_layer_of_the_engine_uses_only_the_layers_below_it() {
    let sources = sources_of("engine");
    let (_, lib) = sources.iter().find(|(name, _)| name == "lib.rs").unwrap();
    let layers = Vec::from_iter(lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')));
    assert_eq!(layers[0], "io");
    let height = |module: &str| layers.iter().position(|layer| *layer == module);
    for (name, source) in sources.iter().filter(|(name, _)| name != "lib.rs") {
        let own = height(name.split(['/', '.']).next().unwrap());
        for used in modules_used(source) {
            assert!(height(&used) <= own, "{name} must not use {used}");
        }
    }
}

#[test]
fn a_runs_phase_and_a_tasks_standing_each_have_one_writer() {
    let sources = sources_of("engine");
    for (call, writer) in [(".set_phase(", "records/phase.rs"), (".set_standing(", "reconcile.rs")] {
        let callers = sources.iter().filter(|(_, source)| source.contains(call));
        assert_eq!(Vec::from_iter(callers.map(|(name, _)| name.as_str())), [writer]);
    }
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
const NOT_IN_THE_WINDOW: [(&str, &str); 5] = [
    ("AttachSkill", "EditAgent sets an agent's skills"),
    ("TakeOver", "it opens a terminal that runs `drover takeover`"),
    ("Shutdown", "Quit"),
    ("ListWakeups", "GetTask has a task's wake-ups"),
    ("ListGates", "GetInbox has them"),
];
const NOT_IN_THE_COMMAND: [(&str, &str); 7] = [
    ("AddDefaultAgents", "a runtime's name makes its agent"),
    ("GetFile", "`diff -U` and `open`"),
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
                "--exclude=*.test.ts*",
                "--exclude-dir=testing",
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

/// A command line belongs in a problem's `command`, which only the terminal shows.
#[test]
fn no_text_that_the_window_shows_names_a_command() {
    for (name, source) in ["engine", "rules", "workspace", "agents"].into_iter().flat_map(sources_of) {
        let product = source.split("#[cfg(test)]").next().unwrap();
        let lines = product.lines().filter(|line| !line.trim_start().starts_with("//"));
        let named = Vec::from_iter(lines.filter(|line| line.contains("`drover ")));
        assert!(named.is_empty() || name.contains("tests"), "{name}: {named:?}");
    }
}
