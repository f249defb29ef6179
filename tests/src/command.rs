//! Runs a program with a deadline and keeps what it prints.

use std::{
    ffi::OsStr,
    fmt,
    io::{Read, Write},
    path::Path,
    process::{Child, ChildStdin, Command, Stdio},
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::Duration,
};

use serde::de::DeserializeOwned;

use crate::wait::{DEADLINE, poll};

/// A command that is set up and not yet run.
#[must_use = "it runs on ok, json, refused, output or spawn"]
pub struct Cmd {
    command: Command,
    input: Option<Vec<u8>>,
}

impl From<Command> for Cmd {
    fn from(command: Command) -> Self {
        Self { command, input: None }
    }
}

impl Cmd {
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn cwd(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.envs([(name, value)])
    }

    pub fn envs(mut self, pairs: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>) -> Self {
        self.command.envs(pairs);
        self
    }

    /// The whole of its input.
    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    /// For a caller that wires up the streams itself.
    pub fn into_std(self) -> Command {
        self.command
    }

    #[track_caller]
    pub fn spawn(mut self) -> Running {
        let words = std::iter::once(self.command.get_program()).chain(self.command.get_args());
        let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
        let label: String = words.join(" ").chars().take(300).collect();
        let spawned =
            self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("could not start {label}: {error}"));
        let mut stdin = child.stdin.take();
        if let Some(input) = self.input {
            let mut pipe = stdin.take().unwrap();
            thread::spawn(move || pipe.write_all(&input));
        }
        let stdout = Capture::of(child.stdout.take().unwrap());
        let stderr = Capture::of(child.stderr.take().unwrap());
        Running { label, child, stdin, stdout, stderr }
    }

    #[track_caller]
    pub fn output(self) -> Output {
        self.spawn().finish()
    }

    /// Expects exit code 0, and returns stdout.
    #[track_caller]
    pub fn ok(self) -> String {
        self.output().exited(0).stdout
    }

    /// Adds `--json`, expects exit code 0, and parses stdout.
    #[track_caller]
    pub fn json<T: DeserializeOwned>(self) -> T {
        self.arg("--json").output().exited(0).json()
    }

    /// Expects exit code 1, and returns stderr.
    #[track_caller]
    pub fn refused(self) -> String {
        self.output().exited(1).stderr
    }
}

pub struct Output {
    label: String,
    /// None if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn exited(self, code: i32) -> Self {
        assert!(self.code == Some(code), "expected exit code {code} from {self}");
        self
    }

    #[track_caller]
    pub fn json<T: DeserializeOwned>(&self) -> T {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("unexpected JSON ({error}) from {self}"),
        }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { label, code, stdout, stderr } = self;
        write!(
            f,
            "`{label}` (exit code {code:?})\n--- stdout\n{}\n--- stderr\n{}",
            tail(stdout),
            tail(stderr)
        )
    }
}

/// The end of a text, short enough for a failure message.
pub(crate) fn tail(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(6000))..]
}

/// A child whose output is collected as it comes. Dropping it kills it.
pub struct Running {
    label: String,
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Capture,
    stderr: Capture,
}

impl Running {
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        self.stdout.text()
    }

    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn send_line(&mut self, line: impl fmt::Display) {
        let stdin = self.stdin.as_mut().expect("its input is closed");
        stdin.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Waits until `text` is on stdout or stderr. Fails at once if the output ends without it.
    #[track_caller]
    pub fn wait_for_output(&self, text: &str) {
        let found = poll(DEADLINE, || {
            let ended = self.output_ended();
            let found = self.stdout().contains(text) || self.stderr().contains(text);
            if found || ended { Ok(found) } else { Err(()) }
        });
        assert!(found == Ok(true), "never saw {text:?} from {}", self.so_far(None));
    }

    /// Waits for the first line on stdout.
    #[track_caller]
    pub fn first_line(&self) -> String {
        let line = poll(DEADLINE, || {
            let ended = self.output_ended();
            let line = self.stdout().split_once('\n').map(|(line, _)| line.to_owned());
            if line.is_some() || ended { Ok(line) } else { Err(()) }
        });
        let Ok(Some(line)) = line else { panic!("no line from {}", self.so_far(None)) };
        line
    }

    /// Closes its input, and waits for it to exit and for its output to end.
    #[track_caller]
    pub fn finish(mut self) -> Output {
        let Some(output) = self.finish_within(DEADLINE) else {
            let state =
                if self.is_running() { "never exited" } else { "left its output open in another process" };
            panic!("it {state}: {}", self.so_far(None));
        };
        output
    }

    pub(crate) fn finish_within(&mut self, deadline: Duration) -> Option<Output> {
        self.stdin = None;
        let status =
            poll(deadline, || self.child.try_wait().unwrap().filter(|_| self.output_ended()).ok_or(()));
        Some(self.so_far(status.ok()?.code()))
    }

    pub(crate) fn so_far(&self, code: Option<i32>) -> Output {
        Output { label: self.label.clone(), code, stdout: self.stdout(), stderr: self.stderr() }
    }

    fn output_ended(&self) -> bool {
        self.stdout.reader.is_finished() && self.stderr.reader.is_finished()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn of(mut stream: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&bytes);
        let reader = thread::spawn(move || {
            let mut chunk = vec![0; 65_536];
            while let Ok(length @ 1..) = stream.read(&mut chunk) {
                sink.lock().unwrap().extend_from_slice(&chunk[..length]);
            }
        });
        Self { bytes, reader }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }
}
