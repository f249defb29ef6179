//! What lies outside the page: notifications, the tray, the menu bar, closing and quitting.

use std::{collections::BTreeSet, path::PathBuf};

use drover_protocol::{ActivityState, RunState, Trigger};
use drover_tests::{App, Desktop, Notifications, Tray, binary, signal, suspend, wait_for, wait_until};
use nix::sys::signal::Signal;

use super::*;
use crate::runs::stage;

/// Fails for a reason that no retry cures, the first time only.
const FAILS_ONCE: &str = "once failed fail 401 Bad key";

fn add(sandbox: &Sandbox, title: &str, directives: &[&str]) {
    sandbox.drover(["task", "add", title, "--assign", "actor", "--body", &stage::script(directives)]).ok();
}

fn reaches(sandbox: &Sandbox, task: &str, state: ActivityState) {
    sandbox.wait_for_task(task, |task| task.activity.state == state);
}

/// The app hosts the engine, and `actor` is its agent.
fn in_tray(sandbox: &Sandbox, desktop: &Desktop) -> App {
    let app = App::start(desktop, &["--tray"]);
    wait_until("the app's engine", || sandbox.engine_pid() == Some(app.process.pid()));
    stage::add_agent(sandbox, "actor", &[]);
    app
}

fn has_webview(sandbox: &Sandbox) -> bool {
    sandbox.processes().iter().any(|process| process.command.contains("WebKitWebProcess"))
}

/// A repository, and a bare one that is its empty `origin`.
pub fn repo_with_remote(sandbox: &Sandbox) -> (PathBuf, PathBuf) {
    let (repo, remote) = (sandbox.repo("shop"), sandbox.folder("remote.git"));
    sandbox.git(&remote, ["init", "--quiet", "--bare"]);
    sandbox.git(&repo, ["remote", "add", "origin", remote.to_str().unwrap()]);
    (repo, remote)
}

#[test]
fn with_the_window_closed_a_gate_calls_the_user_back_to_its_dialog() {
    let sandbox = Sandbox::with(&[]);
    let (repo, remote) = repo_with_remote(&sandbox);
    let desktop = Desktop::start(&sandbox);
    let notifications = Notifications::start(&desktop);
    let app = in_tray(&sandbox, &desktop);

    let push = "git push origin main && echo '<b>sent</b>'";
    stage::add_in(&sandbox, &repo, &[&format!("run {push}")]);
    let body = notifications.wait_for("T-1 needs approval: A task");
    assert!(body.contains("main &amp;&amp; echo '&lt;b&gt;sent&lt;/b&gt;'"), "{body}");
    assert!(!has_webview(&sandbox));

    notifications.click(&desktop);
    desktop.wait_for_window("T-1 – Drover");
    let window = Window::attach(desktop, &app);
    window.wait_for(text(push).within(DIALOG));
    window.wait_for(css("[aria-disabled=false]").within(DIALOG));
    // The rest of a sentence that the user was typing somewhere else.
    for keys in [&["y"][..], &[" "], &[keys::ENTER], &[keys::CONTROL, keys::ENTER]] {
        window.press(keys);
    }
    assert_eq!(window.property(named("Note"), "value"), "");
    assert_eq!(sandbox.task("T-1").activity.state, ActivityState::Gated);
    assert_eq!(sandbox.git(&remote, ["branch"]), "");

    window.desktop.focus("T-1 – Drover");
    window.click(named("Approve once"));
    wait_for_activity(&window, "completed");
    assert_eq!(sandbox.git(&remote, ["rev-parse", "main"]), sandbox.git(&repo, ["rev-parse", "main"]));
    wait_until("the settled notification to go", || notifications.on_screen() == 0);

    add(&sandbox, "Another", &[]);
    notifications.wait_for("T-2 is ready for review: Another");
    sandbox.drover(["chat", "actor", "Hello"]).ok();
    notifications.wait_for("T-3 has a reply: Hello");
    assert_eq!(notifications.all().len(), 3, "none is for the task in view: {:?}", notifications.all());
}

#[test]
fn the_tray_stops_reruns_and_asks_before_it_quits() {
    let sandbox = Sandbox::with(&[]);
    let desktop = Desktop::start(&sandbox);
    let (tray, notifications) = (Tray::start(&desktop), Notifications::start(&desktop));
    let app = in_tray(&sandbox, &desktop);
    let at_rest = ["Nothing needs you", "Open Drover", "Quit"];
    tray.wait_for_menu(&at_rest);
    let idle = tray.icon();

    add(&sandbox, "R&D_notes", &["run sleep 300"]);
    sandbox.wait_for_process("sleep 300");
    let about = ["actor is working.", "Open", "Stop"].map(|item| format!("T-1: R&D_notes > {item}"));
    tray.wait_for_menu(&["Active", &about[0], &about[1], &about[2], "Pause all", "Open Drover", "Quit"]);
    let working = tray.icon();
    tray.click(&about[2]);
    tray.wait_for_menu(&at_rest);
    assert_eq!(sandbox.runs("T-1")[0].state, RunState::Cancelled);
    assert_eq!(tray.icon(), idle);

    add(&sandbox, "Second", &[FAILS_ONCE, "run sleep 301"]);
    notifications.wait_for("T-2 failed: Second");
    let needs_you =
        wait_for("another icon", || Some(tray.icon()).filter(|icon| *icon != working && *icon != idle));
    assert_eq!(BTreeSet::from([idle, working, needs_you]).len(), 3);
    tray.click("T-2: Second > Rerun");
    sandbox.wait_for_process("sleep 301");
    assert_eq!(sandbox.runs("T-2")[1].trigger, Trigger::Rerun);
    assert_eq!(notifications.all().len(), 1, "none is for the user's own stop");

    assert_eq!(desktop.window("Drover"), None);
    desktop.on(sandbox.command(binary("drover-desktop"))).ok();
    wait_until("a second launch to bring up the window", || has_webview(&sandbox));
    desktop.press("Drover", "ctrl+w");
    wait_until("closing it to free the webview", || !has_webview(&sandbox));
    tray.click("T-2: Second > Open");
    desktop.wait_for_window("T-2 – Drover");

    tray.click("Quit");
    desktop.press("Quit Drover[?]", "Escape");
    wait_until("the question to go", || desktop.window("Quit Drover[?]").is_none());
    assert_eq!(sandbox.runs("T-2")[1].state, RunState::Running);
    wait_until("the question to come again", || {
        tray.click("Quit");
        desktop.window("Quit Drover[?]").is_some()
    });
    desktop.press("Quit Drover[?]", "Return");
    app.process.finish().exited(0);
    assert_eq!((sandbox.engine_pid(), sandbox.run_processes().len()), (None, 0));
}

