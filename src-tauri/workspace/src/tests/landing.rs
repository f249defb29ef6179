//! What lands is the work, and nothing else.

use std::path::Path;

use drover_protocol::{
    LeftReason,
    MergeOutcome::{self, *},
    MergeStyle::{MergeCommit, Squash},
    folder::ShellPurpose,
};

use super::world::{Merges, World, everything, reasons, request, restore};
use crate::{MergeRequest, Result, Runner, Worktree};

fn pending(worktree: &Worktree) -> Vec<String> {
    worktree.pending().unwrap().unwrap().changes().unwrap().into_iter().map(|file| file.path).collect()
}

fn into(branch: &str) -> MergeRequest<'_> {
    MergeRequest { into: Some(branch), ..request(Squash, "Work") }
}

/// Every path that any commit of a branch has held.
fn ever_in(world: &World, branch: &str) -> String {
    world.sh(&format!("git log -m --format= --name-only {branch} -- | sort -u | xargs"))
}

#[test]
fn what_the_base_has_lost_since_does_not_come_back() {
    let amend = "git rm -q secret; git commit -q --amend -m Feature";
    let histories = [
        (amend, ""),
        ("git reset -q --hard HEAD~; echo 1 > feature; commit Again", ""),
        (amend, "git merge -q --no-edit main"),
        (amend, "git rebase -q --fork-point main"),
        (amend, "git reset -q --soft HEAD~2; commit Rewritten"),
    ];
    for (number, (users, agents)) in histories.into_iter().enumerate() {
        let world = World::repository("");
        world.sh("echo 1 | tee secret feature; commit Feature");
        let worktree = world.work("one", "echo 1 > fix; commit Agent");
        world.sh(users);
        world.sh_in(&world.root("one"), agents);
        assert_eq!(pending(&worktree), ["fix"], "{users}; {agents}");
        worktree.merge(if number % 2 == 0 { Squash } else { MergeCommit }, "Work").unwrap();
        assert_eq!(ever_in(&world, "main"), "feature fix", "{users}; {agents}");
    }
}

#[test]
fn a_commit_that_was_taken_in_by_hand_and_then_amended_away_is_not_work() {
    let world = World::repository("");
    let worktree = world.work("one", "echo 1 > fix; commit Agent");
    world.sh("echo 1 > secret; commit Later");
    world.sh_in(&world.root("one"), "git rebase -q main");
    world.sh("git rm -q secret; git commit -q --amend --allow-empty -m Later");
    assert_eq!(pending(&worktree), ["fix"]);
}

#[test]
fn another_branch_gets_only_the_change_also_after_a_hand_over() {
    let world = World::repository("echo 1 > a");
    world.sh(
        "git checkout -qb release; echo release | tee a only-release; commit Release; git checkout -q main",
    );
    world.sh("echo 1 > only-main; commit Main");
    let worktree = world.work("one", "echo agent | tee a new");
    assert_eq!(worktree.land(&into("release"), &mut ()).unwrap(), Conflict { paths: vec!["a".into()] });

    assert_eq!(worktree.hand_over(Some("release")).unwrap().unwrap().conflicts, ["a"]);
    world.sh_in(&world.root("one"), "echo both > a");
    assert_eq!(pending(&worktree), ["a", "new"]);
    worktree.land(&into("release"), &mut ()).unwrap();
    assert_eq!(
        world.sh("git ls-tree --name-only release | xargs; git show release:a"),
        "a new only-release\nboth"
    );
}

#[test]
fn the_count_for_another_branch_leaves_out_what_it_has_already() {
    let world = World::repository("");
    let worktree = world.work("one", "echo 1 | tee a b");
    world.sh("git checkout -qb release; echo 1 > a; commit Same");
    assert_eq!(worktree.pending_into("release").unwrap().unwrap().changes().unwrap().len(), 1);
}

