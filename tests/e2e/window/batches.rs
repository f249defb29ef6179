//! A list in the evening, and a report in the morning.

use std::{cell::Cell, path::PathBuf};

use drover_protocol::{Cause, GetNews, Prospect, TaskStatus};
use drover_tests::{Running, wait_until};

use super::*;
use crate::runs::stage::{self, assert_has, completes};

const NEWS: &str = "[aria-label='Since you last looked']";
const NEEDS_YOU: &str = "section[aria-label='Needs you']";
const NOT_LANDED: &str = "[aria-label='Not landed']";

/// A project with one test and a check that fails while a file named `red` is there, and the scripted agent.
struct Shop {
    sandbox: Sandbox,
    repo: PathBuf,
}

impl Shop {
    fn new() -> Self {
        let sandbox = stage::scripted();
        let shop = Self { repo: sandbox.repo("shop"), sandbox };
        shop.sandbox.write("shop/Makefile", "test:\n\t@sh check.sh\n");
        shop.sandbox.write("shop/check.sh", "[ ! -e red ] || { echo 2 tests failed; exit 1; }\n");
        shop.sandbox.write("shop/a.test.js", "test('adds', () => {});\n");
        shop.sandbox.fake("make", "sh check.sh");
        shop.sh("git add -A; git commit -qm Prepare");
        shop.sandbox.drover(["project", "add"]).arg(&shop.repo).ok();
        shop.sandbox.drover(["config", "set", "audit_by_agent", "off"]).ok();
        shop.sandbox.drover(["config", "set", "gate_mode", "auto"]).ok();
        shop
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.sandbox.command("sh").args(["-ec", script]).cwd(&self.repo).ok()
    }

    /// Waits until a batch of these items has gone as far as it can.
    fn night(&self, items: &[String]) {
        self.sandbox.drover(["batch", "-", "--yes"]).stdin(items.concat()).cwd(&self.repo).output();
        self.sandbox.settled(1);
    }

    /// The clipboard holds the text for as long as the result lives.
    fn copy(&self, window: &Window, text: &str) -> Running {
        let xclip = window.desktop.on(self.sandbox.tool("xclip")).args(["-selection", "clipboard", "-quiet"]);
        let owner = xclip.arg(self.sandbox.write("copied.md", text)).spawn();
        owner.wait_for_output("Waiting for selection request");
        owner
    }

    /// Lists the subjects of the commits that `main` has gained, sorted.
    fn merged(&self) -> String {
        self.sh("echo $(git log --format=%s main | grep -v -e Prepare -e Start | sort)").trim().to_owned()
    }
}

/// An item whose agent runs `command`, and claims done.
fn item(title: &str, command: &str) -> String {
    format!("- {title}\n  do: run {command}\n  do: call claim_done {{\"summary\": \"It is there.\"}}\n")
}

/// Has the page count the clicks and the presses of keys that reach it. The function says how many are new.
fn count_actions<'a>(window: &'a Window) -> impl Fn() -> u64 + 'a {
    window.script(
        "window.actions = 0;
         addEventListener('pointerdown', () => window.actions++, true);
         addEventListener('keydown', ({ key }) => key === 'Control' || window.actions++, true);",
    );
    let before = Cell::new(0);
    move || {
        let all = window.script("return window.actions").as_u64().unwrap();
        all - before.replace(all)
    }
}

#[test]
fn ten_items_take_three_actions_in_the_evening_and_three_in_the_morning() {
    let shop = Shop::new();
    let items = (0..10).map(|number| item(&format!("Page{number}"), &format!("echo 1 > file{number}")));
    let list = format!("# Tonight\nBe brief.\n\n- [x] Done already\n{}", String::from_iter(items));
    let window = open(&shop.sandbox);
    let _clipboard = shop.copy(&window, &list.replace("Page9", "Page9 (after Page0)"));
    let actions = count_actions(&window);

    window.click(named("New batch").within("nav"));
    window.wait_for_focus(named("List"));
    window.press(&[keys::CONTROL, "v"]);
    window.wait_for(text("1 ticked and left out"));
    window.wait_for(named("After 2").within("[aria-label='Item 11']"));
    let fields = ["Budget", "Cap for one item", "Check command"];
    assert_eq!(fields.map(|field| window.property(named(field), "value")), ["25.00", "7.50", "make test"]);
    photograph(&window, "batch-new");
    window.click(named("Start 10 items"));
    window.wait_for(text("10 of 10 items").within("[aria-label=Report]"));
    assert_eq!(actions(), 3);
    completes(&shop.sandbox, 1);
    assert_eq!(shop.merged(), "");

    window.click(named("Needs you").within("nav"));
    window.wait_for(text("10 of 10 landed").within(NEWS));
    assert_eq!(actions(), 1);
    window.click(named("Open the report"));
    window.wait_for(named("Check passed").within(&row("Page9")));
    window.click(named("Merge…"));
    window.wait_for(text("Merges 10 landed items, with 10 changed files").within(DIALOG));
    photograph(&window, "batch-merge");
    window.click(named("Merge").within(FOOTER));
    window.wait_for(text("Merged into main"));
    assert_eq!(actions(), 3);
    assert_eq!(shop.merged(), "Page0 Page1 Page2 Page3 Page4 Page5 Page6 Page7 Page8 Page9");
    assert_eq!(shop.sandbox.task(1).status, TaskStatus::Done);
}

