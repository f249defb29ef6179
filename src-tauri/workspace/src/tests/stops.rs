//! Git that hangs in a program of the user's is ended, and leaves the repository sound.

use std::{
    fmt::Debug,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use drover_protocol::{MergeOutcome, MergeStyle, Problem, ProblemCode};

use super::world::{Merges, Tree, World, everything, files, whole};
use crate::{Checkpoints, Git, Limits, Result, Spare, StopSignal, Worktree};

/// Notes its process id, and never ends by itself.
const HANG: &str = "echo $$ > ~/pid; mv ~/pid ~/hung; exec sleep 600";

pub fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

fn stopped() -> Problem {
    Problem::new(ProblemCode::Stopped, "It was stopped.", "")
}

/// Stops `work` once a program hangs in it, and checks that neither that program nor a lock file is left.
fn stop_when_hung<T: Send>(world: &World, work: impl FnOnce(&Git) -> T + Send) -> T {
    let signal = StopSignal::default();
    let git = world.git_with(&[]).with_stop_signal(signal.clone());
    let result = thread::scope(|scope| {
        let working = scope.spawn(|| work(&git));
        wait_until("a program to hang", || world.home.join("hung").exists() || working.is_finished());
        signal.raise(stopped());
        working.join().unwrap()
    });
    assert_nothing_is_left(world);
    result
}

fn assert_nothing_is_left(world: &World) {
    let state = "ps -o stat= -p $pid | grep -v Z || true";
    let pid = world.sh("cat ~/hung; rm ~/hung");
    wait_until("the program to end", || world.sh(&format!("pid={pid}; {state}")).is_empty());
    let mut locks = everything(&world.project.join(".git"));
    locks.retain(|path, _| path.extension().is_some_and(|ending| ending == "lock"));
    assert_eq!(locks, Tree::new());
}

#[track_caller]
fn assert_stopped(result: Result<impl Debug>) {
    assert_eq!(result.unwrap_err().code, ProblemCode::Stopped);
}

/// The files, the index, HEAD and any merge under way. It runs no filter.
fn state(world: &World, checkout: &Path) -> (Tree, String) {
    let script = "git rev-parse HEAD; git ls-files -s; git rev-parse -q --verify MERGE_HEAD || true; find . -type d ! -path './.git*' | sort";
    (files(checkout), world.sh_in(checkout, script))
}

fn worktree(world: &World, git: &Git) -> Worktree {
    Worktree::new(git, &world.project, &world.root("one"), "drover/one", Some("main")).unwrap()
}

fn commit(world: &World, git: &Git) -> Result<Option<String>> {
    Ok(git.commit(&world.project, &whole(&["a", "new"]), "Work")?.commit)
}

fn with_uncommitted_work() -> World {
    let world = World::repository("echo 1 | tee a staged");
    world.sh("echo 2 | tee a new staged; git add staged");
    world
}

#[test]
fn a_commit_that_is_stopped_before_it_is_made_changes_nothing() {
    let signer =
        format!("hook sign '{HANG}'; git config commit.gpgSign true; git config gpg.program .git/hooks/sign");
    let hooks = ["pre-commit", "prepare-commit-msg", "commit-msg", "reference-transaction"];
    let stubborn = format!("hook pre-commit 'trap \"\" INT TERM; {HANG}'");
    for set_up in hooks.map(|hook| format!("hook {hook} '{HANG}'")).into_iter().chain([signer, stubborn]) {
        let world = with_uncommitted_work();
        let before = state(&world, &world.project);
        world.sh(&set_up);
        assert_stopped(stop_when_hung(&world, |git| commit(&world, git)));
        assert_eq!(state(&world, &world.project), before, "{set_up}");
    }
}

#[test]
fn a_commit_that_is_stopped_after_it_is_made_stands() {
    for hook in ["post-commit '", "reference-transaction '[ $1 = committed ] || exit 0; "] {
        let world = with_uncommitted_work();
        world.sh(&format!("hook {hook}{HANG}'"));
        let made = stop_when_hung(&world, |git| commit(&world, git)).unwrap();
        assert_eq!(made, Some(world.sh("git rev-parse HEAD")));
        assert_eq!(world.sh("git log -1 --format=%s; git status -s"), "Work\nM  staged", "{hook}");
    }
}

#[test]
fn a_hook_gets_to_tidy_up_as_on_ctrl_c() {
    let world = with_uncommitted_work();
    world.sh("hook pre-commit 'trap \"touch ~/tidied; exit 1\" INT; echo $$ > ~/pid; mv ~/pid ~/hung; while :; do sleep 0.1; done'");
    assert_stopped(stop_when_hung(&world, |git| commit(&world, git)));
    assert!(world.home.join("tidied").exists());
}

#[test]
fn a_command_is_ended_at_its_time_limit() {
    let world = with_uncommitted_work();
    let before = state(&world, &world.project);
    world.sh(&format!("hook pre-commit '{HANG}'"));
    let problem = commit(&world, &world.git_with(&[]).with_time_limit(Duration::from_secs(4))).unwrap_err();
    assert_eq!(problem.code, ProblemCode::TimedOut);
    assert!(problem.message.starts_with("git commit did not finish within"), "{problem}");
    assert_nothing_is_left(&world);
    assert_eq!(state(&world, &world.project), before);
}

/// A project whose file `z` goes through the filter and the merge driver called `slow`, once those are set.
fn with_a_slow_file() -> World {
    World::repository(
        "echo 1 | tee edited gone mine run to-folder z; mkdir to-file; echo 1 > to-file/inner; echo 'z filter=slow merge=slow' > .gitattributes",
    )
}

const EVERY_KIND_OF_CHANGE: &str =
    "echo 2 | tee edited added z; rm -r gone to-folder to-file; chmod +x run; ln -s edited link
    mkdir -p to-folder deep/er; echo 2 | tee to-file to-folder/inner deep/er/file";

#[test]
fn a_merge_that_is_stopped_among_its_files_is_taken_back() {
    let world = with_a_slow_file();
    world.work("one", EVERY_KIND_OF_CHANGE);
    world.sh(&format!(
        "echo staged > mine; git add mine; echo edited > mine; git config filter.slow.smudge '{HANG}'"
    ));
    let before = state(&world, &world.project);

    assert_stopped(stop_when_hung(&world, |git| worktree(&world, git).merge(MergeStyle::Squash, "Work")));

    assert_eq!(state(&world, &world.project), before);
    assert_eq!(world.sh("git config --unset filter.slow.smudge; git status -s"), "MM mine");
    let merged = world.worktree("one").merge(MergeStyle::Squash, "Work").unwrap();
    assert_eq!(merged, MergeOutcome::Merged { commit: world.sh("git rev-parse HEAD"), left_out: vec![] });
    assert!(!world.root("one.rollback").exists());
}

#[test]
fn a_file_that_is_saved_while_a_merge_hangs_is_not_lost() {
    let world = with_a_slow_file();
    world.work("one", EVERY_KIND_OF_CHANGE);
    let save = "echo Mine > edited; touch -t 209901010000 edited";
    world.sh(&format!("git config filter.slow.smudge '{save}; {HANG}'"));

    let merged = stop_when_hung(&world, |git| worktree(&world, git).merge(MergeStyle::Squash, "Work"));

    let copies = world.sh_in(&world.root(""), "ls -d one.edits-*");
    assert!(merged.unwrap_err().advice.contains(&copies));
    assert_eq!([world.sh("cat edited"), world.sh_in(&world.root(&copies), "cat edited")], ["1", "Mine"]);
}

#[test]
fn a_merge_that_is_stopped_before_it_writes_changes_nothing() {
    for setting in ["filter.slow.clean", "merge.slow.driver", "core.fsmonitor"] {
        let world = with_a_slow_file();
        world.work("one", "echo theirs > z");
        world.sh("echo ours > z; commit ours");
        let before = state(&world, &world.project);
        world.sh(&format!("hook hang '{HANG}'; git config {setting} \"'$PWD/.git/hooks/hang'\""));
        assert_stopped(stop_when_hung(&world, |git| worktree(&world, git).merge(MergeStyle::Squash, "Work")));
        world.sh(&format!("git config --unset {setting}"));
        assert_eq!(state(&world, &world.project), before, "{setting}");
    }
}

#[test]
fn a_hand_over_that_is_stopped_leaves_no_merge_under_way() {
    for setting in ["filter.slow.smudge", "merge.slow.driver"] {
        let world = with_a_slow_file();
        world.work("one", "echo theirs > z; commit theirs");
        world.sh(&format!("{EVERY_KIND_OF_CHANGE}; commit ours; git config {setting} '{HANG}'"));
        let before = state(&world, &world.root("one"));
        assert_stopped(stop_when_hung(&world, |git| worktree(&world, git).hand_over(None)));
        assert_eq!(state(&world, &world.root("one")), before, "{setting}");
        world.sh(&format!("git config --unset {setting}"));
        assert_eq!(world.worktree("one").hand_over(None).unwrap().unwrap().conflicts, ["z"]);
    }
}

#[test]
fn a_worktree_that_is_stopped_half_made_is_removed() {
    let world = with_a_slow_file();
    world.sh(&format!("git config filter.slow.smudge '{HANG}'"));
    assert_stopped(stop_when_hung(&world, |git| worktree(&world, git).open()));
    assert_eq!(world.sh("git config --unset filter.slow.smudge; git worktree list").lines().count(), 1);
    assert!(world.worktree("one").open().unwrap().fresh);
}

#[test]
fn a_removal_that_is_stopped_keeps_the_work() {
    let world = with_a_slow_file();
    world.work("one", "echo 2 > z");
    world.sh(&format!("git config filter.slow.clean '{HANG}'"));
    assert_stopped(stop_when_hung(&world, |git| worktree(&world, git).retire(&world.checkpoints, "last")));
    assert_eq!(world.sh_in(&world.root("one"), "cat z"), "2");
}

#[test]
fn a_wait_for_the_repository_can_be_stopped() {
    let world = with_uncommitted_work();
    world.sh(&format!("hook pre-commit '{HANG}'"));
    let (first, second) = (StopSignal::default(), StopSignal::default());
    let waiting = worktree(&world, &world.git_with(&[]).with_stop_signal(second.clone()));
    thread::scope(|scope| {
        scope.spawn(|| commit(&world, &world.git_with(&[]).with_stop_signal(first.clone())));
        wait_until("the hook to hang", || world.home.join("hung").exists());
        second.raise(stopped());
        assert_stopped(waiting.open());
        first.raise(stopped());
    });
}

#[test]
fn pruning_that_is_stopped_drops_no_checkpoint() {
    let world = World::repository("echo 1 > a");
    let snapshot = world.take("spare");
    let signal = StopSignal::default();
    signal.raise(stopped());
    let checkpoints =
        Checkpoints::new(world.git_with(&[]).with_stop_signal(signal), &world.data, Limits::default());
    assert_eq!(
        checkpoints.trim(0, &[Spare { folder: world.project.clone(), name: "spare".into() }]).dropped,
        0
    );
    world.store().preview(&snapshot).unwrap();
}
