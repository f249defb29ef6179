//! Opening a task's folder and files in the user's own programs, for which stand-ins record their arguments.

use std::fs;

use drover_tests::wait_until;
use serde_json::json;

use super::*;
use crate::{
    cli::open::{AWKWARD, opened, stand_in},
    runs::stage::{self, assert_has, completes},
};

/// What the host answers when the page calls it directly.
fn refusal(window: &Window, command: &str, args: serde_json::Value) -> String {
    let call = format!("return window.__TAURI_INTERNALS__.invoke('{command}', {args})");
    window
        .script(&format!("{call}.then(() => 'It was done.', (error) => error.message ?? error)"))
        .to_string()
}

#[test]
fn a_task_s_folder_and_a_diff_s_line_open_from_the_page_and_every_menu() {
    let sandbox = stage::scripted();
    let repo = sandbox.repo("shop");
    sandbox.write(repo.join(AWKWARD), "one\ntwo\nthree\nfour\n");
    sandbox.git(&repo, ["add", "."]);
    sandbox.git(&repo, ["commit", "--quiet", "--message=Count"]);
    sandbox.drover(["project", "add"]).arg(&repo).ok();
    stage::task_add(&sandbox, &["write a.txt Hello"]).arg("--worktree").cwd(&repo).ok();
    completes(&sandbox, 1);
    let worktree = sandbox.data().join("worktrees/T-1");
    let file = sandbox.write(worktree.join(AWKWARD), "one\nthree\nfour\nfive\n").display().to_string();
    fs::remove_file(worktree.join("README.md")).unwrap();
    let folder = worktree.to_str().unwrap();

    let window = open(&sandbox);
    open_task(&window, "A task");
    window.click(named("Open in editor").within(HEADER));
    window.wait_for(text("No editor was found").within(".toast"));
    for name in ["code", "konsole", "xdg-open"] {
        stand_in(&sandbox, name);
    }
    window.click(named("More actions").within(HEADER));
    window.click(named("Open in editor").within(MENU));
    window.wait_until_gone(css(MENU));
    assert_eq!(opened(&sandbox), ["code", folder, folder]);
    command(&window, "open in term", "Open in terminal");
    assert_eq!(opened(&sandbox), ["konsole", folder, "--workdir", folder]);
    window.desktop.press("T-1 – Drover", "ctrl+e");
    assert_eq!(opened(&sandbox), ["code", folder, folder]);

    window.click(named("Changes").within("nav"));
    let first = "[aria-label=Diff] [data-index='0']";
    window.click(named("Open line 4 in the editor").within(first));
    assert_eq!(opened(&sandbox), ["code", folder, "--goto", &format!("{file}:4")]);
    window.type_into(named("Comment on removed line 2").within(first), "e");
    assert_eq!(opened(&sandbox), ["code", folder, "--goto", &format!("{file}:2")]);
    window.click(named("Open the file in the editor").within(first));
    assert_eq!(opened(&sandbox), ["code", folder, &file]);
    assert!(!worktree.join("ran").exists());
    let deleted = "[aria-label=Diff] [aria-label='README.md']";
    window.wait_for(text("A project").within(deleted));
    assert_eq!(window.count(named("Open").within(deleted)), 0);

    // The page can neither leave the folder nor run a program of its choice.
    let outside = json!({"task": "T-1", "tool": "editor", "path": "../../drover.db"});
    assert_has(&refusal(&window, "open_task_folder", outside), &["leads out of T-1's folder"]);
    let program = json!({"program": "code", "args": [], "options": {}});
    assert_has(&refusal(&window, "plugin:shell|execute", program), &["not allowed"]);
    assert!(!sandbox.home().join("opened").exists());

    window.click(named("Tasks").within("nav"));
    let from_row = |item: &str| {
        window.right_click(text("A task").within("[aria-label=Tasks]"));
        window.click(named(item).within(MENU));
        window.wait_until_gone(css(MENU));
    };
    from_row("Show in file manager");
    assert_eq!(opened(&sandbox), ["xdg-open", folder, folder]);
    sandbox.fake("code", "echo 'No licence.' >&2; exit 3");
    from_row("Open in editor");
    window.wait_for(text("No licence.").within(".toast"));

    // A terminal editor opens in a real terminal, where it has a tty.
    sandbox.link_tool("xterm");
    fs::remove_file(sandbox.bin().join("konsole")).unwrap();
    sandbox.fake("vim", r#"[ -t 0 ] && echo "$1" > ~/edited"#);
    sandbox.drover(["config", "set", "editor", "vim"]).ok();
    from_row("Open in editor");
    wait_until("the editor to start", || {
        fs::read_to_string(sandbox.home().join("edited")).is_ok_and(|path| path.trim_end() == folder)
    });
}

#[test]
fn the_agents_page_says_which_cli_is_too_old_or_has_a_retired_sign_in() {
    let sandbox = stage::scripted();
    sandbox.fake("claude", "echo '2.0.1 (Claude Code)'");
    sandbox.fake("gemini", "echo 99.0.0");
    sandbox
        .write("home/.gemini/settings.json", r#"{"security": {"auth": {"selectedType": "oauth-personal"}}}"#);
    completes(&sandbox, stage::add(&sandbox, &[]));
    sandbox.drover(["doctor"]).ok();

    let window = open(&sandbox);
    window.click(named("Agents").within("nav"));
    window.wait_for(text("Too old").within(&row("Claude Code")));
    window.wait_for(named("Copy npm install -g @anthropic-ai/claude-code").within(&row("Claude Code")));
    window.wait_for(text("Sign-in retired").within(&row("Gemini CLI")));
    window.wait_for(text("Antigravity CLI").within(&row("Gemini CLI")));
}
