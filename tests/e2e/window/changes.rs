//! Reviewing an agent's work in the Changes tab, with real git.

use std::fs;

use drover_protocol::TaskStatus;
use drover_tests::{Sandbox, css, keys, named, text, wait_until};
use serde_json::json;

use super::*;
use crate::runs::stage::{self, assert_has, completes};

fn file(path: &str) -> String {
    format!("{DIFF} [aria-label='{path}']")
}

/// Opens a dialog from the tab's header, and presses its main button.
fn confirm(window: &Window, action: &str) {
    window.click(named(&format!("{action}…")).within(CHANGES));
    window.click(named(action).within(&format!("{DIALOG} footer")));
}

fn undo(window: &Window) {
    window.click(named("Undo…"));
    window.click(named("Restore").within(&format!("{DIALOG} footer")));
}

#[test]
fn a_worktree_is_reviewed_commented_on_rewound_and_merged_through_a_conflict() {
    let sandbox = Sandbox::with(&[]);
    let repo = sandbox.repo("shop");
    let git = |words: &str| sandbox.git(&repo, words.split(' '));
    let price = |amount: u32| format!("fn price() -> u32 {{ {amount} }}");
    sandbox.write("shop/price.rs", price(1) + "\n");
    git("add .");
    git("commit -qm Price");
    let write = |amount| format!("write price.rs {}\\n", price(amount));
    let turns = json!([[write(2), "write café.html <img src=x>\\n"], [write(3)], [write(7)]]);
    stage::add_recording_agent(&sandbox, "actor", turns);
    sandbox.drover(["project", "add"]).arg(&repo).ok();

    let window = open(&sandbox);
    window.click(named("New task").within("nav"));
    choose(&window, "Where it works", "Worktree");
    enter(&window, named("Task").within(DIALOG), "Raise the price");
    window.click(named("Review changes").within(BANNER));
    window.wait_for(text("<img src=x>").within(&file("café.html")));
    window.wait_for(text("fn").within(&format!("{} [data-kind=added]", file("price.rs"))));
    assert_eq!(window.text_of(css("[data-scope=keyword]").within(&file("price.rs"))), "fn");
    let worktree = sandbox.data().join("worktrees/T-1");
    let in_worktree = || fs::read_to_string(worktree.join("price.rs")).unwrap();

    window.click(named("Comment on line 1").within(&file("price.rs")));
    enter(&window, named("Your comment on line 1"), "Make it $3");
    window.click(named("Comment on the file").within(&file("café.html")));
    enter(&window, named("Your comment on the file"), "Is this needed?");
    window.click(named("Thread").within("nav"));
    window.press(&["d"]);
    window.click(named("Send 2 comments"));
    window.wait_for(text("Make it $3").within(THREAD));
    completes(&sandbox, 1);
    let prompts = stage::prompts(&sandbox, "actor");
    assert_eq!(prompts.len(), 2);
    assert_has(&prompts[1], &["price.rs:1", &price(2), "Make it $3", "café.html", "Is this needed?"]);

    window.click(named("Review changes").within(BANNER));
    choose(&window, "Changes of", "Run 2");
    window.wait_for(text(&price(2)).within("[data-kind=removed]"));
    assert_eq!(window.count(css("button").within(FILES)), 1);
    choose(&window, "Changes of", "Whole task");

    window.click(named("Checkpoints").within(CHANGES));
    window.click(named("Restore…").within("[aria-label='Before run 1']"));
    window.wait_for(text("price.rs").within("[aria-label='To be written']"));
    window.wait_for(text("café.html").within("[aria-label='To be deleted']"));
    assert_eq!(in_worktree(), price(3) + "\n");
    window.click(named("Restore").within(&format!("{DIALOG} footer")));
    window.wait_for(text("No changes").within(CHANGES));
    assert_eq!((in_worktree(), worktree.join("café.html").exists()), (price(1) + "\n", false));
    undo(&window);
    window.wait_for(text(&price(3)).within("[data-kind=added]"));
    assert_eq!((in_worktree(), worktree.join("café.html").exists()), (price(3) + "\n", true));

    sandbox.write("shop/price.rs", price(4) + "\n");
    git("commit -qam Meanwhile");
    confirm(&window, "Merge");
    window.wait_for(text("price.rs").within("[aria-label='In conflict']"));
    window.click(named("Hand it to actor"));
    window.wait_for(text(&price(7)).within("[data-kind=added]"));
    completes(&sandbox, 1);

    window.click(named("Merge…").within(CHANGES));
    assert_eq!(window.property(named("Commit message"), "value"), "Raise the price");
    window.fill(named("Commit message"), "Charge $7");
    window.press(&[keys::CONTROL, keys::ENTER]);
    window.wait_for(text("Merged into main").within(CHANGES));
    window.wait_until_gone(named("Merge…"));
    assert_eq!(git("log --format=%s"), "Charge $7\nMeanwhile\nPrice\nStart\n");
    assert_eq!(fs::read_to_string(repo.join("price.rs")).unwrap(), price(7) + "\n");
    assert_eq!(sandbox.task(1).status, TaskStatus::Done);
}

