//! The real machine, as the engine sees it.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use drover_agents::{
    adapter::{self, Env},
    discovery,
};
use drover_engine::{Host, Space, UserRules, Verdict, World};
use drover_protocol::{Problem, session::Action};

use crate::Home;

/// The engine waits for the answer.
const BASE_TIME: std::time::Duration = std::time::Duration::from_secs(3);

/// What the adapters keep from the CLIs in a project that is not trusted.
const REPO_CONFIG: [&str; 14] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".mcp.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/rules",
    ".gemini/settings.json",
    "opencode.json",
    "opencode.jsonc",
    ".opencode",
    ".github/hooks",
    ".github/mcp.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];

#[derive(Clone)]
pub struct Machine {
    pub home: Home,
    /// What programs are run with.
    pub env: Arc<Env>,
}

impl Machine {
    /// The machine as one task sees it, with the variables of the terminal in which it was added.
    pub fn with_terminal(&self, terminal_env: &Env) -> Self {
        Self { home: self.home.clone(), env: Arc::new(discovery::with_terminal(&self.env, terminal_env)) }
    }
}

pub fn expand(typed: impl Into<PathBuf>) -> PathBuf {
    let path = typed.into();
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

/// One of Drover's two programs, which are installed side by side.
pub fn program(name: &str) -> PathBuf {
    let own = drover_os::process::own_program().unwrap_or_default();
    own.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

impl Host for Machine {
    fn new_id(&self) -> String {
        uuid::Uuid::new_v4().to_string()
    }

    fn expand(&self, typed: &str) -> PathBuf {
        expand(typed)
    }

    fn login_shell_problem(&self) -> Option<Problem> {
        discovery::login_shell_problem()
    }

    fn own_program(&self) -> PathBuf {
        program("drover")
    }

    /// From below the range that systems give to outgoing connections, so that it is free next time too.
    fn free_port(&self) -> u16 {
        let random = || 20_000 + (uuid::Uuid::new_v4().as_u128() % 10_000) as u16;
        let is_free =
            |port: &u16| std::net::TcpListener::bind((std::net::Ipv4Addr::LOCALHOST, *port)).is_ok();
        std::iter::repeat_with(random).take(100).find(is_free).unwrap_or_else(random)
    }
}

impl World for Machine {
    fn real_folder(&self, path: &Path) -> io::Result<PathBuf> {
        std::fs::read_dir(path)?;
        dunce::canonicalize(path)
    }

    fn data_folder(&self) -> PathBuf {
        self.home.folder().to_owned()
    }

    fn scratch_root(&self) -> PathBuf {
        self.home.scratch()
    }

    fn worktree_root(&self) -> PathBuf {
        self.home.worktrees()
    }

    fn in_repository(&self, folder: &Path) -> bool {
        folder.ancestors().any(|folder| folder.join(".git").exists())
    }

    fn checkout_of(&self, folder: &Path) -> Option<PathBuf> {
        drover_workspace::checkout_of(folder, std::env::home_dir().as_deref()).map(Into::into)
    }

    /// If git cannot say, the run will report why.
    fn has_base(&self, folder: &Path, base: &str) -> bool {
        let git = drover_workspace::Git::new((*self.env).clone()).with_time_limit(BASE_TIME);
        git.has_base(folder, base).unwrap_or(true)
    }

    fn make_folder(&self, path: &Path) -> io::Result<()> {
        crate::home::private_folder(path)
    }

    fn space(&self, folder: &Path) -> Option<Space> {
        crate::disk_watch::space(folder)
    }

    fn probe_sandbox(&self) -> Result<(), Problem> {
        crate::sandbox::probe(self)
    }

    fn repo_config(&self, folder: &Path) -> Vec<String> {
        let needs_trust = |file: &&str| {
            let path = folder.join(file);
            path.exists() && !(file.starts_with(".claude/") && adapter::claude_settings_only_restrict(&path))
        };
        REPO_CONFIG.into_iter().filter(needs_trust).map(str::to_owned).collect()
    }

    fn locate(&self, program: &str) -> Option<PathBuf> {
        discovery::locate(program, &discovery::for_search(&self.env))
    }

    fn judge(&self, action: &Action, folder: &Path, rules: &UserRules) -> Verdict {
        crate::judge::judge(self, action, folder, rules, true).verdict
    }
}
