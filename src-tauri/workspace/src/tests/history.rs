//! Branches, tags, the stash and nested repositories outlive what a run does to them.

use drover_protocol::{
    RefOutcome::{self, *},
    RestorePreview,
};

use super::world::{World, changed, files, repositories, restore};
use crate::Limits;

const PURGE: &str = "git reflog expire --expire=now --all; git gc -q --prune=now";
const STATE: &str = "git for-each-ref; git symbolic-ref HEAD; git stash list --format='%H %gs'; git status -s
    git remote -v; ls .git/hooks; git fsck --no-dangling";

/// Two commits, a branch, two tags, two stash entries and a remote, half packed and half loose.
fn with_history() -> World {
    World::repository(
        "echo 1 > a; commit one; git tag -a -m One v1; git remote add origin ../nowhere; hook pre-push true
        git checkout -q -b idea; echo idea > b; commit idea; git tag light; git checkout -q main; git gc -q
        git update-ref refs/remotes/origin/main HEAD
        for n in 2 3; do echo stashed $n > a; git stash -q -m $n; done; echo 4 > a",
    )
}

fn outcomes(done: &RestorePreview) -> Vec<(&str, RefOutcome)> {
    done.refs.iter().map(|one| (&one.name[..], one.outcome)).collect()
}

const HARMS: [&str; 12] = [
    "git branch -D idea; git tag -d v1 light",
    "git reset --hard HEAD~",
    "git stash clear",
    "git stash drop",
    PURGE,
    "rm -rf .git",
    "rm -rf .git/objects/*",
    "rm -rf .git/refs .git/packed-refs .git/index",
    "rm -rf .git/logs",
    "find .git -mindepth 1 -maxdepth 1 ! -name config ! -name hooks -exec rm -rf {} +",
    "for file in HEAD index packed-refs refs/heads/main; do echo junk > .git/$file; done",
    "for file in $(find .git/objects -type f); do rm -f $file; echo junk > $file; done",
];

fn check_harm(harms: &[&str]) {
    let world = with_history();
    let state = world.sh(STATE);
    let (before, _) = world.run(&format!("set +e\n{}\ntrue", harms.join("\n")));
    // The harm's own checkpoint has let go of what is lost.
    world.store().prune().unwrap();
    let damaged = repositories(&world.project);
    world.store().preview(&before).unwrap();
    assert!(repositories(&world.project) == damaged, "a preview changes nothing");
    let (done, _) = restore(&world.store(), &before);
    assert_eq!(world.sh(STATE), state, "{harms:?} {done:?}");
    assert_eq!(world.store().preview(&before).unwrap(), RestorePreview::default(), "{harms:?}");
}

#[test]
fn each_harm_to_a_repository_is_undone() {
    HARMS.into_iter().for_each(|harm| check_harm(&[harm]));
}

#[test]
fn random_harms_to_a_repository_are_undone() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        // Those that need a working git come first.
        let mut chosen = [(); 4].map(|()| random.usize(..HARMS.len()));
        chosen.sort();
        check_harm(&chosen.map(|at| HARMS[at]));
    }
}

#[test]
fn the_preview_names_the_refs_as_the_restore_does() {
    let world = with_history();
    let (before, _) = world.run(&format!(
        "git branch -D idea; git tag -d light; git reset --hard HEAD~; git stash drop; {PURGE}"
    ));
    let preview = world.store().preview(&before).unwrap();
    let stash = ("refs/stash", Recreated);
    assert_eq!(
        outcomes(&preview),
        [
            ("refs/heads/idea", Recreated),
            ("refs/heads/main", PutBack),
            ("refs/tags/light", Recreated),
            stash,
            stash
        ]
    );
    assert_eq!(preview.repaired, [".git/"]);
    assert_eq!(restore(&world.store(), &before).0, preview);
}

#[test]
fn commits_since_the_checkpoint_stay() {
    let world = with_history();
    let (before, _) = world.run("echo 5 > a; commit agent; git branch new; git gc -q");
    world.sh("commit mine");
    let users_git = repositories(&world.project);
    assert_eq!(restore(&world.store(), &before).0.refs, []);
    assert!(repositories(&world.project) == users_git);
}