#[test]
fn a_diff_of_500_files_draws_only_what_is_in_view_and_is_committed() {
    let sandbox = stage::scripted();
    let repo = sandbox.repo("shop");
    let make =
        "run for n in $(seq 101 599); do seq -f \"let v%g = $n;\" 60 > f$n.js; done; seq 9000 > long.txt";
    sandbox.drover(["config", "set", "gate_mode", "auto"]).ok();
    completes(&sandbox, stage::add_in(&sandbox, &repo, &[make]));

    let window = open(&sandbox);
    window.click(named("Review changes"));
    window.wait_for(text("500 files").within(CHANGES));
    // The whole diff is 39,000 lines.
    let shows = |path: &str, line: &str| {
        window.wait_for(text(line).within(&format!("{} code", file(path))));
        let drawn = window.script("return document.querySelectorAll('main *').length").as_u64().unwrap();
        assert!(drawn < 10_000, "{drawn} elements at {path}");
    };
    shows("f101.js", "v1");
    window.press(&["j"]);
    window.wait_for(text("f102.js").within(&format!("{FILES} [aria-current=true]")));
    window.type_into(css("button").within(FILES), keys::END);
    window.click(text("long.txt").within(FILES));
    shows("long.txt", "1");
    window.wait_for_script(&format!(
        "const diff = document.querySelector('{DIFF}');
         diff.scrollTop = diff.scrollHeight;
         return [...diff.querySelectorAll('code')].at(-1)?.textContent === '9000'"
    ));
    shows("long.txt", "9000");

    confirm(&window, "Commit");
    window.wait_for(text("Committed as").within(CHANGES));
    assert_has(&sandbox.git(&repo, ["show", "--shortstat"]), &["A task", "500 files changed"]);
}

#[test]
fn a_discard_is_undone_and_settings_cleans_up_a_closed_tasks_folder() {
    let sandbox = stage::scripted();
    completes(&sandbox, stage::add(&sandbox, &["write notes.txt Kept"]));
    let notes = std::path::Path::new(&sandbox.runs(1)[0].workdir.clone().unwrap()).join("notes.txt");

    let window = open(&sandbox);
    window.click(named("Review changes"));
    confirm(&window, "Discard");
    window.wait_for(named("Undo…"));
    assert_eq!((notes.exists(), sandbox.task(1).status), (false, TaskStatus::Cancelled));
    undo(&window);
    window.wait_for(named("Discard…"));
    assert_eq!(fs::read_to_string(&notes).unwrap(), "Kept");

    fs::write(&notes, "x".repeat(2_000_000)).unwrap();
    sandbox.drover(["task", "edit", "1", "--status", "done"]).ok();
    window.click(named("Settings").within("nav"));
    window.wait_for(text("2 MB").within(&row("Scratch and temp folders")));
    assert!(window.text_of(css(&row("Database"))).trim_end().ends_with('B'), "the database has no size");
    window.click(named("Clean up"));
    wait_until("the folder to go", || !notes.exists());
    window.wait_for(text("0 kB").within(&row("Scratch and temp folders")));
}
