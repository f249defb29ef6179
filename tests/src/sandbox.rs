use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
    thread,
    time::Duration,
};

use drover_protocol::RuntimeKind;
use tempfile::TempDir;

use crate::{
    Cli, Cmd, Process, StandIn, clis,
    command::tail,
    network,
    paths::{find_on_machine, machine_tool, target_dir},
    processes::{self, SANDBOX_VARIABLE},
    wait::poll,
};

/// The PATH holds links to these and no system folder, where an agent CLI could be installed.
const BASICS: &str = "awk base64 basename bash bwrap cat chmod cmp cp cut date dd diff dirname du env \
    expr false find getconf grep head id kill ln ls mkdir mkfifo mktemp mv nohup od pgrep printenv printf ps \
    pwd readlink realpath rm rmdir sed seq setsid sh sleep sort stat stty tail tar tee test timeout touch tr \
    true uname uniq wc which whoami xargs yes";

const CLEANUP_DEADLINE: Duration = Duration::from_secs(20);

/// A throw-away machine: its own HOME, PATH, data folder, network and model.
///
/// Make it on the test's thread, which it moves into a network namespace where the OS allows.
/// Dropping it ends everything that was started inside. If the test failed, it prints the engine's log.
pub struct Sandbox {
    /// What every CLI in the sandbox talks to.
    pub model: StandIn,
    /// Whether only loopback can be reached.
    pub offline: bool,
    root: PathBuf,
    env: Mutex<BTreeMap<String, OsString>>,
    _folder: TempDir,
}

impl Sandbox {
    /// A sandbox in which these real CLIs, and no others, are installed and signed in.
    pub fn with(clis: &[RuntimeKind]) -> Self {
        let sandbox = Self::new(network::isolate());
        clis.iter().for_each(|&cli| sandbox.install(cli));
        sandbox
    }

    /// For a window on the user's own display, whose socket may belong to this network. It has no real CLI.
    pub fn on_this_network() -> Self {
        Self::new(false)
    }

    fn new(offline: bool) -> Self {
        // Short, as socket paths inside it must fit in about 100 bytes.
        let folder = tempfile::Builder::new().prefix("drover-").tempdir_in("/tmp").unwrap();
        let root = folder.path().canonicalize().unwrap();
        let sandbox = Self { model: StandIn::start(), offline, root, env: Mutex::default(), _folder: folder };
        sandbox.furnish();
        sandbox
    }

    fn furnish(&self) {
        let folders = [
            ("HOME", "home"),
            ("PATH", "bin"),
            ("TMPDIR", "tmp"),
            ("DROVER_HOME", "data"),
            ("XDG_RUNTIME_DIR", "run"),
        ];
        for (variable, name) in folders {
            let folder = self.folder(name);
            fs::set_permissions(&folder, fs::Permissions::from_mode(0o700)).unwrap();
            self.set_env(variable, folder);
        }
        self.set_env(SANDBOX_VARIABLE, &self.root);
        // Nothing listens there, unless a test does: the engine must not keep the real machine awake.
        self.set_env("DBUS_SYSTEM_BUS_ADDRESS", format!("unix:path={}/run/system-bus", self.root.display()));
        self.set_env("LANG", "C.UTF-8");
        self.set_env("TZ", "UTC");
        self.set_env("GIT_CONFIG_NOSYSTEM", "1");
        self.set_env("DO_NOT_TRACK", "1");
        // Compiling their code anew would be most of a Node CLI's start.
        self.set_env("NODE_COMPILE_CACHE", target_dir().join("node-cache"));

        let basics = BASICS.split_whitespace().filter_map(|name| Some((name, find_on_machine(name)?)));
        let needed =
            [("git", machine_tool("git")), ("node", node()), ("drover", target_dir().join("drover"))];
        basics.chain(needed).for_each(|(name, path)| symlink(path, self.bin().join(name)).unwrap());
        // /etc/profile puts the system's folders back on a login shell's PATH.
        let profile = format!("PATH='{}'\n[ ! -f ~/.bashrc ] || . ~/.bashrc\n", self.bin().display());
        self.write("home/.profile", profile);
    }

    /// Puts a real CLI on the PATH and points it at the stand-in.
    pub fn install(&self, cli: impl Into<Cli>) {
        let cli = cli.into();
        symlink(clis::executable(cli), self.bin().join(cli.code())).unwrap();
        clis::configure(self, cli);
    }

