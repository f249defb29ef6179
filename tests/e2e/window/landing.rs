//! What the window shows is what lands, and a green tick is about exactly those files.

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use drover_protocol::{Automation, Project, SettingKey, Task, TaskStatus};
use drover_tests::wait_until;

use super::*;
use crate::runs::stage::{self, assert_has, completes};

/// A repository that is a project, and the scripted agent.
struct Shop {
    sandbox: Sandbox,
    repo: PathBuf,
}

impl Shop {
    fn new() -> Self {
        let sandbox = stage::scripted();
        let repo = sandbox.repo("shop");
        sandbox.drover(["project", "add"]).arg(&repo).ok();
        Self { sandbox, repo }
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.sandbox.command("sh").args(["-ec", script]).cwd(&self.repo).ok()
    }

    /// Waits until a new task has followed the directives.
    fn work(&self, options: &[&str], directives: &[&str]) {
        let add = stage::task_add(&self.sandbox, directives).args(options).cwd(&self.repo);
        completes(&self.sandbox, add.json::<Task>().id);
    }

    fn edit_by_hand(&self, path: &str, content: &str) {
        fs::write(self.sandbox.data().join("worktrees/T-1").join(path), content).unwrap();
    }
}

fn paths(title: &str) -> String {
    format!("[aria-label='{title}']")
}

#[test]
fn a_hand_edit_shows_outdates_the_check_and_never_lands_unseen() {
    let shop = Shop::new();
    shop.work(&["--worktree", "--check", "touch cache; test -e a"], &["write a 1"]);
    shop.edit_by_hand("a", "2");
    let window = open(&shop.sandbox);
    window.wait_for(text("outdated").within(".inbox-line"));
    window.click(named("Check again"));
    window.wait_until_gone(text("outdated"));
    completes(&shop.sandbox, 1);

    window.click(named("Tasks").within("nav"));
    window.click(named("Board"));
    window.wait_for(css("[data-task=T-1]"));
    shop.edit_by_hand("a", "3");
    window.script("dispatchEvent(new Event('focus'))");
    window.click(text("Check outdated").within("[data-task=T-1]"));
    window.wait_for(named("Check outdated").within(RUN_LOG));
    assert_eq!(window.count(named("Check passed")), 0);
    window.wait_for(text("Outdated").within(THREAD));
    assert_eq!(window.count(css(".banner[data-tone=success], .thread-last [data-tone=success]")), 0);
    photograph(&window, "check-outdated");
    command(&window, "check again", "Check again");
    window.wait_for(named("Check passed"));

    window.click(named("Review changes").within(BANNER));
    window.click(named("Show which"));
    window.wait_for(text("Made by the check").within(&paths("Left out")));
    window.click(named("Comment on line 1"));
    window.type_into(named("Your comment on line 1"), "Half a thou");
    shop.edit_by_hand("by-hand", "1");
    window.wait_for(text("by-hand").within(FILES));
    window.wait_for(text("Check outdated").within(BANNER));
    assert_eq!(window.property(named("Your comment on line 1"), "value"), "Half a thou");

    window.click(named("Merge…").within(CHANGES));
    window.fill(named("Commit message"), "Mine");
    shop.edit_by_hand("unseen", "1");
    window.click(named("Merge").within(FOOTER));
    window.wait_for(text("The work has changed").within(DIALOG));
    window.click(named("See the changes"));
    window.wait_for(text("unseen").within(FILES));
    assert!(!shop.repo.join("a").exists());
    window.click(named("Merge…").within(CHANGES));
    window.click(named("Merge").within(FOOTER));
    window.wait_for(text("Merged into main"));
    window.wait_for(text("cache").within(&paths("Left out of the merge")));
    assert_eq!(shop.sh("git show --format=%s --name-only"), "Mine\n\na\nby-hand\nunseen\n");
}

