//! Other tries at a task, and commands on several tasks.

use super::*;

#[test]
fn another_try_starts_where_the_first_did_though_the_branch_has_moved() {
    for options in [&[][..], &["--worktree"]] {
        let project = Project::new("echo 1 > a");
        let first = project.work(options, "ls > seen");
        // Git's log of a branch counts in seconds, so the commit is dated later.
        project.sh("echo later > later; git add later; GIT_COMMITTER_DATE=$(date -d '+1 min' +%s) git commit -qm Later");
        let assignee = project.sandbox.task(first).assignee.unwrap();
        let second = project.drover(&format!("task try 1 --assign {assignee}")).json::<Task>().id;
        completes(&project.sandbox, second);

        assert_eq!(
            read(project.folder(second).join("seen")),
            read(project.folder(first).join("seen")),
            "{options:?}"
        );
        assert_eq!(project.changed("2"), ["added seen"]);
        assert_has(&project.drover("compare 1").ok(), &["T-1", "T-2", "seen", "the same"]);
    }
}

#[test]
fn another_try_has_the_edits_that_were_uncommitted_then_and_does_not_merge_them() {
    let project = Project::new(
        "echo 1 | tee edited gone; echo .env > .gitignore; echo '*.bat text eol=crlf' > .gitattributes
         printf 'a\\r\\n' > same.bat",
    );
    project.sh("echo mine > edited; rm gone; echo draft > untracked; chmod +x untracked; echo secret > .env");
    let first = project.work(&[], "cat edited untracked > seen");
    project.sh("rm seen; echo later > untracked");
    let assignee = project.sandbox.task(first).assignee.unwrap();
    let second = project.drover(&format!("task try 1 --assign {assignee}")).json::<Task>().id;
    completes(&project.sandbox, second);

    let folder = project.folder(second);
    assert_eq!(read(folder.join("seen")), "mine\ndraft\n");
    let start = project.sandbox.git(&folder, ["diff", "--raw", "--abbrev=4", "main", "HEAD~"]);
    let edits = Vec::from_iter(start.lines().map(|line| format!("{} {}", &line[8..14], &line[25..])));
    assert_eq!(edits, ["100644 M\tedited", "000000 D\tgone", "100755 A\tuntracked"]);
    assert_eq!(project.changed("2"), ["added seen"]);

    // Work on top of one of those edits lands once the user has committed that.
    project.more(second, "echo theirs > edited");
    assert!(matches!(
        project.drover("merge 2 --json").output().exited(1).json(),
        MergeOutcome::Conflict { .. }
    ));
    project.sh("git commit -qm Mine edited");
    project.drover("merge 2").ok();
    assert_eq!(
        project.sh("git show --format= --name-only; git log --format=%s -3"),
        "edited\nseen\nA task\nMine\nPrepare\n"
    );
    assert_eq!(project.sh("git status --short"), " D gone\n?? untracked\n");
}

#[test]
fn a_command_on_several_tasks_goes_on_past_one_that_refuses() {
    let project = Project::new("");
    project.work(&["--worktree"], "echo 1 > a");
    project.drover("task duplicate 1").ok();
    project.work(&["--worktree"], "echo 1 > b");

    let merged = project.drover("merge 1 2 3 --json").output().exited(1);
    assert_eq!(serde_json::from_str::<Vec<MergeOutcome>>(&merged.stdout).unwrap().len(), 2);
    assert_has(&merged.stderr, &["T-2: "]);
    assert!(project.repo.join("a").exists() && project.repo.join("b").exists());

    assert_eq!(project.drover("stop 1 2").json::<Vec<Task>>().len(), 2);
    assert!(project.drover("task edit 1 2 3 --archive").json::<Vec<Task>>().iter().all(|task| task.archived));
    assert_has(&project.drover("search ECHO").ok(), &["T-3", "archived", "T-2", "T-1", "drover logs"]);
}
