//! Starts a program behind `drover held`, and tries again if its sandbox could not be set up.
//!
//! A plan names the user's files as they were a moment ago. If one is removed or replaced before it is mounted, as git
//! does with its own all the time, bubblewrap gives up. The program has not started by then, so a new plan is safe to try.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use drover_agents::keeper::held;
use drover_protocol::display::excerpt;

use super::supervised_process::SupervisedProcess;
use crate::{Result, machine, sandbox};

const TRIES_MAX: usize = 5;
const COMPLAINT_CHARS: usize = 500;

/// Returns the command line that holds this one until `Order::Release`.
pub fn around(program: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> (PathBuf, Vec<OsString>) {
    let mut words: Vec<OsString> = vec![held::SUBCOMMAND.into(), program.into()];
    words.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
    (machine::program("drover"), words)
}

/// Waits until the hold is reached, or the process has ended short of it.
pub async fn is_reached(process: &mut SupervisedProcess) -> bool {
    while let Some(line) = process.stdout.next().await {
        if line.text.ends_with(held::SIGN) {
            return true;
        }
    }
    false
}

/// Counts one program's sandboxes that have ended short of the hold.
#[derive(Default)]
pub struct FailedSandboxes(usize);

impl FailedSandboxes {
    /// Counts one more. Returns what it has said as an error, if there is to be no further try.
    pub async fn count(&mut self, process: &mut SupervisedProcess) -> Result<()> {
        let mut complaint = "it ended without saying why".to_owned();
        while let Some(line) = process.stderr.next().await {
            complaint = excerpt(&line.text, COMPLAINT_CHARS);
        }
        tracing::info!("a sandbox could not be set up: {complaint}");
        self.0 += 1;
        if self.0 < TRIES_MAX { Ok(()) } else { Err(sandbox::unusable(complaint)) }
    }
}
