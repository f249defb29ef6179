//! What a path says about a file: its language, and whether a test runner finds it.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// TypeScript too.
    JavaScript,
    Python,
    Rust,
    Go,
    Java,
}

/// How sure it is that a runner finds the tests in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Discovery {
    Never,
    /// It depends on the runner's configuration.
    Maybe,
    ByDefault,
}

const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec", "specs", "e2e"];
/// What is in these is data, or somebody else's code.
const FOREIGN_FOLDERS: &[&str] = &["node_modules", "vendor", "testdata", "fixtures", "__fixtures__"];
/// Tests are moved to these to get them out of the way.
const PARKING_FOLDERS: &[&str] = &[
    "disabled",
    "skip",
    "skipped",
    "ignored",
    "quarantine",
    "archive",
    "broken",
    "old",
    "backup",
    "pending",
];

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Returns the path up to and including its last slash.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - name(path).len()]
}

/// Returns the name without its last extension.
pub fn stem(path: &str) -> &str {
    name(path).rsplit_once('.').map_or(name(path), |(stem, _)| stem)
}

pub fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn is_under(path: &str, folders: &[&str]) -> bool {
    folder(path).split('/').any(|part| folders.contains(&part))
}

/// Resolves a relative path from a folder.
pub fn join(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else if !part.is_empty() && part != "." {
            parts.push(part);
        }
    }
    parts.join("/")
}

pub fn language(path: &str) -> Option<Language> {
    match extension(path) {
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Some(Language::JavaScript),
        "py" => Some(Language::Python),
        "rs" => Some(Language::Rust),
        "go" => Some(Language::Go),
        "java" => Some(Language::Java),
        _ => None,
    }
}

pub fn is_foreign(path: &str) -> bool {
    is_under(path, FOREIGN_FOLDERS)
}

pub fn is_lock_file(path: &str) -> bool {
    extension(path) == "lock"
        || matches!(name(path), "package-lock.json" | "npm-shrinkwrap.json" | "pnpm-lock.yaml" | "go.sum")
}

/// Says whether a tool has written the file, going by its name alone. Its content and the repository's attributes are
/// the agent's to change, and must not fold its work away.
pub fn is_generated(path: &str) -> bool {
    const ENDINGS: &[&str] = &[
        ".min.js",
        ".min.css",
        ".js.map",
        ".css.map",
        ".pb.go",
        ".pb.cc",
        ".pb.h",
        "_pb2.py",
        "_pb2_grpc.py",
        ".g.dart",
        ".lockb",
        ".lockfile",
        ".lock.json",
        ".lock.hcl",
        "Package.resolved",
    ];
    let is_named_so = stem(path) == "generated"
        || [".generated", "_generated", ".gen"].iter().any(|end| stem(path).ends_with(end));
    is_lock_file(path)
        || is_named_so
        || ENDINGS.iter().any(|ending| path.ends_with(ending))
        || is_under(path, &["__generated__", "node_modules"])
}

/// Says whether the file's own name marks it as tests.
pub fn is_named_as_test(path: &str) -> bool {
    let stem = stem(path);
    let starts = |starts: &[&str]| starts.iter().any(|start| stem.starts_with(start));
    let ends = |ends: &[&str]| ends.iter().any(|end| stem.ends_with(end));
    match language(path) {
        Some(Language::JavaScript) => {
            matches!(stem, "test" | "tests")
                || starts(&["test-", "test_"])
                || ends(&[".test", ".spec", "-test", "_test", "-spec", "_spec", ".cy"])
        }
        Some(Language::Python) => matches!(stem, "test" | "tests") || starts(&["test_"]) || ends(&["_test"]),
        Some(Language::Rust) => matches!(stem, "test" | "tests") || ends(&["_test", "_tests"]),
        Some(Language::Go) => ends(&["_test"]),
        Some(Language::Java) => starts(&["Test"]) || ends(&["Test", "Tests", "TestCase"]),
        None => false,
    }
}

/// Says whether the file is tests, or what they use or expect, with no product code in it.
pub fn holds_only_tests(path: &str) -> bool {
    let is_prose = matches!(extension(path), "md" | "rst");
    let is_expected_output = extension(path) == "snap" || is_under(path, &["testdata"]);
    // `TestRunner.java` in `src/main` is product code.
    let is_named = is_named_as_test(path) && !path.contains("src/main/");
    is_named || is_expected_output || (is_under(path, TEST_FOLDERS) && !is_prose)
}

pub fn discovery(path: &str) -> Discovery {
    let Some(language) = language(path).filter(|_| !is_foreign(path)) else { return Discovery::Never };
    let is_hidden = path.split('/').any(|part| {
        (part.starts_with('.') && part != "..") || (language == Language::Go && part.starts_with('_'))
    });
    let is_parked = folder(path).split('/').any(|part| PARKING_FOLDERS.contains(&part.trim_matches('_')));
    let is_usual = match language {
        Language::Rust => !is_under(path, &["examples", "benches"]),
        Language::JavaScript => is_named_as_test(path) || is_under(path, &["__tests__"]),
        Language::Java => is_named_as_test(path) && !path.contains("src/main/"),
        Language::Python | Language::Go => is_named_as_test(path),
    };
    if is_usual && !is_hidden && !is_parked {
        Discovery::ByDefault
    } else if is_usual || (language != Language::Go && is_under(path, TEST_FOLDERS)) {
        Discovery::Maybe
    } else {
        Discovery::Never
    }
}
