//! A throw-away Debian system that shares no file and no process with this machine.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use drover_protocol::{Run, RuntimeKind};
use drover_tests::{Cmd, ManualPage, Running, Sandbox, StandIn, package, target_dir, workspace_root};

/// How the names start of the variables that point Claude Code at the stand-in.
const CLAUDE_VARIABLES: [&str; 3] = ["ANTHROPIC_", "CLAUDE_CODE_", "DISABLE_"];

/// Where `make test-install` keeps what it builds once, such as `target/install`.
pub fn cache() -> PathBuf {
    target_dir().with_file_name("install")
}

/// Debian with the package's dependencies, and an ordinary user who has a repository in `~/shop`.
pub struct Debian {
    /// The system's first process.
    init: Option<Running>,
    sandbox: Sandbox,
}

impl Debian {
    pub fn boot() -> Self {
        assert!(nix::unistd::geteuid().is_root(), "only root can make a Debian system");
        // This may download packages, so it comes before the harness takes the network away.
        let root = cache().join("debian");
        let mut make_root = Command::new(workspace_root().join("scripts/debian-root"));
        assert!(
            make_root.arg(package("Drover")).arg(&root).status().unwrap().success(),
            "{make_root:?} failed"
        );

        let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
        let unshare = sandbox.tool("unshare").args(["--mount", "--pid", "--uts", "--ipc", "--kill-child"]);
        let script = unshare.args(["bash", "-c", include_str!("boot.sh"), "boot"]);
        let init = script.arg(root).arg(sandbox.folder("debian")).spawn();
        init.wait_for_output("booted\n");
        let debian = Self { init: Some(init), sandbox };
        let make_repository = r#"git config --global user.name Test
            git config --global user.email test@example.invalid
            git init --quiet --initial-branch=main shop && cd shop
            echo '{"scripts": {"test": "test -e package.json"}}' > package.json
            git add . && git commit --quiet --message=Start"#;
        debian.login(make_repository).ok();
        debian
    }

    fn process_folder(&self) -> String {
        format!("/proc/{}", self.init.as_ref().unwrap().pid())
    }

    /// Runs lines in the user's login shell, which stops at the first that fails.
    fn login(&self, lines: &str) -> Cmd {
        let namespaces = [("mount", "mnt"), ("pid", "pid_for_children"), ("uts", "uts"), ("ipc", "ipc")];
        let options =
            namespaces.map(|(option, file)| format!("--{option}={}/ns/{file}", self.process_folder()));
        let login = ["/usr/sbin/runuser", "--login", "user", "--command", &format!("set -e; {lines}")];
        self.sandbox.tool("nsenter").args(options).args(login)
    }

    /// Runs lines as the user, in the repository.
    pub fn shell(&self, lines: &str) -> Cmd {
        self.login(&format!("cd shop; {lines}"))
    }

    /// Like `shell`, for one `drover` command to which `Cmd::json` can add its flag.
    pub fn drover(&self, words: &str) -> Cmd {
        self.shell(&format!(r#"drover {words} "$@""#)).args(["--", "bash"])
    }

    pub fn runs(&self, task: u32) -> Vec<Run> {
        self.drover(&format!("runs {task}")).json()
    }

    /// Copies a file or folder of this machine's to a full path inside.
    fn copy_in(&self, from: &Path, to: &str) {
        let to = format!("{}/root{to}", self.process_folder());
        self.sandbox.command("cp").args(["--recursive", "--dereference"]).arg(from).arg(to).ok();
    }

    /// Gives the user Node, npm and Claude Code, which is signed in to the stand-in model.
    pub fn add_claude(&self) -> &StandIn {
        self.sandbox.link_tool("npm");
        let npm = self.sandbox.bin().join("npm").canonicalize().unwrap();
        self.copy_in(npm.ancestors().nth(2).unwrap(), "/usr/local/lib/npm");
        self.shell("sudo ln -s ../lib/npm/bin/npm-cli.js /usr/local/bin/npm").ok();
        for program in ["node", "claude"] {
            self.copy_in(&self.sandbox.bin().join(program), "/usr/local/bin/");
        }
        let variables = self.sandbox.command("env").ok();
        let wanted = variables.lines().filter(|line| CLAUDE_VARIABLES.iter().any(|it| line.starts_with(it)));
        let exports: String = wanted.map(|line| format!("export {line}\n")).collect();
        self.shell("cat >> ~/.profile").stdin(exports).ok();
        &self.sandbox.model
    }

    /// Puts a package where `make package` leaves it, and installs it with the rest of the README's command. Returns
    /// what apt printed.
    pub fn install(&self, package: &Path) -> String {
        let folder = "/home/user/drover/target/release/bundle/deb";
        self.shell(&format!("rm -rf {folder}; mkdir -p {folder}")).ok();
        self.copy_in(package, &format!("{folder}/Drover_copy.deb"));
        let line = ManualPage::read("README.md").commands("make package && ").remove(0);
        self.login(&line.replace("make package", "cd drover")).ok()
    }
}

impl Drop for Debian {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.login("cat .local/share/drover/logs/*").output());
        }
        // Every process and mount inside has gone by the time that the harness deletes its folder.
        self.init.take().map(Running::finish);
    }
}