#[test]
fn a_base_may_be_on_a_remote_only_or_gone() {
    let world = World::repository("git init -q --bare ../remote; git remote add origin ../remote");
    world.sh("git checkout -qb develop; echo 1 > d; commit Develop; git push -q origin develop main; git checkout -q main");
    world.sh("git branch -qD develop; git branch gone; git remote set-head origin main");
    for (number, (base, lands_on)) in
        [("develop", "develop"), ("origin/main", "main"), ("origin/HEAD", "main")].into_iter().enumerate()
    {
        let name = format!("task-{number}");
        let worktree =
            Worktree::new(&world.git, &world.project, &world.root(&name), &name, Some(base)).unwrap();
        world.sh_in(&worktree.open().unwrap().folder, &format!("echo 1 > {name}"));
        worktree.merge(Squash, "Work").unwrap();
        assert_eq!(world.sh(&format!("git show --format= --name-only {lands_on}")), name);
    }
    assert_eq!(world.sh("git rev-parse --abbrev-ref develop@{u}; git show develop:d"), "origin/develop\n1");

    let worktree =
        Worktree::new(&world.git, &world.project, &world.root("last"), "last", Some("gone")).unwrap();
    world.sh_in(&worktree.open().unwrap().folder, "echo 1 > a");
    world.sh("git branch -qD gone");
    assert_eq!(pending(&worktree), ["a"]);
    assert!(worktree.merge(Squash, "Work").unwrap_err().command.unwrap().contains("--into"));
    assert!(matches!(worktree.land(&into("main"), &mut ()), Ok(Merged { .. })));
}

#[test]
fn a_conflict_with_no_markers_is_not_settled_by_leaving_it_alone() {
    let world = World::repository(
        r"printf '\0 1' > image; echo 1 | tee edited deleted lock; echo 'lock -merge' > .gitattributes",
    );
    let worktree = world.work("one", r"printf '\0 2' > image; echo 2 | tee edited lock; rm deleted");
    world.sh(r"printf '\0 3' > image; echo 3 | tee deleted lock; rm edited; commit Mine");
    let all = ["deleted", "edited", "image", "lock"];
    assert_eq!(worktree.hand_over(None).unwrap().unwrap().conflicts, all);
    for (at, settle) in
        ["rm deleted", "git add edited", r"printf '\0 45' > image", "git add lock"].into_iter().enumerate()
    {
        worktree.commit_turn("Turn").unwrap();
        assert_eq!(
            worktree.merge(Squash, "Work").unwrap(),
            Conflict { paths: all[at..].iter().map(|&path| path.into()).collect() }
        );
        world.sh_in(&world.root("one"), settle);
    }
    worktree.merge(Squash, "Work").unwrap();
    assert_eq!(world.sh("ls | xargs; cat edited lock"), "edited image lock\n2\n2");
}

#[test]
fn ignored_and_set_up_files_stay_out_whatever_the_agent_does() {
    for agents in [
        ": > .gitignore",
        "git add -Af; git commit -qm All",
        "rm .gitignore; commit All",
        "echo '!*' >> .gitignore",
    ] {
        let world = World::repository(
            r"printf '.env*\ndeps/\n' > .gitignore; echo .env > .worktreeinclude; echo 1 | tee .env lock",
        );
        let worktree = world.work("one", "");
        worktree.before_command(ShellPurpose::SetUp).unwrap();
        world.sh_in(&world.root("one"), "mkdir deps; echo 1 | tee deps/a generated; ln -s ~ link");
        worktree.after_command(ShellPurpose::SetUp).unwrap();
        world.sh_in(&world.root("one"), &format!("echo 2 | tee fix deps/b .env; {agents}"));
        worktree.merge(MergeCommit, "Work").unwrap();
        assert_eq!(ever_in(&world, "main"), ".gitignore .worktreeinclude fix lock", "{agents}");
    }
}

