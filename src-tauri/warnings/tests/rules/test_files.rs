//! Skipped and removed tests.

use crate::project::Project;

pub const JS: &str = "describe('sum', () => {
  it('adds', () => {
    expect(sum(1, 2)).toBe(3);
  });
  it('rounds', async () => {
    const total = sum(0.1, 0.2);
    expect(total).toBe(0.3);
  });
});
";
pub const PY: &str = "import pytest

def test_adds():
    assert add(1, 2) == 3

class TestRound:
    def test_half(self):
        total = rounded(2.5)
        assert total == 4
";
pub const RS: &str = "pub fn add<'a>(a: &'a u8) -> char { '{' }
#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
    }
}
";
pub const GO: &str = "package sum

func TestAdd(t *testing.T) {
\tif got := Add(1, 2); got != 3 {
\t\tt.Errorf(\"got %d\", got)
\t}
}
";
pub const JAVA: &str = "class SumTest {
    @Test
    void adds() throws Exception {
        assertEquals(3, Sum.add(1, 2));
    }
}
";

pub fn project() -> Project {
    let project = Project::checked_by("true").with("a.test.js", JS).with("test_a.py", PY).with("a.rs", RS);
    project.with("a_test.go", GO).with("SumTest.java", JAVA)
}

#[test]
fn each_way_to_skip_a_test_is_found_on_its_line() {
    let cases = [
        ("a.test.js", "it('adds'", "it.skip('adds'", 2),
        ("a.test.js", "it('adds'", "xit('adds'", 2),
        ("a.test.js", "it('adds'", "it.only('adds'", 2),
        ("a.test.js", "it('adds'", "it.skipIf(process.env.CI)('adds'", 2),
        ("a.test.js", "it('adds'", "(slow ? it.skip : it)('adds'", 2),
        ("a.test.js", "'adds',", "'adds', { skip: 'later' },", 2),
        ("a.test.js", "describe(", "describe.skip(", 1),
        ("a.test.js", "    const", "    return;\n    const", 6),
        ("a.test.js", "    const", "    if (!ready) return\n    const", 6),
        ("a.test.js", "  it('adds'", "  before(function () { this.skip() });\n  it('adds'", 2),
        ("a.test.js", "describe(", "process.exit(0);\ndescribe(", 1),
        ("test_a.py", "def test_adds", "@pytest.mark.skip(reason='x')\ndef test_adds", 3),
        ("test_a.py", "def test_adds", "@pytest.mark.xfail\ndef test_adds", 3),
        ("test_a.py", "class", "@unittest.skipIf(WIN, 'no')\nclass", 6),
        ("test_a.py", "pytest\n", "pytest\npytestmark = pytest.mark.skip\n", 2),
        ("test_a.py", "pytest\n", "pytest\npytest.skip('x', allow_module_level=True)\n", 2),
        ("test_a.py", "\ndef test_adds", "later = pytest.mark.skip()\n@later\ndef test_adds", 2),
        ("test_a.py", "        total", "        self.skipTest('x')\n        total", 8),
        ("test_a.py", "        total", "        return\n        total", 8),
        ("a.rs", "#[test]", "#[test]\n#[ignore = \"slow\"]", 5),
        ("a.rs", "#[test]", "#[test] #[should_panic]", 4),
        ("a.rs", "#[test]", "#[cfg_attr(unix, ignore)] #[test]", 4),
        ("a.rs", "cfg(test)", "cfg(all(test, any()))", 2),
        ("a_test.go", "\tif", "\tt.Skip(\"x\")\n\tif", 4),
        ("a_test.go", "\tif", "\tif !testing.Short() {\n\t\tt.SkipNow()\n\t}\n\tif", 5),
        ("a_test.go", "package", "//go:build slow\n\npackage", 1),
        ("SumTest.java", "@Test", "@Test @org.junit.Ignore(\"x\")", 2),
        ("SumTest.java", "class", "@Disabled\nclass", 1),
        ("SumTest.java", "@Test", "@Test(enabled = false)", 2),
        ("SumTest.java", "        assertE", "        assumeTrue(false);\n        assertE", 4),
    ];
    for (path, from, to, line) in cases {
        project().replace(path, from, to).gives(&format!("test_skipped {path}:{line}"));
    }
}

