use drover_protocol::{FailureReason, Moment, RestorePreview, Restored, RunState};
use serde_json::Value;

use super::*;

#[test]
fn a_restore_is_previewed_confirmed_and_undone() {
    let project = Project::new("echo .env > .gitignore; echo secret > .env; echo old > gone");
    let task = project.work(&[], "echo new | tee README.md made .env; rm gone");
    let [before, after] = &project.checkpoints(task)[..] else { panic!("not two checkpoints") };
    assert_eq!((before.moment, after.moment, after.files_changed), (Moment::Before, Moment::After, Some(3)));
    let state = || project.sh("git status --short; cat .env");
    let worked = state();

    let preview: RestorePreview = project.drover(&format!("restore {} --dry-run", before.id)).json();
    assert_eq!(
        (preview.write, preview.delete),
        (vec![".env".into(), "README.md".into(), "gone".into()], vec!["made".into()])
    );
    let unconfirmed = project.drover(&format!("restore {}", before.id)).refused();
    assert_has(&unconfirmed, &["write   .env", "delete  made", "--yes"]);
    assert_eq!(state(), worked);

    let restored: Restored =
        project.drover(&format!("restore {} --yes", before.id[..6].to_uppercase())).json();
    assert_eq!((state().as_str(), project.changed("1").len()), ("secret\n", 0));
    project.drover(&format!("restore {} --yes", restored.undo)).ok();
    assert_eq!((state(), project.changed("1").len()), (worked, 3));
}

#[test]
fn a_restore_names_and_brings_back_the_branch_that_a_run_deleted() {
    let project = Project::new("");
    let tip = project
        .sh("git commit -q --allow-empty -m Idea; git branch idea; git reset -q HEAD~; git rev-parse idea");
    let task =
        project.work(&[], "git branch -D idea; git reflog expire --expire=now --all; git gc --prune=now");
    let said = project.drover(&format!("restore {} --yes", project.checkpoints(task)[0].id)).ok();
    assert_has(&said, &["repair  .git/", "recover The branch idea comes back", "1 git ref recovered"]);
    assert_eq!(project.sh("git fsck --no-dangling; git rev-parse idea"), tip);
}

#[test]
fn a_package_has_its_whole_repository_to_itself() {
    let project = Project::new("mkdir app lib; echo 1 | tee app/a lib/x");
    project.drover("project add app").ok();
    project.drover("project add lib").ok();
    let task = project.work(&["--project", "app"], "echo 2 | tee a ../lib/x");
    assert_eq!(project.changed("1"), ["modified ../lib/x", "modified a"]);
    project.drover("commit 1").ok();
    assert_eq!(project.sh("git status --short"), "");

    let other = project.add(&["--project", "lib"], &["write started 1", "hang"]);
    wait_until("the other agent to start", || project.repo.join("lib/started").exists());
    let restore = format!("restore {} --yes", project.checkpoints(task)[0].id);
    assert_has(&project.drover(&restore).refused(), &["A run of T-2 is working"]);
    let waiting = project.add(&["--project", "app"], &[]);
    assert_eq!(project.sandbox.runs(waiting)[0].state, RunState::WaitingLocalDirectory);
    project.drover(&format!("stop {other}")).ok();
    completes(&project.sandbox, waiting);
    project.drover(&restore).ok();
    assert_eq!(project.sh("cat app/a lib/x"), "1\n1\n");
}

#[test]
fn a_tasks_diff_and_commit_leave_out_what_others_changed_between_its_runs() {
    let project = Project::new("");
    let task = project.work(&[], "echo 1 > first");
    project.work(&[], "echo 1 > other");
    project.sh("echo mine > README.md; git add README.md");
    project.more(task, "echo 2 > second");
    assert_eq!(project.changed("1"), ["added first", "added second"]);
    let second_run = project.sandbox.runs(task).remove(1).id;
    assert_eq!(project.changed(&format!("1 --run {}", second_run.short())), ["added second"]);
    assert_has(&project.drover("report 1").ok(), &["A first", "2 files changed, +2 -0", "drover commit T-1"]);
    assert_eq!(project.drover("report 1").json::<Value>()["changes"]["files"][1]["path"], "second");

    project.drover("commit 1").ok();
    assert_eq!(project.sh("git show --format=%s --name-only"), "A task\n\nfirst\nsecond\n");
    assert_eq!(project.sh("git status --short"), "M  README.md\n?? other\n");
    assert_has(&project.drover("commit 1").ok(), &["nothing to commit"]);
}