#[test]
fn a_merge_counts_for_its_branch_can_be_stopped_and_shows_a_hooks_refusal_and_a_failed_check() {
    let shop = Shop::new();
    let check = "[ ! -e slow ] || sleep 300; [ ! -e bad ] || { echo '<b>2 tests</b> failed'; exit 1; }";
    for _ in 0..2 {
        shop.work(&["--worktree", "--check", check], &["write a 1", "write b 1"]);
    }
    shop.sh("git checkout -qb release; printf 1 > a; touch bad; git add .; git commit -qm Release");
    shop.sh("git checkout -q main; touch slow; git add .; git commit -qm Slow; mkdir -p .git/hooks");
    let hook =
        shop.sandbox.write("shop/.git/hooks/pre-commit", "#!/bin/sh\necho one; echo '`two`'; exit 1\n");
    fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).unwrap();
    let window = open(&shop.sandbox);
    let open_merge = |task: &str| {
        command(&window, task, task);
        window.click(named("Review changes").within(BANNER));
        window.click(named("Merge…").within(CHANGES));
        window.wait_for(text("2 changed files").within(DIALOG));
    };
    window.wait_for(named("Review changes"));

    open_merge("T-1");
    window.click(named("Merge").within(FOOTER));
    window.wait_for(text("The pre-commit hook refused"));
    assert_has(&window.text_of(css(".problem samp")), &["one\n`two`"]);
    photograph(&window, "merge-hook-refused");
    window.click(named("Skip my hooks"));
    window.click(named("Merge").within(FOOTER));
    window.wait_for(text("Running the check").within("[aria-label=Steps]"));
    assert_eq!(window.count(text("pre-commit").within("[aria-label=Steps]")), 0);
    photograph(&window, "merge-steps");
    window.click(named("Stop").within(FOOTER));
    window.wait_for(text("was stopped").within(DIALOG));
    window.click(named("Cancel"));

    let fail_on_release = || {
        window.click(named("Skip my hooks"));
        window.fill(named("Into"), "release");
        window.wait_for(text("1 changed file").within(DIALOG));
        window.click(named("Merge").within(FOOTER));
        window.wait_for(text("<b>2 tests</b> failed [It exited").within(DIALOG));
    };
    window.click(named("Merge…").within(CHANGES));
    window.fill(named("Into"), "nowhere");
    window.wait_for(text("There is no branch nowhere").within(DIALOG));
    fail_on_release();
    photograph(&window, "merge-check-failed");
    window.click(named("Hand back to the agent"));
    window.wait_for(text("to make the check pass").within(CHANGES));
    assert_has(&shop.sandbox.drover(["thread", "1"]).ok(), &["could not be merged", "release"]);
    assert!(shop.sandbox.data().join("worktrees/T-1/bad").exists());

    open_merge("T-2");
    fail_on_release();
    window.click(named("Merge anyway"));
    window.wait_for(text("Merged into release"));
    assert_eq!(shop.sh("git show --format= --name-only release"), "b\n");
}

#[test]
fn marking_unmerged_work_done_offers_to_merge_keep_or_discard_it() {
    let shop = Shop::new();
    for name in ["kept", "merged", "discarded"] {
        shop.work(&["--worktree"], &[&format!("write {name} 1")]);
    }
    let window = open(&shop.sandbox);
    let status = |task: u32| shop.sandbox.task(task).status;
    let cancel = || {
        window.wait_for(named("Keep the branch"));
        window.click(named("Cancel").within(FOOTER));
        window.wait_until_gone(css(DIALOG));
    };
    window.click(named("Mark done"));
    cancel();
    window.click(named("Tasks").within("nav"));
    window.click(named("Board"));
    window.drag(css("[data-task=T-1] button"), ".board-column[data-status=done]");
    window.wait_for(text("T-1 has work that is not merged"));
    assert_eq!(status(1), TaskStatus::InReview);
    photograph(&window, "mark-done");
    window.click(named("Keep the branch"));
    window.wait_until_gone(css(DIALOG));
    assert_eq!(status(1), TaskStatus::Done);

    window.click(css("[data-task=T-2] button"));
    choose(&window, "Status", "Done");
    cancel();
    command(&window, "done", "Move to Done");
    window.click(named("Merge…").within(FOOTER));
    window.click(named("Merge").within(FOOTER));
    window.wait_for(text("Merged into main"));

    command(&window, "T-3", "T-3");
    window.click(named("Mark done").within(BANNER));
    window.click(named("Discard…").within(FOOTER));
    window.click(named("Discard").within(FOOTER));
    window.wait_for(named("Undo…"));
    assert_eq!([status(2), status(3)], [TaskStatus::Done, TaskStatus::Cancelled]);
    assert_eq!(
        ["kept", "merged", "discarded"].map(|name| shop.repo.join(name).exists()),
        [false, true, false]
    );
    assert_has(&shop.sh("git branch"), &["drover/T-1"]);
}

