//! A merge lands what was reviewed, once it has passed the check.

use drover_protocol::{CommitOutcome, TaskDetail};

use super::*;

#[test]
fn two_tasks_that_pass_alone_do_not_break_main_together() {
    let project = Project::new("echo 'greet() { :; }' > lib.sh; touch use.sh");
    let options = ["--worktree", "--check", ". ./lib.sh; . ./use.sh"];
    project.work(&options, "echo 'welcome() { :; }' > lib.sh");
    for _ in 0..2 {
        project.work(&options, "echo greet > use.sh");
    }
    // The first lands the very tree that has passed.
    assert!(!project.drover("merge 1").output().stderr.contains("Running the check"));

    let refused = project.drover("merge 2").output().exited(1);
    assert_has(&refused.stderr, &["Running the check"]);
    assert_has(&refused.stdout, &["The check fails", "greet: not found", "--hand-over", "--force"]);
    assert_eq!(
        (project.sh("cat use.sh"), project.changed("2")),
        (String::new(), vec!["modified use.sh".into()])
    );

    project.drover("merge 2 --hand-over").ok();
    completes(&project.sandbox, 2);
    assert_has(&project.drover("thread 2").ok(), &["could not be merged", "greet: not found"]);
    assert!(project.sandbox.task(2).check_failed);
    project.more(TaskId(2), "echo welcome > use.sh");
    project.sh("git commit -q --allow-empty -m Mine; touch other; git add other; git commit -qm Other");
    project.drover("merge 2").ok();
    let evidence = project.drover("task show 2").json::<TaskDetail>().evidence.pop().unwrap();
    assert_eq!(evidence.tree.unwrap(), project.sh("git rev-parse main^{tree}").trim());

    project.sh("git checkout -qb old main~3");
    project.drover("merge 3 --into old").output().exited(1);
    project.drover("merge 3 --into old --force").ok();
    assert_eq!(project.sh("cat use.sh"), "greet\n");
}

#[test]
fn stop_ends_a_merges_check_and_nothing_lands() {
    let project = Project::new("");
    let task = project.work(&["--worktree", "--check", "[ ! -e later ] || sleep 300"], "touch a");
    project.sh("touch later; git add later; git commit -qm Later");
    std::thread::scope(|scope| {
        let merging = scope.spawn(|| project.drover("merge 1").refused());
        project.sandbox.wait_for_process("sleep 300");
        project.drover("stop 1").ok();
        assert_has(&merging.join().unwrap(), &["merge was stopped"]);
    });
    assert!(project.sandbox.run_processes().is_empty());
    assert!(!project.repo.join("a").exists() && !project.folder(task).join("later").exists());
}

#[test]
fn each_turn_is_a_commit_so_a_worktree_removed_by_hand_still_merges() {
    for checkpoints in ["checkpoints=on", "checkpoints=off"] {
        let project = Project::new("echo deps > .gitignore");
        let options = [
            "--worktree",
            "--set",
            checkpoints,
            "--set",
            "setup_command=touch deps",
            "--check",
            "test -e deps",
        ];
        let task = project.work(&options, "touch one");
        fs::write(project.folder(task).join("by-hand"), "").unwrap();
        project.more(task, "touch two");
        project.more(task, "true");
        assert_eq!(
            project.sh("echo $(git log --format= --name-only --branches --not main)"),
            "two by-hand one\n"
        );

        project.sh(&format!(
            "git worktree remove --force {}; touch later; git add later; git commit -qm Later",
            project.folder(task).display()
        ));
        project.drover("merge 1").ok();
        assert_eq!(project.sh("echo $(git show --format= --name-only)"), "by-hand one two\n");
    }
}

#[test]
fn a_hand_over_for_another_branch_keeps_the_base() {
    let project = Project::new("echo 1 > a");
    project.sh("git checkout -qb release; echo 2 > a; git commit -qam Two; git checkout -q main");
    project.work(&["--worktree"], "echo 3 > a");
    assert_has(
        &project.drover("merge 1 --into release --hand-over").ok(),
        &["with release", "merge T-1 --into release"],
    );
    completes(&project.sandbox, 1);
    assert_has(&project.drover("merge 1").output().exited(1).stdout, &["conflicts with main"]);
}

#[test]
fn a_commit_leaves_out_what_the_user_saved_while_the_agent_only_edited() {
    let project = Project::new("");
    let go = project.sandbox.root().join("go");
    let task = project.add(&[], &["write b agent", &format!("wait {}", go.display())]);
    wait_until("the agent's edit", || project.repo.join("b").exists());
    project.sh(&format!("echo mine > notes; touch {}", go.display()));
    completes(&project.sandbox, task);
    assert_eq!(project.changed("1"), ["added b"]);
    assert_has(&project.drover("commit 1").ok(), &["A b", "Committed", "Left out", "notes"]);
    assert_eq!(project.sh("git status -s"), "?? notes\n");
    assert!(!project.drover("report 1").ok().contains("drover commit"));
    assert_eq!(project.drover("commit 1").json::<CommitOutcome>().commit, None);
}

#[test]
fn marking_unmerged_work_done_says_where_it_stays() {
    let project = Project::new("");
    project.work(&["--worktree", "--check", "touch /tmp/mark; git status"], "touch a");
    project.sh("touch later; git add later; git commit -qm Later");
    assert_has(
        &project.drover("task edit 1 --status done").output().stderr,
        &["not merged", "drover/T-1", "drover merge T-1"],
    );
    project.drover("disk --clean").ok();
    project.drover("merge 1").ok();
    assert!(project.repo.join("a").exists());
}

#[test]
fn a_patch_of_many_files_is_whole_and_in_order() {
    let project = Project::new("for n in $(seq 300); do echo $n > file-$n; done");
    project.work(&["--worktree"], "sed -i 's/$/!/' file-*; printf 'a\\000' > picture");
    let ours = project.drover("diff 1").ok();
    assert_eq!(
        ours,
        project.sh("git diff main $(git branch --list 'drover/*' --format='%(refname)') | grep -v ^index")
    );
}
