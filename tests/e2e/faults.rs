//! Real faults on real processes and files. docs/reliability.md says what is promised.

mod crashes;
pub mod database;
mod disk;
mod load;

use std::path::Path;

use rusqlite::Connection;

#[track_caller]
fn assert_sound(database: &Path) {
    let database = Connection::open(database).unwrap();
    assert_eq!(column(&database, "PRAGMA integrity_check"), ["ok"]);
    assert_eq!(column(&database, "PRAGMA foreign_key_check"), [""; 0]);
}

#[track_caller]
fn column(database: &Connection, sql: &str) -> Vec<String> {
    database.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}
