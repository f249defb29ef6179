//! Runs git.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    io::{BufRead, Read, Seek, Write},
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    sync::Arc,
    thread,
};

use bstr::ByteSlice;
use drover_protocol::{Problem, ProblemCode, display::excerpt};

use crate::Result;

/// Git's variables that say who the user is and how they are set up. The rest could point git at
/// another repository, index or object store.
const KEPT_VARIABLES: [&str; 10] = [
    "GIT_ASKPASS",
    "GIT_AUTHOR_",
    "GIT_COMMITTER_",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_EXEC_PATH",
    "GIT_LFS_",
    "GIT_SSH",
    "GIT_SSL_",
];

/// The user's git, with the environment to run it in.
#[derive(Clone)]
pub struct Git {
    program: PathBuf,
    env: Arc<BTreeMap<String, String>>,
}

impl Git {
    pub fn new(mut env: BTreeMap<String, String>) -> Self {
        env.retain(|name, _| {
            let name = name.to_uppercase();
            !name.starts_with("GIT_") || KEPT_VARIABLES.iter().any(|kept| name.starts_with(kept))
        });
        env.insert("GIT_TERMINAL_PROMPT".into(), "0".into());
        env.insert("GIT_OPTIONAL_LOCKS".into(), "0".into());
        let path = env.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, path)| path);
        let program = which::which_in("git", path, "/").unwrap_or_else(|_| "git".into());
        Self { program, env: Arc::new(env) }
    }

    /// The program and environment for a caller that talks to a remote, with nobody there to answer a prompt.
    /// It must also keep git from the terminal, where ssh would ask.
    pub fn unattended(&self) -> (PathBuf, BTreeMap<String, String>) {
        // An empty GIT_ASKPASS also overrides core.askPass and SSH_ASKPASS.
        let quiet = [("GIT_ASKPASS", ""), ("SSH_ASKPASS_REQUIRE", "never"), ("GCM_INTERACTIVE", "never")];
        let mut env = (*self.env).clone();
        env.extend(quiet.map(|(name, value)| (name.to_owned(), value.to_owned())));
        (self.program.clone(), env)
    }

    /// `words` is split at spaces. Anything that comes from outside goes through [`Call::arg`].
    pub(crate) fn call(&self, folder: &Path, words: &'static str) -> Call {
        let mut command = Command::new(&self.program);
        command.current_dir(folder).env_clear().envs(&*self.env).args(words.split(' '));
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
        Call { command, words, folder: folder.into(), input: Vec::new(), settings: 0, runs_hooks: false }
    }
}

pub(crate) struct Call {
    command: Command,
    words: &'static str,
    folder: PathBuf,
    input: Vec<u8>,
    settings: usize,
    runs_hooks: bool,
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

    fn output(&mut self) -> Result<Output> {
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
        let input = &self.input;
        let mut output = thread::scope(|scope| {
            if let Some(mut stdin) = child.stdin.take() {
                // If git stops reading, its exit status says why.
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output().map_err(Problem::internal)
        })?;
        if let Some(mut log) = log {
            log.rewind().and_then(|()| log.read_to_end(&mut output.stderr)).map_err(Problem::internal)?;
        }
        Ok(output)
    }

    fn failure(&self, output: &Output) -> Problem {
        let said = [output.stderr.trim_ascii(), output.stdout.trim_ascii()].join(&b' ');
        Problem::new(
            ProblemCode::FolderUnusable,
            format!(
                "git {} failed in {}: {}",
                self.words.split(' ').next().unwrap_or_default(),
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

fn line(output: &[u8]) -> String {
    text(output.strip_suffix(b"\n").unwrap_or(output))
}

/// Splits `-z` output.
pub(crate) fn records(output: &[u8]) -> Vec<Vec<u8>> {
    BufRead::split(output, 0).map_while(Result::ok).collect()
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
