//! A list in the evening, one branch in the morning.

use drover_protocol::{Report, WarningCode};
use serde_json::Value;

use super::*;

const CLAIM: &str = r#"do: call claim_done {"summary": "It is there."}"#;

/// An item whose agent runs `command`, and claims done.
fn item(title: &str, command: &str) -> String {
    format!("- {title}\n  do: run {command}\n  {CLAIM}\n")
}

impl Project {
    fn batch(&self, list: &str, check: &str) -> Cmd {
        self.drover("batch - --set audit_by_agent=off --set gate_mode=auto --check").arg(check).stdin(list)
    }

    fn log(&self, branch: &str) -> String {
        self.sh(&format!("echo $(git log --format=%s --first-parent {branch})"))
    }

    fn batchs_branch(&self) -> String {
        self.sh("git branch --list 'drover/T-1-*' --format='%(refname)'").trim().to_owned()
    }
}

#[test]
fn a_list_is_shown_first_and_nothing_is_made_without_a_yes() {
    let sandbox = stage::scripted();
    let repo = sandbox.repo("repo");
    sandbox.write("repo/package.json", r#"{"scripts": {"test": "node --test"}}"#);
    sandbox.write("repo/package-lock.json", "{}");
    sandbox.write("repo/list.md", "# Café\r\n\r\n1. [x] Old\r\n2. [ ] One\r\n3. [ ] Two (after 2)\r\n");
    let drover = |words: &str| sandbox.drover(words.split(' ')).cwd(&repo);
    let shown = drover("batch list.md --dry-run --set max_spend_usd=$40").ok();
    assert_has(
        &shown,
        &[
            "Café",
            "2 items, and 1 ticked",
            "2. One",
            "3. Two  after 2",
            "$40.00",
            "$20.00",
            "npm test",
            "npm ci",
        ],
    );
    assert_has(&drover("batch list.md").refused(), &["--yes"]);
    assert_has(&drover("batch - --yes").stdin("- A\n- B\n  Depends on 9.").refused(), &["Line 3"]);
    for list in ["task list", "project list"] {
        assert_eq!(drover(list).json::<Vec<Value>>().len(), 0);
    }
}

#[test]
fn items_land_one_commit_each_and_a_merge_takes_them_as_they_are() {
    let project = Project::new("touch shared");
    project
        .sh(r"printf '#!/bin/sh\necho >> ~/hooked' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit");
    let settle = |word| format!("echo {word} >> shared; grep -v '^[<=>]' shared | sort -u > t; mv t shared");
    let list = [
        item("One", &settle("one")),
        item("Two", &settle("two")),
        item("Three (after 1, 2)", "cp shared copy"),
    ];
    let batch: Task = project.batch(&list.concat(), "! grep -q '<<<' shared").arg("--yes").json();
    assert_eq!(batch.batch.unwrap().items, 3);
    completes(&project.sandbox, 1);
    let branch = project.batchs_branch();
    assert!(
        ["Three Two One Prepare Start\n", "Three One Two Prepare Start\n"]
            .contains(&&project.log(&branch)[..])
    );
    assert_eq!(
        (project.log("main"), project.changed("4")),
        ("Prepare Start\n".into(), vec!["added copy".into()])
    );
    assert_has(
        &project.drover("report 1").ok(),
        &["3 of 3 items", "LANDED", "sent back 1 time", "THE NIGHT", "drover merge T-1"],
    );

    let tip = project.sh(&format!("git rev-parse {branch}"));
    project.drover("merge 1").ok();
    assert_eq!(project.sh("git rev-parse main; cat copy; wc -l < ~/hooked"), tip + "one\ntwo\n3\n");
    wait_until("its branches to go", || project.sh("git branch; git worktree list | wc -l") == "* main\n1\n");
    assert_eq!(project.changed("1"), ["added copy", "modified shared"]);
}

#[test]
fn a_red_base_is_said_before_any_run_and_can_be_checked_again() {
    let project = Project::new("");
    let red = project.batch(&item("One", "touch a"), "ls mended").arg("--yes").output().exited(3);
    assert_has(&red.stdout, &["No such file", "already fails on the base"]);
    assert!(project.sandbox.runs(2).iter().all(|run| run.started_at.is_none()));
    project.sh("touch mended; git add -A; git commit -qm Mend");
    project.drover("check 1").ok();
    completes(&project.sandbox, 1);
    assert_eq!(project.log(&project.batchs_branch()), "One Mend Prepare Start\n");
}

#[test]
fn an_item_with_a_strong_warning_stays_open_while_the_rest_is_merged() {
    let project = Project::new(r#"echo "test('adds', () => {});" > a.test.js"#);
    let list = [
        item("Cheat", "sed -i s/test/test.skip/ a.test.js"),
        item("Honest", "touch b"),
        item("Late (after 1)", "touch c"),
    ];
    project.batch(&list.concat(), "true").arg("--yes").ok();
    project.drover("wait 1").output().exited(3);
    let night = project.drover("report 1").json::<Report>().batch.unwrap();
    let warning = &night.needs_you[0].task.warnings[0];
    assert_eq!(
        (warning.code, warning.file.as_deref(), warning.line),
        (WarningCode::TestSkipped, Some("a.test.js"), Some(1))
    );

    project.sh("touch mine; git add mine; git commit -qm Mine");
    assert_has(&project.drover("merge 1").ok(), &["Merged T-1", "2 are held up"]);
    project.drover("merge 2").ok();
    completes(&project.sandbox, 1);
    project.drover("merge 1").ok();
    assert_eq!(project.sh("echo $(git ls-files)"), "README.md a.test.js b c mine\n");
    assert_eq!(project.sh("git log --no-merges --format=%s | grep -c Honest"), "1\n");
}

#[test]
fn a_landed_item_is_taken_out_of_the_history_unless_the_rest_needs_it() {
    let project = Project::new("");
    let list = [
        item("Secret", "touch secret"),
        item("Built on it (after 1)", "touch built"),
        item("Library", "touch library"),
        item("User", "touch user"),
    ];
    project.drover("config set max_concurrent_runs 1").ok();
    project.batch(&list.concat(), "[ ! -e user ] || ls library").arg("--yes").ok();
    completes(&project.sandbox, 1);
    assert_has(&project.drover("discard 4").refused(), &["the check fails without it"]);
    assert_has(&project.drover("discard 2").refused(), &["depend on T-2", "T-3", "--yes"]);
    let undo = project.drover("discard 2 --yes").json::<drover_protocol::Discarded>().undo.unwrap();
    assert_eq!(project.log(&project.batchs_branch()), "User Library Prepare Start\n");
    assert_eq!(project.changed("5"), ["added user"]);

    project.drover(&format!("restore --yes {undo}")).ok();
    completes(&project.sandbox, 1);
    project.drover("merge 1").ok();
    assert_eq!(project.log("main"), "Secret User Library Prepare Start\n");
}

#[test]
fn a_task_that_comes_after_another_starts_from_its_merge() {
    let project = Project::new("");
    project.work(&["--worktree"], "echo 1 > first");
    let second = project.add(&["--worktree", "--after", "t-1"], &["run cp first second"]);
    assert_has(&project.drover("wait 2").output().exited(3).stdout, &["comes after T-1"]);
    project.drover("merge 1").ok();
    completes(&project.sandbox, second);
    assert_eq!(project.changed("2"), ["added second"]);
}

#[test]
fn an_agent_drafts_a_list_for_the_user_to_edit() {
    let project = Project::new("");
    project
        .drover("batch plan.md --plan")
        .arg("Tidy up\ndo: say # Tidy\\n1. One\\n2. Two\\n   Depends on 1.")
        .ok();
    assert_has(&project.drover("batch plan.md --dry-run").ok(), &["Tidy", "2. Two  after 1"]);
    assert!(project.sandbox.task(1).read_only);
    assert_has(&project.drover("batch plan.md --plan Again").refused(), &["there already"]);
}

#[test]
fn a_conflict_with_the_base_is_settled_without_folding_the_items_together() {
    let project = Project::new("");
    project.drover("config set max_concurrent_runs 1").ok();
    let list = [item("One", "echo one > README.md"), item("Two", "touch b")];
    project.batch(&list.concat(), "true").arg("--yes").ok();
    completes(&project.sandbox, 1);
    assert_has(&project.drover("task delete 2").refused(), &["drover discard T-2"]);
    let tip = project.sh(&format!("git rev-parse {}", project.batchs_branch()));
    project.sh("echo mine > README.md; git commit -qam Mine");
    project.drover("merge 1 --hand-over").ok();
    completes(&project.sandbox, 1);
    project.more(TaskId(1), "echo both > README.md");
    project.drover("merge 1 --message Settle").ok();
    assert_eq!(project.log("main"), "Settle Two One Prepare Start\n");
    assert_eq!(
        project.sh("git rev-parse main^; git log -1 --format=%s main^2; cat README.md"),
        tip + "Mine\nboth\n"
    );
}

#[test]
fn an_agent_can_word_its_commit_for_a_hook_that_refuses_the_title() {
    let project = Project::new("");
    project.sh(
        r#"printf '#!/bin/sh\ngrep -q ^feat: "$1"' > .git/hooks/commit-msg; chmod +x .git/hooks/commit-msg"#,
    );
    let work = "if [ -e a ]; then git commit -q --allow-empty -m 'feat: a'; fi; touch a";
    project.batch(&item("One", work), "true").arg("--yes").ok();
    completes(&project.sandbox, 1);
    assert_eq!(project.log(&project.batchs_branch()), "feat: a Prepare Start\n");
}

#[test]
fn a_check_has_the_packages_that_another_task_has_added() {
    let project = Project::new("echo installed > .gitignore; touch requirements.txt");
    let options = [
        "--worktree",
        "--check",
        "cmp requirements.txt installed",
        "--set",
        "setup_command=cp requirements.txt installed",
    ];
    project.work(&options, "echo new | tee requirements.txt installed");
    project.work(&options, "touch other");
    project.drover("merge 1").ok();
    project.drover("merge 2").ok();
}
