use std::thread;

use drover_protocol::{
    MergeOutcome::{self, *},
    MergeStyle::{MergeCommit, Squash},
    ProblemCode,
};

use super::world::{Merges, World, files, named};
use crate::Worktree;

fn merged(worktree: &Worktree, message: &str) {
    let outcome = worktree.merge(Squash, message).unwrap();
    assert!(matches!(outcome, Merged { .. }), "{outcome:?}");
}

fn conflict(path: &str) -> MergeOutcome {
    Conflict { paths: vec![path.into()] }
}

fn pending(worktree: &Worktree) -> Vec<String> {
    worktree.pending().unwrap().unwrap().changes().unwrap().into_iter().map(|file| file.path).collect()
}

/// All that the user could miss: files, indexes, branches and the stash.
fn state(world: &World, worktree: &str) -> impl PartialEq + std::fmt::Debug + use<> {
    world.worktree(worktree).commit_turn("Turn").unwrap();
    let of =
        |folder| (files(folder), world.sh_in(folder, "git ls-files -s; git show-ref --head; git status -sb"));
    (of(&world.project), of(&world.root(worktree)))
}

#[test]
fn of_three_worktrees_two_merge_and_one_conflicts() {
    let world = World::repository("echo start | tee shared other edited staged; echo .env > .gitignore");
    world.sh("echo stashed > edited; git stash -q; echo mine | tee edited staged loose .env; git add staged");
    let users_work =
        || world.sh("git status -s; git diff; git diff --cached; git stash list; cat loose .env");
    let at_first = users_work();

    let [one, two, three] = thread::scope(|scope| {
        let world = &world;
        [
            ("one", "echo one > shared; commit first; echo one > uncommitted"),
            ("two", "echo two > other; commit first; echo two > new; commit second"),
            ("three", "echo three > shared; commit first; echo three > more"),
        ]
        .map(|(name, script)| scope.spawn(move || world.work(name, script)))
        .map(|thread| thread.join().unwrap())
    });
    thread::scope(|scope| {
        scope.spawn(|| merged(&one, "One"));
        scope.spawn(|| merged(&two, "Two"));
    });
    assert_eq!(
        world.sh("git log --format=%s | sort; cat shared uncommitted other new"),
        "One\nTwo\nstart\none\none\ntwo\ntwo"
    );
    assert_eq!(users_work(), at_first);

    let before = state(&world, "three");
    assert_eq!(three.merge(Squash, "Three").unwrap(), conflict("shared"));
    assert_eq!(state(&world, "three"), before);

    for _ in 0..2 {
        let handover = three.hand_over(None).unwrap().unwrap();
        assert!(
            handover.conflicts == ["shared"] && handover.prompt.contains("conflict: shared."),
            "{handover:?}"
        );
        assert_eq!(three.merge(Squash, "Three").unwrap(), conflict("shared"));
    }
    world.sh_in(&world.root("three"), "grep -q one shared; grep -q three shared; echo both > shared");
    assert_eq!(pending(&three), ["more", "shared"]);
    merged(&three, "Three");
    assert_eq!(world.sh("git rev-list --count main; cat shared more"), "4\nboth\nthree");
    assert_eq!(world.sh_in(&world.root("three"), "git status -s; git diff main"), "");
    assert_eq!(users_work(), at_first);
}

#[test]
fn the_users_uncommitted_files_are_never_overwritten() {
    let cases = [
        ("echo mine > a", "echo theirs > a", "a"),
        ("echo mine > a; git add a", "rm a", "a"),
        ("echo mine > new", "echo theirs > new", "new"),
        ("echo mine > .env", "echo theirs > .env", ".env"),
        ("mkdir out; echo mine > out/x", "echo theirs > out", "out/"),
        ("mkdir out; echo mine > out/x", "mkdir out; echo theirs > out/x", "out/x"),
    ];
    for (users, agents, path) in cases {
        let world = World::repository("echo 1 > a; git config merge.autoStash true");
        let worktree = world.work("one", agents);
        world.sh("printf '.env\\nout\\n' > .gitignore");
        world.sh(users);
        let before = state(&world, "one");
        let refused = worktree.merge(Squash, "Work").unwrap_err();
        assert!(
            refused.code == ProblemCode::Refused && refused.message.ends_with(&format!(": {path}.")),
            "{refused}"
        );
        assert_eq!(state(&world, "one"), before);
    }
}