#[test]
fn an_undo_is_previewed_and_a_commit_lists_its_files_and_is_not_offered_twice() {
    let shop = Shop::new();
    shop.work(&[], &["write price 1"]);
    let window = open(&shop.sandbox);
    window.click(named("Review changes"));
    window.click(named("Checkpoints").within(CHANGES));
    window.click(named("Restore…").within("[aria-label='Before run 1']"));
    window.click(named("Restore").within(FOOTER));
    window.wait_for(named("Undo…"));
    shop.sh("touch since");
    window.click(named("Undo…"));
    window.wait_for(text("price").within(&paths("To be written")));
    window.wait_for(text("since").within(&paths("To be deleted")));
    assert!(!shop.repo.join("price").exists());
    window.click(named("Restore").within(FOOTER));
    window.wait_for(text("price").within(FILES));

    window.click(named("Commit…"));
    window.wait_for(text("price").within(&paths("To be committed")));
    window.click(named("Commit").within(FOOTER));
    window.wait_for(text("Committed as").within(".changes-summary"));
    assert_has(&window.text_of(css(".changes-summary")), &[&shop.sh("git rev-parse HEAD")[..7]]);
    assert_eq!(window.count(named("Commit…")), 0);
}

#[test]
fn a_commit_names_what_it_has_left_to_the_user() {
    let shop = Shop::new();
    let wait = format!("wait {}", shop.sandbox.root().join("go").display());
    stage::task_add(&shop.sandbox, &["write price 1", &wait]).cwd(&shop.repo).ok();
    wait_until("the agent's edit", || shop.repo.join("price").exists());
    shop.sh("touch notes ../go");
    completes(&shop.sandbox, 1);
    let window = open(&shop.sandbox);
    window.click(named("Review changes"));
    window.click(named("Commit…"));
    window.wait_for(text("Not changed by the agent").within(DIALOG));
    window.click(named("Commit").within(FOOTER));
    window.wait_for(text("notes").within(&paths("Not committed")));
}

#[test]
fn a_file_trigger_and_a_mere_run_default_to_in_place_and_a_project_is_moved() {
    let shop = Shop::new();
    shop.sandbox.drover(["config", "set", "workspace", "worktree", "--project", "shop"]).ok();
    let window = open(&shop.sandbox);
    let add = |name: &str, set_up: &dyn Fn()| {
        window.click(named("Automations").within("nav"));
        window.click(named("New automation"));
        window.type_into(named("Name").within(DIALOG), name);
        window.type_into(named("Prompt"), "Look");
        window.wait_for(text("Worktree").within(DIALOG));
        set_up();
        window.click(named("Add automation").within(FOOTER));
        window.wait_until_gone(css(DIALOG));
        let saved: Automation = shop.sandbox.drover(["automation", "show", name]).json();
        saved.settings[&SettingKey::Workspace].clone()
    };
    let watch = || {
        window.click(named("When files change"));
        window.type_into(named("Files to watch"), "*.md");
        window.wait_for(text("In place").within(DIALOG));
    };
    let insist = || {
        watch();
        choose(&window, "Where it works", "Worktree");
        window.click(named("Only runs"));
    };
    assert_eq!(add("a", &watch), "in_place");
    assert_eq!(add("b", &|| window.click(named("Only runs"))), "in_place");
    assert_eq!(add("c", &insist), "worktree");

    let moved = shop.repo.with_file_name("store");
    fs::rename(&shop.repo, &moved).unwrap();
    window.click(named("More for shop"));
    window.click(named("Move…").within(MENU));
    enter(&window, named("Folder").within(DIALOG), moved.to_str().unwrap());
    window.wait_until_gone(css(DIALOG));
    let projects = || shop.sandbox.drover(["project", "list"]).json::<Vec<Project>>();
    wait_until("the project to move", || projects()[0].path.ends_with("/store"));
}
