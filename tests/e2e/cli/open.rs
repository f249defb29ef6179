//! `drover open`, with stand-ins for the editor, the terminal and the file manager.

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use drover_tests::{Sandbox, wait_for};

use super::terminal::Terminal;
use crate::runs::stage::{self, assert_has, completes};

/// A name that a shell, or a program that reads options, would trip over.
pub const AWKWARD: &str = "-n \"café's\" $(touch ran) `touch ran`;.txt";

/// Puts a program on the PATH that records its name, its folder and its arguments.
pub fn stand_in(sandbox: &Sandbox, name: &str) -> PathBuf {
    sandbox.fake(name, r#"printf '%s\n' "${0##*/}" "$(pwd -P)" "$@" > ~/opening && mv ~/opening ~/opened"#)
}

/// Waits for the next record of a stand-in.
#[track_caller]
pub fn opened(sandbox: &Sandbox) -> Vec<String> {
    let file = sandbox.home().join("opened");
    let record = wait_for("a program to be opened", || fs::read_to_string(&file).ok());
    fs::remove_file(file).unwrap();
    record.lines().map(str::to_owned).collect()
}

/// T-1 has worked in place, in the folder that is returned.
fn worked_in_place() -> (Sandbox, String) {
    let sandbox = stage::scripted();
    let folder = sandbox.folder("my shop");
    completes(&sandbox, stage::add_in(&sandbox, &folder, &["write a.txt Hello"]));
    (sandbox, folder.display().to_string())
}

#[track_caller]
fn open(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    sandbox.drover(["open"]).args(args).ok();
    opened(sandbox)
}

#[test]
fn the_editor_is_the_setting_or_a_variable_or_a_common_one() {
    let (sandbox, folder) = worked_in_place();
    let (folder, file) = (folder.as_str(), format!("{folder}/a.txt"));
    let refusal = || sandbox.drover(["open", "1", "a.txt"]).refused();
    assert_has(&refusal(), &["No editor was found", "drover config set editor"]);

    stand_in(&sandbox, "vim");
    assert_has(&refusal(), &["vim runs in a terminal", "TERMINAL"]);
    stand_in(&sandbox, "xterm");
    let vim = sandbox.bin().join("vim").display().to_string();
    assert_eq!(open(&sandbox, &["1", "a.txt:3"]), ["xterm", folder, "-e", &vim, "+3", &file]);

    stand_in(&sandbox, "code");
    sandbox.set_env("EDITOR", "true");
    sandbox.set_env("VISUAL", "uninstalled");
    assert_eq!(open(&sandbox, &["1"]), ["code", folder, folder]);
    assert_eq!(open(&sandbox, &["1", "a.txt:3:14"]), ["code", folder, "--goto", &format!("{file}:3")]);

    stand_in(&sandbox, "subl");
    sandbox.set_env("EDITOR", "subl -w");
    assert_eq!(open(&sandbox, &["1", "a.txt:3"]), ["subl", folder, "-w", &format!("{file}:3")]);
    // A variable that only the shell's start-up file sets, as after a double click.
    stand_in(&sandbox, "kate");
    sandbox.unset_env("VISUAL");
    sandbox.set_env("SHELL", sandbox.bin().join("bash"));
    sandbox.write("home/.bashrc", "export VISUAL=kate\n");
    assert_eq!(open(&sandbox, &["1", "a.txt:3"]), ["kate", folder, "--line", "3", &file]);

    fs::rename(stand_in(&sandbox, "mine"), sandbox.folder("home/My Apps").join("mine")).unwrap();
    sandbox.drover(["config", "set", "editor", "~/My Apps/mine --title 'A b'"]).ok();
    assert_eq!(open(&sandbox, &["1", "a.txt:3"]), ["mine", folder, "--title", "A b", &file]);

    sandbox.drover(["config", "set", "editor", "broken"]).ok();
    assert_has(&refusal(), &["“broken”", "names no program"]);
    sandbox.fake("broken", "echo 'No display.' >&2; exit 3");
    assert_has(&refusal(), &["exit code 3", "No display."]);
    // One that stays open is not waited for, and is not ended.
    sandbox.fake("broken", "exec sleep 300");
    sandbox.drover(["open", "1"]).ok();
    sandbox.wait_for_process("sleep 300");
}

#[test]
fn a_path_is_one_argument_and_stays_inside_the_folder() {
    let (sandbox, folder) = worked_in_place();
    let folder = folder.as_str();
    for name in ["code", "gnome-terminal", "xdg-open"] {
        stand_in(&sandbox, name);
    }
    for name in [AWKWARD, "at 10:30", "src/b.txt"] {
        let file = sandbox.write(format!("{folder}/{name}"), "").display().to_string();
        assert_eq!(open(&sandbox, &["1", "--", name]), ["code", folder, &file]);
        let at_line = format!("{file}:2");
        assert_eq!(open(&sandbox, &["1", &at_line]), ["code", folder, "--goto", &at_line]);
    }
    assert!(!sandbox.root().join("my shop/ran").exists() && !sandbox.home().join("ran").exists());
    let src = format!("{folder}/src");
    assert_eq!(
        open(&sandbox, &["1", "--terminal"]),
        ["gnome-terminal", folder, "--working-directory", folder]
    );
    assert_eq!(open(&sandbox, &["1", "src/b.txt", "--file-manager"]), ["xdg-open", &src, &src]);

    let beside = sandbox.write("my shop 2/c.txt", "");
    symlink(&beside, format!("{folder}/link")).unwrap();
    for path in
        ["..", "../my shop 2/c.txt:1", "src/../../absent", beside.to_str().unwrap(), "link", "link:1", "~"]
    {
        assert_has(&sandbox.drover(["open", "1", path]).refused(), &["leads out of T-1's folder"]);
    }
    assert_has(&sandbox.drover(["open", "1", "gone.txt:4"]).refused(), &["no gone.txt in", "deleted"]);
    fs::remove_dir_all(folder).unwrap();
    assert_has(&sandbox.drover(["open", "1"]).refused(), &[folder, "is gone"]);
    assert!(!sandbox.home().join("opened").exists());
}

#[test]
fn a_worktree_opens_while_it_is_there_and_its_project_once_it_is_merged() {
    let sandbox = stage::scripted();
    stand_in(&sandbox, "code");
    let repo = sandbox.repo("shop");
    // The project is a part of its repository, and the diff's paths start from the top.
    let project = sandbox.folder("shop/web");
    sandbox.drover(["project", "add"]).arg(&project).ok();
    for task in [1, 2] {
        stage::task_add(&sandbox, &["write a.txt Hello"]).arg("--worktree").cwd(&project).ok();
        completes(&sandbox, task);
    }
    sandbox.drover(["task", "add", "Not begun"]).ok();
    let file_of = |task| PathBuf::from(open(&sandbox, &[task, "web/a.txt"]).pop().unwrap());
    assert_has(&sandbox.drover(["diff", "1", "--stat"]).ok(), &["web/a.txt"]);
    assert_eq!(file_of("1"), sandbox.data().join("worktrees/T-1/web/a.txt"));

    sandbox.drover(["merge", "1"]).ok();
    sandbox.drover(["discard", "2"]).ok();
    sandbox.drover(["shutdown"]).ok();
    assert_eq!(file_of("1"), repo.join("web/a.txt"));
    assert_has(&sandbox.drover(["open", "2"]).refused(), &["has been removed", "drover checkpoints T-2"]);
    assert_has(&sandbox.drover(["open", "3"]).refused(), &["no folder yet"]);
    assert_eq!(sandbox.engine_pid(), None);
}

#[test]
fn a_terminal_editor_runs_in_the_terminal_that_the_command_was_typed_in() {
    let (sandbox, _) = worked_in_place();
    sandbox.fake("nano", r#"echo "Editing at $1"; read typed; echo "$typed" > "$2""#);
    let terminal = Terminal::open(&sandbox);
    terminal.enter("drover open T-1 a.txt:7");
    terminal.wait_for("Editing at +7", 1);
    terminal.enter("Changed");
    terminal.wait_for("Opened", 1);
    assert_eq!(fs::read_to_string(sandbox.root().join("my shop/a.txt")).unwrap(), "Changed\n");
}