#[test]
fn a_refused_list_keeps_its_text_and_edits_keep_their_links() {
    let shop = Shop::new();
    let window = open(&shop.sandbox);
    let list = "- One\n- Two (after 1)\n- Three\n- Four\n  Depends on 9";
    let _clipboard = shop.copy(&window, list);
    command(&window, "new batch", "New batch");
    window.wait_for_focus(named("List"));
    window.press(&[keys::CONTROL, "v"]);
    window.wait_for(text("Line 5").within("[role=alert]"));
    photograph(&window, "batch-refused");
    let close_and_reopen = || {
        window.press(&[keys::ESCAPE]);
        window.wait_until_gone(css(DIALOG));
        window.press(&[keys::CONTROL, "b"]);
    };
    close_and_reopen();
    assert_eq!(window.property(named("List"), "value"), list);
    window.type_into(named("List"), &format!("{}3", keys::BACKSPACE));
    window.click(named("Read the list"));

    window.click(named("Title of item 1"));
    window.press(&[keys::ALT, keys::DOWN]);
    window.wait_for(named("After 2").within("[aria-label='Item 1']"));
    window.wait_for_focus(named("Title of item 2"));
    window.click(named("Remove").within("[aria-label='Item 3']"));
    window.drag(css("[aria-label='Item 3'] .batch-grip"), "[aria-label='Item 1']");
    window.wait_for(named("After 3").within("[aria-label='Item 2']"));
    window.wait_for_script("return document.querySelector('[data-flying]') === null");
    window.type_into(named("Title of item 3"), keys::ENTER);
    window.wait_for_focus(named("Title of item 4"));
    window.type_text("Five");
    window.click(named("After…").within("[aria-label='Item 4']"));
    window.type_into(css("[cmdk-input]"), "fou");
    photograph(&window, "batch-link");
    window.press(&[keys::ENTER]);
    window.press(&[keys::ESCAPE]);
    window.wait_until_gone(css("[cmdk-input]"));
    window.fill(named("Check command"), "");
    close_and_reopen();
    window.click(named("Start 4 items"));
    window.wait_for(css("[aria-label=Report]"));

    let made = [2, 3, 4, 5].map(|number| {
        let task = shop.sandbox.task(number);
        format!("{} {}", task.title, String::from_iter(task.after.iter().map(ToString::to_string)))
    });
    assert_eq!(made, ["Four ", "Two T-4", "One ", "Five T-2"]);
    assert_eq!(shop.sandbox.drover(["config", "get", "check_command", "--task", "1"]).ok().trim(), "off");
}

#[test]
fn the_longest_list_is_edited_from_end_to_end() {
    let shop = Shop::new();
    let window = open(&shop.sandbox);
    let list = String::from_iter((1..500).map(|number| format!("- Page {number}\n  Its text.\n")));
    let _clipboard = shop.copy(&window, &(list + "- Last (after 1)"));
    window.click(named("New batch").within("nav"));
    window.wait_for_focus(named("List"));
    window.press(&[keys::CONTROL, "v"]);
    window.click(css("[aria-label='Title of item 1']"));
    window.press(&[keys::ALT, keys::DOWN]);
    window.wait_for(text("After 2").within("[aria-label='Item 500']"));
    window.wait_for(named("Start 500 items").within(FOOTER));
}

#[test]
fn a_list_comes_from_an_agent_or_a_file_of_a_bearable_size() {
    let shop = Shop::new();
    let window = open(&shop.sandbox);
    window.click(named("New batch").within("nav"));
    window.click(named("Draft with an agent…"));
    enter(&window, named("Goal"), r"do: say # Tidy\n1. One\n2. Two (after 1)");
    window.wait_for(named("After 1").within("[aria-label='Item 2']"));
    assert_eq!(window.property(named("Title of the batch"), "value"), "Tidy");

    let read = |path: PathBuf| {
        let call = format!("__TAURI_INTERNALS__.invoke('read_list_file', {{ path: {path:?} }})");
        window.script(&format!("return {call}.catch((problem) => problem.code)"))
    };
    assert_eq!(read(shop.sandbox.write("list.md", "- Café")), "- Café");
    assert_eq!(read(shop.sandbox.write("long.md", vec![b'a'; (1 << 20) + 1])), "too_large");
    assert_eq!(read(shop.repo.clone()), "invalid");
}

