//! Every kind of folder that a project can be.

use std::path::Path;

use drover_protocol::{MergeOutcome, MergeStyle, ProblemCode};

use super::world::{Merges, World, changed, files, named, repositories, restore, whole};
use crate::Worktree;

const SUBMODULE: &str =
    "git init -q ../library; (cd ../library; echo one > lib.c; echo '*.o' > .gitignore; commit one)
    git submodule -q add ../library lib";

/// `edit` runs in `folder` between a checkpoint and its restore, and changes just these `paths`.
fn check(world: &World, folder: &Path, edit: &str, paths: &[&str]) {
    let store = world.checkpoints.of(folder);
    let (then, git_then) = (files(&world.project), repositories(&world.project));
    let before = store.take("before").unwrap().snapshot;
    assert!(repositories(&world.project) == git_then);

    world.sh_in(folder, edit);
    let (now, git_now) = (files(&world.project), repositories(&world.project));
    let after = store.take("after").unwrap().snapshot;
    assert_eq!(changed(&store, &before, &after), paths);

    let (_, undo) = restore(&store, &before);
    assert_eq!(files(&world.project), then);
    restore(&store, &undo);
    assert_eq!(files(&world.project), now);
    assert!(repositories(&world.project) == git_now);
}

#[test]
fn an_empty_plain_folder() {
    let world = World::new("");
    check(&world, &world.project, "mkdir src; echo 1 > src/new", &["src/new"]);
    assert!(!world.project.join(".git").exists());
    let refused = Worktree::new(&world.git, &world.project, &world.root("one"), "one", None).err().unwrap();
    assert!(refused.advice.contains("needs a git repository"), "{refused}");
}

#[test]
fn a_repository_with_no_commits() {
    let world = World::new("git init -q; echo 1 > staged; git add staged; echo 1 > loose");
    check(&world, &world.project, "echo 2 > staged; rm loose; echo 3 > new", &["loose", "new", "staged"]);

    assert_eq!(world.worktree("one").open().unwrap_err().code, ProblemCode::Refused);
    assert!(!world.root("one").exists());
    world.git.commit(&world.project, &whole(&["new"]), "First").unwrap();
    assert_eq!(world.sh("git ls-tree --name-only HEAD; git status -s"), "new\nAM staged");
    assert!(world.worktree("one").open().unwrap().fresh);
}

#[test]
fn a_submodule() {
    let world = World::repository(&format!("{SUBMODULE}; echo 1 > lib/lib.o"));
    let edit = "echo two > lib/lib.c; (cd lib; commit two); echo new > lib/new.c";
    check(&world, &world.project, edit, &["lib/lib.c", "lib/new.c"]);
}

#[test]
fn nested_repositories_with_and_without_commits() {
    let world = World::repository("echo 1 > top");
    world
        .sh("git init -q one; echo 1 > one/a; (cd one; commit one); git init -q one/two; echo 2 > one/two/b");
    let edit = "echo 3 > one/a; rm one/two/b; git init -q three; echo 4 > three/c; git init -q empty";
    check(&world, &world.project, edit, &["one/a", "one/two/b", "three/c"]);
}

#[test]
fn a_folder_whose_repository_comes_or_goes() {
    let world = World::new("mkdir part; echo 1 > part/a");
    let part = world.project.join("part");
    check(&world, &part, "git init -q ..; echo 2 > a; commit all", &["a"]);

    let (store, head) = (world.checkpoints.of(&part), world.sh("git rev-parse HEAD"));
    let before = store.take("before").unwrap().snapshot;
    world.sh("rm -rf .git; echo 3 | tee part/a new");
    assert_eq!(changed(&store, &before, &store.take_after("after").unwrap().snapshot), ["../new", "a"]);
    world.sh("rm -r part");
    restore(&store, &before);
    assert_eq!(world.sh("git rev-parse HEAD; git status -s; cat part/a"), head + "\n2");
}

