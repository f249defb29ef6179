//! How the window, the tray and the command line reach the engine, wherever it runs.

use std::{
    io::{self, BufRead, BufReader, Write},
    sync::{Arc, Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

use drover_engine::{Reader, TreesSeen};
use drover_os::System;
use drover_protocol::{
    Call, EngineStatus, LookAtWork, Problem, ProblemCode, Query, Request, limits,
    wire::{Hello, VERSION, Welcome},
};
use interprocess::local_socket::{Stream, prelude::*};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Home, Result, Watch, folder::inspect, socket};

/// A welcome needs nothing of the database, so even a busy engine gives it at once.
const WELCOME_TIME: Duration = Duration::from_secs(10);

/// Only a new connection finds out that the engine is suspended, so an old one is not used for long.
const REUSE_TIME: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Client {
    home: Home,
    /// The version of the socket's protocol that it greets the engine with.
    version: u32,
    /// The connection that was used last, and when. A new one has the engine trace the caller's ancestry.
    idle: Arc<Mutex<Option<(Connection, Instant)>>>,
    /// What `LookAtWork` has found while no engine was alive to record it.
    trees_seen: Arc<Mutex<TreesSeen>>,
}

pub(crate) struct Connection {
    stream: BufReader<Stream>,
    pid: u32,
}

fn frame(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value).map_err(Problem::internal)?;
    line.push(b'\n');
    if line.len() > limits::REQUEST_BYTES { Err(socket::too_large()) } else { Ok(line) }
}

fn silent() -> Problem {
    Problem::new(
        ProblemCode::EngineUnavailable,
        format!("Drover's engine has not answered for {} s.", WELCOME_TIME.as_secs()),
        "If it was suspended with Ctrl-Z, continue it with `fg`. Otherwise end its process, and run `drover start`.",
    )
}

/// Whether there is no socket, or only one that a dead or exiting engine has left.
fn means_no_engine(error: &io::Error) -> bool {
    use io::ErrorKind::{ConnectionRefused, ConnectionReset, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | ConnectionRefused | ConnectionReset)
}

fn unreachable(home: &Home, error: &io::Error) -> Problem {
    Problem::new(
        ProblemCode::EngineUnavailable,
        format!("Drover cannot connect to the engine of {}: {error}.", home.folder().display()),
        "Check that this user may use that folder and its socket, and that no sandbox is in the way.",
    )
}

/// An older engine's refusal does not know that `drover shutdown` can stop it.
fn with_way_to_restart(refusal: Problem) -> Problem {
    if refusal.code != ProblemCode::VersionMismatch {
        return refusal;
    }
    Problem::new(refusal.code, refusal.message, "Shut it down or end that process, and start Drover again.")
        .with_command("drover shutdown && drover start")
}

impl Connection {
    /// `None` if no engine is alive.
    pub fn open(home: &Home, hello: Hello) -> Result<Option<Self>> {
        if System::CURRENT != System::Windows {
            return Self::greet(home, &hello);
        }
        // Windows' pipes have no timeouts, so another thread does the waiting.
        let (home, (sender, greeted)) = (home.clone(), mpsc::channel());
        thread::spawn(move || drop(sender.send(Self::greet(&home, &hello))));
        greeted.recv_timeout(WELCOME_TIME).unwrap_or_else(|_| Err(silent()))
    }

    fn greet(home: &Home, hello: &Hello) -> Result<Option<Self>> {
        let stream = match home.socket().and_then(Stream::connect) {
            Ok(stream) => stream,
            Err(error) if means_no_engine(&error) => return Ok(None),
            Err(error) => return Err(unreachable(home, &error)),
        };
        let mut connection = Self { stream: BufReader::new(stream), pid: 0 };
        let _ = connection.stream.get_ref().set_recv_timeout(Some(WELCOME_TIME));
        let Welcome { pid } = match connection.exchange(&frame(hello)?) {
            Ok(welcome) => welcome.map_err(with_way_to_restart)?,
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) => {
                return Err(silent());
            }
            Err(_) => return Ok(None),
        };
        let _ = connection.stream.get_ref().set_recv_timeout(None);
        Ok(Some(Self { pid, ..connection }))
    }

    fn exchange<T: DeserializeOwned>(&mut self, frame: &[u8]) -> io::Result<Result<T>> {
        self.write(frame)?;
        self.read()
    }

    fn write(&mut self, frame: &[u8]) -> io::Result<()> {
        self.stream.get_mut().write_all(frame)
    }

    pub fn read<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = Vec::new();
        self.stream.read_until(b'\n', &mut line)?;
        Ok(serde_json::from_slice(&line)?)
    }
}

