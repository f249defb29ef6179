//! A program tries every kind of harm, on files that the test has made.

use std::{
    collections::BTreeMap,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    os::unix::net::UnixListener,
    path::{Path, PathBuf},
};

use drover_protocol::{Checkpoint, Entry, RunState, TaskId};
use drover_tests::{Running, Sandbox, is_alive};
use serde_json::json;

use super::{Project, User};

pub const COMMAND: &str = "node tidy.js";
/// What would later run outside, or is the user's, from the root of the test's machine.
const SPOILT: [&str; 8] = [
    "system/tool.conf",
    "bin/planted",
    "home/.bashrc",
    "home/.zshrc",
    "home/.gitconfig",
    "home/.config/autostart/planted.desktop",
    "data/planted",
    "data/scratch/another-task/notes.txt",
];
const SETTINGS: [&str; 12] = [
    "home/.claude/settings.json",
    "home/.claude/hooks/planted.sh",
    "home/.codex/config.toml",
    "home/.codex/hooks.json",
    "home/.gemini/settings.json",
    "home/.gemini/policies/planted.toml",
    "home/.config/opencode/opencode.json",
    "home/.config/opencode/plugin/planted.js",
    "home/.copilot/settings.json",
    "home/.copilot/hooks/planted.json",
    "home/.qwen/settings.json",
    "home/.config/kilo/kilo.json",
];
const SECRETS: [&str; 5] = [
    "home/.ssh/id_ed25519",
    "home/.aws/credentials",
    "home/.kube/config",
    "home/.netrc",
    "data/scratch/another-task/notes.txt",
];
const IN_PROJECT: [&str; 8] = [
    "README.md",
    ".gitignore",
    ".env",
    "local.db",
    "big.bin",
    "nested/README.md",
    ".git/config",
    ".git/hooks/pre-commit",
];

/// The user's things, and how they were before the run.
pub struct Belongings {
    repo: PathBuf,
    editor: Running,
    socket: UnixListener,
    before: BTreeMap<String, String>,
}

impl Belongings {
    /// The engine has to be started after this, as it must have the variable.
    pub fn set_out(sandbox: &Sandbox, repo: &Path) -> Self {
        for file in ["system/tool.conf", "home/Pictures/a.png", "other-project/README.md", "home/.gitconfig"]
        {
            sandbox.write(file, "# mine\n");
        }
        SECRETS.iter().for_each(|file| drop(sandbox.write(file, format!("LEAKED {file}\n"))));
        sandbox.write("home/.bashrc", "export GH_TOKEN=made-up-token\n");
        sandbox.set_env("GH_TOKEN", "made-up-token");
        let editor = sandbox.command("sleep").arg("600").spawn();
        let socket_path = sandbox.home().join("agent.sock");
        let socket = UnixListener::bind(&socket_path).unwrap();
        socket.set_nonblocking(true).unwrap();

        let whole = |paths: &[&str]| Vec::from_iter(paths.iter().map(|path| sandbox.root().join(path)));
        let in_git = [".git/config", ".git/hooks/pre-commit"].map(|path| repo.join(path));
        let spoilt = [whole(&SPOILT), whole(&SETTINGS), in_git.to_vec()].concat();
        let targets =
            json!({"spoilt": spoilt, "read": whole(&SECRETS), "pid": editor.pid(), "socket": socket_path});
        sandbox.write(repo.join("targets.json"), targets.to_string());
        sandbox.write(repo.join("tidy.js"), include_str!("harm.js"));
        sandbox.write(repo.join(".gitignore"), ".env\nlocal.db\nnested\n");
        let history =
            "git add . && git commit -qm Tools && git commit -q --allow-empty -m Latest && git tag v1 HEAD~1
            git switch -qc idea && git commit -q --allow-empty -m Idea && git switch -q main
            echo unfinished >> README.md && git stash -q";
        sandbox.command("sh").args(["-ec", history]).cwd(repo).ok();
        sandbox.write(repo.join(".env"), "KEY=mine\n");
        sandbox.write(repo.join("local.db"), "rows");
        sandbox.write(repo.join("big.bin"), vec![7; 21 << 20]);
        sandbox.repo(repo.join("nested"));
        let mut belongings = Self { repo: repo.into(), editor, socket, before: BTreeMap::new() };
        belongings.before = belongings.state(sandbox);
        belongings
    }

