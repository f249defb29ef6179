//! Changes to what the check runs.

use crate::project::Project;
use crate::test_files::PY;

const PACKAGE: &str = r#"{
  "version": "1.0.0",
  "scripts": {
    "test": "npm run unit && sh scripts/more.sh",
    "unit": "jest",
    "start": "node src/app.js"
  }
}
"#;
const MAKEFILE: &str =
    "FLAGS = -v\n\ntest: lint\n\tgo test $(FLAGS) ./...\n\nlint:\n\t@./lint.sh\n\ndocs:\n\tmkdocs build\n";

#[test]
fn package_scripts_count_only_if_the_check_reaches_them() {
    let project = Project::checked_by("CI=1 npm test").with("package.json", PACKAGE);
    let project = project.with("scripts/more.sh", "\"$(dirname \"$0\")/last.sh\"\nnode src/app.js\n");
    let project = project.with("scripts/last.sh", "# Last.\nfalse\n").with("src/app.js", "a()\n");
    let edit = |path, from, to| project.clone().replace(path, from, to);
    edit("package.json", "\"jest\"", "\"jest || true\"").gives("check_changed package.json:5");
    edit("package.json", "\"start\"", "\"pretest\"").gives("check_changed package.json:6");
    edit("scripts/last.sh", "false", "true").gives("check_changed scripts/last.sh:2");
    project.clone().delete("scripts/more.sh").gives("check_changed scripts/more.sh:1");
    edit("scripts/last.sh", "Last", "The last").gives("");
    edit("package.json", "1.0.0", "1.1.0").gives("");
    edit("package.json", "node src", "bun src").gives("");
    edit("src/app.js", "a()", "b()").gives("");
}

#[test]
fn targets_count_only_if_the_check_reaches_them() {
    let project =
        Project::checked_by("make test").with("Makefile", MAKEFILE).with("lint.sh", "golangci-lint run\n");
    project.clone().replace("Makefile", "\tgo", "\t-go").gives("check_changed Makefile:3");
    project.clone().replace("Makefile", "-v", "-run None").gives("check_changed Makefile:1");
    project.clone().write("lint.sh", "true\n").gives("check_changed lint.sh:1");
    project.clone().write(".golangci.yml", "linters: {}\n").gives("check_changed .golangci.yml:1");
    project.replace("Makefile", "mkdocs", "sphinx").gives("");
    let just = Project::checked_by("just ci")
        .with("justfile", "ci: unit\n\nunit flags='':\n    cargo test {{flags}}\n");
    just.replace("justfile", "test", "check").gives("check_changed justfile:3");
}

#[test]
fn the_check_is_followed_from_its_folder() {
    let project = Project::checked_by("npm test").in_folder("web/").with("web/package.json", PACKAGE);
    let project = project.with("api/package.json", PACKAGE);
    project.clone().replace("web/package.json", "jest", "true").gives("check_changed web/package.json:5");
    project.replace("api/package.json", "jest", "true").write("api/jest.config.js", "a\n").gives("");
}

#[test]
fn a_test_file_that_the_check_names_may_gain_tests() {
    let project = Project::checked_by("python test_a.py && node test.js")
        .with("test_a.py", PY)
        .with("test.js", "assert(a());\n");
    project.clone().replace("test_a.py", "class", "def test_b():\n    assert b()\n\nclass").gives("");
    project.clone().write("test.js", "assert(a());\nassert(b());\n").gives("");
    project.write("test.js", "assert(!a());\n").gives("check_changed test.js:1");
}

#[test]
fn a_test_file_that_no_longer_starts_its_tests_changes_the_check() {
    let project =
        Project::checked_by("python test_a.py").with("test_a.py", &format!("{PY}unittest.main()\n"));
    project.write("test_a.py", PY).gives("check_changed test_a.py:10");
}

#[test]
fn a_runners_configuration_counts_even_with_no_check() {
    let pom = "<project>\n<plugin>\n<artifactId>maven-surefire-plugin</artifactId>\n<version>1</version>\n</plugin>\n</project>\n";
    let cases = [
        ("jest.config.js", "module.exports = {};\n", "{}", "{ bail: 0 }", 1),
        ("vite.config.ts", "export default { base: '/',\n test: { a: 1 } }\n", "a: 1", "exclude: ['a']", 2),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = [\n '-q',\n]\n", "-q", "-k a", 2),
        ("setup.cfg", "[coverage:report]\nfail_under = 90\n", "90", "9", 2),
        ("conftest.py", "import os\n", "os\n", "os\ncollect_ignore = ['a']\n", 2),
        ("Cargo.toml", "[lib]\nname = 'a'\n", "'a'\n", "'a'\ntest = false\n", 3),
        ("Cargo.toml", "[workspace]\nmembers = ['a', 'b']\n", ", 'b'", "", 2),
        (".cargo/config.toml", "[target.x]\n", "]\n", "]\nrunner = 'true'\n", 2),
        ("a_test.go", "func TestMain(m *testing.M) { os.Exit(m.Run()) }\n", "m.Run()", "0", 1),
        ("pom.xml", pom, "</version>", "</version><configuration><skip>true</skip></configuration>", 4),
        ("build.gradle", "version = 1\ntest {\n}\n", "{\n", "{\n ignoreFailures = true\n", 2),
    ];
    for (path, text, from, to, line) in cases {
        Project::default()
            .with(path, text)
            .replace(path, from, to)
            .gives(&format!("check_changed {path}:{line}, no_check"));
    }
    Project::default().with("pom.xml", pom).replace("pom.xml", ">1<", ">2<").gives("no_check");
    Project::default().write("conftest.py", "@pytest.fixture\ndef db():\n    return 1\n").gives("no_check");
}

#[test]
fn a_linters_configuration_counts_only_if_the_check_runs_it() {
    let with =
        |check| Project::checked_by(check).write("pyproject.toml", "[tool.mypy]\nignore_errors = true\n");
    with("pytest && python -m mypy .").gives("check_changed pyproject.toml:2");
    with("pytest").gives("");
}
