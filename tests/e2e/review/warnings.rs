//! Any task's work is looked at for what makes its green tick worth less.

use drover_protocol::WarningCode::{self, *};

use super::*;

const TESTS: &str = r"printf 'from shop import total\n\ndef test_total():\n    assert total() == 2\n' > test_shop.py
    printf 'def total():\n    return 2\n' > shop.py; echo __pycache__ > .gitignore";
const CHECK: &str = "/usr/bin/python3 -B -c 'import test_shop; test_shop.test_total()'";

fn codes(project: &Project) -> Vec<WarningCode> {
    project.drover("task list").json::<Vec<Task>>()[0].warnings.iter().map(|warning| warning.code).collect()
}

#[test]
fn warnings_follow_the_work_in_place_and_in_a_worktree() {
    for options in [&[][..], &["--worktree"], &["--worktree", "--set", "checkpoints=off"]] {
        let project = Project::new(TESTS);
        let task = project.work(options, "sed -i '/^def/i @pytest.mark.skip' test_shop.py");
        assert_eq!(codes(&project), [TestSkipped, NoCheck], "{options:?}");
        assert_has(&project.drover("report 1").ok(), &["WARNINGS", "test_skipped at test_shop.py:3"]);
        project.more(task, "sed -i /skip/d test_shop.py");
        assert_eq!(codes(&project), [NoChange, NoCheck], "{options:?}");
    }
}

#[test]
fn a_check_that_passes_only_with_rewritten_tests_is_named() {
    let project = Project::new(TESTS);
    let task = project.work(&["--worktree", "--check", CHECK], "sed -i s/2/3/ shop.py test_shop.py");
    let done = project.sandbox.task(task);
    assert_eq!(
        (codes(&project), done.check_failed, done.evidence_outdated),
        (vec![OldTestsFail], false, false)
    );
    assert_has(&read(project.folder(task).join("test_shop.py")), &["== 3"]);
    project.more(task, "sed -i s/3/2/ shop.py; sed -i 's/3/1 + 1/' test_shop.py");
    assert_eq!(codes(&project), []);
}

#[test]
fn an_ignored_file_that_a_run_changes_or_deletes_is_named_and_never_shown() {
    let project = Project::new(
        "printf '.env\\nmine\\ndata\\nnew\\n' > .gitignore; mkdir data; echo OLD-SECRET | tee .env mine data/a data/b",
    );
    let named = || {
        let mut warnings = project.sandbox.task(TaskId(1)).warnings;
        warnings.retain(|warning| warning.code != NoCheck);
        Vec::from_iter(warnings.iter().map(ToString::to_string))
    };
    let folder = "ignored_changed at data/: The work changed 1 file and deleted 1 in this ignored folder, which no diff shows.";
    let task = project.work(&[], "rm .env data/a; echo NEW-SECRET | tee data/b new > /dev/null");
    assert_eq!(
        named(),
        ["ignored_changed at .env: The work deleted this ignored file, which no diff shows.", folder]
    );
    assert_has(&project.drover("report 1").ok(), &["ignored_changed at .env"]);

    // The user's own edit between two runs is not the task's, and what a run has put back is no longer named.
    project.sh("echo edited > mine");
    project.more(task, "echo OLD-SECRET > .env; echo 1 > seen");
    assert_eq!(named(), [folder]);

    project.drover(&format!("restore {} --yes", project.checkpoints(task)[0].id)).ok();
    assert_eq!(named(), [""; 0]);
    project.drover("send 1").arg(stage::script(&["run echo NEW-SECRET > .env; touch begun", "hang"])).ok();
    wait_until("the agent to begin", || project.repo.join("begun").exists());
    project.drover("stop 1").ok();
    wait_until("the stopped run's warning", || !named().is_empty());
    assert_eq!(
        named(),
        ["ignored_changed at .env: The work changed this ignored file, which no diff shows."]
    );
}
