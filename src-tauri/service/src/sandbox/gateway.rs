//! A run's gateway, from the outside: its files, its passes and its socket.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use drover_sandbox::{
    Plan,
    gateway::{OUTSIDE, PASSES, PLAN, SHELLS, SHELLS_FOLDER, SOCKET, pass_name},
};
use interprocess::local_socket::{GenericFilePath, ListenerOptions, ToFsName, tokio::Listener};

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
    /// Needs a runtime around it.
    pub fn open(stage: &Path, plan: &Plan) -> io::Result<(Self, Listener)> {
        let folder = folder_in(stage);
        let shells = folder.join(SHELLS_FOLDER);
        fs::create_dir_all(&shells)?;
        fs::create_dir(folder.join(PASSES))?;
        fs::write(folder.join(PLAN), serde_json::to_vec(plan)?)?;
        for link in SHELLS.iter().map(|shell| shells.join(shell)).chain([folder.join(OUTSIDE)]) {
            super::shared_temp::link(&machine::program("drover"), &link)?;
        }
        let listener = listen(&folder)?;
        Ok((Self { folder, passes: Mutex::default() }, listener))
    }

    pub fn give(&self, pass: Pass) -> io::Result<()> {
        let mut passes = self.passes.lock().unwrap_or_else(PoisonError::into_inner);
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

    fn file(&self, command: &str) -> PathBuf {
        self.folder.join(PASSES).join(pass_name(command))
    }
}

/// A socket's path must be short, so it is made through the folder's descriptor.
fn listen(folder: &Path) -> io::Result<Listener> {
    #[cfg(target_os = "linux")]
    let opened = fs::File::open(folder)?;
    #[cfg(target_os = "linux")]
    let folder = PathBuf::from(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&opened)));
    ListenerOptions::new()
        .name(folder.join(SOCKET).to_fs_name::<GenericFilePath>()?)
        .reclaim_name(false)
        .create_tokio()
}
