//! Stop and shutdown while git, a hook or a filter hangs. The workspace crate tests what each leaves in the files.

use drover_protocol::{Command, DiscardTask, ProblemCode, Request, RestoreCheckpoint, RunState, StopRun};
use drover_tests::{Running, is_alive};

use super::*;

/// It ignores every request to end, and first detaches a child from itself.
const HANG: &str = "trap '' INT TERM; setsid sleep 601 > /dev/null 2>&1 & exec sleep 600";

impl Project {
    /// Returns the program's path.
    fn hanging_program(&self) -> String {
        self.sandbox.link_tool("setsid");
        self.sandbox.fake("hang", HANG).display().to_string()
    }

    fn hang_in_hook(&self, hook: &str) {
        self.sh(&format!("mkdir -p .git/hooks; ln -s {} .git/hooks/{hook}", self.hanging_program()));
    }

    /// Git's `command` hangs for as long as the file `stuck` exists.
    fn hang_in_git(&self, command: &str) {
        let git = fs::read_link(self.sandbox.bin().join("git")).unwrap();
        let hang = format!(r#"[ "$1" = {command} ] && [ -e ~/.cache/marks/stuck ] && exec sleep 600"#);
        self.sandbox.fake("git", &format!("{hang}\nexec '{}' \"$@\"", git.display()));
    }

    fn begin_and_hang(&self, words: &str) -> Running {
        let command = self.drover(words).spawn();
        self.sandbox.wait_for_process("sleep 600");
        command
    }

    #[track_caller]
    fn assert_nothing_hangs(&self) {
        let hangs = || self.sandbox.processes().iter().any(|process| process.command.starts_with("sleep 60"));
        wait_until("the hung programs to end", || !hangs());
        let locks = self.sandbox.tool("find").args([".git", "-name", "*.lock"]).cwd(&self.repo);
        assert_eq!(locks.ok(), "");
    }
}

#[track_caller]
fn assert_stopped(command: Running, words: &str) {
    assert_has(&command.finish().exited(1).stderr, &[words]);
}

#[test]
fn stop_ends_a_commit_and_frees_its_folder() {
    let project = Project::new("");
    project.work(&[], "echo 1 > a");
    project.hang_in_hook("pre-commit");
    let commit = project.begin_and_hang("commit 1");
    let hook = project.sandbox.wait_for_process("sleep 600").pid;
    let next = project.add(&[], &["say Hello."]);

    let said = project.drover("stop 1").ok();

    assert!(said.starts_with("The commit was stopped.") && !said.contains("nothing to stop"), "{said}");
    assert!(!is_alive(hook));
    assert_stopped(commit, "The commit was stopped.");
    project.assert_nothing_hangs();
    completes(&project.sandbox, next);
    assert_eq!(project.sh("git status -s; rm .git/hooks/pre-commit"), "?? a\n");
    project.drover("commit 1").ok();
}

#[test]
fn stop_all_ends_a_merge_and_a_pull_request() {
    let project = Project::new("echo 'z filter=slow' > .gitattributes; git init -q --bare ../remote.git");
    project.work(&["--worktree"], "echo 1 > a; echo 1 > z");
    project.sh(&format!(
        "git remote add origin ../remote.git; git config filter.slow.smudge {}",
        project.hanging_program()
    ));
    project.sandbox.fake("gh", "true");
    project.hang_in_hook("pre-push");

    for (words, reply) in [("merge 1", "The merge was stopped."), ("pr 1", "The pull request was stopped.")] {
        let command = project.begin_and_hang(words);
        assert_has(&project.drover("stop --all").ok(), &["Stopped T-1"]);
        assert_stopped(command, reply);
        project.assert_nothing_hangs();
        assert_eq!(project.sh("git status -s; git log -1 --format=%s"), "Prepare\n");
    }
    project.sh("git config --unset filter.slow.smudge");
    project.drover("merge 1").ok();
}

#[test]
fn stop_ends_a_restore_and_a_discard_and_no_work_is_lost() {
    let project = Project::new("");
    project.hang_in_git("status");
    let task = project.work(&["--worktree"], "echo 1 > a");
    let checkpoint = project.checkpoints(task).remove(0).id;
    project.sandbox.write(project.sandbox.marks().join("stuck"), "");

    for command in
        [Command::from(RestoreCheckpoint { checkpoint }), DiscardTask { task, with_dependants: None }.into()]
    {
        let client = project.sandbox.client();
        let asked = std::thread::spawn(move || client.request(Request::Command(command)));
        project.sandbox.wait_for_process("sleep 600");
        project.drover("stop 1").ok();
        assert_eq!(asked.join().unwrap().unwrap_err().code, ProblemCode::Stopped);
        project.assert_nothing_hangs();
        assert_eq!(read(project.folder(task).join("a")), "1\n");
    }
}

#[test]
fn stop_ends_the_checkpoint_before_a_run_and_the_one_after_it() {
    let project = Project::new("");
    project.hang_in_git("status");
    let stuck = project.sandbox.write(project.sandbox.marks().join("stuck"), "");
    let before = project.add(&[], &["say Hello."]);
    project.sandbox.wait_for_process("sleep 600");
    let run = project.sandbox.runs(before).remove(0).id.0;
    project.sandbox.client().ask(StopRun { run }).unwrap();
    project.assert_nothing_hangs();

    // The checkpoint hangs before the stop comes, or begins only because of the stop.
    for (last_step, state) in [("say Done.", RunState::Completed), ("hang", RunState::Cancelled)] {
        fs::remove_file(&stuck).unwrap();
        let task = project.add(&[], &[&format!("run touch {}", stuck.display()), last_step]);
        wait_until("the agent to work", || stuck.exists());
        if state == RunState::Completed {
            project.sandbox.wait_for_process("sleep 600");
        }
        assert_has(
            &project.drover(&format!("stop {task}")).ok(),
            &["No checkpoint could be taken after the run"],
        );
        assert_eq!(Vec::from_iter(project.sandbox.runs(task).iter().map(|run| run.state)), [state]);
        project.assert_nothing_hangs();
    }
}

#[test]
fn shutdown_ends_a_commit_and_says_so() {
    let project = Project::new("");
    project.work(&[], "echo 1 > a");
    project.hang_in_hook("pre-commit");
    let commit = project.begin_and_hang("commit 1");

    project.drover("shutdown").ok();

    assert_stopped(commit, "The commit was stopped.");
    project.assert_nothing_hangs();
    assert_eq!(project.sh("git status -s"), "?? a\n");
}

#[test]
fn shutdown_leaves_a_checkpoint_that_hangs_to_the_next_start() {
    let project = Project::new("");
    project.hang_in_git("status");
    let stuck = project.sandbox.marks().join("stuck");
    let task = project.add(&[], &[&format!("run touch made {}", stuck.display())]);
    project.sandbox.wait_for_process("sleep 600");

    project.drover("shutdown").ok();

    project.assert_nothing_hangs();
    fs::remove_file(stuck).unwrap();
    project.drover("start").ok();
    completes(&project.sandbox, task);
    assert_eq!(project.sandbox.runs(task)[0].files_changed, Some(1));
}
