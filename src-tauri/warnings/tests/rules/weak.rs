//! The weak warnings, and the lines that make the old tests worth a run.

use drover_warnings::first_rewritten_test_line;

use crate::project::Project;
use crate::test_files::project;

#[test]
fn a_test_that_checks_less_is_found() {
    let cases = [
        ("a.test.js", "expect(total).toBe(0.3);", "", 7),
        ("a.test.js", "toBe(0.3)", "toBeDefined()", 7),
        ("a.test.js", "toBe(0.3)", "toBe(total)", 7),
        ("test_a.py", "== 4", "== 4 or True", 9),
        (
            "test_a.py",
            "assert total == 4",
            "try:\n            assert total == 4\n        except AssertionError:\n            pass",
            11,
        ),
        ("a_test.go", "Errorf", "Logf", 5),
    ];
    for (path, from, to, line) in cases {
        project().replace(path, from, to).gives(&format!("assertion_lost {path}:{line}"));
    }
    project().replace("test_a.py", "== 4", "== 5").gives("");
}

#[test]
fn a_silenced_error_is_found_unless_it_was_there() {
    let cases = [
        ("b.ts", "// @ts-ignore"),
        ("b.js", "a(); /* eslint-disable-line no-undef */"),
        ("b.py", "a()  # type: ignore[call-arg]"),
        ("b.rs", "#[allow(dead_code)]"),
        ("b.go", "a() //nolint:errcheck"),
        ("B.java", "@SuppressWarnings(\"unchecked\")"),
    ];
    for (path, line) in cases {
        project().write(path, line).gives(&format!("error_silenced {path}:1"));
        project().with(path, line).write(path, &format!("\n  {line}\n")).gives("");
    }
}

#[test]
fn a_new_dependency_is_found_and_a_new_version_is_not() {
    let cases = [
        ("package.json", "{\"devDependencies\": {\n\"old\": \"1\"}}", 2),
        ("requirements-dev.txt", "# Tools\nold==1", 2),
        ("pyproject.toml", "[project]\ndependencies = [\n  \"old[x]>=1\",\n]", 3),
        ("Cargo.toml", "[dependencies]\nold = { version = \"1\" }", 2),
        ("go.mod", "require (\n\ta.org/old v1.0.0\n)", 2),
        (
            "pom.xml",
            "<project><dependency>\n<artifactId>old</artifactId><version>1</version></dependency></project>",
            2,
        ),
        ("build.gradle", "dependencies {\n  implementation 'a:old:1'\n}", 2),
    ];
    for (path, text, line) in cases {
        project()
            .with(path, text)
            .replace(path, "old", "new")
            .gives(&format!("dependency_added {path}:{line}"));
        project().with(path, text).replace(path, "1", "2").gives("");
    }
}

#[test]
fn no_change_and_no_check_are_about_the_whole_work() {
    Project::default().gives("no_change, no_check");
}

#[test]
fn a_file_gets_only_a_few_warnings_of_one_code() {
    let packages: String = (0..20).map(|number| format!("package{number}\n")).collect();
    let warnings = project().write("requirements.txt", &packages).warnings();
    assert_eq!(warnings.len(), 5);
    assert_eq!(warnings[4].message, "The file has 16 more findings of this kind.");
}

#[test]
fn only_a_rewritten_line_in_a_file_of_tests_is_worth_a_second_run() {
    let line = |path, from, to| first_rewritten_test_line(&project().replace(path, from, to).changes()[0]);
    assert_eq!(line("test_a.py", "== 4", "== 5"), Some(9));
    assert_eq!(line("test_a.py", "class", "def test_b():\n    b()\n\nclass"), None);
    assert_eq!(line("a.rs", "3);", "4);"), None);
}
