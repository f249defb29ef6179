use drover_protocol::{LeftReason::*, ProblemCode, Removal};

use super::world::{World, files, reasons, restore};

#[test]
fn links_out_of_a_worktree_are_not_followed() {
    let world = World::repository(
        "printf 'node_modules\\nshared\\n' > .gitignore; mkdir ../outside; echo 1 > ../outside/a",
    );
    let script =
        "mkdir node_modules; for name in link shared node_modules/package; do ln -s ~/outside $name; done
        chmod 500 node_modules ~/outside";
    let removed = world.work("one", script).remove(&world.checkpoints, "last").unwrap();
    assert_eq!(removed.outcome, Removal::Removed);
    assert_eq!(
        world.sh("ls '../app data/worktrees'; cat ~/outside/a; ls -ld ~/outside | cut -c1-4"),
        "1\ndr-x"
    );
    world.sh("chmod 700 ~/outside");
}

#[test]
fn a_removed_worktree_can_be_brought_back_whole() {
    let world = World::repository("echo 1 > a; echo 1 > gone");
    let worktree = world.work("one", "echo 2 > a; commit agent; echo 3 > a; echo 4 > new; rm gone");
    let left = files(&world.root("one"));
    let snapshot = worktree.remove(&world.checkpoints, "last").unwrap().checkpoint.unwrap().snapshot;
    assert_eq!(world.sh("git worktree list | wc -l").trim(), "1");

    // As after a kill that came before the outcome was recorded.
    world.sh_in(&world.data, "mkdir worktrees/one.removing");
    assert_eq!(worktree.remove(&world.checkpoints, "last").unwrap().checkpoint.unwrap().snapshot, snapshot);
    assert_eq!(world.sh_in(&world.data, "ls worktrees"), "");

    worktree.open().unwrap();
    restore(&world.checkpoints.of(&world.root("one")), &snapshot);
    assert_eq!(files(&world.root("one")), left);
}

#[test]
fn build_output_and_copied_secrets_do_not_keep_a_folder() {
    let world = World::repository(
        "printf '.env\\ntarget/\\n*.pyc\\n' > .gitignore; echo .env > .worktreeinclude; echo 1 > .env",
    );
    let script = "mkdir target .venv; big target/app; echo 1 | tee a.pyc .venv/python; echo '*' > .venv/.gitignore; [ -f .env ]";
    assert_eq!(
        world.work("one", script).remove(&world.checkpoints, "last").unwrap().outcome,
        Removal::Removed
    );
}

#[test]
fn a_folder_with_anything_unsaved_is_kept() {
    let world = World::repository("echo .env > .gitignore; echo .env > .worktreeinclude; echo 1 > .env");
    let cases = [
        ("echo 2 > .env", ".env", Ignored),
        ("mkdir build; echo 1 | tee build/script build/.env", "build/.env", Ignored),
        ("big video", "video", Oversize),
        ("git checkout -q --detach; commit adrift", ".git/", UnsavedCommits),
        ("git init -q inner; cd inner; commit only-here", "inner/.git/", UnsavedCommits),
    ];
    for (number, (script, path, reason)) in cases.into_iter().enumerate() {
        let name = number.to_string();
        let worktree = world.work(&name, script);
        let left = files(&world.root(&name));
        let Removal::Kept { unsaved } = worktree.discard(&world.checkpoints, "last").unwrap().outcome else {
            panic!("removed after: {script}");
        };
        assert_eq!(reasons(&unsaved), [(path, reason)]);
        assert!(files(&world.root(&name)) == left);
        world.sh(&format!("git rev-parse --verify drover/{name}"));
    }
}

#[test]
fn discarded_commits_outlive_their_branch() {
    let world = World::repository("");
    let worktree = world.work("one", "echo 1 > a; commit agent");
    for _ in 0..2 {
        assert_eq!(worktree.discard(&world.checkpoints, "last").unwrap().outcome, Removal::Removed);
    }
    world.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    assert_eq!(world.sh("git branch; git log -1 --format=%s --glob=refs/drover/discarded"), "* main\nagent");
}

#[test]
fn only_folders_that_drover_made_are_removed() {
    let world = World::new(
        "echo 1 > a; mkdir -p '../app data/scratch/one'; ln -s \"$PWD\" '../app data/scratch/link'",
    );
    world.take("one");
    let inside = ["", "checkpoints", "scratch/link", "scratch/link/", "../my projèct"]
        .map(|path| world.data.join(path));
    for folder in inside.iter().chain([&world.project]) {
        assert_eq!(
            world.checkpoints.remove(folder, "last").unwrap_err().code,
            ProblemCode::Refused,
            "{folder:?}"
        );
    }
    let scratch = world.data.join("scratch/one");
    world.sh_in(&scratch, "echo 1 > answer");
    assert_eq!(world.checkpoints.remove(&scratch, "last").unwrap().outcome, Removal::Removed);
    assert_eq!(world.sh("cat a; ls '../app data/scratch'"), "1\nlink");
}

#[test]
fn a_worktree_is_not_retired_with_conflict_markers_in_it() {
    let world = World::repository("echo 1 > a");
    let worktree = world.work("one", "echo 2 > a");
    world.sh("echo 3 > a; commit theirs");
    worktree.hand_over(None).unwrap().unwrap();
    assert_eq!(worktree.retire(&world.checkpoints, "last").unwrap_err().code, ProblemCode::Refused);
    assert_eq!(world.sh("git show drover/one:a"), "2");
}
