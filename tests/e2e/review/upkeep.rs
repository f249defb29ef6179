use drover_protocol::DiskUse;

use super::*;

#[test]
fn closing_a_task_removes_its_worktree_but_no_work_and_nothing_it_links_to() {
    let project = Project::new("echo .env > .gitignore");
    let outside = project.sandbox.write("outside/file", "intact");
    let command =
        format!("ln -s {} link; echo 1 > work; echo key > .env", outside.parent().unwrap().display());
    let task = project.work(&["--worktree"], &command);
    // Nobody is there to give a passphrase.
    project.sh("git config commit.gpgSign true; git config gpg.program false");
    project.drover("task edit 1 --status done").ok();
    assert_has(&project.drover("disk --clean").ok(), &["kept  T-1", ".env"]);

    fs::remove_file(project.folder(task).join(".env")).unwrap();
    let disk: DiskUse = project.drover("disk --clean").json();
    assert_eq!(
        (disk.kept.len(), project.folder(task).exists(), read(outside).as_str()),
        (0, false, "intact")
    );
    assert_has(&project.drover("events 1").ok(), &["stays on the branch drover/T-1-a-task-"]);
    project.more(task, "cp work again");
    assert_eq!(project.changed("1"), ["added again", "added link", "added work"]);
}

#[test]
fn past_the_bound_closed_tasks_lose_their_checkpoints_and_the_space_is_freed() {
    let project = Project::new("");
    let closed = project.work(&[], "head -c 3000000 /dev/urandom > noise");
    project.sh("rm noise");
    let open = project.work(&[], "echo 1 > a");
    project.drover("task edit 1 --status done").ok();
    assert!(project.drover("disk --clean").json::<DiskUse>().checkpoints_bytes > 3_000_000);

    project.drover("config set max_checkpoint_gb 1MB").ok();
    assert!(project.drover("disk --clean").json::<DiskUse>().checkpoints_bytes < 1_000_000);
    assert_eq!((project.checkpoints(closed).len(), project.checkpoints(open).len()), (0, 2));
    assert_has(&project.drover("report 1").ok(), &["have no checkpoints"]);
    assert_eq!(project.changed("2"), ["added a"]);
}
