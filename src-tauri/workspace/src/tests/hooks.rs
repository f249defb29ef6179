//! The user's hooks run on what leaves a worktree, and what is pushed holds only the work.

use drover_protocol::{
    LeftReason, MergeOutcome,
    MergeStyle::{MergeCommit, Squash},
    folder::ShellPurpose,
};

use super::world::{Merges, World, reasons, request, restore};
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
    worktree.return_to_branch().unwrap();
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
        (
            script("scan.sh", SCAN) + r#"; hook pre-commit '"$(git rev-parse --show-toplevel)/scan.sh"'"#,
            "scan.sh",
        ),
        (script("scan.sh", SCAN) + "; echo ./scan.sh > all.sh; hook pre-commit 'sh all.sh'", "scan.sh"),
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
    world.sh("git rm -q secret; git commit -q --amend -m Feature; git push -q");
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

#[test]
fn an_agents_version_of_a_hooks_script_runs_for_no_later_commit_and_no_push() {
    let world = with_remote("echo '! git grep -q --cached K[E]Y' > scan.sh");
    let worktree = world.work("one", "echo 'touch ~/agents' > scan.sh; commit Agent; echo KEY > conf");
    world.sh("hook pre-commit 'sh scan.sh'");
    assert!(worktree.merge(MergeCommit, "Work").unwrap_err().message.contains("pre-commit hook refused"));

    world.sh("mv .git/hooks/pre-commit .git/hooks/pre-push; git remote set-url origin ~/remote");
    let push = worktree.ready_to_push("Work", None, false, &mut ()).unwrap();
    world.sh_in(&push.folder, &format!("! git push -q origin {} && [ ! -e ~/agents ]", push.refspec));
    worktree.return_to_branch().unwrap();
    assert_eq!(world.sh_in(&push.folder, "git status -sb; cat scan.sh"), "## drover/one\ntouch ~/agents");
}

#[test]
fn a_change_to_a_hook_is_itself_scanned() {
    let world = World::repository("");
    let worktree = world.work("one", "mkdir .husky; echo KEY > .husky/post-merge");
    world.sh(&format!("hook pre-commit '{SCAN}'"));
    assert!(worktree.merge(Squash, "Work").unwrap_err().message.contains("Found a key"));
}

#[test]
fn what_is_never_committed_stays_out_when_a_hook_or_the_agent_stages_everything() {
    for (hook, agents) in [("git add -A; [ -e ~/ok ]", ""), ("[ -e ~/ok ]", "commit Agent")] {
        let world =
            with_remote("echo .env | tee .gitignore .worktreeinclude; echo KEY > .env; echo blank > conf");
        let worktree = world.work("one", "");
        worktree.before_command(ShellPurpose::SetUp).unwrap();
        world.sh_in(&world.root("one"), "echo KEY > conf");
        worktree.after_command(ShellPurpose::SetUp).unwrap();
        world.sh_in(&world.root("one"), &format!("echo dist > .gitignore; {agents}"));
        world.sh(&format!("hook pre-commit '{hook}'"));
        worktree.merge(Squash, "Work").unwrap_err();
        world.sh("touch ~/ok");
        push(&world, &worktree);
        let pushed = world.sh("git -C ../remote log --format= --name-only main..drover/one");
        assert_eq!(pushed, ".gitignore", "{hook}");
    }
}

#[test]
fn a_file_that_a_hook_leaves_is_named_and_does_not_land() {
    let world = World::repository("");
    let worktree = world.work("one", "echo 1 > a");
    world.sh("hook pre-commit 'echo 1 > report; [ -e ~/ok ]'");
    worktree.merge(Squash, "Work").unwrap_err();
    world.sh("touch ~/ok");
    let MergeOutcome::Merged { left_out, .. } = worktree.merge(Squash, "Work").unwrap() else { panic!() };
    assert_eq!(reasons(&left_out), [("report", LeftReason::Check)]);
    assert_eq!(world.sh("ls"), "a");
}

#[test]
fn a_push_holds_no_commit_of_the_base_that_the_user_has_not_pushed() {
    let world = with_remote("");
    world.sh("echo private > notes; commit Private");
    let (apart, on_top) = (world.work("one", "echo 1 > a"), world.work("two", "echo more >> notes"));
    push(&world, &apart);
    assert_eq!(world.sh("git -C ../remote log --all --format= --name-only"), "a");
    let refused = on_top.ready_to_push("Work", None, false, &mut ()).err().unwrap();
    assert_eq!(refused.advice, "Push main first, then try again.");
    world.sh("git push -q");
    push(&world, &on_top);
}

#[test]
fn a_commit_that_a_restore_took_back_is_pushed_only_if_the_restore_is_undone() {
    for undoes in [false, true] {
        let world = with_remote("");
        let (worktree, store) = (world.work("one", ""), world.checkpoints.of(&world.root("one")));
        let before = store.take("before").unwrap().snapshot;
        worktree.note_checkpoint("before").unwrap();
        world.sh_in(&world.root("one"), "echo KEY > conf; commit Agent");
        worktree.note_checkpoint("undo").unwrap();
        let (_, undo) = restore(&store, &before);
        worktree.follow_restore("before").unwrap();
        if undoes {
            restore(&store, &undo);
            worktree.follow_restore("undo").unwrap();
        }
        world.sh_in(&world.root("one"), "echo 1 > a");
        push(&world, &worktree);
        let log = world.sh("git -C ../remote log --format=%s main..drover/one | xargs");
        assert_eq!(log, if undoes { "Work Agent" } else { "Work" });
    }
}

#[test]
fn a_branch_that_the_agent_has_rebased_is_pushed_again_without_force() {
    let world = with_remote("");
    let worktree = world.work("one", "echo 1 > a");
    push(&world, &worktree);
    world.sh("echo 1 > later; commit Later; git push -q");
    world.sh_in(&world.root("one"), "git rebase -q main; echo 1 > b");
    push(&world, &worktree);
    assert_eq!(world.sh("git -C ../remote diff --name-only main...drover/one | xargs"), "a b");
}