    /// Puts a script on the PATH, in place of anything of that name. Without a `#!` line it is for `sh`.
    pub fn fake(&self, name: &str, script: &str) -> PathBuf {
        let path = self.bin().join(name);
        let header = if script.starts_with("#!") { "" } else { "#!/bin/sh\n" };
        // Another process writes it: if this one did, a child that a parallel test forks meanwhile
        // would inherit the open file, and running the script would fail with "text file busy".
        let write = r#"cat > "$0.new" && chmod +x "$0.new" && mv -f "$0.new" "$0""#;
        self.command("sh").args(["-c", write]).arg(&path).stdin(format!("{header}{script}\n")).ok();
        path
    }

    /// Applies to whatever is started from now on.
    pub fn set_env(&self, name: &str, value: impl AsRef<OsStr>) {
        self.env.lock().unwrap().insert(name.to_owned(), value.as_ref().to_owned());
    }

    pub fn unset_env(&self, name: &str) {
        self.env.lock().unwrap().remove(name);
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// A folder for the files by which a run and its test signal each other. It is `~/.cache/marks`, as a run can write
    /// among the caches.
    pub fn marks(&self) -> PathBuf {
        self.folder("home/.cache/marks")
    }

    /// The only folder on the PATH.
    pub fn bin(&self) -> PathBuf {
        self.root.join("bin")
    }

    /// `DROVER_HOME`.
    pub fn data(&self) -> PathBuf {
        self.root.join("data")
    }

    /// Makes a folder. Here and below, a relative path starts at the sandbox's root.
    pub fn folder(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(&path).unwrap();
        path
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        self.folder(path.parent().unwrap());
        fs::write(&path, content).unwrap();
        path
    }

    /// Makes a git repository with one commit, of a README.md, on `main`.
    pub fn repo(&self, path: impl AsRef<Path>) -> PathBuf {
        let repo = self.folder(path);
        self.write(repo.join("README.md"), "# A project\n");
        self.git(&repo, ["init", "--quiet", "--initial-branch=main"]);
        self.git(&repo, ["config", "user.name", "Test"]);
        self.git(&repo, ["config", "user.email", "test@example.invalid"]);
        self.git(&repo, ["add", "."]);
        self.git(&repo, ["commit", "--quiet", "--message=Start"]);
        repo
    }

    #[track_caller]
    pub fn git(&self, repo: &Path, args: impl IntoIterator<Item: AsRef<OsStr>>) -> String {
        self.command("git").args(args).cwd(repo).ok()
    }

    /// A program on the sandbox's PATH, or at a full path, to be run in HOME with the sandbox's environment alone.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Cmd {
        let mut command = Command::new(program);
        command.env_clear().envs(self.env.lock().unwrap().iter()).current_dir(self.home());
        command.into()
    }

    /// Like `command`, for a program of the machine's that is not on the sandbox's PATH, such as `tmux`.
    #[track_caller]
    pub fn tool(&self, name: &str) -> Cmd {
        self.command(machine_tool(name))
    }

    /// Puts one of this machine's programs on the PATH.
    pub fn link_tool(&self, name: &str) {
        let link = self.bin().join(name);
        if !link.exists() {
            symlink(machine_tool(name), link).unwrap();
        }
    }

    /// Every live process that was started inside, however it detached itself.
    pub fn processes(&self) -> Vec<Process> {
        processes::inside(&self.root)
    }

    /// The live processes of any run.
    pub fn run_processes(&self) -> Vec<Process> {
        self.processes().into_iter().filter(|process| process.run.is_some()).collect()
    }

    /// Waits for a process with exactly this command line, such as `sleep 300`.
    #[track_caller]
    pub fn wait_for_process(&self, command: &str) -> Process {
        let what = format!("the process `{command}`");
        crate::wait_for(&what, || self.processes().into_iter().find(|process| process.command == command))
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // Counted first, as a CLI that is being shut down may call the model once more.
        let unscripted = self.model.unscripted();
        if thread::panicking() {
            eprintln!("--- the engine's log\n{}\n--- the model\n{}", tail(&self.log()), self.model.summary());
        }
        if self.bin().join("drover").exists() && !self.processes().is_empty() {
            self.command("drover").arg("shutdown").spawn().finish_within(CLEANUP_DEADLINE);
        }
        let swept = poll(CLEANUP_DEADLINE, || {
            let left = self.processes();
            left.iter().for_each(|process| processes::kill(process.pid));
            if left.is_empty() { Ok(()) } else { Err(left) }
        });
        if !thread::panicking() {
            swept.expect("some processes could not be ended");
            assert!(unscripted == 0, "the model's script ran out\n{}", self.model.summary());
        }
    }
}

/// The real executable, as a version manager's shim would look for its settings in the sandbox's HOME.
fn node() -> PathBuf {
    static NODE: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| {
        let command = Cmd::from(Command::new(machine_tool("node")));
        command.args(["--print", "process.execPath"]).ok().trim().into()
    });
    NODE.clone()
}
