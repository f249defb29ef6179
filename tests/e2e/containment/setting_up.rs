//! A sandbox that fails or hangs before its program has started.

use std::fs;

use drover_protocol::{FailureReason, RunState, TaskId};
use drover_tests::wait_until;

use super::{Project, User};
use crate::runs::stage;

/// When bubblewrap is about to start a command line that has this word, the script runs first.
fn before_bubblewrap(word: &str, script: &str) -> Project {
    Project::prepared(User::Root, |sandbox, _| {
        sandbox.link_tool("bwrap");
        let real = fs::read_link(sandbox.bin().join("bwrap")).unwrap();
        sandbox.write("home/.netrc", "A secret\n");
        let script = format!("case \"$*\" in *{word}*) echo >> \"$SANDBOX_ROOT/tries\"; {script};; esac");
        sandbox.fake("bwrap", &format!("{script}\nexec '{}' \"$@\"", real.display()));
    })
}

fn tries(project: &Project) -> usize {
    fs::read_to_string(project.sandbox.root().join("tries")).unwrap_or_default().len()
}

/// Its agent and its check each add a line to `log`.
fn start_with_check(project: &Project) -> TaskId {
    project.sandbox.write(project.repo.join(".git/info/exclude"), "log\n");
    project.start(&["--check", "echo checked >> log"], &["run echo worked >> log", "write made text"])
}

/// A word of the agent's command line, and one of the check's.
const PROGRAMS: [&str; 2] = ["scripted-agent", "checked"];

#[test]
fn a_file_that_goes_before_it_is_mounted_costs_neither_the_run_nor_its_check() {
    for program in PROGRAMS {
        let project = before_bubblewrap(program, "rm -f ~/.netrc");
        let task = start_with_check(&project);

        assert_eq!(project.results(task)[0], (String::new(), false));
        assert_eq!(project.sandbox.runs(task).len(), 1);
        assert_eq!(fs::read_to_string(project.repo.join("log")).unwrap(), "worked\nchecked\n");
        assert_eq!(tries(&project), 2);
    }
}

#[test]
fn a_sandbox_that_keeps_failing_is_named_as_the_cause() {
    for program in PROGRAMS {
        let project = before_bubblewrap(program, "echo 'bwrap: No room for a mount' >&2; exit 1");
        let task = project.sandbox.settled(start_with_check(&project));

        // A check's output is in the thread.
        let shown = task.activity.message + &project.sandbox.drover(["thread", &task.id.to_string()]).ok();
        stage::assert_has(&shown, &["could not set up the sandbox: bwrap: No room for a mount"]);
        assert_eq!(tries(&project), 5);
        assert_eq!(project.sandbox.run_processes().len(), 0);
    }
}

#[test]
fn a_program_that_fails_as_bubblewrap_would_is_not_started_again() {
    let project = before_bubblewrap("failing", ":");
    let failing = ["sh", "-c", "echo 'bwrap: failing' >&2; exit 1"];
    stage::add_agent_as(&project.sandbox, "other", &failing);
    project.sandbox.drover(["run", "A task", "--agent", "other"]).cwd(&project.repo).output().exited(1);

    let runs = project.sandbox.runs(TaskId(1));
    assert_eq!((runs[0].state, runs[0].failure_reason), (RunState::Failed, Some(FailureReason::Process)));
    assert_eq!(tries(&project), runs.len());
}

#[test]
fn a_stop_ends_a_sandbox_that_hangs() {
    for program in PROGRAMS {
        let project = before_bubblewrap(program, "sleep 300");
        let task = start_with_check(&project);
        project.sandbox.wait_for_process("sleep 300");
        wait_until("the launch", || project.sandbox.log().contains("run started"));

        project.sandbox.drover(["stop", &task.to_string()]).ok();

        project.sandbox.settled(task);
        wait_until("its processes to end", || project.sandbox.run_processes().is_empty());
        assert_eq!(tries(&project), 1);
    }
}
