//! What the engine needs of the machine that it runs on.

use std::path::{Path, PathBuf};

use drover_protocol::{Millis, Problem, Time, session::Action};

use crate::{Space, UserRules, Verdict};

#[derive(Debug, Clone, Copy)]
pub struct Now {
    pub wall: Time,
    /// Time awake since the engine was opened. It never jumps and never counts sleep.
    pub steady: Millis,
}

/// What a step asks of the machine in the middle of its transaction. None of it reads the disk.
pub trait Host {
    /// Makes a random UUID.
    fn new_id(&self) -> String;
    /// Makes a path as typed absolute, where it starts with `~`.
    fn expand(&self, typed: &str) -> PathBuf;
    /// Says why, if the user's login shell did not say where their programs are.
    fn login_shell_problem(&self) -> Option<Problem> {
        None
    }
    /// Returns where `drover` is.
    fn own_program(&self) -> PathBuf;
    /// Finds a port on loopback that nothing listens on.
    fn free_port(&self) -> u16;
}

/// The machine with its disk. The engine calls these only while no transaction is open.
pub trait World: Host {
    /// Returns the folder's path with every link resolved. Fails if it is no folder that can be read.
    fn real_folder(&self, path: &Path) -> std::io::Result<PathBuf>;
    fn data_folder(&self) -> PathBuf;
    /// Returns where the folders of tasks without a project go, as a real path.
    fn scratch_root(&self) -> PathBuf;
    /// Returns where worktrees go, as a real path.
    fn worktree_root(&self) -> PathBuf;
    /// Says whether the folder, or one around it, has a `.git`.
    fn in_repository(&self, folder: &Path) -> bool;
    /// Returns the top of the checkout that `folder` is in, without starting anything.
    fn checkout_of(&self, folder: &Path) -> Option<PathBuf>;
    /// Says whether a worktree of the repository at `folder` could start from `base`.
    fn has_base(&self, folder: &Path, base: &str) -> bool;
    fn make_folder(&self, path: &Path) -> std::io::Result<()>;
    /// Measures the disk that a folder is on, or would be made on.
    fn space(&self, folder: &Path) -> Option<Space>;
    /// Starts an empty sandbox, which takes a moment. Fails with the cause and the cure.
    fn probe_sandbox(&self) -> Result<(), Problem>;
    /// Lists the files in a project that can give agent CLIs hooks or MCP servers.
    fn repo_config(&self, folder: &Path) -> Vec<String>;
    /// Finds an executable without starting anything.
    fn locate(&self, program: &str) -> Option<PathBuf>;
    /// Returns the gate policy's verdict, for the rare command that has to be refused on the spot.
    fn judge(&self, action: &Action, folder: &Path, rules: &UserRules) -> Verdict;
}