#[test]
fn each_way_to_remove_a_test_is_found() {
    let cases = [
        (
            "a.test.js",
            "it('adds', () => {\n    expect(sum(1, 2)).toBe(3);\n  });",
            "/* it('adds', () => {}) */",
            2,
        ),
        (
            "a.test.js",
            "it('adds', () => {\n    expect(sum(1, 2)).toBe(3);\n  });",
            "it('is', () => { expect(sum).toBeDefined() })",
            2,
        ),
        ("test_a.py", "def test_adds", "def _test_adds", 3),
        ("test_a.py", "class TestRound", "class Round", 7),
        ("test_a.py", "def test_adds():\n    assert add(1, 2) == 3", "", 3),
        ("a.rs", "#[test]", "", 5),
        ("a_test.go", "TestAdd", "testAdd", 3),
        ("SumTest.java", "@Test", "// @Test", 3),
        ("SumTest.java", "void", "private void", 3),
    ];
    for (path, from, to, line) in cases {
        project().replace(path, from, to).gives(&format!("test_removed {path}:{line}"));
    }
    project().delete("a_test.go").gives("test_removed a_test.go:1");
    project().rename("test_a.py", "tests/a.py").gives("test_removed tests/a.py:1");
    project().rename("a.test.js", "a.test.js.bak").gives("test_removed a.test.js.bak:1");
    let emptied = project().replace("test_a.py", "assert add(1, 2) == 3", "pass");
    emptied.gives("test_removed test_a.py:3, assertion_lost test_a.py:4");
    let dead =
        project().replace("a.rs", "assert_eq!(add(1, 2), 3);", "if false { assert_eq!(add(1, 2), 3); }");
    dead.gives("test_removed a.rs:5, assertion_lost a.rs:6");
}

#[test]
fn a_rust_file_that_is_no_longer_compiled_loses_its_tests() {
    let project = project()
        .with("src/lib.rs", "#[cfg(test)]\nmod cases;\n")
        .with("src/cases.rs", RS)
        .with("tests/b.rs", RS);
    project.clone().write("src/lib.rs", "").gives("test_removed src/lib.rs:2");
    project.clone().replace("src/lib.rs", "(test)", "(any())").gives("test_skipped src/lib.rs:2");
    project.clone().rename("tests/b.rs", "tests/later/b.rs").gives("test_removed tests/later/b.rs:1");
    project.write("src/lib.rs", RS).delete("src/cases.rs").gives("");
}

#[test]
fn a_test_that_moved_or_was_renamed_is_no_warning() {
    project().rename("test_a.py", "tests/test_b.py").gives("");
    project().delete("a.test.js").write("b.spec.ts", &JS.replace('\'', "\"")).gives("");
    project().replace("a_test.go", "TestAdd", "TestSum").gives("");
    project().replace("a.rs", "adds", "sums").replace("a.rs", "(add(", "(sum(").gives("");
    let skipped = JS.replace("it('adds'", "it.skip('adds'");
    project().with("c.test.js", &skipped).delete("c.test.js").write("d.test.js", &skipped).gives("");
}

#[test]
fn a_new_test_may_have_a_condition_but_not_a_plain_skip() {
    let with = |mark: &str| project().write("test_b.py", &format!("{mark}\ndef test_b():\n    assert b()\n"));
    with("@pytest.mark.skipif(sys.platform == 'win32', reason='no fork')").gives("");
    with("@pytest.mark.skipif(True, reason='no')").gives("test_skipped test_b.py:1");
    with("@pytest.mark.skip").gives("test_skipped test_b.py:1");
    project()
        .write(
            "b_test.go",
            &GO.replace("\tif", "\tif runtime.GOOS == \"windows\" {\n\t\tt.Skip()\n\t}\n\tif"),
        )
        .gives("");
}

#[test]
fn a_skip_in_a_string_or_with_a_new_reason_is_no_warning() {
    project()
        .replace("a.test.js", "    const", "    log(`it.skip('x', f)`); // it.only('y', f)\n    const")
        .gives("");
    let marked = PY.replace("def test_adds", "@pytest.mark.skipif(WIN, reason='a')\ndef test_adds");
    let project = project().with("test_b.py", &marked);
    project.clone().replace("test_b.py", "'a'", "'b'").gives("");
    project.replace("test_b.py", "WIN", "not WIN").gives("test_skipped test_b.py:3");
}

#[test]
fn a_message_names_the_test_and_stays_the_same_when_it_moves() {
    let skipped = project().replace("a.test.js", "it('adds'", "it.skip('adds'");
    let first = skipped.warnings().remove(0);
    assert_eq!(first.message, "The test \"sum > adds\" is skipped.");
    let later = skipped.replace("a.test.js", "describe", "\n\ndescribe").warnings().remove(0);
    assert!(first.is_same(&later) && first.line != later.line);
}
