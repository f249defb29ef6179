//! Projects as people have them: moved, nested, or not known yet.

use super::*;

#[test]
fn a_moved_project_keeps_its_worktrees_and_its_checkpoints() {
    let mut project = Project::new("");
    project.work(&["--worktree"], "touch merged");
    let in_place = project.work(&[], "touch undone");
    let other = project.sandbox.repo("other");
    assert_has(&project.drover("project move repo").arg(&other).refused(), &["does not belong"]);

    let moved = project.sandbox.root().join("the shöp");
    fs::rename(&project.repo, &moved).unwrap();
    project.repo = moved;
    project.drover("project move REPO .").ok();
    project.more(TaskId(1), "touch more; git add more; git commit -qm More");
    project.drover(&format!("restore --yes {}", project.checkpoints(in_place)[0].id)).ok();
    project.drover("merge 1").ok();
    project.more(in_place, "touch again");
    assert_eq!(project.sh("echo *"), "README.md again merged more\n");
}

#[test]
fn a_task_works_in_the_checkout_where_it_was_typed() {
    let project = Project::new("echo inner > .gitignore; mkdir plain");
    project.sh("git worktree add -q inner/linked; git init -q inner/own");
    let new = project.sandbox.repo("new");
    for (typed_in, works_in) in [
        ("inner/linked", "inner/linked"),
        ("inner/own", "inner/own"),
        ("plain", "."),
        (new.to_str().unwrap(), new.to_str().unwrap()),
    ] {
        let task = stage::task_add(&project.sandbox, &[]).cwd(project.repo.join(typed_in)).json::<Task>().id;
        completes(&project.sandbox, task);
        assert_eq!(project.folder(task), project.repo.join(works_in));
    }
    let loose: Task = stage::task_add(&project.sandbox, &[]).cwd(project.sandbox.folder("loose")).json();
    assert_eq!(loose.project, None);
}

#[test]
fn an_ask_that_may_now_edit_gets_the_worktree_that_is_set() {
    let project = Project::new("");
    project.drover("config set workspace worktree").ok();
    let task = project.add(&["--ask"], &["say It is fine."]);
    completes(&project.sandbox, task);
    project.drover("config set read_only off --task 1").ok();
    project.more(task, "touch a");
    assert_eq!((project.sh("git status -s").as_str(), project.changed("1")), ("", vec!["added a".into()]));
}
