//! One git command: its arguments, how it is waited for or ended, and what is made of its output.

use std::{
    ffi::OsStr,
    io::{Read, Seek, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    sync::mpsc,
    thread,
    time::Instant,
};

use bstr::ByteSlice;
use drover_protocol::{
    Problem, ProblemCode,
    display::{self, excerpt},
};

use super::{DROVER_EMAIL, Git, records, text};
use crate::{Result, stop::POLL_INTERVAL};

pub(crate) struct Call {
    command: Command,
    words: &'static str,
    folder: PathBuf,
    git: Git,
    input: Vec<u8>,
    settings: usize,
    runs_hooks: bool,
    output_max: u64,
}

impl Git {
    /// `words` is split at spaces. Anything that comes from outside goes through [`Call::arg`].
    pub(crate) fn call(&self, folder: &Path, words: &'static str) -> Call {
        let mut command = Command::new(&self.program);
        command.current_dir(folder).env_clear().envs(&*self.env).args(words.split(' '));
        // So that it can be ended together with its hooks and filters.
        drover_os::process::lead_group(&mut command);
        drover_os::process::hide_console(&mut command);
        let mut call = Call {
            command,
            words,
            folder: folder.into(),
            git: self.clone(),
            input: Vec::new(),
            settings: 0,
            runs_hooks: false,
            output_max: u64::MAX,
        };
        if let Some(scratch) = &self.scratch {
            call = call.env("GIT_OBJECT_DIRECTORY", scratch.join("objects"));
            call = call.config("lfs.storage", scratch.join("lfs")).config("core.fsync", "none");
        }
        if self.is_finishing { call.without_fsmonitor() } else { call }
    }
}

impl Call {
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Overrides a setting for this call.
    pub fn config(mut self, key: &str, value: impl AsRef<OsStr>) -> Self {
        let number = self.settings;
        self.settings += 1;
        self.env(&format!("GIT_CONFIG_KEY_{number}"), key)
            .env(&format!("GIT_CONFIG_VALUE_{number}"), value)
            .env("GIT_CONFIG_COUNT", (number + 1).to_string())
    }

    pub fn without_hooks(self) -> Self {
        self.config("core.hooksPath", "/dev/null")
    }

    /// Gives it an identity that needs no setting, and that marks a commit as Drover's own.
    pub fn by_drover(self) -> Self {
        let call = self.env("GIT_AUTHOR_NAME", "Drover").env("GIT_AUTHOR_EMAIL", DROVER_EMAIL);
        call.env("GIT_COMMITTER_NAME", "Drover").env("GIT_COMMITTER_EMAIL", DROVER_EMAIL)
    }

    /// Keeps the repository's settings from starting a program that watches its files.
    pub fn without_fsmonitor(self) -> Self {
        self.config("core.fsmonitor", "false")
    }

    /// Collects messages in a file, since a server that a hook starts would hold a pipe open.
    pub fn with_hooks(self) -> Self {
        Self { runs_hooks: true, ..self }
    }

    pub fn input(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.input.extend(bytes.as_ref());
        self
    }

    /// Sends each record on standard input, ended by a NUL.
    pub fn input_records(self, records: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        records.into_iter().fold(self, |call, record| call.input(record).input([0]))
    }

    /// Names these paths, each from the top of the checkout, however many there are.
    pub fn paths(self, paths: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        let literal = paths.into_iter().map(|path| [b":(literal)", path.as_ref()].concat());
        self.args(["--pathspec-from-file=-", "--pathspec-file-nul"]).input_records(literal)
    }

    fn output(&mut self) -> Result<Output> {
        let started = Instant::now();
        self.git.check_stop(started)?;
        let cannot_start = |error| match self.folder.is_dir() {
            true => Problem::refused(
                format!("Git could not be started: {error}."),
                "Install git 2.39 or later, put it on your PATH and restart Drover.",
            ),
            false => crate::files::missing(&self.folder),
        };
        let stdin = if self.input.is_empty() { Stdio::null() } else { Stdio::piped() };
        let log = self.runs_hooks.then(tempfile::tempfile).transpose().map_err(Problem::internal)?;
        let stderr = match &log {
            Some(log) => log.try_clone().map_err(Problem::internal)?.into(),
            None => Stdio::piped(),
        };
        let command = self.command.stdin(stdin).stdout(Stdio::piped()).stderr(stderr);
        let mut child = command.spawn().map_err(cannot_start)?;
        if let Some(mut stdin) = child.stdin.take() {
            let input = std::mem::take(&mut self.input);
            // If git stops reading, its exit status says why.
            thread::spawn(move || stdin.write_all(&input));
        }
        let mut output = self.wait(child, started)?;
        tracing::debug!(folder = %self.folder.display(), took = ?started.elapsed(), "git {}: {}", self.words, output.status);
        if let Some(mut log) = log {
            log.rewind().and_then(|()| log.read_to_end(&mut output.stderr)).map_err(Problem::internal)?;
        }
        Ok(output)
    }

    /// Waits for git to exit, or ends it on a stop and at the time limit.
    fn wait(&self, child: Child, started: Instant) -> Result<Output> {
        let leader = child.id();
        let (sender, exited) = mpsc::channel();
        // It is not joined, as a process that has left the group can hold git's pipes open for ever.
        let output_max = self.output_max;
        thread::spawn(move || sender.send(read_to_exit(child, output_max)));
        loop {
            if let Ok(output) = exited.recv_timeout(POLL_INTERVAL) {
                return output.map_err(Problem::internal);
            }
            if started.elapsed() > self.git.time_max {
                self.git.stop.raise(self.timed_out());
            }
            if let Err(why) = self.git.check_stop(started) {
                tracing::info!(folder = %self.folder.display(), "ending git {}: {}", self.name(), why.message);
                // Git removes its lock files when it is asked to end. Hooks that have put the user's unstaged edits
                // aside bring them back on Ctrl-C's signal.
                if let Err(error) = drover_os::process::end_group(leader, self.runs_hooks) {
                    tracing::warn!("git's processes could not be killed: {error}");
                }
                return Err(why);
            }
        }
    }

    fn name(&self) -> &str {
        self.words.split(' ').next().unwrap_or_default()
    }

    fn timed_out(&self) -> Problem {
        let limit = display::duration(self.git.time_max.as_millis() as i64);
        Problem::new(
            ProblemCode::TimedOut,
            format!(
                "git {} did not finish within {limit} in {}, and was ended.",
                self.name(),
                self.folder.display()
            ),
            "See whether a hook, a filter or a signing program waits for something, then try again.",
        )
    }

    fn failure(&self, output: &Output) -> Problem {
        let said = [output.stderr.trim_ascii(), output.stdout.trim_ascii()].join(&b' ');
        Problem::new(
            ProblemCode::FolderUnusable,
            format!(
                "git {} failed in {}: {}",
                self.name(),
                self.folder.display(),
                excerpt(&said.to_str_lossy(), 2000)
            ),
            "Fix what git reports, then try again.",
        )
    }

    pub fn run(mut self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    /// Returns at most `bytes_max` of the output. Git is cut off there.
    pub fn start_of_output(mut self, bytes_max: usize) -> Result<Vec<u8>> {
        self.output_max = bytes_max as u64;
        let output = self.output()?;
        let is_cut = output.stdout.len() == bytes_max;
        if output.status.success() || is_cut { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    /// Returns what it said if it failed, and `None` if it succeeded.
    pub fn complaint(mut self) -> Result<Option<String>> {
        let output = self.output()?;
        Ok((!output.status.success()).then(|| text(&[output.stdout, output.stderr].concat())))
    }

    /// For commands whose exit status 1 is an answer: whether it was 0, and the output.
    pub fn answer(mut self) -> Result<(bool, Vec<u8>)> {
        let output = self.output()?;
        match output.status.code() {
            Some(code @ (0 | 1)) => Ok((code == 0, output.stdout)),
            _ => Err(self.failure(&output)),
        }
    }

    pub fn line(self) -> Result<String> {
        Ok(line(&self.run()?))
    }

    /// The output, or None if git answers no.
    pub fn line_if_any(self) -> Result<Option<String>> {
        self.answer().map(|(yes, output)| yes.then(|| line(&output)))
    }

    pub fn records(self) -> Result<Vec<Vec<u8>>> {
        Ok(records(&self.run()?))
    }
}

fn read_to_exit(mut child: Child, output_max: u64) -> std::io::Result<Output> {
    if output_max == u64::MAX {
        return child.wait_with_output();
    }
    let pipe = child.stdout.take();
    let reader = thread::spawn(move || {
        let mut stdout = Vec::new();
        pipe.map(|pipe| pipe.take(output_max).read_to_end(&mut stdout)).transpose().map(|_| stdout)
    });
    let output = child.wait_with_output()?;
    Ok(Output { stdout: reader.join().unwrap_or_else(|_| Err(std::io::ErrorKind::Other.into()))?, ..output })
}

fn line(output: &[u8]) -> String {
    text(output.strip_suffix(b"\n").unwrap_or(output))
}
