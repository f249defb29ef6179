//! Lets a CLI make an edit that the user has approved, outside its folder.

use std::{io, path::PathBuf, process::Stdio, sync::Arc, time::Duration};

use drover_sandbox::{CAN_MOUNT, Sandbox, opening};
use tokio::{
    io::AsyncReadExt,
    process::{Child, Command},
};

use crate::machine;

/// A mount takes a millisecond, unless its disk does not answer.
const OPENING_TIME: Duration = Duration::from_secs(5);

/// The files of one edit, which are writable until it is closed.
pub struct ApprovedEdit {
    helper: Child,
    files: Vec<PathBuf>,
}

impl ApprovedEdit {
    /// `keeper` is the id of the process that has started the sandbox. Returns `None` if nothing had to be opened.
    pub async fn open(sandbox: &Sandbox, keeper: u32, files: Vec<PathBuf>) -> io::Result<Option<Self>> {
        let paths = opening::paths_to_open(&sandbox.plan, &files);
        if paths.is_empty() {
            return Ok(None);
        }
        if !CAN_MOUNT {
            return Err(io::Error::other(
                "it cannot be changed while it runs, so this edit has to be made by a command",
            ));
        }
        let inside = drover_agents::processes::first_in_sandbox(keeper).ok_or(io::ErrorKind::NotFound)?;
        let mut helper = Command::new(machine::program("drover"));
        helper.arg(opening::SUBCOMMAND).arg(inside.to_string()).args(paths).env_clear().kill_on_drop(true);
        let mut helper =
            helper.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let said = helper.stdout.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        if tokio::time::timeout(OPENING_TIME, said.read_u8()).await?.is_err() {
            let printed = helper.wait_with_output().await?.stderr;
            return Err(io::Error::other(String::from_utf8_lossy(&printed).trim().to_owned()));
        }
        Ok(Some(Self { helper, files }))
    }

    pub async fn close(mut self, sandbox: &Arc<Sandbox>) -> io::Result<()> {
        // Waiting closes its input, which is its sign.
        tokio::time::timeout(OPENING_TIME, self.helper.wait()).await??;
        self.files.iter().try_for_each(|file| sandbox.keep(file))
    }
}