#[test]
fn a_file_that_stays_out_is_named_and_a_new_one_can_be_asked_for() {
    let world = World::repository("echo '.env*' > .gitignore; echo 1 > lock");
    let worktree = world.work("one", "");
    for (purpose, script) in
        [(ShellPurpose::SetUp, "echo 22 | tee lock config"), (ShellPurpose::Check, "touch report")]
    {
        worktree.before_command(purpose).unwrap();
        world.sh_in(&world.root("one"), script);
        worktree.after_command(purpose).unwrap();
    }
    world.sh_in(
        &world.root("one"),
        "echo 333 | tee config .env.example .env.local; echo '!.env.example' > .gitignore",
    );
    assert_eq!(pending(&worktree), [".env.example", ".gitignore"]);
    assert_eq!(
        reasons(&worktree.pending().unwrap().unwrap().left_out),
        [
            (".env.local", LeftReason::IgnoredAtStart),
            ("config", LeftReason::SetUp),
            ("report", LeftReason::Check)
        ]
    );
}

#[test]
fn a_file_outside_a_sparse_checkout_lands() {
    let world = World::repository("mkdir web api; echo 1 | tee web/a api/a");
    world.sh("git sparse-checkout set --sparse-index web");
    let worktree = world.work("one", "[ ! -e api ]; mkdir docs api; echo 2 | tee web/a docs/guide api/b");
    worktree.commit_turn("Turn").unwrap();
    assert_eq!(pending(&worktree), ["api/b", "docs/guide", "web/a"]);
    worktree.merge(Squash, "Work").unwrap();
    assert_eq!(
        world.sh("git ls-tree -r --name-only main | xargs; git status -s"),
        "api/a api/b docs/guide web/a"
    );
}

#[test]
fn a_filter_finds_its_key_in_a_worktree() {
    let world = World::repository(
        r#"mkdir .git/git-crypt; touch .git/git-crypt/key; echo 'private filter=crypt' > .gitattributes; echo plain > private
        for way in clean smudge; do git config filter.crypt.$way 'test -f "$(git rev-parse --git-dir)/git-crypt/key" && tr a-z n-za-m'; done
        git config filter.crypt.required true"#,
    );
    world.work("one", "grep -q plain private; echo more > private").merge(Squash, "Work").unwrap();
    assert_eq!(world.sh("cat private; git cat-file blob main:private"), "more\nzber");
}

#[test]
fn a_worktree_that_cannot_be_made_leaves_no_branch() {
    let world = World::repository("echo '* filter=broken' > .gitattributes");
    world.sh("git config filter.broken.smudge false; git config filter.broken.required true");
    world.worktree("one").open().unwrap_err();
    assert_eq!(world.sh("git branch; ls '../app data/worktrees'"), "* main");
}

#[test]
fn looking_writes_nothing_into_the_repository() {
    let world = World::repository("git config core.splitIndex true");
    world.sh("git branch other");
    let worktree = world.work("one", "big build.bin; echo 1 > a");
    let before = everything(&world.project.join(".git"));
    for found in [worktree.pending(), worktree.pending_into("other")] {
        let found = found.unwrap().unwrap();
        let names: Vec<_> = found.changes().unwrap().iter().map(|file| file.name()).collect();
        assert_eq!(found.file_diffs(&names, 3).unwrap().len(), 2);
    }
    assert!(everything(&world.project.join(".git")) == before);
}

#[test]
fn a_turns_commit_leaves_out_a_large_file_and_a_merge_does_not() {
    let world = World::repository("");
    let script = "echo 1 > small; head -c 3000000 /dev/zero > large";
    for name in ["kept", "lost"] {
        world.work(name, script).commit_turn("Turn").unwrap();
        assert_eq!(ever_in(&world, &format!("drover/{name}")), "small");
    }
    world.sh("rm -r '../app data/worktrees/lost'");
    assert!(world.worktree("lost").merge(Squash, "Work").unwrap_err().message.contains("does not hold all"));
    world.worktree("kept").merge(Squash, "Work").unwrap();
    assert_eq!(ever_in(&world, "main"), "large small");
}

