//! Takes deleted tasks out of the backup that was made before the upgrade from format 1.
//!
//! The backup may be all that a user has, so the work is done on a copy, which then takes its place. A later format's
//! backup will need statements of its own.

use std::{fs, io, path::Path};

use drover_model::RunKey;
use rusqlite::{Connection, OpenFlags};

use crate::{Error, Result, format, transcript::event_id};

/// What format 1 did to delete a task, for each task in `erased`.
const ERASE: &str = r#"
    UPDATE tasks SET deleted = 1, title = '', search = '', hold = NULL, activity = json_set(activity, '$.message', '')
    WHERE id IN erased;
    UPDATE runs SET state = 'cancelled', ending = '{"cancelled":"task_deleted"}', ticket = NULL,
        finished_at = coalesce(heartbeat_at, started_at, created_at)
    WHERE task IN erased AND finished_at IS NULL;
    UPDATE firings SET message = 'Its task has been deleted.', result = iif(result = 'active', 'stopped', result)
    WHERE task IN erased;
    DELETE FROM jobs WHERE task IN erased;
    DELETE FROM bodies WHERE task IN erased;
    DELETE FROM posts WHERE task IN erased;
    DELETE FROM attachments WHERE task IN erased;
    DELETE FROM notices WHERE task IN erased;
    DELETE FROM gates WHERE task IN erased;
    DELETE FROM plans WHERE task IN erased;
    DELETE FROM wakeups WHERE task IN erased;
    DELETE FROM evidence WHERE task IN erased;
    DELETE FROM history WHERE task IN erased;
    DELETE FROM sessions WHERE task IN erased;
    DELETE FROM settings WHERE source = 'task' AND owner IN erased;
"#;

/// A task's id and the time at which it was added. The id alone may be another task's, if the user has started afresh.
type Identity = (i64, i64);

/// Erases from the backup of the database at `path` each task that has since been deleted there. It takes as long as a
/// copy of the backup if there is any, and only one thread may call it at a time.
pub fn erase_deleted_from_backup(path: &Path) -> Result<()> {
    let backup = format::backup_of(path, 1);
    if !backup.is_file() {
        return Ok(());
    }
    let deleted = tasks(path, true)?;
    let mut erased = tasks(&backup, false)?;
    erased.retain(|task| deleted.binary_search(task).is_ok());
    if erased.is_empty() {
        return Ok(());
    }
    let change = |copy: &Path| {
        fs::copy(&backup, copy)?;
        erase(copy, &erased).map_err(io::Error::other)
    };
    format::write_whole(&backup, change).map_err(|cause| Error::BackupKeepsText { backup, cause })
}

/// Lists the tasks of a database that are deleted, or those that are not, in order.
fn tasks(path: &Path, are_deleted: bool) -> Result<Vec<Identity>> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut statement =
        connection.prepare("SELECT id, created_at FROM tasks WHERE deleted = ? ORDER BY id")?;
    Ok(statement.query_map([are_deleted], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

fn erase(copy: &Path, tasks: &[Identity]) -> rusqlite::Result<()> {
    let mut connection = Connection::open(copy)?;
    // A copy that fails is thrown away, so it needs no journal.
    connection.execute_batch("PRAGMA journal_mode = off; PRAGMA foreign_keys = off")?;
    let erasing = connection.transaction()?;
    erasing.execute_batch("CREATE TEMP TABLE erased (id INTEGER PRIMARY KEY)")?;
    for (id, _) in tasks {
        erasing.execute("INSERT INTO erased VALUES (?)", [id])?;
    }
    erasing.execute_batch(ERASE)?;
    let runs: Vec<RunKey> = erasing
        .prepare("SELECT id FROM runs WHERE task IN erased")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    for run in runs {
        erasing.execute(
            "DELETE FROM events WHERE id BETWEEN ? AND ?",
            [event_id(run, 0), event_id(run, u32::MAX)],
        )?;
    }
    erasing.commit()?;
    // The unused parts of pages hold old copies of rows, and only a rewrite leaves those behind.
    connection.execute_batch("VACUUM")
}
