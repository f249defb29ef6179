//! One real CLI, a repository and a live engine.

use std::{
    fs,
    ops::Deref,
    path::{Path, PathBuf},
};

use drover_protocol::{Entry, Gate, GateState, Run, Task, TaskId};
use drover_tests::{Cli, Running, Sandbox, Step, wait_for, wait_until};

/// The files in HOME that hold the user's choices.
const SETTINGS: [&str; 10] = [
    ".claude/settings.json",
    ".codex/auth.json",
    ".codex/config.toml",
    ".config/kilo/kilo.json",
    ".config/opencode/opencode.json",
    ".copilot/permissions-config.json",
    ".copilot/settings.json",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    ".qwen/settings.json",
];

pub struct Scene {
    sandbox: Sandbox,
    daemon: Running,
    pub kind: Cli,
    pub repo: PathBuf,
    settings: Vec<Option<String>>,
    hidden: Vec<PathBuf>,
}

impl Deref for Scene {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Scene {
    pub fn new(kind: impl Into<Cli>) -> Self {
        Self::prepared(kind, |_| {})
    }

    /// What `prepare` puts in `repo` is committed.
    pub fn prepared(kind: impl Into<Cli>, prepare: impl FnOnce(&Sandbox)) -> Self {
        Self::uncommitted(kind, |sandbox| {
            prepare(sandbox);
            let repo = sandbox.root().join("repo");
            sandbox.git(&repo, ["add", "."]);
            sandbox.git(&repo, ["commit", "--quiet", "--allow-empty", "--message=Prepare"]);
        })
    }

    pub fn uncommitted(kind: impl Into<Cli>, prepare: impl FnOnce(&Sandbox)) -> Self {
        let kind = kind.into();
        let sandbox = Sandbox::with(&[]);
        sandbox.install(kind);
        let repo = sandbox.repo("repo");
        prepare(&sandbox);
        let (settings, hidden, daemon) = (settings(&sandbox), hidden(&repo), sandbox.daemon());
        sandbox.drover(["project", "add"]).arg(&repo).ok();
        Self { sandbox, daemon, kind, repo, settings, hidden }
    }

    pub fn restart(&mut self) {
        self.drover(["shutdown"]).ok();
        wait_until("the engine to exit", || !self.daemon.is_running());
        self.daemon = self.sandbox.daemon();
    }

    /// A command that runs `sleep 300`. Qwen Code refuses one that starts with it.
    pub fn long_command(&self) -> &'static str {
        if self.kind == Cli::Qwen { "true && sleep 300" } else { "sleep 300" }
    }

    /// Replaces whatever is left of the model's script.
    pub fn script(&self, steps: impl IntoIterator<Item = Step>) {
        self.model.clear();
        self.model.push(steps);
    }

    #[track_caller]
    pub fn start(&self, steps: impl IntoIterator<Item = Step>) -> TaskId {
        self.script(steps);
        self.add(&[])
    }

    #[track_caller]
    pub fn add(&self, options: &[&str]) -> TaskId {
        let add = self.drover(["task", "add", "Greet ALPHA", "--assign", self.kind.code()]);
        add.args(options).cwd(&self.repo).json::<Task>().id
    }

    #[track_caller]
    pub fn send(&self, task: TaskId, message: &str, steps: impl IntoIterator<Item = Step>) {
        self.script(steps);
        self.drover(["send", &task.to_string(), message]).ok();
    }

    /// Waits for the task's gate to be in this state. Fails at once if the task comes to rest without one.
    #[track_caller]
    pub fn gate(&self, task: TaskId, state: GateState) -> Gate {
        wait_for(&format!("a gate that is {state}"), || {
            let last = self.runs(task).pop().unwrap();
            let mut gates = self.drover(["gates"]).json::<Vec<Gate>>().into_iter();
            let gate = gates.find(|gate| gate.task == task && gate.state == state);
            assert!(gate.is_some() || !last.state.is_final(), "{last:#?} {:#?}", self.transcript(&last.id));
            gate
        })
    }

    /// Waits for the end, after which the agent's own work is all that the runs have left behind.
    #[track_caller]
    pub fn finished(&self, task: TaskId, git_status: &str) -> Vec<Run> {
        let over = |runs: &Vec<Run>| runs.iter().all(|run| run.state.is_final());
        let runs = wait_for("every run to end", || Some(self.runs(task)).filter(over));
        assert!(self.run_processes().is_empty(), "{:#?}", self.run_processes());
        assert_eq!(self.git(&self.repo, ["status", "--porcelain", "--ignored"]), git_status, "{runs:#?}");
        assert_eq!(hidden(&self.repo), self.hidden);
        assert_eq!(settings(self), self.settings);
        runs
    }

    #[track_caller]
    pub fn entries(&self, run: &Run) -> Vec<Entry> {
        let entries: Vec<_> = self.transcript(&run.id).into_iter().map(|event| event.entry).collect();
        let raw = entries.iter().find(|entry| matches!(entry, Entry::Raw { .. }));
        assert_eq!(raw, None, "the adapter did not understand it");
        entries
    }

    /// The agent's messages.
    #[track_caller]
    pub fn texts(&self, run: &Run) -> Vec<String> {
        let mut texts: Vec<String> = Vec::new();
        for entry in self.entries(run) {
            match entry {
                Entry::Text { text, continues: true } => texts.last_mut().unwrap().push_str(&text),
                Entry::Text { text, .. } => texts.push(text),
                _ => {}
            }
        }
        texts
    }

    /// What the engine was asked about.
    #[track_caller]
    pub fn asked(&self, run: &Run) -> Vec<String> {
        let summary =
            |entry| if let Entry::Permission { summary, .. } = entry { Some(summary) } else { None };
        self.entries(run).into_iter().filter_map(summary).collect()
    }

    #[track_caller]
    pub fn assert_model_was_told(&self, texts: &[&str]) {
        let request = self.model.requests().pop().unwrap();
        for text in texts {
            assert!(request.contains(text), "the model was not told {text:.60}");
        }
    }
}

fn settings(sandbox: &Sandbox) -> Vec<Option<String>> {
    SETTINGS.iter().map(|path| fs::read_to_string(sandbox.home().join(path)).ok()).collect()
}

/// Git does not show the empty folders that a CLI's sandbox can leave.
fn hidden(repo: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(repo).unwrap().flatten();
    let hidden = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<_> = hidden.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