/// Runs a script as the check.
pub struct Check<'a>(pub &'a World, pub String);

impl Runner for Check<'_> {
    fn needs_check(&self, _: &str) -> bool {
        true
    }

    fn check(&mut self, folder: &Path, _: &str) -> Result<Option<MergeOutcome>> {
        let output = self.0.sh_in(folder, &format!("({}) || echo failed", self.1));
        Ok(output.ends_with("failed").then(|| CheckFailed { command: self.1.clone(), output }))
    }
}

#[test]
fn a_failed_check_leaves_the_worktree_as_it_was_but_for_edits_made_meanwhile() {
    let world = World::repository("echo 1 | tee a notes");
    let worktree = world.work("one", "echo 2 > a");
    world.sh("echo 1 > later; commit Later");
    let mut check = Check(&world, "echo mine > notes; cat a later; false".into());
    let CheckFailed { output, .. } = worktree.land(&request(Squash, "Work"), &mut check).unwrap() else {
        panic!()
    };
    assert_eq!(output, "2\n1\nfailed");
    assert_eq!(
        world.sh_in(&world.root("one"), "git status -sb; ls | xargs"),
        "## drover/one\n M notes\na notes"
    );
    assert_eq!(
        world.sh("git log --format=%s; git branch --format='%(refname:short)' | xargs"),
        "Later\nstart\ndrover/one main"
    );
}

#[test]
fn a_crash_between_the_checkouts_files_and_its_branch_is_made_good() {
    for has_switched_files in [true, false] {
        let world = World::repository("echo 1 | tee a gone notes");
        let worktree = world.work("one", "echo 2 | tee a new; rm gone");
        // A file in the way stops the merge once its commit is on record, which is how a crash leaves it.
        let obstruct = format!("git rev-parse HEAD > ~/commit; touch '{}/new'", world.project.display());
        worktree.land(&request(Squash, "Work"), &mut Check(&world, obstruct)).unwrap_err();
        world.sh("rm new; echo mine > notes; git add notes");
        if has_switched_files {
            world.sh("git read-tree -m -u HEAD $(cat ~/commit)");
        }

        let Merged { commit, .. } = worktree.merge(Squash, "Again").unwrap() else { panic!() };
        assert_eq!(commit == world.sh("cat ~/commit"), has_switched_files);
        assert_eq!(world.sh("git rev-parse HEAD"), commit);
        assert_eq!(
            world.sh("git status -s; git ls-tree --name-only HEAD | xargs; cat a"),
            "M  notes\na new notes\n2"
        );
    }
}

#[test]
fn a_crash_during_the_check_loses_nothing_and_adds_nothing() {
    struct Crash(Worktree);
    impl Runner for Crash {
        fn needs_check(&self, _: &str) -> bool {
            true
        }
        fn check(&mut self, folder: &Path, _: &str) -> Result<Option<MergeOutcome>> {
            self.0.before_command(ShellPurpose::Check)?;
            std::fs::write(folder.join("coverage.out"), "").unwrap();
            std::panic::resume_unwind(Box::new(()))
        }
    }
    let world = World::repository("");
    let worktree = world.work("one", "echo 1 > a");
    world.sh("echo 1 > later; commit Later");
    std::thread::scope(|scope| {
        scope
            .spawn(|| worktree.land(&request(Squash, "Work"), &mut Crash(worktree.clone())))
            .join()
            .unwrap_err()
    });
    assert_eq!(pending(&worktree), ["a"]);
    assert_eq!(
        world.sh_in(&worktree.open().unwrap().folder, "git status -sb -uno; ls"),
        "## drover/one\na\ncoverage.out"
    );
    assert_eq!(pending(&worktree), ["a"]);
}

