use std::{
    path::{Path, PathBuf},
    sync::{Arc, Condvar, Mutex},
};

use drover_protocol::Tokens;
use serde::Deserialize;
use serde_json::Value;

use super::Fault;
use crate::wait_until;

/// One answer of the model. The same step works for every API.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Step {
    pub(super) text: Option<String>,
    pub(super) calls: Vec<Call>,
    pub(super) usage: Tokens,
    pub(super) finish: Finish,
    pub(super) failure: Option<Failure>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) repeat: usize,
    #[serde(skip)]
    pub(super) hold_before: Option<Hold>,
    #[serde(skip)]
    pub(super) hold_midstream: Option<Hold>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Call {
    Shell(String),
    Write { path: PathBuf, content: String },
    Mcp { server: String, tool: String, arguments: Value },
    Tool { name: String, input: Value },
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Failure {
    Fault(Fault),
    Http {
        status: u16,
        body: Value,
    },
    /// The content is streamed, and then the error in place of the final event.
    InStream(Fault),
    Cut(Cut),
}

/// How the connection breaks.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cut {
    /// It closes with no answer.
    Before,
    /// It drops after the first piece of content.
    Midstream,
    /// The body ends cleanly there, with no final event.
    Eof,
}

/// Why the model stopped.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    Stop,
    Length,
    Filter,
}

/// An empty answer.
impl Default for Step {
    fn default() -> Self {
        Self {
            text: None,
            calls: Vec::new(),
            usage: Tokens { input: 100, output: 20, cache_read: 0, cache_write: 0 },
            finish: Finish::Stop,
            failure: None,
            headers: Vec::new(),
            repeat: 1,
            hold_before: None,
            hold_midstream: None,
        }
    }
}

impl Step {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::default() }
    }

    /// Calls the CLI's shell tool.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::call(Call::Shell(command.into()))
    }

    /// Calls the CLI's tool for creating a file. Most CLIs need a full path.
    pub fn write(path: impl AsRef<Path>, content: impl Into<String>) -> Self {
        Self::call(Call::Write { path: path.as_ref().to_owned(), content: content.into() })
    }

    pub fn mcp(server: &str, tool: &str, arguments: Value) -> Self {
        Self::call(Call::Mcp { server: server.to_owned(), tool: tool.to_owned(), arguments })
    }

    /// Calls a tool by the name that one CLI gives it.
    pub fn tool(name: &str, input: Value) -> Self {
        Self::call(Call::Tool { name: name.to_owned(), input })
    }

    /// Refuses the request as the provider would.
    pub fn error(fault: Fault) -> Self {
        Self::default().failing(Failure::Fault(fault))
    }

    pub fn http(status: u16, body: Value) -> Self {
        Self::default().failing(Failure::Http { status, body })
    }

    /// Adds the other step's tool calls to this answer: `Step::text("Looking.").and(Step::shell("ls"))`.
    pub fn and(mut self, other: Self) -> Self {
        self.calls.extend(other.calls);
        self
    }

    /// Disjoint counts, which are converted to each API's convention. The default is 100 in and 20 out.
    pub fn usage(self, input: i64, output: i64, cache_read: i64, cache_write: i64) -> Self {
        Self { usage: Tokens { input, output, cache_read, cache_write }, ..self }
    }

    pub fn finish(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }

    pub fn cut(self, cut: Cut) -> Self {
        self.failing(Failure::Cut(cut))
    }

    pub fn repeat(self, times: usize) -> Self {
        assert!(times > 0, "a step is served at least once");
        Self { repeat: times, ..self }
    }

    /// Serves it until the script is cleared.
    pub fn forever(self) -> Self {
        self.repeat(usize::MAX)
    }

    /// Sends nothing until the hold is released.
    pub fn held(self, hold: &Hold) -> Self {
        Self { hold_before: Some(hold.clone()), ..self }
    }

    /// Sends the first piece of content, and the rest once the hold is released.
    pub fn held_midstream(self, hold: &Hold) -> Self {
        Self { hold_midstream: Some(hold.clone()), ..self }
    }

    fn call(call: Call) -> Self {
        Self { calls: vec![call], ..Self::default() }
    }

    fn failing(self, failure: Failure) -> Self {
        Self { failure: Some(failure), ..self }
    }
}

/// Keeps the model from answering until the test says so.
#[derive(Debug, Clone, Default)]
pub struct Hold(Arc<(Mutex<HoldState>, Condvar)>);

#[derive(Debug, Default)]
struct HoldState {
    reached: bool,
    released: bool,
}

impl Hold {
    pub fn new() -> Self {
        Self::default()
    }

    /// Waits until a request is being held.
    #[track_caller]
    pub fn wait_until_reached(&self) {
        wait_until("a request to reach the held step", || self.0.0.lock().unwrap().reached);
    }

    pub fn release(&self) {
        self.0.0.lock().unwrap().released = true;
        self.0.1.notify_all();
    }

    pub(super) fn block(&self) {
        let mut state = self.0.0.lock().unwrap();
        state.reached = true;
        drop(self.0.1.wait_while(state, |state| !state.released).unwrap());
    }
}
