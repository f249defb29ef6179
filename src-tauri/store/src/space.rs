//! Gives the space of deleted rows back to the disk. Call these between transactions.

use std::time::Duration;

use crate::{Db, Result};

/// This many unused pages, 1 MiB, may stay in the file, as new rows soon fill them.
const SPARE_PAGES: u32 = 256;
/// One call of `shrink` frees this many pages, which keeps it short.
const SHRINK_PAGES: u32 = 1024;
/// SQLite keeps the log near 4 MiB, unless one transaction or a long read makes it grow. It never shortens it.
const LOG_BYTES_MAX: u64 = 8 << 20;
/// rusqlite's default.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

impl Db {
    /// Rewrites a file that lacks the page maps which `shrink` needs. That takes as long as a few copies of it.
    /// If it fails or is cut off, the file is as it was.
    pub fn make_shrinkable(&self) -> Result<()> {
        if self.is_shrinkable()? {
            return Ok(());
        }
        // The copy is as large as the database.
        self.keep_temporary_pages_in("file")?;
        let rewritten = self.connection.execute_batch("PRAGMA auto_vacuum = incremental; VACUUM");
        self.keep_temporary_pages_in("memory")?;
        // The log now holds a whole copy, or as much of one as there was room for.
        self.empty_log()?;
        Ok(rewritten?)
    }

    /// Frees some unused pages, and says whether there are more. With few to free, it writes nothing.
    pub fn shrink(&self) -> Result<bool> {
        let has_unused_pages = self.is_shrinkable()? && self.pragma("freelist_count")? > SPARE_PAGES;
        if has_unused_pages {
            // Each row of this statement frees one page.
            self.connection.pragma(None, "incremental_vacuum", SHRINK_PAGES, |_| Ok(()))?;
        }
        let used_bytes = u64::from(self.pragma("page_count")?) * u64::from(self.pragma("page_size")?);
        if has_unused_pages || self.file_bytes("") > used_bytes || self.file_bytes("-wal") > LOG_BYTES_MAX {
            self.empty_log()?;
        }
        Ok(has_unused_pages && self.pragma("freelist_count")? > SPARE_PAGES)
    }

    fn is_shrinkable(&self) -> Result<bool> {
        Ok(self.pragma("auto_vacuum")? != 0)
    }

    fn pragma(&self, name: &str) -> Result<u32> {
        Ok(self.connection.pragma_query_value(None, name, |row| row.get(0))?)
    }

    fn file_bytes(&self, ending: &str) -> u64 {
        let file = self.connection.path().and_then(|path| std::fs::metadata(format!("{path}{ending}")).ok());
        file.map_or(0, |file| file.len())
    }

    /// Moves the log into the file, and cuts both to size. It does not wait for a reader that is in the way, so a
    /// later `shrink` does the rest.
    fn empty_log(&self) -> Result<()> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let emptied = self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        self.connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(emptied?)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use rusqlite::Connection;

    use super::*;

    const MIB: u64 = 1 << 20;
    /// 24 events of 1 MiB.
    const FILL: &str =
        "WITH RECURSIVE numbers(id) AS (VALUES (1) UNION SELECT id + 1 FROM numbers WHERE id < 24)
        INSERT INTO events SELECT id, 0, hex(zeroblob(1 << 19)) FROM numbers";

    fn bytes(db: &Db) -> u64 {
        db.file_bytes("") + db.file_bytes("-wal")
    }

    fn filled(path: &Path) -> Db {
        let db = Db::open(path).unwrap();
        db.connection.execute_batch(FILL).unwrap();
        db
    }

    /// Deletes all events but the last, and returns how many calls of `shrink` that then took.
    fn delete_and_shrink(db: &Db) -> usize {
        db.connection.execute_batch("DELETE FROM events WHERE id < 24").unwrap();
        assert!(bytes(db) > 24 * MIB);
        (1..100).find(|_| !db.shrink().unwrap()).unwrap()
    }

    #[test]
    fn space_comes_back_a_little_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let db = filled(&folder.path().join("db"));
        assert!(delete_and_shrink(&db) > 4);
        assert!(bytes(&db) < 3 * MIB, "{}", bytes(&db));
    }

    #[test]
    fn a_file_of_format_1_shrinks_once_it_has_been_rewritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("db");
        let schema = include_str!("../migrations/1.sql");
        let old = format!("PRAGMA journal_mode = wal; {schema}; PRAGMA user_version = 1; {FILL}");
        Connection::open(&path).unwrap().execute_batch(&old).unwrap();
        let db = Db::open(&path).unwrap();
        assert!(!db.is_shrinkable().unwrap());

        db.make_shrinkable().unwrap();

        assert!(bytes(&db) < 26 * MIB, "{}", bytes(&db));
        delete_and_shrink(&db);
        assert!(bytes(&db) < 3 * MIB, "{}", bytes(&db));
        assert_eq!(db.value::<i64>("SELECT sum(length(entry)) FROM events", ()).unwrap(), MIB as i64);
    }

    #[test]
    fn a_reader_is_not_waited_for_and_only_delays_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("db");
        let db = filled(&path);
        let reader = Connection::open(&path).unwrap();
        reader.execute_batch("BEGIN; SELECT count(*) FROM events").unwrap();
        delete_and_shrink(&db);
        assert!(bytes(&db) > 24 * MIB);

        reader.execute_batch("COMMIT").unwrap();
        assert!(!db.shrink().unwrap());
        assert!(bytes(&db) < 3 * MIB, "{}", bytes(&db));
    }
}
