//! Lets a CLI make an edit that the user has approved, outside its folder.

use std::{io, path::PathBuf, sync::Arc};

use drover_sandbox::{CAN_MOUNT, Sandbox, opening};
use tokio::{io::AsyncReadExt, process::Child};

use super::helper::{self, MOUNT_TIME};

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
        let mut helper = helper::command(opening::SUBCOMMAND, keeper)?.args(paths).spawn()?;
        let said = helper.stdout.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        if tokio::time::timeout(MOUNT_TIME, said.read_u8()).await?.is_err() {
            return Err(helper::complaint(&helper.wait_with_output().await?));
        }
        Ok(Some(Self { helper, files }))
    }

    pub async fn close(mut self, sandbox: &Arc<Sandbox>) -> io::Result<()> {
        // Waiting closes its input, which is its sign.
        tokio::time::timeout(MOUNT_TIME, self.helper.wait()).await??;
        self.files.iter().try_for_each(|file| sandbox.keep(file))
    }
}
