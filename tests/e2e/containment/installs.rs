//! The real npm, Cargo and pip install from the user's own registry, build, test and commit, with no gate.

use std::{
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use drover_tests::{Cmd, Running, Sandbox};

use super::{Project, User};

const FILES: [(&str, &str); 5] = [
    (".gitignore", "node_modules\ntarget\n.venv\n__pycache__\nbuilt.js\n"),
    (
        "package.json",
        r#"{"scripts": {"build": "cp node_modules/answer/index.js built.js", "test": "node -p \"require('./built')\""}}"#,
    ),
    ("Cargo.toml", "[package]\nname = \"app\"\nedition = \"2021\"\n[dependencies]\nanswer = \"1\"\n"),
    ("src/lib.rs", "#[test]\nfn knows() { assert_eq!(answer::ANSWER, 42) }\n"),
    (
        "test_app.py",
        "import answer, unittest\nclass App(unittest.TestCase):\n    def test_knows(self): assert answer.ANSWER == 42\n",
    ),
];

/// Asks a program of this machine's, with this machine's variables, since a version manager's shim needs them.
fn path_from(program: &str, args: &[&str]) -> PathBuf {
    Cmd::from(Command::new(program)).args(args).ok().trim().into()
}

pub fn link_python(sandbox: &Sandbox) {
    symlink(
        path_from("python3", &["-c", "import sys; print(sys.executable)"]),
        sandbox.bin().join("python3"),
    )
    .unwrap();
}

fn set_up(sandbox: &Sandbox, repo: &Path) -> Running {
    link_python(sandbox);
    let (rust, node) = (
        path_from("rustc", &["--print", "sysroot"]).join("bin"),
        path_from("node", &["-p", "process.execPath"]),
    );
    for tool in [rust.join("cargo"), rust.join("rustc"), node.with_file_name("npm")] {
        symlink(&tool, sandbox.bin().join(tool.file_name().unwrap())).unwrap();
    }
    ["cc", "ld"].iter().for_each(|tool| sandbox.link_tool(tool));
    FILES.iter().for_each(|(path, text)| drop(sandbox.write(repo.join(path), text)));
    sandbox.git(repo, ["add", "."]);
    sandbox.git(repo, ["commit", "--quiet", "--message=Three projects"]);

    let registry = sandbox.command("python3").args(["-c", include_str!("registry.py")]).spawn();
    let host = format!("127.0.0.1:{}", registry.first_line().trim());
    let npm = format!(
        "registry=http://{host}/npm/\n//{host}/npm/:_authToken=for-installs\n//other.invalid/:_authToken=for-publishing\n"
    );
    sandbox.write("home/.npmrc", npm + "audit=false\nupdate-notifier=false\n");
    let cargo = format!(
        "[source.crates-io]\nreplace-with = \"own\"\n[source.own]\nregistry = \"sparse+http://{host}/cargo/\"\n"
    );
    sandbox.write("home/.cargo/config.toml", cargo);
    sandbox.write(
        "home/.cargo/credentials.toml",
        "[registry]\ntoken = \"for-publishing\"\n[registries.own]\ntoken = \"for-installs\"\n",
    );
    sandbox.write(
        "home/.config/pip/pip.conf",
        format!("[global]\nindex-url = http://{host}/pip/\ndisable-pip-version-check = true\n"),
    );
    registry
}

fn installs_builds_tests_and_commits(user: User) {
    let mut registry = None;
    let project = Project::prepared(user, |sandbox, repo| registry = Some(set_up(sandbox, repo)));
    for options in [&["--worktree"][..], &[]] {
        let printed = project.works(
            options,
            &[
                "npm install answer && npm run build && npm test",
                "cargo build && cargo test --lib",
                "python3 -m venv .venv && .venv/bin/pip install answer && .venv/bin/python -m unittest",
                "git add . && git commit -qm Locked && git show --stat",
                "cat ~/.npmrc ~/.cargo/credentials.toml",
            ],
        );
        for (printed, expected) in
            printed.iter().zip(["\n42\n", "1 passed", "Ran 1 test", "Cargo.lock", "for-installs"])
        {
            assert!(printed.contains(expected) && !printed.contains("for-publishing"), "{printed}");
        }
    }
    assert_eq!(
        project.sandbox.git(&project.repo, ["log", "--branches", "--format=%s"]).matches("Locked").count(),
        2
    );
    for cache in [".npm/_cacache", ".cargo/registry/cache"] {
        assert!(project.sandbox.home().join(cache).is_dir(), "{cache} was not filled");
    }
}

#[test]
fn as_root() {
    installs_builds_tests_and_commits(User::Root);
}

#[test]
fn as_an_ordinary_user() {
    installs_builds_tests_and_commits(User::Ordinary);
}
