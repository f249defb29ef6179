//! Connections and transactions.

use std::{cell::Cell, path::Path};

use drover_protocol::Millis;
use rusqlite::{Connection, OpenFlags, config::DbConfig};
use rusqlite_migration::M;

use crate::{
    Error, Result,
    format::{self, MIGRATIONS},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// On the disk before the commit returns.
    PowerCut,
    /// Survives the process's death. It reaches the disk with the next `PowerCut` commit at the latest.
    Crash,
}

pub struct Db {
    pub(crate) connection: Connection,
    durability: Cell<Option<Durability>>,
}

impl Db {
    /// The one connection that writes. Only the holder of the data folder's lock may open it.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_with(path, MIGRATIONS)
    }

    pub(crate) fn open_with(path: &Path, migrations: &[M]) -> Result<Self> {
        opening(path, || {
            let connection = Connection::open(path)?;
            // Closing would otherwise move the log into a file that has been refused.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            let version = format::version(&connection, migrations)?;
            format::check(&connection)?;
            if (1..migrations.len()).contains(&version) {
                format::back_up(&connection, path, version)?;
            }
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
            if version == 0 {
                // It lets the file shrink, and can be set only before anything is written.
                connection.pragma_update(None, "auto_vacuum", "incremental")?;
            }
            connection.pragma_update(None, "journal_mode", "wal")?;
            // Deleted text must not linger in the file's free pages.
            connection.pragma_update(None, "secure_delete", true)?;
            let db = Self::migrated(connection, migrations)?;
            db.keep_temporary_pages_in("memory")?;
            Ok(db)
        })
    }

    /// `place` is `memory` or `file`. A step's savepoints hold a few dozen pages, for which SQLite would make a file each time.
    pub(crate) fn keep_temporary_pages_in(&self, place: &str) -> Result<()> {
        Ok(self.connection.pragma_update(None, "temp_store", place)?)
    }

    pub fn in_memory() -> Result<Self> {
        Self::migrated(Connection::open_in_memory()?, MIGRATIONS)
    }

    /// Never changes the file. One that does not exist yet reads as empty, and one in an older format reads
    /// as it will once an engine has upgraded it.
    pub fn read_only(path: &Path) -> Result<Self> {
        Self::read_only_with(path, MIGRATIONS)
    }

    pub(crate) fn read_only_with(path: &Path, migrations: &[M]) -> Result<Self> {
        if !path.exists() {
            return Self::in_memory();
        }
        opening(path, || {
            let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            match format::version(&connection, migrations)? {
                0 => Self::in_memory(),
                version if version < migrations.len() => {
                    match Self::upgraded_in_memory(path, migrations, version)? {
                        Some(db) => Ok(db),
                        None => Self::read_only_with(path, migrations),
                    }
                }
                _ => Ok(Self::new(connection)),
            }
        })
    }

    /// Migrates a copy in memory. Transcripts can take gigabytes, so they are left out of the copy and read from
    /// the file. A migration that changes the `events` table must change this too.
    ///
    /// An engine may upgrade the file at any moment. Returns `None` if it no longer has the `version` that was seen.
    fn upgraded_in_memory(path: &Path, migrations: &[M], version: usize) -> Result<Option<Self>> {
        let mut connection = Connection::open_in_memory()?;
        connection.execute("ATTACH ? AS file", [read_only_uri(path)])?;
        format::migrate(&mut connection, &migrations[..version])?;
        let copied = copy_all_but_transcripts(&mut connection);
        let version_now: u32 =
            connection.pragma_query_value(Some("file"), "user_version", |row| row.get(0))?;
        if version_now as usize != version {
            return Ok(None);
        }
        copied?;
        let db = Self::migrated(connection, migrations)?;
        // SQLite looks in the attached file for a table that the copy lacks.
        db.connection.execute_batch("DROP TABLE main.events")?;
        Ok(Some(db))
    }

    fn migrated(mut connection: Connection, migrations: &[M]) -> Result<Self> {
        format::migrate(&mut connection, migrations)?;
        connection.pragma_update(None, "foreign_keys", true)?;
        Ok(Self::new(connection))
    }

    fn new(connection: Connection) -> Self {
        connection.set_prepared_statement_cache_capacity(512);
        // Or SQLite compiles a statement anew whenever a parameter, such as a LIMIT, might change its plan.
        let _ = connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true);
        Self { connection, durability: Cell::new(None) }
    }

    /// Commits what `work` wrote if it succeeds, and none of it otherwise.
    pub fn write<T, E: From<Error>>(
        &self,
        durability: Durability,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        if self.durability.get() != Some(durability) {
            let level = if durability == Durability::PowerCut { "full" } else { "normal" };
            self.connection.pragma_update(None, "synchronous", level).map_err(Error::from)?;
            self.durability.set(Some(durability));
        }
        self.enclose(["BEGIN IMMEDIATE", "COMMIT", "ROLLBACK"], work)
    }

    /// Lets `work` read one state of the database, however many statements it takes.
    pub fn snapshot<T, E: From<Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        self.enclose(["BEGIN", "COMMIT", "ROLLBACK"], work)
    }

    /// Inside `write`: takes back what `work` wrote if it fails, and leaves the rest.
    pub fn attempt<T, E: From<Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        self.enclose(["SAVEPOINT attempt", "RELEASE attempt", "ROLLBACK TO attempt; RELEASE attempt"], work)
    }

    /// SQLite abandons the whole transaction on some errors, such as a full disk.
    pub fn in_transaction(&self) -> bool {
        !self.connection.is_autocommit()
    }

    fn enclose<T, E: From<Error>>(
        &self,
        sql: [&str; 3],
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let [begin, commit, rollback] = sql;
        self.execute(begin, ())?;
        let result = work().and_then(|value| Ok(self.execute(commit, ()).map(|_| value)?));
        if result.is_err() && self.in_transaction() {
            self.connection.execute_batch(rollback).map_err(Error::from)?;
        }
        result
    }

    /// Moves the log into the file, so that the file alone holds everything. Closing does that only if no
    /// reader is open.
    pub fn close(self) -> Result<()> {
        Ok(self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }

    /// The last stored reading of the awake clock.
    pub fn awake(&self) -> Result<Millis> {
        self.value("SELECT awake FROM clock", ())
    }

    pub fn set_awake(&self, awake: Millis) -> Result<()> {
        self.execute("UPDATE clock SET awake = ?", [awake]).map(drop)
    }
}