#[test]
fn a_burst_is_one_notification_and_quitting_leaves_a_daemon_at_work() {
    let sandbox = Sandbox::with(&[]);
    let daemon = sandbox.daemon();
    stage::add_agent(&sandbox, "actor", &[]);
    add(&sandbox, "Old news", &[]);
    stage::completes(&sandbox, "T-1");
    let desktop = Desktop::start(&sandbox);
    let (tray, notifications) = (Tray::start(&desktop), Notifications::start(&desktop));
    let app = App::start(&desktop, &["--tray"]);
    tray.wait_for_menu(&["Needs you", "T-1 is ready for review: Old news", "Open Drover", "Quit"]);

    // However slowly they come, to a suspended app they come at once.
    suspend(app.process.pid());
    for task in ["T-2", "T-3", "T-4"] {
        add(&sandbox, "<i>New</i>", &[]);
        stage::completes(&sandbox, task);
    }
    signal(app.process.pid(), Signal::SIGCONT);
    let body = notifications.wait_for("3 things need you");
    assert!(body.contains("T-3 is ready for review: &lt;i&gt;New&lt;/i&gt;"), "{body}");

    sandbox.drover(["config", "set", "notifications", "needs_you"]).ok();
    add(&sandbox, "Quiet", &[]);
    stage::completes(&sandbox, "T-5");
    add(&sandbox, "Loud", &[FAILS_ONCE, "hang"]);
    notifications.wait_for("T-6 failed: Loud");
    assert_eq!(notifications.all().len(), 2, "{:?}", notifications.all());

    tray.click("T-6: Loud > Rerun");
    let run = stage::running(&sandbox, "T-6");
    tray.click("Quit");
    desktop.press("Quit Drover[?]", "Return");
    app.process.finish().exited(0);
    assert_eq!((sandbox.engine_pid(), stage::running(&sandbox, "T-6").id), (Some(daemon.pid()), run.id));
}

#[test]
fn the_menus_act_on_the_selection_and_follow_the_shortcuts() {
    let sandbox = Sandbox::with(&[]);
    let _daemon = sandbox.daemon();
    stage::add_agent(&sandbox, "actor", &[]);
    add(&sandbox, "Bystander", &["hang"]);
    add(&sandbox, "Chosen", &["hang"]);
    let window = open(&sandbox);
    // Nothing tells when a native item has been enabled, so it is chosen until it has its effect.
    let choose = |title: &str, keys: &str, state: RunState| {
        wait_until(&format!("{keys} to leave the run {state}"), || {
            window.desktop.press(title, keys);
            sandbox.runs("T-2").last().is_some_and(|run| run.state == state)
        });
    };

    open_task(&window, "Chosen");
    stage::running(&sandbox, "T-2");
    choose("T-2 – Drover", "ctrl+period", RunState::Cancelled);

    window.desktop.press("T-2 – Drover", "ctrl+2");
    window.wait_for(css("[data-cursor=true]"));
    choose("Drover", "alt+r r Escape", RunState::Running);
    assert_eq!(sandbox.runs("T-2")[1].trigger, Trigger::Rerun);
    choose("Drover", "alt+r s Escape", RunState::Cancelled);

    window.right_click(text("Chosen").within("[aria-label=Tasks]"));
    window.wait_for(named("Rerun").within(MENU));
    assert_eq!(window.count(named("Stop").within(MENU)), 0);
    window.click(named("Rerun fresh").within(MENU));
    reaches(&sandbox, "T-2", ActivityState::Running);
    assert_eq!(sandbox.runs("T-1").iter().map(|run| run.state).collect::<Vec<_>>(), [RunState::Running]);

    window.type_into(named("Search tasks"), "moved");
    window.desktop.press("Drover", "ctrl+a ctrl+x");
    window.wait_for(text("Bystander"));
    window.desktop.press("Drover", "ctrl+v");
    window.wait_for_script("return document.activeElement.value === 'moved'");

    window.desktop.press("Drover", "ctrl+7");
    window.click(named("Go to Tasks: Ctrl 2"));
    window.desktop.press("Drover", "ctrl+q");
    window.wait_for(text("Ctrl+Q is kept for Quit"));
    window.desktop.press("Drover", "ctrl+j");
    window.wait_for(named("Go to Tasks: Ctrl J"));
    // The page is kept from hearing the key, so that only the menu bar can act on it.
    window
        .script("addEventListener('keydown', (event) => event.key === 'j' && event.stopPropagation(), true)");
    window.desktop.press("Drover", "ctrl+j");
    window.wait_for(named("Search tasks"));

    // The dialog's code has not been loaded yet.
    window.desktop.press("Drover", "ctrl+n c a b");
    window.wait_for_script("return document.activeElement.value === 'cab'");
}
