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
