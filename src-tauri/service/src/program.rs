//! One of the user's own programs, such as an editor or a terminal, which goes on running without Drover.

use std::{
    ffi::OsString,
    fmt::Display,
    io::{self, Read, Seek},
    path::PathBuf,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use drover_agents::adapter::Env;
use drover_protocol::{Problem, display};

use crate::Result;

/// A program that cannot open fails within this time.
pub const START_TIME: Duration = Duration::from_secs(1);
/// How much of a failed program's error output is read.
const ERROR_BYTES: u64 = 4096;

pub struct Program {
    pub path: PathBuf,
    pub args: Vec<OsString>,
    /// Where it starts.
    pub folder: PathBuf,
    pub env: Env,
    /// What to do if it fails.
    pub advice: String,
}

impl Program {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.args).envs(&self.env).env("PWD", &self.folder).current_dir(&self.folder);
        command
    }

    /// Starts it apart from the caller's terminal, and blocks for up to `START_TIME` to see whether it fails.
    pub fn start(&self) -> Result<()> {
        self.watch_start().map_err(|error| self.did_not_start(error))?
    }

    fn watch_start(&self) -> io::Result<Result<()>> {
        // Not a pipe, which would break when the caller exits.
        let mut errors = tempfile::tempfile()?;
        let mut command = self.command();
        drover_os::process::lead_group(&mut command);
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors.try_clone()?).spawn()?;
        let started = Instant::now();
        while started.elapsed() < START_TIME {
            if let Some(status) = child.try_wait()? {
                let mut printed = Vec::new();
                errors.rewind()?;
                errors.take(ERROR_BYTES).read_to_end(&mut printed)?;
                return Ok(self.ended(status.code(), &printed));
            }
            thread::sleep(START_TIME / 20);
        }
        thread::spawn(move || child.wait());
        Ok(Ok(()))
    }

    pub fn did_not_start(&self, cause: impl Display) -> Problem {
        Problem::refused(format!("{} did not start: {cause}.", self.path.display()), &self.advice)
    }

    /// Judges its end. `code` is `None` if a signal ended it, and `errors` is what it wrote to stderr.
    pub fn ended(&self, code: Option<i32>, errors: &[u8]) -> Result<()> {
        let how = match code {
            Some(0) => return Ok(()),
            // Windows' file manager exits with 1 when all is well.
            Some(1) if self.path.ends_with("explorer.exe") => return Ok(()),
            Some(code) => format!("ended with exit code {code}"),
            None => "was ended by a signal".to_owned(),
        };
        let said = match display::excerpt(&String::from_utf8_lossy(errors), 300) {
            words if words.is_empty() => words,
            words => format!(" It said: {words}"),
        };
        Err(Problem::refused(format!("{} {how}.{said}", self.path.display()), &self.advice))
    }
}