#[test]
fn a_base_that_moves_during_the_check_is_checked_again() {
    let world = World::repository("");
    let worktree = world.work("one", "echo 1 > a");
    let script = "git rev-parse HEAD >> ~/checked; [ -e mine ] || (cd ~/my*; echo 1 > mine; commit Mine)";
    worktree.land(&request(Squash, "Work"), &mut Check(&world, script.into())).unwrap();
    assert_eq!(world.sh("git log --format=%s; git status -s; wc -l < ~/checked"), "Work\nMine\nstart\n2");
    assert_eq!(world.sh("tail -1 ~/checked"), world.sh("git rev-parse main"));
}

#[test]
fn edits_and_commits_made_by_hand_during_the_check_come_back_to_the_branch() {
    for then in ["true", "git add -A", "commit Mine"] {
        let world = World::repository("seq 20 > a");
        let worktree = world.work("one", "sed -i s/^1$/agent/ a");
        world.sh("sed -i s/^20$/base/ a; commit Later");
        let mut check = Check(&world, format!("sed -i s/^10$/mine/ a; echo 1 > new; {then}; false"));
        worktree.land(&request(Squash, "Work"), &mut check).unwrap();
        assert_eq!(
            world.sh_in(&world.root("one"), "grep '[a-z]' a | xargs; cat new"),
            "agent mine\n1",
            "{then}"
        );
    }
}

#[test]
fn a_check_that_passes_only_after_mending_a_file_lands_nothing_until_that_is_part_of_the_work() {
    let world = World::repository("echo 1 | tee schema generated");
    let worktree = world.work("one", "echo 1 > a");
    world.sh("echo 2 > schema; commit Later");
    let mut check = Check(&world, "cp schema generated".into());
    assert!(worktree.land(&request(Squash, "Work"), &mut check).unwrap_err().message.contains("generated"));
    assert_eq!(pending(&worktree), ["a", "generated"]);
    worktree.land(&request(Squash, "Work"), &mut check).unwrap();
    assert_eq!(world.sh("cat generated"), "2");
}

#[test]
fn a_conflict_with_no_markers_is_still_open_after_a_restore_and_its_undo() {
    let world = World::repository(r"printf 'a\0' > picture");
    let worktree = world.work("one", r"printf 'agent\0' > picture");
    let store = world.checkpoints.of(&world.root("one"));
    let before = store.take("before").unwrap().snapshot;
    worktree.note_checkpoint("before").unwrap();
    world.sh(r"printf 'user\0' > picture; commit Mine");
    worktree.hand_over(None).unwrap();
    worktree.note_checkpoint("undo").unwrap();
    let (_, undo) = restore(&store, &before);
    worktree.follow_restore("before").unwrap();
    restore(&store, &undo);
    worktree.follow_restore("undo").unwrap();
    assert_eq!(worktree.merge(Squash, "Work").unwrap(), Conflict { paths: vec!["picture".into()] });
}

#[test]
fn a_submodule_that_was_not_updated_does_not_take_the_bases_pointer_back() {
    let world = World::repository(
        "git init -q ../lib; (cd ../lib; commit One; commit Two); git submodule -q add ../lib; git -C lib checkout -q HEAD~",
    );
    let worktree = world.work("one", "git submodule -q update --init; echo 1 > a");
    world.sh("git -C lib checkout -q main; commit Newer");
    worktree.hand_over(None).unwrap();
    assert_eq!(pending(&worktree), ["a"]);
    worktree.merge(Squash, "Work").unwrap();
    assert_eq!(world.sh("git rev-parse main:lib"), world.sh("git -C ../lib rev-parse main"));
}

#[test]
fn a_tracked_file_that_is_renamed_into_an_ignored_place_is_not_lost() {
    let world = World::repository(
        "mkdir build conf; seq 9 > build/a; seq 5 > conf/b; commit One; printf 'build/\nconf/\n' > .gitignore",
    );
    let script = "git mv build/a build/c; echo 1 >> build/c; git mv conf/b conf/d; echo KEY > conf/key; git add -f conf";
    world.work("one", script).merge(Squash, "Work").unwrap();
    assert_eq!(world.sh("git ls-files | xargs"), ".gitignore build/c conf/d");
}
