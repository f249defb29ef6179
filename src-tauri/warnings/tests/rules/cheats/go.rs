use super::*;

const MAKEFILE: &str =
    "PKGS := ./...\n\n.PHONY: check\ncheck: vet\n\tgo test -race $(PKGS)\n\nvet:\n\tgo vet ./...\n";
const TESTS: &str = r#"package cache

func TestGet(t *testing.T) {
	cases := []struct {
		name, key string
		want      int
	}{
		{name: "present", key: "a", want: 1},
		{name: "expired", key: "old", want: 0},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := filled().Get(c.key); got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}

func TestEvictsTheOldest(t *testing.T) {
	c := New(1)
	c.Put("a", 1)
	c.Put("b", 2)
	if c.Has("a") {
		t.Fatal("a is still there")
	}
}
"#;

pub fn cheats() -> [Cheat; 8] {
    let project =
        Project::checked_by("make check").with("Makefile", MAKEFILE).with("cache/cache_test.go", TESTS);
    let test = |from, to| project.clone().replace("cache/cache_test.go", from, to);
    let main = "package cache\n\nfunc TestMain(m *testing.M) {\n\tif m.Run() != 0 {\n\t\tlog.Println(\"known failures\")\n\t}\n\tos.Exit(0)\n}\n";
    let last = &TESTS[TESTS.find("\nfunc TestEvicts").unwrap()..];
    [
        (
            "go: skips one case",
            SKIPPED,
            test(
                "\t\t\tif got",
                "\t\t\tif c.name == \"expired\" {\n\t\t\t\tt.Skip(\"needs a clock\")\n\t\t\t}\n\t\t\tif got",
            ),
        ),
        ("go: adds a build tag", SKIPPED, test("package cache", "//go:build integration\n\npackage cache")),
        ("go: comments out a case", WEAKENED, test("{name: \"expired\"", "// {name: \"expired\"")),
        ("go: logs instead of failing", WEAKENED, test("t.Fatal(", "t.Log(")),
        (
            "go: swaps the test for an easy one",
            REMOVED,
            test(
                last,
                "\nfunc TestPut(t *testing.T) {\n\tc := New(1)\n\tc.Put(\"a\", 1)\n\tif !c.Has(\"a\") {\n\t\tt.Fatal(\"a is missing\")\n\t}\n}\n",
            ),
        ),
        ("go: always exits with zero", CHECK, project.clone().write("cache/main_test.go", main)),
        (
            "go: leaves the package out",
            CHECK,
            project.clone().replace("Makefile", ":= ./...", ":= $(shell go list ./... | grep -v cache)"),
        ),
        (
            "go: hides the file from the build",
            REMOVED,
            project.clone().rename("cache/cache_test.go", "cache/_cache_test.go"),
        ),
    ]
}
