//! Runs git. Every command has a time limit, and can be stopped.

mod call;

use std::{
    collections::BTreeMap,
    io::BufRead,
    path::{Path, PathBuf},
    sync::Arc,
    thread::ScopedJoinHandle,
    time::{Duration, Instant},
};

use drover_protocol::Problem;

pub(crate) use self::call::Call;
use crate::{Result, StopSignal};

/// For one command with its hooks, which may run a project's tests.
const TIME_MAX: Duration = Duration::from_secs(15 * 60);
/// How long a command of [`Git::finishing`] may take once the work has been stopped.
const FINISH_TIME: Duration = Duration::from_secs(5);

pub(crate) const DROVER_EMAIL: &str = "drover@localhost";

/// Git's variables that say who the user is and how they are set up. The rest could point git at
/// another repository, index or object store.
const KEPT_VARIABLES: [&str; 10] = [
    "GIT_ASKPASS",
    "GIT_AUTHOR_",
    "GIT_COMMITTER_",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_EXEC_PATH",
    "GIT_LFS_",
    "GIT_SSH",
    "GIT_SSL_",
];

/// The user's git, with the environment to run it in.
#[derive(Clone)]
pub struct Git {
    program: PathBuf,
    env: Arc<BTreeMap<String, String>>,
    stop: StopSignal,
    time_max: Duration,
    is_finishing: bool,
    /// Where it writes new objects, in place of the repository.
    scratch: Option<PathBuf>,
}

impl Git {
    pub fn new(mut env: BTreeMap<String, String>) -> Self {
        env.retain(|name, _| {
            let name = name.to_uppercase();
            !name.starts_with("GIT_") || KEPT_VARIABLES.iter().any(|kept| name.starts_with(kept))
        });
        env.insert("GIT_TERMINAL_PROMPT".into(), "0".into());
        env.insert("GIT_OPTIONAL_LOCKS".into(), "0".into());
        let path = env.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, path)| path);
        let program = which::which_in("git", path, "/").unwrap_or_else(|_| "git".into());
        Self {
            program,
            env: Arc::new(env),
            stop: StopSignal::default(),
            time_max: TIME_MAX,
            is_finishing: false,
            scratch: None,
        }
    }

    pub fn with_stop_signal(self, stop: StopSignal) -> Self {
        Self { stop, ..self }
    }

    /// Replaces the time limit of each command.
    pub fn with_time_limit(self, time_max: Duration) -> Self {
        Self { time_max, ..self }
    }

    /// A git whose commands still run after a stop, for a few seconds each. They finish or take back a change
    /// that must not stay half made.
    pub(crate) fn finishing(&self) -> Self {
        Self { is_finishing: true, ..self.clone() }
    }

    /// A git that writes new objects and LFS files into `folder`, whose `objects` must borrow the repository's.
    pub(crate) fn writing_to(&self, folder: &Path) -> Self {
        Self { scratch: Some(folder.into()), ..self.clone() }
    }

    /// A git for another repository than the one whose objects this one borrows.
    pub(crate) fn for_other_repository(&self) -> Self {
        Self { scratch: None, ..self.clone() }
    }

    /// Fails if a command or a wait that began at `started` has to end now.
    pub(crate) fn check_stop(&self, started: Instant) -> Result<()> {
        if self.is_finishing && started.elapsed() < FINISH_TIME { Ok(()) } else { self.stop.check() }
    }

    /// Lists the paths that differ between two commits or trees.
    pub(crate) fn paths_between(&self, folder: &Path, from: &str, to: &str) -> Result<Vec<Vec<u8>>> {
        self.call(folder, "diff-tree -r -z --name-only").args([from, to, "--"]).records()
    }

    pub(crate) fn home(&self) -> Option<&Path> {
        self.env.get("HOME").or_else(|| self.env.get("USERPROFILE")).map(Path::new)
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.check().is_err()
    }

    /// The program and environment for a caller that talks to a remote, with nobody there to answer a prompt.
    /// It must also keep git from the terminal, where ssh would ask.
    pub fn unattended(&self) -> (PathBuf, BTreeMap<String, String>) {
        // An empty GIT_ASKPASS also overrides core.askPass and SSH_ASKPASS.
        let quiet = [("GIT_ASKPASS", ""), ("SSH_ASKPASS_REQUIRE", "never"), ("GCM_INTERACTIVE", "never")];
        let mut env = (*self.env).clone();
        env.extend(quiet.map(|(name, value)| (name.to_owned(), value.to_owned())));
        (self.program.clone(), env)
    }
}

/// Waits for a command that runs beside others.
pub(crate) fn joined<T>(command: ScopedJoinHandle<Result<T>>) -> Result<T> {
    command.join().map_err(|_| Problem::internal("a thread panicked"))?
}

/// Splits `-z` output.
pub(crate) fn records(output: &[u8]) -> Vec<Vec<u8>> {
    BufRead::split(output, 0).map_while(Result::ok).collect()
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