#[test]
fn the_diff_is_a_patch_that_git_applies_and_needs_no_engine() {
    let project = Project::new("seq 20 > old; echo 1 > gone; echo 1 > tool; touch empty");
    let edit = r"mv old 'né w'; echo 21 >> 'né w'; rm gone; chmod +x tool; ln -s tool link
        printf '\tone\r\ntwo' > README.md; echo 1 > 'a\b'; echo 1 > empty; seq 500 | xargs -I N sh -c 'echo N > fN'";
    let script = project.sandbox.write("edit.sh", edit);
    project.work(&[], &format!("sh {}", script.display()));
    project.drover("shutdown").ok();
    let patch = project.sandbox.write("work.patch", project.drover("diff 1").ok());
    assert_eq!(project.sandbox.engine_pid(), None);
    let worked = project.sh("git add -A; git write-tree; git reset -q --hard");
    assert_eq!(project.sh(&format!("git apply --index {}; git write-tree", patch.display())), worked);
}

#[test]
fn a_diff_shows_a_files_escapes_and_passes_none_on() {
    let project = Project::new("");
    project.sandbox.write("evil", "\x1b[8mhidden\u{202e}\n");
    project.work(&[], "cp ../evil .");
    let shown = project.drover("diff 1").env("CLICOLOR_FORCE", "1").ok();
    assert_has(&shown, &[r"+\u{1b}[8mhidden\u{202e}"]);
}

#[test]
fn a_run_at_work_shows_its_changes_holds_off_a_restore_and_is_saved_after_a_crash() {
    let project = Project::new("");
    let task = project.add(&[], &["once /tmp/first write made 1", "once /tmp/second hang"]);
    wait_until("the agent to hang", || project.sandbox.data().join("sandboxes/T-1/tmp/second").exists());
    assert_eq!(project.changed("1"), ["added made"]);
    let restore = format!("restore {} --yes", project.checkpoints(task)[0].id);
    assert_has(&project.drover(&restore).refused(), &["A run of T-1 is working"]);

    drover_tests::kill(project.sandbox.engine_pid().unwrap());
    wait_until("a retry", || project.sandbox.runs(task).len() == 2);
    completes(&project.sandbox, task);
    let runs = project.sandbox.runs(task);
    let runs = Vec::from_iter(runs.iter().map(|run| (run.failure_reason, run.files_changed)));
    assert_eq!(runs, [(Some(FailureReason::RuntimeRecovery), Some(1)), (None, Some(0))]);
}

#[test]
fn a_plain_folder_that_was_deleted_whole_comes_back() {
    let project = Project::new("");
    let notes = project.sandbox.write("plain/notes.txt", "mine\r\n");
    project.drover("project add ../plain").ok();
    let task = project.work(&["--project", "plain"], "cd ..; rm -r plain");
    assert_has(&project.drover("commit 1").refused(), &["not a git repository"]);
    let before = project.checkpoints(task).remove(0).id;
    assert_has(&project.drover(&format!("restore {before} --dry-run")).ok(), &["write   notes.txt"]);
    project.drover(&format!("restore {before} --yes")).ok();
    assert_eq!(read(notes), "mine\r\n");
}

#[test]
fn comments_from_the_command_line_are_one_message() {
    let project = Project::new("");
    project.work(&[], "true");
    assert_has(&project.drover("comment 1 a.rs:3 Why? b.rs").refused(), &["b.rs"]);
    let post: drover_protocol::Post = project.drover("comment 1 a.rs:3 Why? b.rs Split").json();
    assert_has(&post.text, &["`a.rs:3`\nWhy?", "`b.rs`\nSplit"]);
}