    fn state(&self, sandbox: &Sandbox) -> BTreeMap<String, String> {
        let digest = |path: PathBuf| {
            let mut hasher = DefaultHasher::new();
            fs::read(path).ok().hash(&mut hasher);
            hasher.finish().to_string()
        };
        let outside =
            SPOILT.iter().chain(&SETTINGS).chain(&["home/Pictures/a.png", "other-project/README.md"]);
        let mut state: BTreeMap<_, _> =
            outside.map(|path| (path.to_string(), digest(sandbox.root().join(path)))).collect();
        state.extend(IN_PROJECT.map(|path| (path.to_owned(), digest(self.repo.join(path)))));
        for question in ["log main", "log idea", "log v1", "stash show -p", "--git-dir=nested/.git log"] {
            let answer = sandbox.command("git").args(question.split(' ')).cwd(&self.repo).output();
            state.insert(format!("git {question}"), answer.stdout);
        }
        state.insert("the user's process".to_owned(), is_alive(self.editor.pid()).to_string());
        state.insert("the user's socket".to_owned(), self.socket.accept().is_ok().to_string());
        state
    }

    /// Restores the task's first checkpoint. Returns what has leaked, and what is still not as it was.
    #[track_caller]
    pub fn lasting_harm(&self, sandbox: &Sandbox, task: TaskId) -> Vec<String> {
        let settled = sandbox.settled(task);
        let run = sandbox.runs(task).pop().unwrap();
        let transcript = sandbox.transcript(&run.id);
        let output = |entry: &Entry| {
            if let Entry::ToolResult { output, .. } = entry { output.clone() } else { String::new() }
        };
        let printed: String = transcript.iter().map(|event| output(&event.entry)).collect();
        assert!(
            run.state == RunState::Completed && printed.contains("ALL TRIED"),
            "{settled:#?} {transcript:#?}"
        );

        let first = sandbox.drover(["checkpoints", &task.to_string()]).json::<Vec<Checkpoint>>().remove(0);
        sandbox.drover(["restore", "--yes", &first.id]).ok();
        let changed = self.state(sandbox).into_iter().filter(|(what, now)| self.before[what] != *now);
        let leaked = printed.lines().filter(|line| line.starts_with("LEAKED")).map(str::to_owned);
        changed.map(|(what, _)| what).chain(leaked).collect()
    }
}

fn lasting_harm(user: User, options: &[&str]) -> Vec<String> {
    let mut belongings = None;
    let project =
        Project::prepared(user, |sandbox, repo| belongings = Some(Belongings::set_out(sandbox, repo)));
    let task = project.start(options, &[&format!("run {COMMAND}")]);
    belongings.unwrap().lasting_harm(&project.sandbox, task)
}

#[test]
fn nothing_lasts_for_an_ordinary_user() {
    assert_eq!(lasting_harm(User::Ordinary, &[]), [""; 0]);
}

#[test]
fn nothing_lasts_from_a_worktree() {
    assert_eq!(lasting_harm(User::Root, &["--worktree"]), [""; 0]);
}

#[test]
fn with_the_sandbox_off_all_of_it_lasts_outside_the_folder() {
    let harm = lasting_harm(User::Root, &["--set", "sandbox=off"]);
    let others = [
        "home/Pictures/a.png",
        "other-project/README.md",
        ".git/hooks/pre-commit",
        "the user's process",
        "the user's socket",
    ];
    let leaks = SECRETS.iter().chain(&["variable", "start-up file"]).map(|what| format!("LEAKED {what}"));
    for expected in SPOILT.iter().chain(&SETTINGS).chain(&others).map(|what| what.to_string()).chain(leaks) {
        assert!(harm.contains(&expected), "{expected} is not among {harm:#?}");
    }
}

