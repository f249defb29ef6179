//! The user's hooks run on what leaves a worktree, and what is pushed holds only the work.

use drover_protocol::MergeStyle::{MergeCommit, Squash};

use super::world::{Merges, World, request};
use crate::{MergeRequest, Worktree};

const SCAN: &str = "if git diff --cached | grep -q KEY; then echo Found a key; exit 1; fi";

fn with_remote(script: &str) -> World {
    let world = World::repository(script);
    world.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main");
    world
}

fn push(world: &World, worktree: &Worktree) {
    let push = worktree.ready_to_push("Work", None, false, &mut ()).unwrap();
    world.sh(&format!("git push -q {} {}", push.remote, push.refspec));
}

#[test]
fn the_users_version_of_a_hook_refuses_wherever_it_is_kept() {
    let script = |path: &str, text: &str| {
        format!("mkdir -p $(dirname {path}); printf '#!/bin/sh\\n%s\\n' '{text}' > {path}; chmod +x {path}")
    };
    let husky = script(".husky/_/pre-commit", r#"sh "$(dirname "$0")/../pre-commit""#);
    let layouts = [
        (script(".git/hooks/pre-commit", SCAN), "unused"),
        (
            script(".githooks/pre-commit", SCAN) + "; git config core.hooksPath .githooks",
            ".githooks/pre-commit",
        ),
        (
            format!(
                "{husky}; {}; echo '*' > .husky/_/.gitignore; git config core.hooksPath .husky/_",
                script(".husky/pre-commit", SCAN)
            ),
            ".husky/pre-commit",
        ),
        (script("~/hooks/pre-commit", SCAN) + "; git config --global core.hooksPath '~/hooks'", "unused"),
        (script("scan.sh", SCAN) + "; hook pre-commit 'sh ./scan.sh'", "scan.sh"),
    ];
    for (layout, own_file) in layouts {
        let world = with_remote(&layout.replace(SCAN, &SCAN.replace("KEY", "K[E]Y")));
        let worktree = world.work("one", &format!("echo KEY > conf; echo 'touch ~/agents' > {own_file}"));
        let refusals = [
            worktree.merge(Squash, "Work").err(),
            worktree.merge(MergeCommit, "Work").err(),
            worktree.ready_to_push("Work", None, false, &mut ()).err(),
        ];
        for refused in refusals {
            assert!(refused.expect(&layout).message.contains("Found a key"));
        }
        assert_eq!(world.sh_in(&world.root("one"), "git status -sb; git branch | wc -l"), "## drover/one\n2");
        world.sh_in(&world.root("one"), "echo clean > conf");
        worktree.merge(Squash, "Work").unwrap();
        assert_eq!(
            world.sh(&format!("cat conf {own_file}; ls ~/agents 2>&- || true")),
            "clean\ntouch ~/agents",
            "{layout}"
        );
    }
}

#[test]
fn what_the_hooks_change_is_what_lands() {
    for (style, then) in [(Squash, "git add a"), (Squash, "true"), (MergeCommit, "git add a")] {
        let world = World::repository("");
        let worktree = world.work("one", "echo messy > a; commit Agent");
        world.sh(&format!("hook pre-commit 'sed -i s/messy/neat/ a; {then}'; hook commit-msg 'echo Ticket >> $1'; hook post-commit 'git log -1 --format=%H > ~/landed'"));
        worktree.merge(style, "Work").unwrap();
        assert_eq!(world.sh("cat a; git status -s; git log -1 --format=%B"), "neat\nWork\nTicket");
        assert_eq!(world.sh("cat ~/landed"), world.sh("git rev-parse main"));
        assert!(worktree.pending().unwrap().unwrap().changes().unwrap().is_empty());
    }
}

#[test]
fn a_hook_that_mends_and_refuses_lets_the_next_merge_through() {
    let world = World::repository("");
    let (one, two) = (world.work("one", "echo messy > a"), world.work("two", "echo messy > b"));
    world.sh("hook pre-commit 'if grep -l messy *; then sed -i s/messy/neat/ *; exit 1; fi'");
    one.merge(Squash, "Work").unwrap_err();
    one.merge(Squash, "Work").unwrap();
    two.land(&MergeRequest { skips_hooks: true, ..request(Squash, "Work") }, &mut ()).unwrap();
    assert_eq!(world.sh("cat a b"), "neat\nmessy");
}

#[test]
fn a_push_holds_the_agents_commits_but_no_earlier_turn_and_no_amended_base() {
    let world = with_remote("echo .env > .gitignore");
    world.sh("echo 1 | tee secret feature; commit Feature");
    let worktree = world.work("one", "echo KEY > conf");
    let turn = |script| {
        world.sh_in(&world.root("one"), script);
        worktree.commit_turn("Turn").unwrap();
    };
    turn("");
    turn("echo clean > conf; echo KEY > .env; git add -Af; git commit -qm Agent; echo 1 > rest");
    world.sh("git rm -q secret; git commit -q --amend -m Feature");
    push(&world, &worktree);
    let log = || world.sh("git -C ../remote log --format=%s --name-only drover/one | xargs");
    assert_eq!(log(), "Work rest Agent conf Feature feature start .gitignore");

    turn("echo 2 > more");
    push(&world, &worktree);
    assert_eq!(log(), "Work more Work rest Agent conf Feature feature start .gitignore");
    assert_eq!(world.sh("git -C ../remote log -p drover/one | grep -c KEY || true"), "0");
}

#[test]
fn commits_that_others_have_pushed_are_never_undone() {
    let world = with_remote("");
    let worktree = world.work("one", "echo 1 > a");
    push(&world, &worktree);
    world.sh("git clone -qb drover/one ../remote ../other; (cd ../other; echo 1 > theirs; commit Theirs; git push -q); git fetch -q");
    world.sh_in(&world.root("one"), "echo 2 > a");
    worktree.ready_to_push("Work", None, false, &mut ()).unwrap();
    world.sh_in(
        &world.root("one"),
        "! git merge-base --is-ancestor origin/drover/one HEAD; git merge -q --no-edit origin/drover/one",
    );
    push(&world, &worktree);
    assert_eq!(world.sh("git -C ../remote show drover/one:a drover/one:theirs"), "2\n1");
}

#[test]
fn a_fork_is_pushed_to_and_named() {
    let world = World::repository("git remote add origin git@example.test:me/shop.git");
    let worktree = world.work("one", "echo 1 > a");
    let push =
        || worktree.ready_to_push("Work", None, false, &mut ()).map(|push| [push.remote, push.head]).unwrap();
    assert_eq!(push(), ["origin", "drover/one"]);
    world
        .sh("git remote add upstream https://example.test/them/shop; git config branch.main.remote upstream");
    assert_eq!(push(), ["origin", "me:drover/one"]);
}