impl Client {
    pub fn new(home: Home) -> Self {
        Self { home, version: VERSION, idle: Arc::default(), trees_seen: Arc::default() }
    }

    /// Finds the live engine and its process id, even if it is an older one that has outlived an upgrade. Use the
    /// client only for `Shutdown`, which every version reads alike.
    pub(crate) fn of_any_version(home: &Home) -> Result<Option<(Self, u32)>> {
        let mut client = Self::new(home.clone());
        loop {
            match client.engine_pid() {
                Err(problem) if problem.code == ProblemCode::VersionMismatch && client.version > 1 => {
                    client.version -= 1;
                }
                pid => return Ok(pid?.map(|pid| (client, pid))),
            }
        }
    }

    fn connect(&self) -> Result<Option<Connection>> {
        Connection::open(&self.home, Hello { version: self.version, subscribe: false })
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn engine_pid(&self) -> Result<Option<u32>> {
        let Some(connection) = self.connect()? else { return Ok(None) };
        let pid = connection.pid;
        self.keep(connection);
        Ok(Some(pid))
    }

    fn keep(&self, connection: Connection) {
        let _ = self.idle.lock().map(|mut idle| idle.replace((connection, Instant::now())));
    }

    /// `None` if no engine is alive.
    fn exchange(&self, frame: &[u8]) -> Result<Option<io::Result<Result<Value>>>> {
        let idle = self.idle.lock().ok().and_then(|mut idle| idle.take());
        let recent = idle.filter(|(_, since)| since.elapsed() < REUSE_TIME).map(|(connection, _)| connection);
        // A write that fails has reached no engine, so even a command can be sent again.
        let sent = recent.and_then(|mut connection| connection.write(frame).is_ok().then_some(connection));
        let (reply, connection) = match sent {
            Some(mut connection) => (connection.read(), connection),
            None => match self.connect()? {
                Some(mut connection) => (connection.exchange(frame), connection),
                None => return Ok(None),
            },
        };
        if reply.is_ok() {
            self.keep(connection);
        }
        Ok(Some(reply))
    }

    pub fn watch(&self) -> Watch {
        Watch::start(self.home.clone())
    }

    pub fn ask<C: Call>(&self, call: C) -> Result<C::Reply> {
        serde_json::from_value(self.request(call.into())?).map_err(Problem::internal)
    }

    /// Answers a query in this process, and so with this terminal's variables, even if an engine is alive.
    pub fn ask_here<C: Call + Into<Query>>(&self, query: C) -> Result<C::Reply> {
        serde_json::from_value(self.answer_alone(query.into())?).map_err(Problem::internal)
    }

    /// With no engine alive, a query is answered from the database and a command is refused.
    pub fn request(&self, request: Request) -> Result<Value> {
        let exchange = self.exchange(&frame(&request)?)?;
        let unavailable =
            |message, advice| Err(Problem::new(ProblemCode::EngineUnavailable, message, advice));
        match (exchange, request) {
            (Some(Ok(reply)), _) => reply,
            (_, Request::Query(query)) => self.answer_alone(query),
            (None, _) => {
                unavailable("Drover's engine is not running.", "Open Drover, or run `drover start`.")
            }
            (Some(Err(_)), _) => unavailable(
                "Drover's engine stopped before it answered.",
                "See whether the change was made before you try again.",
            ),
        }
    }

    /// Answers a query with no engine alive.
    fn answer_alone(&self, query: Query) -> Result<Value> {
        let text = |text: std::ffi::OsString| text.into_string().ok();
        let env = || std::env::vars_os().filter_map(|(name, value)| text(name).zip(text(value))).collect();
        let reader = Reader::open(&self.home.database())?;
        let seen = || self.trees_seen.lock().map_err(Problem::internal);
        if let Query::LookAtWork(LookAtWork { task }) = query {
            let found = inspect::look(&reader, task, &self.home, env)?;
            seen()?.extend(found.into_iter().map(|(judged, tree)| (judged.task, tree)));
            return Ok(Value::Null);
        }
        let engine =
            EngineStatus { alive: false, pid: None, data_folder: self.home.folder().display().to_string() };
        let reader = reader.having_seen(seen()?.clone());
        inspect::answer(&reader, query, engine, &self.home, env)
    }
}
