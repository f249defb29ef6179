use std::path::PathBuf;

use drover_protocol::{Problem, ProblemCode};
use rusqlite::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

const DAMAGED: &str = "The file drover.db in the data folder is damaged, and has been kept. Quit Drover and move \
    it away, with drover.db-wal if that is there. Then put a backup in its place, or start afresh.";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Migration(#[from] rusqlite_migration::Error),
    #[error("its format is version {0}, which a newer Drover wrote")]
    TooNew(u32),
    #[error("a check of it failed ({0})")]
    Damaged(String),
    #[error("it needs upgrading, and the backup {} could not be made first: {cause}", backup.display())]
    NoBackup { backup: PathBuf, cause: std::io::Error },
    #[error("deleted tasks could not be taken out of the backup {}: {cause}", backup.display())]
    BackupKeepsText { backup: PathBuf, cause: std::io::Error },
    #[error("{cause}")]
    Opening { path: PathBuf, cause: Box<Error> },
}

impl Error {
    fn advice(&self) -> &'static str {
        let code = if let Self::Sqlite(cause) = self { cause.sqlite_error_code() } else { None };
        match (self, code) {
            (Self::Opening { cause, .. }, _) => cause.advice(),
            (Self::TooNew(_), _) => "Update Drover. The database has not been changed.",
            (Self::NoBackup { .. }, _) => {
                "Make sure that there is room for a copy there. The database has not been changed."
            }
            (Self::Damaged(_), _) | (_, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) => {
                DAMAGED
            }
            (_, Some(ErrorCode::DiskFull)) => {
                "Free some space on the disk. What was stored before is intact."
            }
            _ => "Check that the data folder can be written to and that its disk has room.",
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let which = if let Error::Opening { path, .. } = &error {
            format!(" {}", path.display())
        } else {
            String::new()
        };
        Self::new(
            ProblemCode::Storage,
            format!("The database{which} cannot be used: {error}."),
            error.advice(),
        )
    }
}
