//! What happens before a database is written to: its version and its pages are checked, and it is backed up if
//! it has to be migrated.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use crate::{Error, Result};

pub const MIGRATIONS: &[M] =
    &[M::up(include_str!("../migrations/1.sql")), M::up(include_str!("../migrations/2.sql"))];

/// In a larger file the transcripts and the search index are left out of the check, which would hold up every start.
const CHECKED_WHOLE_BYTES: i64 = 64 << 20;

/// How many of the migrations it has had.
pub fn version(connection: &Connection, migrations: &[M]) -> Result<usize> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version as usize > migrations.len() { Err(Error::TooNew(version)) } else { Ok(version as usize) }
}

/// Writing to a damaged file spreads the damage.
pub fn check(connection: &Connection) -> Result<()> {
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    let bytes: i64 = connection.query_row(size, [], |row| row.get(0))?;
    check_tables(connection, bytes <= CHECKED_WHOLE_BYTES)
}

fn check_tables(connection: &Connection, with_transcripts: bool) -> Result<()> {
    let findings = match with_transcripts {
        true => "SELECT quick_check FROM pragma_quick_check",
        false => {
            "SELECT quick_check FROM sqlite_schema, pragma_quick_check(name)
             WHERE type = 'table' AND name != 'events' AND name NOT GLOB '*_words*'"
        }
    };
    for finding in connection.prepare(findings)?.query_map([], |row| row.get::<_, String>(0))? {
        let finding = finding?;
        if let Some(fault) = finding.lines().find(|line| *line != "ok" && !line.starts_with("***")) {
            return Err(Error::Damaged(fault.to_owned()));
        }
    }
    Ok(())
}

/// Either every migration that is due is applied, or none.
pub fn migrate(connection: &mut Connection, migrations: &[M]) -> Result<()> {
    Ok(Migrations::from_slice(migrations).to_latest(connection)?)
}

pub fn backup_of(path: &Path, version: usize) -> PathBuf {
    path.with_file_name("backups").join(format!("format-{version}.db"))
}

/// Copies the database at `path` to `backups/format-VERSION.db` beside it.
pub fn back_up(connection: &Connection, path: &Path, version: usize) -> Result<()> {
    let backup = backup_of(path, version);
    let copy = |partial: &Path| {
        // It holds the same secrets.
        fs::File::create(partial)?.set_permissions(fs::metadata(path)?.permissions())?;
        connection.execute("VACUUM INTO ?", [partial.to_string_lossy()]).map(drop).map_err(io::Error::other)
    };
    write_whole(&backup, copy).map_err(|cause| Error::NoBackup { backup, cause })
}

/// Has `write` make a file, which then becomes `backup`. That name never holds half a copy.
pub fn write_whole(backup: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let (folder, partial) = (backup.parent().unwrap_or(backup), backup.with_file_name("partial"));
    let replace = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        write(&partial)?;
        fs::File::options().write(true).open(&partial)?.sync_all()?;
        fs::rename(&partial, backup)?;
        #[cfg(unix)]
        fs::File::open(folder)?.sync_all()?;
        Ok(())
    };
    replace().inspect_err(|_| drop(fs::remove_file(&partial)))
}

#[cfg(test)]
mod tests;
