use drover_protocol::{Discarded, Entry, FailureReason};

use super::*;

#[test]
fn a_worktree_gets_its_included_files_and_one_set_up_which_leaves_nothing_running() {
    let project =
        Project::new("printf '.env\\ndeps\\n' > .gitignore; echo .env > .worktreeinclude; echo key > .env");
    project.drover("config set setup_command").arg("echo No network >&2; exit 3").ok();
    let task = project.add(&["--worktree"], &["run cp deps used"]);
    assert_has(
        &project.sandbox.settled(task).activity.message,
        &["setup_command exited with code 3", "No network"],
    );

    let setup = r#"cat .env "$DROVER_PROJECT/README.md" >> deps; setsid sleep 300 & echo Ready"#;
    project.drover("config set setup_command").arg(setup).ok();
    project.drover("rerun T-1").ok();
    completes(&project.sandbox, task);
    let result = Entry::ToolResult { id: "setup_command".into(), output: "Ready\n".into(), is_error: false };
    assert_eq!(project.sandbox.transcript(task)[1].entry, result);
    project.more(task, "cp deps used");
    assert_eq!(read(project.folder(task).join("used")), "key\n# A project\n");
    assert!(project.sandbox.run_processes().is_empty());
}

#[test]
fn a_stop_ends_the_set_up_command() {
    let project = Project::new("");
    let task = project.add(&["--worktree", "--set", "setup_command=sleep 300"], &[]);
    project.sandbox.wait_for_process("sleep 300");
    assert_has(&project.sandbox.task(task).activity.message, &["set-up command"]);
    project.drover("stop 1").ok();
    assert!(project.sandbox.run_processes().is_empty());
    assert_eq!(stage::failures(&project.sandbox, task), [Some(FailureReason::Cancelled)]);
}

#[test]
fn a_stop_ends_a_checkout_that_hangs_and_the_next_run_makes_the_worktree_anew() {
    let project = Project::new("echo 'README.md filter=slow' > .gitattributes");
    project.sh("git config filter.slow.smudge 'setsid sleep 301 >&- 2>&- & sleep 300'");
    let task = project.add(&["--worktree"], &["run cp README.md copy"]);
    for process in ["sleep 300", "sleep 301"] {
        project.sandbox.wait_for_process(process);
    }
    project.drover("stop 1").ok();
    wait_until("the filter to end", || {
        project.sandbox.processes().iter().all(|process| !process.command.contains("sleep 30"))
    });

    project.sh("git config filter.slow.smudge cat");
    project.drover("resume 1").ok();
    completes(&project.sandbox, task);
    assert_eq!(read(project.folder(task).join("copy")), "# A project\n");
}

#[test]
fn a_retry_keeps_uncommitted_work_and_a_fresh_start_keeps_the_old_branch() {
    let project = Project::new("");
    let task = project.add(&["--worktree"], &["write draft 1", "fail 500 ECONNRESET"]);
    completes(&project.sandbox, task);
    assert_eq!((project.sandbox.runs(task).len(), project.changed("1")), (2, vec!["added draft".into()]));

    let old = project.folder(task);
    project.drover("task edit 1 --body Anew").ok();
    project.drover("task start 1 --fresh").ok();
    completes(&project.sandbox, task);
    assert_eq!((read(old.join("draft")).as_str(), project.changed("1").len()), ("1", 0));

    project.drover("task edit 1 --status cancelled").ok();
    project.drover("disk --clean").ok();
    assert!(!old.exists());
    assert_eq!(project.sh("git show $(git branch --list 'drover/*'):draft"), "1");
}

#[test]
fn a_base_is_started_from_and_merged_into_without_moving_the_checkout() {
    let project = Project::new("git checkout -qb release; mkdir app; touch app/v1");
    project.sh("git checkout -q main; mkdir app");
    project.drover("project add app").ok();
    assert_has(&project.drover("task add Lost --base relaese").refused(), &["no branch", "relaese"]);
    project.drover("task add First").ok();

    project.work(&["--base", "release", "--project", "app"], "git mv v1 v2; git commit -qm Agent");
    assert_eq!(project.changed("2"), ["renamed app/v2"]);
    project.drover("merge 2 --no-squash -m Landed").ok();
    assert_eq!(project.sh("git log -2 --format=%s release release^2 --no-walk=unsorted"), "Landed\nAgent\n");
    assert_eq!(project.sh("git status --short --branch"), "## main\n");
    assert_eq!(project.changed("2"), ["renamed app/v2"]);
    assert_has(&project.drover("merge 2").refused(), &["has been merged"]);
}

#[test]
fn a_discard_is_undone_with_its_commits_though_the_base_has_moved() {
    let project = Project::new("");
    let task = project.work(&["--worktree"], "echo 1 > a; git add a; git commit -qm Agent; echo 2 > b");
    let discarded: Discarded = project.drover("discard 1").json();
    assert_eq!((project.folder(task).exists(), project.sh("git branch").as_str()), (false, "* main\n"));
    project.sh("echo 3 > later; git add later; git commit -qm Later");

    project.drover(&format!("restore {} --yes", discarded.undo.unwrap())).ok();
    assert_eq!(project.changed("1"), ["added a", "added b"]);
    project.drover("merge 1").ok();
    assert_eq!(project.sh("cat a b later"), "1\n2\n3\n");
}
