//! The data folder, and what lies where in it.

use std::{
    io,
    path::{Path, PathBuf},
};

pub(crate) use drover_os::files::{private_file, private_folder};
use drover_protocol::{Problem, ProblemCode};
use interprocess::local_socket::Name;

use crate::{Result, machine};

pub(crate) const VARIABLE: &str = "DROVER_HOME";
pub(crate) const RUNS: &str = "runs";

#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    pub fn find() -> Result<Self> {
        let named = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty()).map(machine::expand);
        let folder = named
            .or_else(usual_folder)
            .and_then(|folder| dunce::canonicalize(&folder).or_else(|_| std::path::absolute(folder)).ok());
        folder.map(Self).ok_or_else(|| {
            let message = "Drover has nowhere to keep its data, as this user has no home folder.";
            Problem::new(ProblemCode::Storage, message, "Set DROVER_HOME to a folder.")
        })
    }

    /// `folder` is a real path.
    pub fn at(folder: PathBuf) -> Self {
        Self(folder)
    }

    /// Says whether this is the folder that is used when no other is named.
    pub fn is_usual(&self) -> bool {
        usual_folder().is_some_and(|usual| Self(usual).real_folder() == self.real_folder())
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.join("drover.db")
    }

    /// The bytes of the database's file and its log.
    pub(crate) fn database_bytes(&self) -> u64 {
        let files = ["db", "db-wal"].map(|ending| self.database().with_extension(ending));
        files.iter().flat_map(std::fs::metadata).map(|file| file.len()).sum()
    }

    pub(crate) fn backups(&self) -> PathBuf {
        self.0.join("backups")
    }

    /// Holds an empty file for each Stop that the database has not stored yet.
    pub(crate) fn unstored_stops(&self) -> PathBuf {
        self.0.join("stops")
    }

    /// Holds a private folder for each run while it has processes.
    pub(crate) fn runs(&self) -> PathBuf {
        self.0.join(RUNS)
    }

    /// Holds what each task's sandboxes keep from turn to turn.
    pub(crate) fn sandboxes(&self) -> PathBuf {
        self.real_folder().join("sandboxes")
    }

    /// Holds the last good copy of each skill.
    pub(crate) fn skills(&self) -> PathBuf {
        self.0.join("skills")
    }

    pub(crate) fn attachments(&self) -> PathBuf {
        self.real_folder().join("attachments")
    }

    pub(crate) fn takeovers(&self) -> PathBuf {
        self.0.join("takeovers")
    }

    pub(crate) fn scratch(&self) -> PathBuf {
        self.real_folder().join("scratch")
    }

    pub(crate) fn worktrees(&self) -> PathBuf {
        self.real_folder().join("worktrees")
    }

    /// What Drover remembers of each worktree.
    pub(crate) fn worktree_records(&self) -> PathBuf {
        drover_workspace::records_beside(&self.worktrees())
    }

    pub(crate) fn real_folder(&self) -> PathBuf {
        dunce::canonicalize(&self.0).unwrap_or_else(|_| self.0.clone())
    }

    /// The same for every spelling of this folder, and different for every other.
    pub fn id(&self) -> String {
        let path = self.real_folder();
        uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_URL, path.as_os_str().as_encoded_bytes())
            .simple()
            .to_string()
    }

    pub(crate) fn create(&self) -> Result<()> {
        private_folder(&self.logs()).map_err(|error| self.unusable(error))
    }

    pub(crate) fn unusable(&self, error: io::Error) -> Problem {
        Problem::new(
            ProblemCode::Storage,
            format!("The data folder {} cannot be used: {error}.", self.0.display()),
            "Make sure that it is a folder you can write to, or set DROVER_HOME to another.",
        )
    }

    #[cfg(unix)]
    pub(crate) fn socket(&self) -> io::Result<Name<'static>> {
        use interprocess::local_socket::{GenericFilePath, ToFsName};

        self.socket_file()?.to_fs_name::<GenericFilePath>()
    }

    /// A socket's path must be short, so a deep data folder has its socket in a private folder under /tmp.
    #[cfg(unix)]
    pub(crate) fn socket_file(&self) -> io::Result<PathBuf> {
        let path = self.real_folder().join("drover.sock");
        if path.as_os_str().len() > 100 {
            return Ok(drover_os::files::short_private_folder()?.join(self.id()));
        }
        Ok(path)
    }

    #[cfg(windows)]
    pub(crate) fn socket(&self) -> io::Result<Name<'static>> {
        use interprocess::local_socket::{GenericNamespaced, ToNsName};

        format!("drover-{}", self.id()).to_ns_name::<GenericNamespaced>()
    }
}

fn usual_folder() -> Option<PathBuf> {
    Some(directories::BaseDirs::new()?.data_local_dir().join("drover"))
}
