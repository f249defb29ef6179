//! The real window, used as a person would.

mod batches;
mod board;
mod changes;
mod claude;
mod doctor;
mod figures;
mod find;
mod gallery;
mod github;
mod inbox;
mod journeys;
mod landing;
mod loops;
mod open_folder;
mod outside;
mod own_rules;
mod removal;
mod review;
mod scripted;
mod skills;
mod steering;
mod unattended;

use drover_tests::{By, Sandbox, Window, css, keys, named, text, workspace_root};

const BANNER: &str = "[aria-label=Activity]";
const HEADER: &str = "main > header";
const THREAD: &str = "[aria-label=Thread]";
const TRANSCRIPT: &str = "[role=log]";
const RUN_LOG: &str = "[aria-label='Run log']";
const MENU: &str = "[role=menu]";
const DIALOG: &str = "[role=dialog]";
const FOOTER: &str = "[role=dialog] footer";
const DIFF: &str = "[aria-label=Diff]";
const CHANGES: &str = "[aria-label=Changes]";
const FILES: &str = "[aria-label='Changed files']";

/// At a size where the run log shows without a click.
fn open(sandbox: &Sandbox) -> Window<'_> {
    let window = Window::open(sandbox);
    window.resize(1280, 800);
    // The page has loaded before it is drawn, and until then no shortcut is bound.
    window.wait_for(css("#root > *"));
    window
}

fn enter(window: &Window, field: By, words: &str) {
    window.type_into(field, words);
    window.press(&[keys::ENTER]);
}

fn choose(window: &Window, picker: &str, option: &str) {
    window.click(named(picker));
    window.click(named(option).within("[role=listbox]"));
    window.wait_until_gone(css("[role=listbox]"));
}

fn new_task(window: &Window, words: &str) {
    window.click(named("New task").within("nav"));
    enter(window, named("Task").within(DIALOG), words);
    window.wait_until_gone(css(DIALOG));
}

fn open_task(window: &Window, title: &str) {
    window.click(named("Tasks").within("nav"));
    window.click(text(title).within("[aria-label=Tasks]"));
}

fn wait_for_activity(window: &Window, state: &str) {
    window.wait_for(css(&format!("{BANNER}[data-state={state}]")));
}

fn run_row(number: u32) -> String {
    format!("{RUN_LOG} [aria-label='Run {number}']")
}

fn row(name: &str) -> String {
    format!("main li[aria-label='{name}']")
}

/// Runs the first thing that the palette finds for `words`, which must be `choice`.
fn command(window: &Window, words: &str, choice: &str) {
    window.press(&[keys::CONTROL, "k"]);
    window.wait_for_focus(css("[cmdk-input]"));
    window.type_text(words);
    window.wait_for(text(choice).within("[cmdk-item][data-selected=true]"));
    window.press(&[keys::ENTER]);
    window.wait_until_gone(css("[cmdk-input]"));
}

/// Takes the name that the system's dialog suggests, which must be `file`, and gives what was saved.
fn export(window: &Window, sandbox: &Sandbox, button: &str, file: &str) -> String {
    window.click(named(button));
    window.desktop.focus("Export");
    // Its Save button does nothing until it has read the folder.
    let saved = drover_tests::wait_for("the file to be saved", || {
        window.desktop.xdotool(&["key", "alt+s"]);
        std::fs::read_to_string(sandbox.home().join(file)).ok()
    });
    window.wait_for(text(file).within(".toast"));
    saved
}

/// Saves a picture in `target/screenshots`. The screen lags behind the page, so it first waits for a few frames.
fn photograph(window: &Window, name: &str) {
    window.script(
        "window.framesLeft = 10;
         const count = () => --window.framesLeft && requestAnimationFrame(count);
         requestAnimationFrame(count)",
    );
    window.wait_for_script("return window.framesLeft === 0");
    window.screenshot(workspace_root().join(format!("target/screenshots/{name}.png")));
}
