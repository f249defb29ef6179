//! A commit in place holds the task's edits, and not the user's.

use drover_protocol::{
    CommitOutcome, LeftReason,
    folder::{Span, Work},
};

use super::world::{World, reasons};

fn span(world: &World, script: &str, edits: Option<&[&str]>) -> Span {
    let (from, to) = world.run(script);
    let edits = edits.map(|paths| paths.iter().map(|&path| path.into()).collect());
    Span { from: from.to_string(), to: Some(to.to_string()), edits }
}

fn commit(world: &World, spans: &[Span]) -> CommitOutcome {
    let changed = world.store().changed_by(&Work { spans: spans.into(), restored: None }).unwrap().unwrap();
    let (work, unknown) = world.store().to_commit(&changed).unwrap();
    CommitOutcome {
        not_committed: [changed.left_out, unknown].concat(),
        ..world.git.commit(&world.project, &work, "Work").unwrap()
    }
}

#[test]
fn edits_before_between_and_after_the_runs_stay_uncommitted() {
    for (setting, ending) in [("false", ""), ("false", "\\r"), ("true", "\\r"), ("input", "\\r")] {
        let world = World::repository(&format!(
            "git config core.autocrlf {setting}; seq 10 30 | sed 's/$/{ending}/' > a"
        ));
        world.sh("sed -i s/10/before/ a");
        let first = span(&world, "sed -i s/14/one/ a", None);
        world.sh("sed -i s/18/between/ a");
        let spans = [first, span(&world, "sed -i s/22/two/ a", None)];
        world.sh("sed -i s/26/after/ a");
        assert!(commit(&world, &spans).mixed.is_empty());
        let added = |command| world.sh(&format!("git {command} 2>&- | grep -o '^+[a-z]\\+' | xargs"));
        assert_eq!(
            [added("show"), added("diff"), added("diff --cached")],
            ["+one +two", "+before +between +after", ""]
        );
        assert_eq!(commit(&world, &spans).commit, None);
    }
}

#[test]
fn an_edit_of_the_agents_own_lines_goes_in_and_is_named() {
    let world = World::repository("seq 9 | tee fixed undone");
    let spans = [span(&world, "sed -i s/5/agent/ fixed undone; echo 1 > new", None)];
    world.sh("sed -i s/agent/mended/ fixed; git checkout -q undone");
    let outcome = commit(&world, &spans);
    assert_eq!((outcome.files, outcome.mixed), (vec!["fixed".into(), "new".into()], vec!["fixed".into()]));
    assert_eq!(world.sh("git status -s"), "");
}

#[test]
fn a_file_that_no_edit_named_or_no_checkpoint_holds_is_left_out_and_named() {
    let world = World::repository("big model; echo 1 > target; ln -s target link");
    let spans = [span(&world, "echo 2 | tee b notes link; echo more >> model", Some(&["b", "link"]))];
    let outcome = commit(&world, &spans);
    assert_eq!(outcome.files, ["b", "target"]);
    assert_eq!(
        reasons(&outcome.not_committed),
        [("notes", LeftReason::NotTheRuns), ("model", LeftReason::Oversize)]
    );
}

#[test]
fn a_formatting_hook_leaves_the_index_clean() {
    let world = World::repository("echo 1 | tee a other");
    world.sh("hook pre-commit 'sed -i s/messy/neat/ a; echo 2 > other; git add a other'");
    commit(&world, &[span(&world, "echo messy > a", None)]);
    assert_eq!(world.sh("git status -s; git show HEAD:a"), "neat");
}

#[test]
fn output_that_was_ignored_stays_out_when_the_rules_go() {
    let world =
        World::repository("echo node_modules > .gitignore; mkdir node_modules; echo 1 > node_modules/a");
    assert_eq!(commit(&world, &[span(&world, ": > .gitignore", None)]).files, [".gitignore"]);
}

#[test]
fn a_merge_under_way_is_not_concluded() {
    let world = World::repository("git checkout -qb side; commit Side; git checkout -q --orphan main");
    world.sh("git merge -q --no-commit --allow-unrelated-histories side 2>&1; echo 1 > a");
    let refused = world.git.commit(&world.project, &super::world::whole(&["a"]), "Work").unwrap_err();
    assert!(refused.message.contains("merge is under way"));
}

#[test]
fn the_users_edit_stays_uncommitted_in_a_file_that_the_run_renamed() {
    let world = World::repository("seq 30 > old");
    world.sh("sed -i s/30/mine/ old");
    assert!(commit(&world, &[span(&world, "mv old new", None)]).mixed.is_empty());
    assert_eq!(world.sh("git ls-files; git show HEAD:new | tail -1; tail -1 new"), "new\n30\nmine");
}

#[test]
fn the_users_edit_is_named_if_a_hook_stages_it() {
    let world = World::repository("seq 30 > a");
    world.sh("sed -i s/30/mine/ a; hook pre-commit 'git add a'");
    assert_eq!(commit(&world, &[span(&world, "sed -i s/^1$/agent/ a", None)]).mixed, ["a"]);
}

#[test]
fn a_file_that_git_is_told_to_overlook_is_named() {
    for flag in ["assume-unchanged", "skip-worktree"] {
        let world = World::repository("echo 1 > conf");
        world.sh(&format!("git update-index --{flag} conf"));
        let outcome = commit(&world, &[span(&world, "echo 2 | tee a conf", None)]);
        assert_eq!(outcome.files, ["a"]);
        assert_eq!(reasons(&outcome.not_committed), [("conf", LeftReason::MarkedUnchanged)]);
    }
}
