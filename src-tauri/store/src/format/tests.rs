use std::path::PathBuf;

use drover_protocol::Problem;
use rusqlite::config::DbConfig;
use tempfile::TempDir;

use super::*;
use crate::Db;

const FIRST_SQL: &str = "CREATE TABLE notes (text TEXT); CREATE TABLE events (entry TEXT)";
const FIRST: M = M::up(FIRST_SQL);
const SECOND: M = M::up("ALTER TABLE notes RENAME TO memos");
const THIRD: M = M::up("DELETE FROM memos");

/// A database in its first format, as a killed engine leaves it: the last write is only in its log.
fn left_by_a_crash() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("drover.db");
    drop(Db::open_with(&path, &[FIRST]).unwrap());
    write_and_crash(&path, "INSERT INTO notes VALUES ('kept')");
    (folder, path)
}

fn write_and_crash(path: &Path, sql: &str) {
    let connection = Connection::open(path).unwrap();
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    connection.execute_batch(sql).unwrap();
}

fn with_its_log(path: &Path) -> [Vec<u8>; 2] {
    ["db", "db-wal"].map(|ending| fs::read(path.with_extension(ending)).unwrap())
}

#[track_caller]
fn assert_refused_untouched(path: &Path, migrations: &[M], advice: &str) {
    let before = with_its_log(path);
    let problem = Problem::from(Db::open_with(path, migrations).err().expect("a refusal"));
    assert!(problem.message.contains(path.to_str().unwrap()) && problem.advice.contains(advice), "{problem}");
    assert!(with_its_log(path) == before, "the files have changed");
}

fn text_in(db: &Db, table: &str) -> String {
    db.connection.query_row(&format!("SELECT text FROM {table}"), [], |row| row.get(0)).unwrap()
}

fn backups(folder: &TempDir) -> Vec<String> {
    let entries = fs::read_dir(folder.path().join("backups")).into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn overwrite_first_page_of(table: &str, path: &Path) {
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
    let page: u32 = Connection::open(path).unwrap().query_row(sql, [table], |row| row.get(0)).unwrap();
    let mut bytes = fs::read(path).unwrap();
    bytes[(page as usize - 1) * 4096..][..4096].fill(0xAA);
    fs::write(path, bytes).unwrap();
}

#[test]
fn each_migration_is_preceded_by_a_backup_that_the_old_version_opens() {
    let (folder, path) = left_by_a_crash();
    drop(Db::open_with(&path, &[FIRST]).unwrap());
    assert_eq!(backups(&folder), [""; 0]);
    write_and_crash(&path, "UPDATE notes SET text = 'only in the log'");

    assert_eq!(text_in(&Db::open_with(&path, &[FIRST, SECOND]).unwrap(), "memos"), "only in the log");
    drop(Db::open_with(&path, &[FIRST, SECOND, THIRD]).unwrap());

    assert_eq!(backups(&folder), ["format-1.db", "format-2.db"]);
    for (version, table) in [(1, "notes"), (2, "memos")] {
        fs::copy(folder.path().join(format!("backups/format-{version}.db")), &path).unwrap();
        let old = Db::open_with(&path, &[FIRST, SECOND][..version]).unwrap();
        assert_eq!(text_in(&old, table), "only in the log");
    }
}

#[cfg(unix)]
#[test]
fn a_backup_is_as_private_as_its_database() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, path) = left_by_a_crash();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    drop(Db::open_with(&path, &[FIRST, SECOND]).unwrap());
    let backup = fs::metadata(folder.path().join("backups/format-1.db")).unwrap();
    assert_eq!(backup.permissions().mode() & 0o777, 0o600);
}

#[test]
fn with_no_backup_there_is_no_migration() {
    let (folder, path) = left_by_a_crash();
    fs::write(folder.path().join("backups"), "in the way").unwrap();
    assert_refused_untouched(&path, &[FIRST, SECOND], "has not been changed");
}

#[test]
fn a_migration_that_fails_takes_back_those_before_it() {
    let (_folder, path) = left_by_a_crash();
    assert!(Db::open_with(&path, &[FIRST, SECOND, M::up("DROP TABLE absent")]).is_err());
    assert_eq!(text_in(&Db::open_with(&path, &[FIRST]).unwrap(), "notes"), "kept");
}

#[test]
fn a_newer_database_is_refused_and_neither_it_nor_its_log_is_touched() {
    let (_folder, path) = left_by_a_crash();
    write_and_crash(&path, "PRAGMA user_version = 2");
    assert_refused_untouched(&path, &[FIRST], "Update Drover");
}

#[test]
fn a_reader_sees_an_older_database_upgraded_and_leaves_it_as_it_is() {
    let folder = tempfile::Builder::new().prefix("50% café?#").tempdir().unwrap();
    let path = folder.path().join("drover.db");
    drop(Db::open_with(&path, &[FIRST]).unwrap());
    write_and_crash(&path, "INSERT INTO notes VALUES ('kept'); INSERT INTO events VALUES ('said')");
    let before = with_its_log(&path);

    let db = Db::read_only_with(&path, &[FIRST, SECOND]).unwrap();
    assert_eq!(text_in(&db, "memos"), "kept");
    assert_eq!(text_in(&db, "(SELECT entry AS text FROM events)"), "said");
    assert!(db.connection.execute_batch("DELETE FROM events").is_err());
    drop(db);

    assert!(with_its_log(&path) == before, "the files have changed");
    assert_eq!(backups(&folder), [""; 0]);
}

#[test]
fn a_reader_copes_with_an_engine_that_upgrades_the_file_at_the_same_moment() {
    let (_folder, path) = left_by_a_crash();
    let file = path.clone();
    let overtaken = M::up_with_hook(FIRST_SQL, move |_| {
        drop(Db::open_with(&file, &[FIRST, SECOND]).unwrap());
        Ok(())
    });
    assert_eq!(text_in(&Db::read_only_with(&path, &[overtaken, SECOND]).unwrap(), "memos"), "kept");
}

#[test]
fn a_damaged_page_is_found_before_anything_is_written() {
    let (_folder, path) = left_by_a_crash();
    overwrite_first_page_of("events", &path);
    write_and_crash(&path, "INSERT INTO notes VALUES ('later')");
    assert_refused_untouched(&path, &[FIRST], "is damaged");
}

#[test]
fn the_check_of_a_large_file_leaves_out_only_the_transcripts() {
    for (table, is_found) in [("notes", true), ("events", false)] {
        let (_folder, path) = left_by_a_crash();
        overwrite_first_page_of(table, &path);
        assert_eq!(check_tables(&Connection::open(&path).unwrap(), false).is_err(), is_found, "{table}");
    }
}