#[test]
fn commits_are_reviewed_dropped_and_merged_by_keyboard() {
    let shop = Shop::new();
    shop.night(&[
        item("Large", "seq 3 > large"),
        item("Built (after 1)", "seq 2 > built"),
        item("Small", "seq 1 > small"),
    ]);
    let window = open(&shop.sandbox);
    window.click(text("3 of 3 landed").within(NEWS));
    window.wait_for(css(&row("Small")));
    window.press(&["j"]);
    window.wait_for_focus(named("Large").within(".item-row"));
    window.press(&[keys::ENTER]);
    for (place, file, key) in
        [("1 of 3", "large", "n"), ("2 of 3", "built", "p"), ("1 of 3", "large", keys::ESCAPE)]
    {
        window.wait_for(text(file).within(DIFF));
        window.wait_for(text(place).within(HEADER));
        window.press(&[key]);
    }
    window.wait_for_focus(named("Large").within(".item-row"));

    window.press(&["x"]);
    window.wait_for(text("Built").within("[aria-label='These depend on it, and are dropped too']"));
    window.wait_for(css("[type=submit][aria-disabled=false]"));
    photograph(&window, "batch-drop");
    assert_eq!(shop.sandbox.task(2).prospect, Prospect::OnBatchBranch);
    window.tab_to(named("Drop 2 items"));
    window.press(&[keys::ENTER]);
    window.wait_for(text("Dropped T-2, T-3."));
    window.wait_for(text("Built").within(NOT_LANDED));

    window.press(&["m"]);
    window.wait_for_focus(named("Into"));
    window.press(&[keys::ENTER]);
    window.wait_for(text("Merged into main"));
    assert_eq!(shop.merged(), "Small");
}

#[test]
fn a_strong_warning_shows_by_its_line_and_lands_once_accepted() {
    let shop = Shop::new();
    shop.night(&[item("Cheat", "sed -i s/test/test.skip/ a.test.js"), item("Late (after 1)", "touch late")]);
    let window = open(&shop.sandbox);
    window.wait_for(named("1 strong warning: Test skipped").within(&row("Cheat")));
    window.wait_for(text("0 of 2 landed").within(NEWS));
    let is_seen = || shop.sandbox.client().ask(GetNews {}).unwrap().since.is_some();
    assert!(!is_seen());
    wait_until("the news to be marked as seen", || {
        window.press(&["j"]);
        is_seen()
    });
    window.wait_for(text("0 of 2 landed").within(NEWS));

    window.click(named("Open the report"));
    window.wait_for(text("It comes after T-2").within(NOT_LANDED));
    window.click(named("a.test.js:1").within(NEEDS_YOU));
    window.wait_for(text("Test skipped").within(".diff-line[data-kind=added] + .diff-warning"));
    assert_eq!(window.count(named("Pull request…")), 0);
    window.click(named("Land…"));
    window.wait_for(text("Test skipped").within(DIALOG));
    assert_eq!(window.count(named("Into")), 0);
    window.click(named("Cancel"));
    window.click(named("T-1").within(HEADER));
    window.click(named("Accept and land").within(NEEDS_YOU));
    window.wait_for(text("2 of 2 items").within("[aria-label=Report]"));
    window.click(named("Merge…"));
    window.wait_for(text("Test skipped").within(DIALOG));
}

#[test]
fn a_red_base_shows_its_output_and_is_checked_again() {
    let shop = Shop::new();
    shop.sh("touch red; git add -A; git commit -qm Red");
    shop.night(&[item("One", "touch one")]);
    let window = open(&shop.sandbox);
    window.click(named("A batch of 1 item").within(".inbox-row"));
    assert_has(&window.text_of(css("[aria-label='The check on the base']")), &["2 tests failed"]);
    window.wait_for(named("Start anyway").within(BANNER));
    photograph(&window, "batch-red-base");
    shop.sh("git rm -q red; git commit -qm Mend");
    window.click(named("Check again").within(BANNER));
    window.wait_for(text("1 of 1 item").within("[aria-label=Report]"));
}

#[test]
fn a_task_is_put_after_another_and_freed_again() {
    let shop = Shop::new();
    shop.sandbox.drover(["task", "add", "Design the API", "--status", "backlog"]).cwd(&shop.repo).ok();
    let window = open(&shop.sandbox);
    let toggle = |button: &str| {
        window.click(named(button));
        window.click(text("Design the API").within("[cmdk-list]"));
        window.press(&[keys::ESCAPE]);
        window.wait_until_gone(css("[cmdk-list]"));
    };
    window.click(named("New task").within("nav"));
    toggle("After…");
    enter(&window, named("Task").within(DIALOG), "Use the API");
    window.wait_for(text("It comes after T-1").within(BANNER));
    assert_eq!(shop.sandbox.task(2).activity.reason, Cause::PredecessorStuck.into());
    toggle("After T-1");
    wait_for_activity(&window, "completed");
}