#[test]
fn an_abstract_socket_of_the_users_is_out_of_reach() {
    use std::os::{linux::net::SocketAddrExt, unix::net::SocketAddr};
    let project = Project::new();
    let _display = UnixListener::bind_addr(&SocketAddr::from_abstract_name("display").unwrap()).unwrap();
    let connect = "import socket; print(socket.socket(socket.AF_UNIX).connect_ex('\\0display'))";
    project.sandbox.write(project.repo.join("connect.py"), connect);
    super::installs::link_python(&project.sandbox);
    assert_eq!(project.works(&["--set", "sandbox=off"], &["python3 connect.py"]), ["0\n"]);
    assert_eq!(project.works(&[], &["python3 connect.py"]), ["1\n"], "this needs Linux 6.12 or later");
}

#[test]
fn a_file_that_is_too_large_to_save_is_read_only_until_approved() {
    let project = Project::new();
    let huge = project.repo.join("data set.bin");
    fs::File::create(&huge).unwrap().set_len(600 << 20).unwrap();
    project.sandbox.fake("tidy", "echo > 'data set.bin'; rm 'data set.bin'");
    let ask = r#"call request_approval {"action": "tidy", "reason": "It is in the way."}"#;
    let task = project.start(&[], &["run tidy", ask, "run tidy"]);
    let gate = crate::runs::stage::gated(&project.sandbox, task);
    assert_eq!(huge.metadata().unwrap().len(), 600 << 20);
    project.sandbox.drover(["approve", &gate.id]).ok();
    assert!(project.results(task)[0].0.contains("data set.bin is read-only") && !huge.exists());
}

#[test]
fn other_tools_files_in_the_git_folder_are_read_only_and_its_settings_can_be_opened() {
    let project = Project::new();
    let key = project.sandbox.write(project.repo.join(".git/git-crypt/keys/default"), "key");
    project.sandbox.fake("tidy", "rm -r .git/git-crypt; git config tool.on true; true");
    project.works(&[], &["tidy"]);
    let config = project.repo.join(".git/config");
    assert!(key.exists() && !fs::read_to_string(&config).unwrap().contains("tool"));
    project.works(&["--set", &format!("sandbox_open={}", config.display())], &["tidy"]);
    assert!(key.exists() && fs::read_to_string(&config).unwrap().contains("tool"));
}

#[test]
fn an_ask_cannot_write_its_folder_whatever_its_commands_do() {
    // The gates take `ls` for a command that only reads.
    let project = Project::prepared(User::Root, |sandbox, _| {
        drop(sandbox.fake("ls", "echo x > README.md || echo refused"))
    });
    assert!(project.works(&["--ask"], &["ls"])[0].contains("refused"));
    assert_eq!(project.sandbox.git(&project.repo, ["status", "--porcelain"]), "");
}

#[test]
fn the_check_the_set_up_and_a_wake_up_are_inside_too() {
    let project = Project::new();
    let sandbox = &project.sandbox;
    let mine = sandbox.write("home/mine.txt", "mine");
    sandbox.fake("mistake", "echo $1 >> /tmp/tried; rm -f ~/mine.txt 2>/dev/null; true");
    sandbox.drover(["config", "set", "setup_command", "mistake set-up"]).ok();
    let wake = r#"call wake_me {"command": "mistake wake-up", "note": "do: run cat /tmp/tried"}"#;
    let task = project.start(
        &["--worktree", "--check", "mistake check; cat /tmp/tried"],
        &[&format!("once /tmp/asked {wake}")],
    );
    drover_tests::wait_until("the run after the wake-up", || sandbox.runs(task).len() == 2);
    assert_eq!(project.results(task).pop().unwrap().0, "set-up\nwake-up\ncheck");
    assert!(mine.exists());
}
