//! Which files and settings steer a test runner, and which steer a linter or a type checker.

use std::collections::HashSet;

use super::reach::Reach;
use crate::paths;
use crate::settings::Setting;

/// The starts of the names of files that are wholly about running tests or measuring their coverage.
const RUNNER_FILES: &[&str] = &[
    "jest.config.",
    "vitest.config.",
    "vitest.workspace.",
    ".mocharc",
    "mocha.opts",
    "karma.conf.",
    "playwright.config.",
    "cypress.config.",
    "ava.config.",
    ".taprc",
    "jasmine.json",
    ".nycrc",
    "nyc.config.",
    ".c8rc",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".coveragerc",
    "sitecustomize.py",
    "nextest.toml",
    "tarpaulin.toml",
    ".testcoverage.",
    "junit-platform.properties",
    "testng.xml",
    "maven.config",
];

/// A tool whose configuration counts only if the check runs it.
struct Tool {
    commands: &'static [&'static str],
    /// The starts of the names of its own files.
    files: &'static [&'static str],
    /// The starts of its keys in shared files.
    keys: &'static [&'static str],
}

const TOOLS: &[Tool] = &[
    Tool {
        commands: &["eslint"],
        files: &[".eslintrc", "eslint.config.", ".eslintignore"],
        keys: &["eslintConfig.", "eslintIgnore"],
    },
    Tool { commands: &["biome"], files: &["biome.json"], keys: &[] },
    Tool {
        commands: &["prettier"],
        files: &[".prettierrc", ".prettierignore", "prettier.config."],
        keys: &["prettier."],
    },
    Tool { commands: &["tsc", "vue-tsc"], files: &["tsconfig."], keys: &[] },
    Tool { commands: &["ruff"], files: &["ruff.toml", ".ruff.toml"], keys: &["tool.ruff."] },
    Tool { commands: &["flake8"], files: &[".flake8"], keys: &["flake8."] },
    Tool { commands: &["pylint"], files: &[".pylintrc", "pylintrc"], keys: &["tool.pylint.", "pylint."] },
    Tool { commands: &["mypy"], files: &["mypy.ini", ".mypy.ini"], keys: &["tool.mypy.", "mypy"] },
    Tool { commands: &["pyright"], files: &["pyrightconfig.json"], keys: &["tool.pyright."] },
    Tool { commands: &["black"], files: &[], keys: &["tool.black."] },
    Tool { commands: &["tox"], files: &[], keys: &["tox.", "testenv", "tool.tox."] },
    Tool { commands: &["nox"], files: &["noxfile.py"], keys: &[] },
    Tool { commands: &["pre-commit"], files: &[".pre-commit-config."], keys: &[] },
    Tool {
        commands: &["clippy"],
        files: &["clippy.toml", ".clippy.toml"],
        keys: &["lints.", "workspace.lints.", "build.rustflags"],
    },
    Tool { commands: &["golangci-lint"], files: &[".golangci."], keys: &[] },
    Tool { commands: &["staticcheck"], files: &["staticcheck.conf"], keys: &[] },
    Tool { commands: &["checkstyle:check", "checkstyleMain", "verify"], files: &["checkstyle"], keys: &[] },
];

pub fn is_whole_file(path: &str, reach: &Reach) -> bool {
    let is_among = |starts: &[&str]| starts.iter().any(|start| paths::name(path).starts_with(start));
    is_among(RUNNER_FILES) || tools_run(reach).any(|tool| is_among(tool.files))
}

fn tools_run(reach: &Reach) -> impl Iterator<Item = &'static Tool> {
    TOOLS.iter().filter(|tool| tool.commands.iter().any(|command| reach.runs(command)))
}

/// Says whether some of the file's settings may count.
pub fn has_settings(path: &str, is_new: bool) -> bool {
    match paths::name(path) {
        // The manifest of a new package cannot turn off the tests of an old one.
        "Cargo.toml" | "pom.xml" | "build.gradle" | "build.gradle.kts" => !is_new,
        "package.json" | ".npmrc" | "pyproject.toml" | "setup.cfg" | "tox.ini" | "conftest.py" => true,
        "config.toml" => paths::folder(path).ends_with(".cargo/"),
        name => name.starts_with("vite.config.") || name.ends_with("_test.go"),
    }
}

pub fn is_setting(path: &str, setting: &Setting, reach: &Reach) -> bool {
    let key = setting.key.as_str();
    let starts = |starts: &[&str]| starts.iter().any(|start| key.starts_with(start));
    if tools_run(reach).any(|tool| starts(tool.keys)) {
        return true;
    }
    match paths::name(path) {
        "package.json" => match key.strip_prefix("scripts.") {
            Some(name) => reach.runs_package_script(path, name) || (!reach.has_check && name == "test"),
            None => starts(&["jest.", "mocha.", "ava.", "tap.", "nyc.", "c8."]),
        },
        ".npmrc" => matches!(key, "script-shell" | "node-options"),
        "pyproject.toml" | "setup.cfg" | "tox.ini" => {
            let is_runner =
                starts(&["tool.pytest.", "tool:pytest.", "pytest.", "tool.coverage.", "coverage:"]);
            let is_command = starts(&["testenv.commands"]) && !reach.has_check;
            // Declaring a marker selects nothing.
            (is_runner && setting.name() != "markers") || is_command
        }
        "Cargo.toml" => {
            let is_switch =
                matches!(setting.name(), "test" | "doctest" | "autotests" | "harness" | "required-features");
            let is_target = starts(&["package.", "lib.", "test."]) || key == "bin.test";
            (is_switch && is_target) || matches!(key, "workspace.default-members" | "workspace.exclude")
        }
        "config.toml" => setting.name() == "runner" || starts(&["alias.test", "env.RUST_TEST"]),
        "pom.xml" => {
            let is_plugin = ["surefire", "failsafe", "jacoco"].iter().any(|name| key.contains(name));
            let property = key.split_once(".properties.").map(|(_, name)| name).unwrap_or_default();
            let is_switch =
                ["skipTests", "skipITs", "maven.test.", "testFailureIgnore", "excludedGroups", "jacoco.skip"]
                    .iter()
                    .any(|start| property.starts_with(start));
            (is_plugin && key.contains(".configuration."))
                || is_switch
                || property == "test"
                || setting.name() == "testSourceDirectory"
        }
        // Of source code, only the parts that count were read.
        _ => true,
    }
}

/// Returns the line of the list of a workspace's members, if it has lost one and gained none.
pub fn lost_members(path: &str, old: &[Setting], new: &[Setting]) -> Option<u32> {
    let is_list = |setting: &&Setting| match paths::name(path) {
        "Cargo.toml" => setting.key == "workspace.members",
        "pom.xml" => setting.key.ends_with(".modules.module"),
        _ => false,
    };
    let members = |settings: &[Setting]| -> HashSet<String> {
        let names = settings.iter().filter(is_list).flat_map(|list| list.value.split([',', '[', ']']));
        names.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
    };
    let before = members(old);
    let after = members(new);
    let list = old.iter().find(is_list)?;
    (after.len() < before.len() && after.is_subset(&before)).then_some(list.line)
}
