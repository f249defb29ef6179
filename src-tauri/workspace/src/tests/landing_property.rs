//! Random weeks in the life of one task, on real git. Every line that anyone writes says who wrote it.

use std::{collections::BTreeSet, path::Path};

use drover_protocol::{Comparison, LineKind, MergeOutcome, MergeStyle};
use fastrand::Rng;

use super::world::{World, request, restore};
use crate::{MergeRequest, Result, Runner, Snapshot, Worktree};

const MOVES: usize = 36;
/// The task's `uses` needs the user's `library`, so each side can pass alone and fail together.
const CHECK: &str = "if [ -e uses ] && [ ! -e library ]; then echo failed; fi";

struct Week {
    world: World,
    worktree: Worktree,
    rng: Rng,
    number: usize,
    checkpoints: Vec<(String, Snapshot)>,
    /// The last commit on main is the user's, who may amend it.
    may_amend: bool,
    /// The user's commits that have not been amended.
    commits: Vec<String>,
    passed: BTreeSet<String>,
    log: Vec<String>,
}

impl Week {
    fn in_worktree(&mut self, script: &str) {
        self.log.push(format!("task: {script}"));
        self.world.sh_in(&self.world.root("one"), script);
    }

    fn in_checkout(&mut self, script: &str) {
        self.log.push(format!("user: {script}"));
        self.commits.push(self.world.sh(&format!("{script}; git rev-parse HEAD")));
        self.may_amend = true;
    }

    fn edit(&mut self) -> String {
        self.number += 1;
        let file = ["own-1", "own-2", "uses", "shared"][self.rng.usize(..4)];
        match file {
            "shared" => format!("sed -i '1s/.*/task {}/' shared", self.number),
            _ if self.rng.u8(..4) == 0 => format!("rm -f {file}"),
            _ => format!("echo task {} >> {file}", self.number),
        }
    }

    fn checkpoint(&mut self) {
        let name = self.log.len().to_string() + "-" + &self.checkpoints.len().to_string();
        let taken = self.world.checkpoints.of(&self.world.root("one")).take(&name).unwrap();
        self.worktree.note_checkpoint(&name).unwrap();
        self.checkpoints.push((name, taken.snapshot));
    }

    fn turn(&mut self) {
        self.worktree.commit_hand_edits().unwrap();
        self.checkpoint();
        let script = self.edit() + if self.rng.bool() { "; commit Agent" } else { "" };
        self.in_worktree(&script);
        self.worktree.commit_turn("Turn").unwrap();
        self.checkpoint();
    }

    fn restore(&mut self) {
        let Some((name, snapshot)) = self.rng.choice(&self.checkpoints).cloned() else { return };
        self.log.push(format!("restore {name}"));
        self.checkpoint();
        restore(&self.world.checkpoints.of(&self.world.root("one")), &snapshot);
        self.worktree.follow_restore(&name).unwrap();
    }

    fn move_base(&mut self) {
        self.number += 1;
        let number = self.number;
        let change = match self.rng.u8(..3) {
            0 => "if [ -e library ]; then git rm -q library; else echo user > library; git add library; fi"
                .to_owned(),
            _ => format!("sed -i '$s/.*/user {number}/' shared; git add shared"),
        };
        self.in_checkout(&format!(
            "{change}; echo user > secret-{number}; git add secret-{number}; git commit -qm User"
        ));
    }

    fn amend(&mut self) {
        if self.may_amend {
            self.commits.pop();
            self.in_checkout("git diff --name-only HEAD~ HEAD -- 'secret-*' | xargs -r git rm -q; git commit -q --amend --allow-empty -m Amended");
            self.may_amend = false;
        }
    }

