//! Seeing, keeping and undoing an agent's work, through the command, with real git.

mod batches;
mod early;
mod evidence;
mod in_place;
mod landing;
mod marks;
mod night;
mod pull_requests;
mod repositories;
mod stops;
mod tries;
mod upkeep;
mod warnings;
mod worktrees;

use std::{
    fs,
    path::{Path, PathBuf},
};

use drover_protocol::{ChangedFile, Checkpoint, MergeOutcome, RuntimeKind, Task, TaskId, TaskStatus};
use drover_tests::{Cmd, Hold, Sandbox, Step, wait_until};

use crate::runs::stage::{self, assert_has, completes};

/// A repository that is a project, and the scripted agent.
struct Project {
    sandbox: Sandbox,
    repo: PathBuf,
}

impl Project {
    /// What `script` makes is committed.
    fn new(script: &str) -> Self {
        let sandbox = stage::scripted();
        let project = Self { repo: sandbox.repo("repo"), sandbox };
        project.sh(&format!("{script}\ngit add -A; git commit -q --allow-empty -m Prepare"));
        project.drover("project add .").ok();
        project
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.sandbox.command("sh").args(["-ec", script]).cwd(&self.repo).ok()
    }

    #[track_caller]
    fn drover(&self, words: &str) -> Cmd {
        self.sandbox.drover(words.split(' ')).cwd(&self.repo)
    }

    #[track_caller]
    fn add(&self, options: &[&str], directives: &[&str]) -> TaskId {
        let add = stage::task_add(&self.sandbox, directives).args(["--set", "gate_mode=auto"]);
        add.args(options).cwd(&self.repo).json::<Task>().id
    }

    /// Waits until the agent has run `command`.
    #[track_caller]
    fn work(&self, options: &[&str], command: &str) -> TaskId {
        let task = self.add(options, &[&format!("run {command}")]);
        completes(&self.sandbox, task);
        task
    }

    #[track_caller]
    fn more(&self, task: TaskId, command: &str) {
        self.drover(&format!("send {task}")).arg(stage::script(&[&format!("run {command}")])).ok();
        completes(&self.sandbox, task);
    }

    #[track_caller]
    fn changed(&self, what: &str) -> Vec<String> {
        let files: Vec<ChangedFile> = self.drover(&format!("diff --stat {what}")).json();
        files.iter().map(|file| format!("{} {}", file.status, file.path)).collect()
    }

    #[track_caller]
    fn checkpoints(&self, task: TaskId) -> Vec<Checkpoint> {
        self.drover(&format!("checkpoints {task}")).json()
    }

    #[track_caller]
    fn folder(&self, task: TaskId) -> PathBuf {
        self.sandbox.runs(task).pop().unwrap().workdir.unwrap().into()
    }
}

#[track_caller]
fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn of_three_real_clis_in_worktrees_two_merge_and_one_settles_its_conflict() {
    use RuntimeKind::*;
    let sandbox = Sandbox::with(&[Claude, Codex, Copilot]);
    let repo = sandbox.repo("repo");
    let git = |words: &str| sandbox.git(&repo, words.split(' '));
    let drover = |words: &str| sandbox.drover(words.split(' ')).cwd(&repo);
    sandbox.write("repo/mine.txt", "committed\n");
    git("add .");
    git("commit -qm Mine");
    sandbox.write("repo/mine.txt", "staged\n");
    git("add mine.txt");
    sandbox.write("repo/mine.txt", "edited\n");
    sandbox.write("repo/draft.txt", "untracked\n");
    let users_work = || {
        [
            git("status --short"),
            git("show :mine.txt"),
            read(repo.join("mine.txt")),
            read(repo.join("draft.txt")),
        ]
    };
    let at_first = users_work();

    drover("project add .").ok();
    let agents =
        [("ALPHA", Codex, "README.md"), ("BRAVO", Copilot, "new.txt"), ("CHARLIE", Claude, "README.md")];
    let holds = agents.map(|(word, cli, file)| {
        let hold = Hold::new();
        let commit = Step::shell(format!("echo {word} > {file} && git add -A && git commit -m {word}"));
        sandbox.model.route(word, [commit, Step::text("Committed.").held(&hold)]);
        drover(&format!("task add {word} --worktree --assign {cli}")).ok();
        hold
    });
    holds.iter().for_each(Hold::wait_until_reached);
    holds.iter().for_each(Hold::release);
    (1..=3).for_each(|task| completes(&sandbox, task));
    assert_eq!(git("branch --list drover/* --format=%(subject)"), "ALPHA\nBRAVO\nCHARLIE\n");

    assert_has(&drover("merge 1").ok(), &["Merged T-1 into main"]);
    drover("merge 2 --message Second").ok();
    let refs = git("for-each-ref refs/heads/main refs/heads/drover/T-3-*");
    let conflict: MergeOutcome = drover("merge 3 --json").output().exited(1).json();
    assert_eq!(conflict, MergeOutcome::Conflict { paths: vec!["README.md".into()] });
    assert_eq!(git("for-each-ref refs/heads/main refs/heads/drover/T-3-*"), refs);
    let third = sandbox.data().join("worktrees/T-3/README.md");
    assert_eq!([read(repo.join("README.md")), read(&third)], ["ALPHA\n", "CHARLIE\n"]);
    assert_eq!((users_work(), sandbox.task(3).status), (at_first.clone(), TaskStatus::InReview));

    let settle = Step::shell("grep -x -e ALPHA -e CHARLIE README.md > both && mv both README.md");
    sandbox.model.route("CHARLIE", [settle, Step::text("Settled.")]);
    drover("merge 3 --hand-over").ok();
    completes(&sandbox, 3);
    assert!(sandbox.model.requests().pop().unwrap().contains("these files are in conflict: README.md"));
    drover("merge 3").ok();
    assert_eq!([read(repo.join("README.md")), read(repo.join("new.txt"))], ["CHARLIE\nALPHA\n", "BRAVO\n"]);
    assert_eq!(git("log --format=%s"), "CHARLIE\nSecond\nALPHA\nMine\nStart\n");
    assert_eq!(
        (users_work(), [1, 2, 3].map(|task| sandbox.task(task).status)),
        (at_first, [TaskStatus::Done; 3])
    );
    wait_until("the merged worktrees and branches to go", || git("branch") == "* main\n");
}