#[test]
fn a_detached_head() {
    let world = World::repository("echo 1 > a");
    world.sh("git checkout -q --detach; echo 2 > a; commit detached");
    check(&world, &world.project, "echo 3 > a; commit agent", &["a"]);

    let from = |base| Worktree::new(&world.git, &world.project, &world.root("one"), "one", base).unwrap();
    assert_eq!(from(None).base(), world.sh("git rev-parse HEAD"));
    assert_eq!(world.sh_in(&from(None).open().unwrap().folder, "cat a; echo 1 > b"), "3");
    assert_eq!(from(None).pending().unwrap().unwrap().changes().unwrap().len(), 1);
    assert_eq!(from(None).merge(MergeStyle::Squash, "Work").unwrap_err().code, ProblemCode::Refused);
    assert!(matches!(from(Some("main")).merge(MergeStyle::Squash, "Work"), Ok(MergeOutcome::Merged { .. })));
    assert_eq!(world.sh("git show main:b; git branch --show-current; git status -s"), "1");
}

#[test]
fn a_subfolder_of_a_repository() {
    let world = World::repository(
        "mkdir -p 'apps/[web]'; echo '*.log' > .gitignore; echo 1 | tee top 'apps/[web]/a'",
    );
    let part = world.project.join("apps/[web]");
    check(
        &world,
        &part,
        "echo 2 | tee a ../../top ../beside; echo 3 > b",
        &["../../top", "../beside", "a", "b"],
    );

    let store = world.checkpoints.of(&part);
    let before = store.take("before").unwrap().snapshot;
    world.sh_in(&part, "echo 3 > ../../top; echo 1 > run.log; big ../video; rm a b");
    let after = store.take_after("after").unwrap();
    assert_eq!(after.skipped[0].path, "../video");
    let diff = store.file_diffs(&before, &after.snapshot, &named("../../top"), 3).unwrap().remove(0);
    assert_eq!(diff.hunks[0].lines[1].text, "3");
    assert_eq!(restore(&store, &before).0.write, ["a", "b", "../../top"]);
    assert_eq!(world.sh_in(&part, "cat ../../top run.log a; rm ../video"), "2\n1\n2");

    world.git.commit(&part, &whole(&["a", "b", "../beside"]), "In place").unwrap();
    let worktree = Worktree::new(&world.git, &part, &world.root("one"), "one", None).unwrap();
    assert_eq!(worktree.open().unwrap().folder, world.root("one").join("apps/[web]"));
    world.sh_in(&world.root("one"), "echo 4 > 'apps/[web]/b'");
    worktree.merge(MergeStyle::Squash, "Work").unwrap();
    assert_eq!(world.sh("cat apps/*/b; git status -s"), "4\n M top");
}

#[test]
fn a_folder_that_the_repository_around_it_ignores() {
    let world = World::repository("echo part > .gitignore; mkdir part; echo 1 > part/a");
    check(&world, &world.project.join("part"), "echo 2 > a", &["a"]);
}

#[test]
fn a_folder_in_a_repository_that_holds_the_home_folder() {
    let world = World::new("git init -q ~; echo 1 > a");
    let (before, after) = world.run("echo 2 | tee a ~/other");
    assert_eq!(changed(&world.store(), &before, &after), ["a"]);
}

#[test]
fn a_linked_worktree() {
    let world = World::repository("echo 1 > a");
    world.sh("git worktree add -q linked");
    check(&world, &world.project.join("linked"), "echo 2 > a; commit agent", &["a"]);
}

#[test]
fn a_merge_never_leaves_out_work_in_another_repository() {
    let world = World::repository(SUBMODULE);
    let worktree = world.work("one", "echo 1 > a");
    let refuses = |script: &str, path: &str| {
        world.sh_in(&world.root("one"), script);
        let refused = worktree.merge(MergeStyle::Squash, "Work").unwrap_err();
        assert!(refused.message.ends_with(&format!("nested repository: {path}.")), "{refused}");
        assert!(worktree.pending().unwrap().unwrap().changes().unwrap().iter().any(|file| file.path == "a"));
    };
    refuses("git init -q inner; echo 1 > inner/a", "inner");
    refuses("rm -rf inner; echo 1 > lib/stray", "lib");
    refuses("rm lib/stray; git submodule -q update --init; echo two > lib/lib.c", "lib");
    refuses("cd lib; commit two", "lib");
    assert!(worktree.pending().unwrap().unwrap().file_diffs(&named("lib"), 3).unwrap().remove(0).binary);

    world.sh_in(&world.root("one"), "git -C lib push -q origin HEAD:refs/heads/two");
    assert!(matches!(worktree.merge(MergeStyle::Squash, "Work"), Ok(MergeOutcome::Merged { .. })));
    assert_eq!(world.sh("git rev-parse main:lib"), world.sh("git -C ../library rev-parse two"));
}
