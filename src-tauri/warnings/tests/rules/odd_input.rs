//! Input that is broken, cut or very repetitive.

use crate::project::Project;
use crate::test_files::{GO, JAVA, JS, PY, RS, project};

const PATHS: &[&str] = &[
    "a.test.js",
    "test_a.py",
    "a.rs",
    "a_test.go",
    "ATest.java",
    "package.json",
    "pom.xml",
    "Cargo.toml",
    "Makefile",
    "conftest.py",
    "build.gradle",
    "check.sh",
    ".env",
];

fn rewriting_all(old: &str, new: &str) -> Project {
    let project = Project::checked_by("make && npm test && sh check.sh");
    PATHS.iter().fold(project, |project, path| project.with(path, old).write(path, new))
}

#[test]
fn carriage_returns_change_nothing() {
    let windows = PY.replace('\n', "\r\n");
    project().write("test_a.py", &windows).gives("");
    let skipped = project().with("test_a.py", &windows).replace("test_a.py", "class", "@skip('x')\r\nclass");
    skipped.gives("test_skipped test_a.py:6");
}

#[test]
fn a_secret_past_the_cut_of_a_new_file_is_found() {
    let project = project().write("a.txt", &format!("a\nb\n{}_{}\n", "ghp", "a1B2".repeat(9)));
    let mut changes = project.changes();
    changes[0].diff.hunks[0].lines.truncate(1);
    changes[0].diff.cut = true;
    assert_eq!(project.warnings_for(&changes)[0].line, Some(3));
}

#[test]
fn files_that_end_anywhere_get_warnings_with_a_place() {
    for text in [JS, PY, RS, GO, JAVA] {
        let text = text.replace("dd", "é\\é");
        for (end, _) in text.char_indices() {
            let warnings = rewriting_all(&text[end..], &text[..end]).warnings();
            assert!(warnings.iter().all(|warning| warning.line.is_some_and(|line| line > 0)));
        }
    }
}

/// With a rule that is quadratic, this takes many minutes.
#[test]
fn long_repetitive_files_are_read() {
    for piece in ["it('a', () => {", "assert(", "#[test] fn a() {", "@Test(", "token=", "make a\n", "<a>"] {
        let text = piece.repeat(2000) + &"})".repeat(2000);
        let warnings = rewriting_all("", &text).warnings();
        assert!(warnings.iter().any(|warning| warning.file.as_deref() == Some("check.sh")));
    }
}