#[test]
fn a_base_in_the_middle_of_something_is_left_alone() {
    for busy in ["git merge side", "git rebase side"] {
        let world = World::repository("echo 1 > a");
        world.sh(
            "git checkout -qb side; echo 2 > a; commit side; git checkout -q main; echo 3 > a; commit main",
        );
        let worktree = world.work("one", "echo 1 > b");
        world.sh(&format!("{busy} || true"));
        let before = state(&world, "one");
        worktree.merge(Squash, "Work").unwrap_err();
        assert_eq!(state(&world, "one"), before);
    }
}

#[test]
fn failed_signing_changes_nothing() {
    let world = World::repository("");
    let worktree = world.work("one", "echo 1 > a; commit agent");
    world.sh("git config commit.gpgSign yes; git config gpg.program false");
    let before = state(&world, "one");
    assert!(worktree.merge(Squash, "Work").unwrap_err().message.contains("sign"));
    assert_eq!(state(&world, "one"), before);
}

#[test]
fn a_merge_commit_reaches_a_base_that_is_not_checked_out() {
    let world = World::repository("echo 1 > a");
    let worktree = world.work("one", "echo 2 > a; commit agent");
    world.sh("git checkout -qb feature; echo mine > a");
    let outcome = worktree.merge(MergeCommit, "Work").unwrap();
    assert_eq!(outcome, Merged { commit: world.sh("git rev-parse main"), left_out: vec![] });
    assert_eq!(
        world.sh("git log --topo-order --format=%s main; git show main:a; cat a"),
        "Work\nagent\nstart\n2\nmine"
    );
}

#[test]
fn work_can_go_on_after_a_merge() {
    let world = World::repository("echo 1 > a; git config branch.main.mergeOptions --squash");
    let worktree = world.work("one", "");
    assert_eq!(worktree.merge(Squash, "Nothing").unwrap(), NothingToMerge);
    for number in ["2", "3"] {
        world.sh_in(&world.root("one"), &format!("echo {number} > a"));
        assert_eq!(
            worktree.pending().unwrap().unwrap().file_diffs(&named("a"), 3).unwrap().remove(0).hunks[0].lines
                [1]
            .text,
            number
        );
        merged(&worktree, number);
        assert_eq!(pending(&worktree), [""; 0]);
        assert_eq!(worktree.merge(Squash, "Again").unwrap(), NothingToMerge);
    }
    assert_eq!(world.sh("git log --format=%s; git status -s"), "3\n2\nstart");
}

#[test]
fn committed_conflict_markers_are_not_merged_but_quoted_ones_are() {
    let world = World::repository("echo 1 > a");
    let worktree = world.work("one", "echo 2 > a; echo '>>>>>>> example' > manual");
    world.sh("echo 3 > a; commit user");
    worktree.hand_over(None).unwrap().unwrap();
    world.sh_in(&world.root("one"), "commit careless");
    assert_eq!(worktree.merge(Squash, "Work").unwrap(), conflict("a"));
    world.sh_in(&world.root("one"), "echo 4 > a");
    merged(&worktree, "Work");
}

#[test]
fn an_agent_that_switches_branch_moves_only_its_own() {
    let world = World::repository("");
    let worktree = world.work("one", "echo 1 > a; commit first; git checkout -qb side main; echo 2 > b");
    assert!(worktree.merge(Squash, "Work").unwrap_err().message.contains("has left its branch"));
    let side = world.sh_in(&world.root("one"), "git merge -q drover/one; git rev-parse side");
    merged(&worktree, "Work");
    assert_eq!(world.sh("cat a b; git rev-parse side"), format!("1\n2\n{side}"));
    assert_eq!(world.sh_in(&world.root("one"), "git status -sb"), "## drover/one");
}

#[test]
fn a_branch_merges_after_its_folder_is_gone() {
    let world = World::repository("");
    let worktree = world.work("one", "echo 1 > a; commit agent");
    worktree.retire(&world.checkpoints, "last").unwrap();
    assert_eq!(pending(&worktree), ["a"]);
    merged(&worktree, "Work");
    assert_eq!((world.sh("cat a"), pending(&worktree)), ("1".into(), vec![]));
}
