//! The sandbox around every run: what it stops, and what still works inside it.

mod everyday;
pub mod harm;
mod installs;
mod limits;
mod replaced;
mod setting_up;
mod sign_in;
pub mod way_out;

use std::path::{Path, PathBuf};

use drover_protocol::{Entry, RunState, TaskId};
use drover_tests::{Running, Sandbox, binary, wait_until};

use crate::runs::stage;

/// A repository in the home folder, and the scripted agent.
struct Project {
    sandbox: Sandbox,
    repo: PathBuf,
    _engine: Running,
}

impl Project {
    fn new() -> Self {
        Self::prepared(User::Root, |_, _| {})
    }

    /// `prepare` runs before the engine starts.
    fn prepared(user: User, prepare: impl FnOnce(&Sandbox, &Path)) -> Self {
        let sandbox = Sandbox::with(&[]);
        let repo = sandbox.repo("home/repo");
        prepare(&sandbox, &repo);
        let engine = user.start_engine(&sandbox);
        stage::add_agent(&sandbox, "actor", &[]);
        sandbox.drover(["project", "add"]).arg(&repo).ok();
        Self { sandbox, repo, _engine: engine }
    }

    #[track_caller]
    fn start(&self, options: &[&str], directives: &[&str]) -> TaskId {
        let add = stage::task_add(&self.sandbox, directives).args(options).cwd(&self.repo);
        add.json::<drover_protocol::Task>().id
    }

    /// Runs these commands in a new task, which must complete with no gate. Returns each one's output.
    #[track_caller]
    fn works(&self, options: &[&str], commands: &[&str]) -> Vec<String> {
        let directives: Vec<_> = commands.iter().map(|command| format!("run {command}")).collect();
        let task = self.start(options, &Vec::from_iter(directives.iter().map(String::as_str)));
        let results = self.results(task);
        assert!(results.len() >= commands.len() && results.iter().all(|(_, failed)| !failed), "{results:#?}");
        results.into_iter().map(|(output, _)| output).collect()
    }

    /// Waits for the task to complete. Returns the output of each call in its last run, and whether that failed.
    #[track_caller]
    fn results(&self, task: TaskId) -> Vec<(String, bool)> {
        let settled = self.sandbox.settled(task);
        let run = self.sandbox.runs(task).pop().unwrap();
        let transcript = self.sandbox.transcript(&run.id);
        assert_eq!(run.state, RunState::Completed, "{:#?} {transcript:#?}", settled.activity);
        let result = |entry| match entry {
            Entry::ToolResult { output, is_error, .. } => Some((output, is_error)),
            _ => None,
        };
        transcript.into_iter().filter_map(|event| result(event.entry)).collect()
    }
}

/// Whom the engine runs as. Bubblewrap works in another way for each.
#[derive(Clone, Copy)]
enum User {
    Root,
    Ordinary,
}

impl User {
    fn start_engine(self, sandbox: &Sandbox) -> Running {
        let Self::Ordinary = self else {
            assert!(nix::unistd::geteuid().is_root(), "run this through scripts/with-namespaces");
            return sandbox.daemon();
        };
        // In a namespace of its own it has no rights left, and the test's files are still its own.
        let as_user = sandbox.tool("unshare").args(["--map-user=1000", "--map-group=1000"]);
        let engine = as_user.arg(binary("drover")).arg("daemon").spawn();
        wait_until("the engine to answer", || sandbox.engine_pid().is_some());
        engine
    }
}