#[test]
fn a_rewound_branch_that_the_user_has_committed_on_stays_and_its_old_tip_gets_another_name() {
    let world = with_history();
    let old = world.sh("git rev-parse main");
    let (before, _) = world.run(&format!("git reset --hard HEAD~; {PURGE}"));
    world.sh("commit mine");
    world.run("commit later");
    let tip = world.sh("git rev-parse main");
    let (done, _) = restore(&world.store(), &before);
    assert_eq!(outcomes(&done)[0], ("refs/heads/main", Copied));
    let copy = format!("restored-main-{}", &old[..7]);
    assert!(done.refs[0].message.contains(&copy));
    assert_eq!(world.sh(&format!("git rev-parse main {copy}")), format!("{tip}\n{old}"));
    assert_eq!(restore(&world.store(), &before).0.refs, []);
}

#[test]
fn a_commit_that_a_run_rewrote_is_put_back_and_that_can_be_undone() {
    let world = with_history();
    let old = world.sh("git rev-parse main");
    let (before, _) = world.run("echo 5 > a; git commit -qa --amend -m rewritten");
    let rewritten = world.sh("git rev-parse main");
    let (done, undo) = restore(&world.store(), &before);
    let kept = done.refs[0].kept_as.clone().unwrap();
    assert_eq!(world.sh(&format!("git rev-parse main {kept}; git status -s")), format!("{old}\n{rewritten}"));
    restore(&world.store(), &undo);
    assert_eq!(world.sh("git rev-parse main; git status -s"), rewritten);
}

#[test]
fn what_the_user_deleted_or_amended_between_runs_is_left() {
    let world = with_history();
    let (before, _) = world.run("git tag -d v1");
    world.sh("git branch -D idea; git commit -q --amend -m amended; git stash drop");
    world.run("true");
    let (done, _) = restore(&world.store(), &before);
    assert_eq!(
        outcomes(&done),
        [
            ("refs/heads/idea", Left),
            ("refs/heads/main", Left),
            ("refs/tags/v1", Recreated),
            ("refs/stash", Left)
        ]
    );
    assert_eq!(
        world.sh("git branch; git log -1 --format=%s; git stash list --format=%gs"),
        "* main\namended\nOn main: 2"
    );
}

#[test]
fn with_no_checkpoint_after_the_run_nothing_is_taken_from_a_branch() {
    let world = with_history();
    let before = world.take("before");
    world.sh("git branch -D idea; git commit -q --amend -m amended");
    let (done, _) = restore(&world.store(), &before);
    assert_eq!(outcomes(&done), [("refs/heads/idea", Recreated), ("refs/heads/main", Copied)]);
}

#[test]
fn a_commit_on_no_branch_and_a_branch_whose_name_is_taken_get_other_names() {
    let world = with_history();
    world.sh("git checkout -q --detach; commit adrift");
    let (before, _) =
        world.run(&format!("git checkout -q main; git branch -D idea; git branch idea/new; {PURGE}"));
    restore(&world.store(), &before);
    assert_eq!(world.sh("git for-each-ref --format='%(subject)' 'refs/heads/restored-*'"), "adrift\nidea");
}