    /// Returns whether something has landed.
    fn review_and_merge(&mut self) -> bool {
        let shown = self.worktree.pending().unwrap().unwrap();
        let (files, mut lines) = (shown.changes().unwrap(), Vec::new());
        for diff in shown.file_diffs(&Vec::from_iter(files.iter().map(|file| file.name())), 3).unwrap() {
            let changed = diff
                .hunks
                .into_iter()
                .flat_map(|hunk| hunk.lines)
                .filter(|line| line.kind != LineKind::Context);
            lines.extend(changed.map(|line| {
                format!("{}{}", if line.kind == LineKind::Added { '+' } else { '-' }, line.text)
            }));
        }
        assert!(lines.iter().all(|line| !line.contains("user")), "the work holds the user's: {lines:?}");
        let reviewed = Comparison { folder: 0, unmerged: true, from: shown.from, to: shown.to };
        let is_stale = self.rng.u8(..5) == 0;
        if is_stale {
            self.in_worktree("echo task late >> own-1");
        }

        let style = if self.rng.bool() { MergeStyle::Squash } else { MergeStyle::MergeCommit };
        self.log.push(format!("merge {style}"));
        let outcome = self
            .worktree
            .clone()
            .land(&MergeRequest { reviewed: Some(&reviewed), ..request(style, "Landed") }, self);
        assert_eq!(outcome.is_err(), is_stale, "{outcome:?}");
        if !matches!(outcome, Ok(MergeOutcome::Merged { .. })) {
            assert!(!matches!(outcome, Ok(MergeOutcome::Conflict { .. })), "{outcome:?}");
            return false;
        }
        let landed = self.world.sh("git diff -U0 main~ main | grep '^[+-][^+-]'");
        assert_eq!(BTreeSet::from_iter(landed.lines()), lines.iter().map(String::as_str).collect());
        assert!(
            self.passed.contains(&self.world.sh("git rev-parse main^{tree}"))
                && self.world.sh(CHECK).is_empty()
        );
        self.commits.push(self.world.sh("git rev-parse main"));
        self.may_amend = false;
        self.checkpoints.clear();
        true
    }

    fn assert_users_work_is_intact(&self) {
        assert_eq!(self.world.sh("git rev-list --first-parent --reverse main"), self.commits.join("\n"));
        assert_eq!(self.world.sh("git status -s; cat notes draft"), " M notes\n?? draft\nedited\ndraft");
        // No commit holds a secret that main does not.
        assert_eq!(
            self.world.sh("git log -m --format= --name-only main -- 'secret-*' | sort -u"),
            self.world.sh("git ls-files 'secret-*' | sort")
        );
    }
}

impl Runner for Week {
    fn needs_check(&self, tree: &str) -> bool {
        !self.passed.contains(tree)
    }

    fn check(&mut self, folder: &Path, _: &str) -> Result<Option<MergeOutcome>> {
        if self.rng.u8(..3) == 0 {
            self.move_base();
        }
        let output = self.world.sh_in(folder, CHECK);
        if !output.is_empty() {
            return Ok(Some(MergeOutcome::CheckFailed { command: CHECK.into(), output }));
        }
        self.passed.insert(
            self.world
                .sh_in(folder, "export GIT_INDEX_FILE=~/index; rm -f ~/index; git add -A; git write-tree"),
        );
        Ok(None)
    }
}

/// Returns how often something has landed.
fn live(seed: u64) -> usize {
    let world = World::repository("seq 9 > shared; echo user | tee library notes");
    let commits = vec![world.sh("git rev-parse HEAD")];
    // The user's commits leave these as they are.
    world.sh("echo draft > draft; echo edited > notes");
    let worktree = world.work("one", "");
    let (checkpoints, passed, log) = Default::default();
    let mut week = Week {
        world,
        worktree,
        rng: Rng::with_seed(seed),
        number: 0,
        checkpoints,
        may_amend: false,
        commits,
        passed,
        log,
    };
    let mut landings = 0;
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        for _ in 0..MOVES {
            match week.rng.u8(..16) {
                0..3 => week.turn(),
                3..5 => {
                    let script = week.edit();
                    week.in_worktree(&script);
                }
                5..7 => week.restore(),
                7..10 => week.move_base(),
                10..12 => week.amend(),
                12 => week.in_worktree("commit Mine; git rebase -q --fork-point main || git rebase --abort"),
                13 => week.in_worktree("commit Mine; git merge -q --no-edit main || git merge --abort"),
                _ => landings += usize::from(week.review_and_merge()),
            }
            week.assert_users_work_is_intact();
        }
    }));
    assert!(result.is_ok(), "seed {seed} failed after:\n{}", week.log.join("\n"));
    landings
}

#[test]
fn what_lands_is_the_diff_last_shown_and_has_passed_the_check() {
    let seeds =
        std::env::var("DROVER_LANDING_SEEDS").map_or(4, |typed| typed.parse().expect("a number of seeds"));
    let landings: usize = (0..seeds).map(live).sum();
    println!("{seeds} seeds, {landings} landings");
    assert!(landings >= seeds as usize);
}
