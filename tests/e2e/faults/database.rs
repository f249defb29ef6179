//! A database that is damaged, or from a newer Drover, is refused in plain words wherever it is met, and kept.
//! A sound one shrinks when tasks are deleted.

use std::{fs, os::unix::fs::FileExt, path::PathBuf};

use drover_protocol::{DiskUse, Task};
use drover_tests::{Sandbox, Window, text, wait_until};
use rusqlite::{Connection, config::DbConfig};

use crate::runs::stage::{self, assert_has};

const PAGE_BYTES: usize = 4096;

/// With one completed task, and no engine.
fn used() -> Sandbox {
    let sandbox = stage::scripted();
    stage::run(&sandbox, &["say Kept."]).ok();
    sandbox.drover(["shutdown"]).ok();
    sandbox
}

fn path(sandbox: &Sandbox) -> PathBuf {
    sandbox.data().join("drover.db")
}

/// A log that is absent and one that is empty say the same.
fn with_its_log(sandbox: &Sandbox) -> [Vec<u8>; 2] {
    ["db", "db-wal"].map(|ending| fs::read(path(sandbox).with_extension(ending)).unwrap_or_default())
}

fn overwrite(sandbox: &Sandbox, start: usize, length: usize) {
    let file = fs::File::options().write(true).open(path(sandbox)).unwrap();
    file.write_all_at(&vec![0xAA; length], start as u64).unwrap();
}

fn damage_table(sandbox: &Sandbox, table: &str) {
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
    let page: u32 =
        Connection::open(path(sandbox)).unwrap().query_row(sql, [table], |row| row.get(0)).unwrap();
    overwrite(sandbox, (page as usize - 1) * PAGE_BYTES, PAGE_BYTES);
}

#[track_caller]
fn assert_refused_and_kept(sandbox: &Sandbox, query: &[&str], words: &[&str]) {
    let before = with_its_log(sandbox);
    for command in [query, &["task", "add", "More"], &["start"], &["daemon"]] {
        let refusal = sandbox.drover(command).refused();
        assert_has(&refusal, words);
        assert!(command == query || refusal.contains(path(sandbox).to_str().unwrap()), "{refusal}");
    }
    assert!(with_its_log(sandbox) == before, "the files have changed");
}

#[test]
fn after_a_shutdown_the_one_file_holds_everything() {
    let (sandbox, elsewhere) = (used(), tempfile::tempdir().unwrap());
    fs::copy(path(&sandbox), elsewhere.path().join("drover.db")).unwrap();
    assert_has(&sandbox.drover(["thread", "1"]).env("DROVER_HOME", elsewhere.path()).ok(), &["Kept."]);
}

#[test]
fn a_damaged_header() {
    let sandbox = used();
    overwrite(&sandbox, 0, 100);
    assert_refused_and_kept(&sandbox, &["status"], &["is damaged", "has been kept", "move it away"]);
}

#[test]
fn damage_in_the_middle_leaves_the_rest_readable() {
    let sandbox = used();
    let run = sandbox.runs(1).remove(0).id;
    damage_table(&sandbox, "events");
    assert_refused_and_kept(&sandbox, &["logs", &run.0], &["is damaged", "has been kept", "move it away"]);
    assert_has(&sandbox.drover(["thread", "1"]).ok(), &["Kept."]);
}

#[test]
fn a_newer_database_that_its_engine_did_not_close() {
    let sandbox = used();
    let newer = Connection::open(path(&sandbox)).unwrap();
    newer.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    newer.pragma_update(None, "user_version", 999).unwrap();
    drop(newer);
    assert!(!with_its_log(&sandbox)[1].is_empty());
    assert_refused_and_kept(&sandbox, &["status"], &["version 999", "Update Drover"]);
}

#[test]
fn the_window_names_the_damage_and_starts_afresh_once_the_file_is_moved_away() {
    let sandbox = used();
    // No view reads this table, so only the engine's own check finds it.
    damage_table(&sandbox, "purges");
    let before = with_its_log(&sandbox);
    let window = Window::open(&sandbox);
    window.wait_for(text("is damaged, and has been kept").within("footer"));

    overwrite(&sandbox, 0, 100);
    window.script("location.reload()");
    window.wait_for(text("file is not a database").within("footer"));
    assert!(with_its_log(&sandbox)[0][100..] == before[0][100..], "the file has changed");

    fs::rename(path(&sandbox), sandbox.root().join("damaged.db")).unwrap();
    window.wait_for(text("Engine running").within("footer"));
}

/// Adds a task with a transcript of many megabytes, deletes it, and sees the space come back.
#[track_caller]
pub fn assert_deleting_frees_space(sandbox: &Sandbox) {
    const MEGABYTE: u64 = 1_000_000;
    let used = || sandbox.drover(["disk"]).json::<DiskUse>().database_bytes;
    stage::add_agent(sandbox, "loud", &[]);
    let body = stage::script(&["huge 1000000"; 20]);
    let task = sandbox.drover(["task", "add", "Loud", "--assign", "loud", "--body", &body]).json::<Task>().id;
    stage::completes(sandbox, task);
    assert!(used() > 15 * MEGABYTE, "{}", used());

    sandbox.drover(["task", "delete", &task.to_string()]).ok();

    wait_until("the space to come back", || used() < 4 * MEGABYTE);
    assert!(fs::metadata(path(sandbox)).unwrap().len() < 4 * MEGABYTE);
    assert_has(&sandbox.drover(["disk", "--clean"]).ok(), &["Database", "Checkpoints"]);
    super::assert_sound(&path(sandbox));
}

#[test]
fn deleting_a_task_gives_its_space_back() {
    let sandbox = used();
    assert_deleting_frees_space(&sandbox);
    assert_has(&sandbox.drover(["thread", "1"]).ok(), &["Kept."]);
}