#[test]
fn nested_repositories_come_back_with_their_history() {
    let world = World::repository(
        "echo ignored > .gitignore; git init -q ../library; (cd ../library; echo 1 > a; commit library)
        git submodule -q add ../library module; mkdir later; echo 1 > later/a",
    );
    world.take("first");
    world.sh("for name in later ignored ignored/deeper; do git init -q $name; done
        mkdir ignored/build; echo 1 > ignored/build/script; echo deeper > ignored/.gitignore
        for name in module later ignored ignored/deeper; do (cd $name; echo 2 > b; commit $name); done");
    let state = "for name in . module later ignored ignored/deeper; do (cd $name; git log --oneline; git status -s); done";
    let (then, state_then) = (files(&world.project), world.sh(state));
    let (before, _) = world.run("rm -rf module later ignored .git/modules");
    let (done, _) = restore(&world.store(), &before);
    assert_eq!(
        done.repaired,
        [".git/modules/module/", "ignored/.git/", "ignored/deeper/.git/", "later/.git/"]
    );
    assert_eq!((files(&world.project), world.sh(state)), (then, state_then));
}

#[test]
fn a_git_folder_with_another_name_is_history_and_not_files() {
    let world = World::new(
        "git init -q ../first; (cd ../first; echo 1 > a; commit one)
        git clone -q --bare ../first .bare; echo 'gitdir: ./.bare' > .git; git worktree add -q main main",
    );
    let (before, after) = world.run("cd main; echo 2 > a; commit agent");
    assert_eq!(changed(&world.store(), &before, &after), ["main/a"]);
    let tip = world.sh("cd main; commit mine; git rev-parse HEAD");
    assert_eq!(restore(&world.store(), &before).0.write, ["main/a"]);
    assert_eq!(world.sh("git fsck --no-dangling; git rev-parse main"), tip);

    for harm in ["rm .bare/HEAD", "rm -rf .bare .git main"] {
        let (before, after) = world.run(harm);
        assert!(changed(&world.store(), &before, &after).iter().all(|path| path == "main/a"));
        restore(&world.store(), &before);
        assert_eq!(
            world.sh("git fsck --no-dangling; cd main; git rev-parse HEAD; git status -s"),
            format!("{tip}\n M a")
        );
    }
}

#[test]
fn a_linked_worktree_in_place_keeps_the_history_that_it_shares() {
    let world = with_history();
    let linked = world.home.join("linked");
    world.sh("git worktree add -q ../linked");
    let (store, state) = (world.checkpoints.of(&linked), world.sh(STATE));
    let before = store.take("before").unwrap().snapshot;
    world.sh("rm -rf .git/objects .git/refs .git/packed-refs .git/worktrees");
    restore(&store, &before);
    assert_eq!((world.sh(STATE), world.sh_in(&linked, "git status -s")), (state, String::new()));
}

#[test]
fn history_takes_space_only_once_the_repository_has_lost_it_and_until_it_is_pruned() {
    let world = World::repository(
        "git checkout -q -b heavy; for n in 1 2 3 4 5; do big $n; done; commit heavy; git checkout -q --orphan main; git rm -qrf .",
    );
    world.take("one");
    assert!(world.checkpoints.size() < 500_000);
    world.sh(&format!("git branch -D heavy; {PURGE}"));
    world.take("two");
    world.store().prune().unwrap();
    assert!(world.checkpoints.size() > 1_000_000);
    world.store().forget(&["one"]).unwrap();
    world.store().prune().unwrap();
    assert!(world.checkpoints.size() < 500_000);
}

#[cfg(target_os = "linux")]
#[test]
fn on_another_disk_history_is_copied_or_else_listed() {
    use drover_protocol::LeftReason;

    use super::world::reasons;
    use crate::Checkpoints;

    let world = with_history();
    let store = |limits| {
        let data = tempfile::tempdir_in("/dev/shm").unwrap();
        (Checkpoints::new(world.git.clone(), data.path(), limits).of(&world.project), data)
    };
    let (small, _data) = store(Limits { new_bytes: 100, ..Limits::default() });
    assert_eq!(reasons(&small.take("one").unwrap().skipped), [(".git/objects/pack/", LeftReason::Oversize)]);

    let ((roomy, _data), state) = (store(Limits::default()), world.sh(STATE));
    let before = roomy.take("before").unwrap().snapshot;
    world.sh("rm -rf .git");
    restore(&roomy, &before);
    assert_eq!(world.sh(STATE), state);
}

#[test]
fn a_history_that_is_copied_outlasts_a_program_that_writes_into_its_objects() {
    let world = with_history();
    let store = world.store_with(Limits { unlinked_history_bytes: 1 << 30, ..Limits::default() });
    let (state, before) = (world.sh(STATE), store.take("before").unwrap().snapshot);
    world.sh("for file in $(find .git/objects -type f); do chmod u+w $file; echo junk > $file; done");
    restore(&store, &before);
    assert_eq!(world.sh(STATE), state);
}
