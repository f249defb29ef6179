//! A check's result is about exactly the files that it ran on.

use drover_protocol::TaskDetail;

use super::*;

fn outdated(project: &Project) -> Vec<bool> {
    let detail: TaskDetail = project.drover("task show 1").json();
    assert_eq!(detail.task.evidence_outdated, detail.evidence.last().unwrap().outdated);
    detail.evidence.iter().map(|evidence| evidence.outdated).collect()
}

#[test]
fn a_hand_edit_a_turn_or_a_restore_outdates_the_check_until_it_runs_again() {
    for place in [&["--worktree"][..], &[]] {
        let project = Project::new("");
        // What a check leaves behind does not outdate it.
        let task = project.work(
            &[place, &["--check", "date +%N > report; grep -q good a; rm report; touch cache"]].concat(),
            "echo good > a",
        );
        let file = project.folder(task).join("a");
        assert_eq!(outdated(&project), [false]);

        fs::write(&file, "bad\n").unwrap();
        assert_has(&project.drover("task list").ok(), &["outdated"]);
        for words in ["status 1", "report 1", "wait 1", "inbox"] {
            let said = project.drover(words).ok();
            assert!(said.contains("outdated") && !said.contains("check passed"), "{said}");
        }
        fs::write(&file, "good\n").unwrap();
        assert_eq!(outdated(&project), [false]);

        project.drover("shutdown").ok();
        fs::write(&file, "good again\n").unwrap();
        assert_eq!(outdated(&project), [true]);
        assert_has(&project.drover("check 1").ok(), &["the check passed"]);
        assert_eq!(outdated(&project), [true, false]);

        project.more(task, "echo good at last > a");
        assert_eq!(outdated(&project), [true, true, false]);
        project.drover(&format!("restore --yes {}", project.checkpoints(task)[0].id)).ok();
        assert_eq!(outdated(&project), [true; 3]);
        project.drover("config set check_command false --task 1").ok();
        project.drover("check 1").output().exited(1);
    }
}

#[test]
fn a_check_that_changes_the_work_is_outdated_at_once() {
    let project = Project::new("");
    let task = project.work(&["--worktree", "--check", "sed -i s/messy/neat/ a"], "echo messy > a");
    assert!(project.drover("task edit 1 --priority low").json::<Task>().evidence_outdated);
    assert!(!project.drover(&format!("check {task}")).json::<TaskDetail>().task.evidence_outdated);
}

#[test]
fn each_worktree_has_its_own_port_and_variables_that_point_into_it() {
    let project = Project::new(
        "mkdir bin; echo 'echo checkout' > bin/where; chmod +x bin/where; echo key > .gitignore; touch key",
    );
    let check = r#"echo "$DROVER_TASK $PORT"; where; echo "$MODULES"; test -e "$KEY_FILE""#;
    let path = format!("{}/bin:{}", project.repo.display(), project.sandbox.bin().display());
    let mut ports = Vec::new();
    for number in 1..=2 {
        let add = stage::task_add(&project.sandbox, &["write bin/where echo worktree"])
            .args(["-w", "--check", check]);
        let add = add
            .env("PATH", &path)
            .env("MODULES", project.repo.join("src"))
            .env("KEY_FILE", project.repo.join("key"));
        let task = add.cwd(&project.repo).json::<Task>().id;
        completes(&project.sandbox, task);
        let evidence = project.drover(&format!("task show {task}")).json::<TaskDetail>().evidence.remove(0);
        assert!(evidence.passed, "{evidence:?}");
        assert_has(
            &evidence.text,
            &[&format!("T-{number} "), "worktree\n", &format!("worktrees/T-{number}/src")],
        );
        ports.push(evidence.text.split_whitespace().nth(1).unwrap().parse::<u16>().unwrap());
    }
    assert_ne!(ports[0], ports[1]);
}

#[test]
fn an_editable_install_gives_no_false_pass() {
    for place in [".venv", "../shared-venv"] {
        let project = Project::new(
            "mkdir -p src/shop src/loose; touch src/loose/tax.py; echo 'total = 2' > src/shop/__init__.py; printf '.venv\\n__pycache__\\n' > .gitignore",
        );
        project.sh(&format!(
            r#"/usr/bin/python3 -m venv --without-pip {place}; packages=$(echo {place}/lib/python*/site-packages)
            echo "$PWD/src" > $packages/shop.pth; touch $packages/dependency.py"#
        ));
        let venv = project.repo.join(place).canonicalize().unwrap();
        let path = format!("{}/bin:{}", venv.display(), project.sandbox.bin().display());
        for (work, passes) in [
            ("echo 'total = 1 + 1' > src/shop/__init__.py", true),
            ("echo 'total = 9' > src/shop/__init__.py", false),
            ("rm -r src/shop", false),
            ("rm src/loose/tax.py", false),
        ] {
            let add = stage::task_add(&project.sandbox, &[&format!("run {work}")]).args([
                "-w",
                "--set",
                "gate_mode=auto",
            ]);
            let add = add
                .args(["--check", "python -c 'import dependency, shop, loose.tax; assert shop.total == 2'"]);
            let task = add.env("PATH", &path).env("VIRTUAL_ENV", &venv).cwd(&project.repo).json::<Task>().id;
            completes(&project.sandbox, task);
            assert_eq!(project.sandbox.task(task).check_failed, !passes, "{place}: {work}");
        }
    }
}
