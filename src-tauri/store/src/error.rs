use drover_protocol::{Problem, ProblemCode};
use rusqlite::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Migration(#[from] rusqlite_migration::Error),
    #[error("its format is version {0}, which a newer Drover wrote")]
    TooNew(u32),
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let code = match &error {
            Error::Sqlite(cause) => cause.sqlite_error_code(),
            _ => None,
        };
        let advice = match (&error, code) {
            (Error::TooNew(_), _) => "Update Drover. The database has not been changed.",
            (_, Some(ErrorCode::DiskFull)) => {
                "Free some space on the disk. What was stored before is intact."
            }
            (_, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) => {
                "The file drover.db in the data folder is damaged, and has been left as it is. Restore it from a \
                 backup, or move it away to start afresh."
            }
            _ => "Check that the data folder can be written to and that its disk has room.",
        };
        Self::new(ProblemCode::Storage, format!("The database cannot be used: {error}."), advice)
    }
}
