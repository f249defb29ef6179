//! A run's gateway, from the outside: its files, its passes and its pipes.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use drover_os::named_pipe::{self, Receiver, Sender};
use drover_sandbox::{
    Plan,
    gateway::{CALLS, OUTSIDE, PASSES, PLAN, REPLIES, REPLY, SHELLS, SHELLS_FOLDER, pass_name},
};

use crate::machine;

/// A command that may run outside, once.
pub struct Pass {
    /// The tool call that it was given for.
    pub call: String,
    pub command: String,
    pub folder: PathBuf,
}

pub struct Gateway {
    folder: PathBuf,
    passes: Mutex<Vec<Pass>>,
}

pub fn folder_in(stage: &Path) -> PathBuf {
    stage.join("gateway")
}

impl Gateway {
    /// Also returns the pipe on which calls arrive. Needs a runtime around it.
    pub fn open(stage: &Path, plan: &Plan) -> io::Result<(Self, Receiver)> {
        let folder = folder_in(stage);
        let shells = folder.join(SHELLS_FOLDER);
        fs::create_dir_all(&shells)?;
        fs::create_dir(folder.join(PASSES))?;
        fs::write(folder.join(PLAN), serde_json::to_vec(plan)?)?;
        for link in SHELLS.iter().map(|shell| shells.join(shell)).chain([folder.join(OUTSIDE)]) {
            drover_os::files::link(&machine::program("drover"), &link)?;
        }
        named_pipe::make(&folder.join(CALLS))?;
        let calls = named_pipe::receiver(&folder.join(CALLS))?;
        Ok((Self { folder, passes: Mutex::default() }, calls))
    }

    pub fn give(&self, pass: Pass) -> io::Result<()> {
        let mut passes = self.passes.lock().unwrap_or_else(PoisonError::into_inner);
        let replies = self.folder.join(REPLIES).join(pass_name(&pass.command));
        if !replies.exists() {
            fs::create_dir_all(&replies)?;
            named_pipe::make(&replies.join(REPLY))?;
        }
        fs::write(self.file(&pass.command), &pass.command)?;
        passes.push(pass);
        Ok(())
    }

    /// Uses up the oldest pass that fits.
    pub fn take(&self, fits: impl Fn(&Pass) -> bool) -> Option<Pass> {
        let mut passes = self.passes.lock().unwrap_or_else(PoisonError::into_inner);
        let place = passes.iter().position(fits)?;
        let pass = passes.remove(place);
        let file = self.file(&pass.command);
        if passes.iter().all(|other| self.file(&other.command) != file) {
            // A file that stays only makes the same command fail, as it has no pass.
            let _ = fs::remove_file(file);
        }
        Some(pass)
    }

    /// Opens the pipe on which the caller of this pass waits. Its name comes from inside the sandbox.
    pub async fn reply_to(&self, pass: &str) -> io::Result<Sender> {
        if !pass.chars().all(|c| c.is_ascii_hexdigit()) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        named_pipe::sender(&self.folder.join(REPLIES).join(pass).join(REPLY)).await
    }

    fn file(&self, command: &str) -> PathBuf {
        self.folder.join(PASSES).join(pass_name(command))
    }
}