fn opening(path: &Path, open: impl FnOnce() -> Result<Db>) -> Result<Db> {
    open().map_err(|cause| Error::Opening { path: path.into(), cause: Box::new(cause) })
}

/// Only a URI can attach a file for reading alone.
fn read_only_uri(path: &Path) -> String {
    let escaped = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}"));
    format!("file:{}?mode=ro", String::from_iter(escaped))
}

/// Fills the tables in memory from those of the attached file, which has the same format.
fn copy_all_but_transcripts(connection: &mut Connection) -> Result<()> {
    // This leaves out generated columns, which cannot be written to.
    const TABLES: &str = "SELECT tables.name, group_concat(format('\"%w\"', columns.name))
        FROM main.sqlite_schema AS tables, pragma_table_info(tables.name, 'main') AS columns
        WHERE tables.type = 'table' AND tables.name NOT IN ('events', 'sqlite_sequence') GROUP BY tables.name";
    // The tables refer to each other, and are filled in no particular order.
    connection.pragma_update(None, "foreign_keys", false)?;
    let copying = connection.transaction()?;
    let tables: Vec<(String, String)> =
        copying.prepare(TABLES)?.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    for (table, columns) in tables {
        copying.execute_batch(&format!(
            "DELETE FROM main.{table}; INSERT INTO main.{table} ({columns}) SELECT {columns} FROM file.{table}"
        ))?;
    }
    copying.commit()?;
    Ok(connection.pragma_update(None, "foreign_keys", true)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_upgraded_after_its_version_was_read_is_not_copied() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("drover.db");
        drop(Db::open_with(&path, &MIGRATIONS[..1]).unwrap());
        assert!(Db::upgraded_in_memory(&path, MIGRATIONS, 1).unwrap().is_some());

        let _engine = Db::open(&path).unwrap();
        assert!(Db::upgraded_in_memory(&path, MIGRATIONS, 1).unwrap().is_none());
    }

    #[test]
    fn a_failed_attempt_takes_back_only_its_own_writes() {
        let db = Db::in_memory().unwrap();
        db.write(Durability::Crash, || {
            db.set_awake(1)?;
            assert!(db.attempt(|| db.set_awake(2).and(Err::<(), _>(Error::TooNew(0)))).is_err());
            Ok::<_, Error>(())
        })
        .unwrap();
        assert_eq!(db.awake().unwrap(), 1);
    }
}
