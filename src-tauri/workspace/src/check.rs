//! Guesses how a project runs its tests, and installs what they need.

use std::{fs, path::Path};

use serde_json::Value;

/// A file at the top of the project, and the command that goes with it.
const BY_FILE: [(&str, &str); 9] = [
    ("Cargo.toml", "cargo test"),
    ("go.mod", "go test ./..."),
    ("gradlew", "./gradlew test"),
    ("pom.xml", "mvn test"),
    ("mix.exs", "mix test"),
    ("Package.swift", "swift test"),
    (".rspec", "bundle exec rspec"),
    ("pytest.ini", "pytest"),
    ("tox.ini", "tox"),
];

const RUNNERS: [(&str, &str); 3] =
    [("pnpm-lock.yaml", "pnpm test"), ("yarn.lock", "yarn test"), ("bun.lock", "bun run test")];

/// A lock file, and the command that installs exactly what it lists. Cargo, Go and the like fetch as they build.
const INSTALLERS: [(&str, &str); 8] = [
    ("pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm ci"),
    ("uv.lock", "uv sync --frozen"),
    ("poetry.lock", "poetry install"),
    ("Gemfile.lock", "bundle install"),
    ("composer.lock", "composer install"),
];

/// Says whether a set-up command is likely to install what this file lists.
pub(crate) fn lists_dependencies(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    ["package.json", "pyproject.toml", "setup.py", "setup.cfg", "Gemfile", "composer.json", "go.mod"]
        .contains(&name)
        || name.ends_with(".lock")
        || INSTALLERS.iter().any(|(file, _)| *file == name)
        || name.starts_with("requirements") && name.ends_with(".txt")
}

pub fn suggest_set_up(project: &Path) -> Option<&'static str> {
    INSTALLERS.iter().find(|(file, _)| project.join(file).is_file()).map(|(_, command)| *command)
}

pub fn suggest_check(project: &Path) -> Option<&'static str> {
    let text = |name| {
        Some(project.join(name))
            .filter(|path| path.is_file())
            .and_then(|path| fs::read_to_string(path).ok())
            .unwrap_or_default()
    };
    let first = |table: &[(&str, &'static str)]| {
        table.iter().find(|(file, _)| project.join(file).exists()).map(|it| it.1)
    };
    let makefile = text("Makefile");
    let target = |(rule, command)| makefile.lines().any(|line| line.starts_with(rule)).then_some(command);
    let package: Value = serde_json::from_str(&text("package.json")).unwrap_or_default();
    // `npm init` writes a test script that only fails.
    let script = package["scripts"]["test"].as_str().filter(|script| !script.contains("no test specified"));
    let pytest = if project.join("uv.lock").exists() { "uv run pytest" } else { "pytest" };
    [("test:", "make test"), ("check:", "make check")]
        .into_iter()
        .find_map(target)
        .or_else(|| script.map(|_| first(&RUNNERS).unwrap_or("npm test")))
        .or_else(|| text("pyproject.toml").contains("pytest").then_some(pytest))
        .or_else(|| first(&BY_FILE))
}

#[test]
fn the_projects_own_entry_point_comes_before_its_languages() {
    let package = ("package.json", r#"{"scripts": {"test": "vitest"}}"#);
    for (files, expected) in [
        (&[("Makefile", "all:\r\ntest: all\r\n"), package][..], Some("make test")),
        (&[("Makefile", "tests.o:\n"), ("Cargo.toml", "")], Some("cargo test")),
        (&[package], Some("npm test")),
        (&[package, ("pnpm-lock.yaml", "")], Some("pnpm test")),
        (&[("package.json", r#"{"scripts": {"test": "echo \"Error: no test specified\""}}"#)], None),
        (
            &[("package.json", "{"), ("pyproject.toml", "[tool.pytest]"), ("uv.lock", "")],
            Some("uv run pytest"),
        ),
        (&[], None),
    ] {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        assert_eq!(suggest_check(folder.path()), expected, "{files:?}");
    }
}
