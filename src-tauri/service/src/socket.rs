//! The local socket. It only translates: commands go to the writer, and queries to a read-only connection.

use std::{
    collections::BTreeSet,
    io,
    sync::{Arc, LazyLock, Mutex},
    time::Duration,
};

use drover_agents::adapter::Env;
use drover_engine::{Input, Reader};
use drover_protocol::{
    Change, EngineStatus, LookAtWork, Problem, ProblemCode, Query, Request, RunId, limits,
    wire::{Hello, VERSION, Welcome},
};
use interprocess::local_socket::{
    ListenerOptions,
    tokio::{Stream, prelude::*},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    sync::RwLock,
    task::JoinHandle,
};

use crate::{Home, Result, folder::inspect, mailbox::Mailbox, peer};

const IDLE_READERS_MAX: usize = 2;

struct Shared {
    home: Home,
    mailbox: Mailbox,
    /// Only a query about files waits for it.
    env: Arc<LazyLock<Env>>,
    readers: Mutex<Vec<Reader>>,
    /// Held for reading by every request that has not been answered yet.
    answering: RwLock<()>,
}

pub struct Server {
    accepting: JoinHandle<()>,
    shared: Arc<Shared>,
}

/// The caller holds the data folder's lock, so a socket that is already there is a dead engine's.
pub fn listen(home: &Home, mailbox: &Mailbox, env: Arc<LazyLock<Env>>) -> Result<Server> {
    let bind = || ListenerOptions::new().name(home.socket()?).try_overwrite(true).create_tokio();
    let listener = bind().map_err(|error| home.unusable(error))?;
    let (home, mailbox) = (home.clone(), mailbox.clone());
    let shared =
        Arc::new(Shared { home, mailbox, env, readers: Mutex::default(), answering: RwLock::default() });
    let server = shared.clone();
    let accepting = tokio::spawn(async move {
        loop {
            match listener.accept().await {
                Ok(stream) => drop(tokio::spawn(serve(stream, server.clone()))),
                Err(error) => {
                    tracing::error!("a client could not connect: {error}");
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
            }
        }
    });
    Ok(Server { accepting, shared })
}

impl Server {
    pub async fn close(self, patience: Duration) {
        self.accepting.abort();
        let _ = self.accepting.await;
        let _ = tokio::time::timeout(patience, self.shared.answering.write()).await;
    }
}

pub fn too_large() -> Problem {
    let message = format!("The request is over the limit of {} MiB.", limits::REQUEST_BYTES / limits::MIB);
    Problem::new(ProblemCode::TooLarge, message, "Put long text in a file, and tell the agent where it is.")
}

struct Connection(BufReader<Stream>);

impl Connection {
    async fn read<T: DeserializeOwned>(&mut self) -> io::Result<Result<T>> {
        let mut line = Vec::new();
        let length =
            (&mut self.0).take(limits::REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line).await?;
        if length > limits::REQUEST_BYTES {
            self.write(&Err::<(), _>(too_large())).await?;
        }
        if length == 0 || length > limits::REQUEST_BYTES {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(serde_json::from_slice(&line).map_err(|error| {
            let advice = "If Drover has been updated, restart it with `drover shutdown`.";
            Problem::invalid(format!("The engine does not understand the request: {error}."), advice)
        }))
    }

    async fn write(&mut self, frame: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(frame)?;
        line.push(b'\n');
        self.0.write_all(&line).await
    }
}

async fn serve(stream: Stream, shared: Arc<Shared>) -> io::Result<()> {
    #[cfg(unix)]
    if stream.peer_creds()?.euid() != Some(nix::unistd::geteuid().as_raw()) {
        return Ok(());
    }
    // Looked up at once, before the process can exit and its id go to another.
    let markers = peer_pid(&stream).and_then(|pid| match pid == std::process::id() {
        true => Some(Vec::new()),
        false => peer::markers(pid),
    });
    let mut connection = Connection(BufReader::new(stream));
    let hello = match connection.read().await?.and_then(same_version) {
        Ok(hello) => hello,
        Err(problem) => return connection.write(&Err::<(), _>(problem)).await,
    };
    let changes = hello.subscribe.then(|| shared.mailbox.changes.subscribe());
    connection.write(&Ok::<_, Problem>(Welcome { pid: std::process::id() })).await?;
    if let Some(changes) = changes {
        return publish(connection, changes).await;
    }
    loop {
        let request = connection.read().await?;
        let _answering = shared.answering.read().await;
        let reply = match request {
            Ok(request) => shared.handle(request, markers.as_deref()).await,
            Err(problem) => Err(problem),
        };
        connection.write(&reply).await?;
    }
}

#[cfg(not(target_os = "macos"))]
fn peer_pid(stream: &Stream) -> Option<u32> {
    u32::try_from(i64::from(stream.peer_creds().ok()?.pid()?)).ok()
}

#[cfg(target_os = "macos")]
fn peer_pid(Stream::UdSocket(stream): &Stream) -> Option<u32> {
    use nix::sys::socket::{getsockopt, sockopt::LocalPeerPid};
    getsockopt(stream, LocalPeerPid).ok()?.try_into().ok()
}

fn same_version(hello: Hello) -> Result<Hello> {
    if hello.version == VERSION {
        return Ok(hello);
    }
    Err(Problem::new(
        ProblemCode::VersionMismatch,
        format!("The engine that is running (process {}) is another version of Drover.", std::process::id()),
        "Quit it, or end that process, and start Drover again.",
    ))
}

impl Shared {
    fn read<T>(&self, read: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        let idle = self.readers.lock().ok().and_then(|mut readers| readers.pop());
        let reader = idle.map_or_else(|| Reader::open(&self.home.database()), Ok)?;
        let reply = read(&reader);
        if let Some(mut readers) = self.readers.lock().ok().filter(|readers| readers.len() < IDLE_READERS_MAX)
        {
            readers.push(reader);
        }
        reply
    }

    fn answer(&self, query: Query) -> Result<Value> {
        // What is stored would say that the work goes on.
        let stuck = self.mailbox.stuck.lock().ok().and_then(|stuck| stuck.clone());
        if let Some(problem) = stuck.filter(|_| matches!(query, Query::GetStatus(_))) {
            return Err(problem);
        }
        let data_folder = self.home.folder().display().to_string();
        let engine = EngineStatus { alive: true, pid: Some(std::process::id()), data_folder };
        self.read(|reader| inspect::answer(reader, query, engine, &self.home, || (**self.env).clone()))
    }

    async fn handle(self: &Arc<Self>, request: Request, markers: Option<&[RunId]>) -> Result<Value> {
        match request {
            Request::Command(command) => {
                self.read(|reader| peer::require_user(reader, markers))?;
                self.mailbox.send(Input::Command(command)).await
            }
            Request::FromTerminal { command, terminal } => {
                self.read(|reader| peer::require_user(reader, markers))?;
                self.mailbox.send(Input::FromTerminal { command, terminal }).await
            }
            Request::Tool(call) => {
                let run = self.read(|reader| peer::run_among(reader, markers))?.ok_or_else(|| {
                    Problem::refused("Only an agent in a run can call this tool.", "Use `drover send`.")
                })?;
                self.mailbox.send(Input::Tool { run, call }).await
            }
            Request::Query(Query::LookAtWork(LookAtWork { task })) => {
                let shared = self.clone();
                let look = move || {
                    shared.read(|reader| inspect::look(reader, task, &shared.home, || (**shared.env).clone()))
                };
                let found = tokio::task::spawn_blocking(look).await.map_err(Problem::internal)??;
                if found.is_empty() {
                    Ok(Value::Null)
                } else {
                    self.mailbox.send(Input::TreesRead(found)).await
                }
            }
            Request::Query(query) => {
                // These start a program outside any sandbox, with the user's keys.
                if matches!(query, Query::ListModels(_) | Query::ReadIssue(_) | Query::ListIssues(_)) {
                    self.read(|reader| peer::require_user(reader, markers))?;
                }
                let shared = self.clone();
                tokio::task::spawn_blocking(move || shared.answer(query)).await.map_err(Problem::internal)?
            }
        }
    }
}

/// A slow listener has its changes merged, and one that has missed some is told to read everything again.
async fn publish(
    mut connection: Connection,
    mut changes: tokio::sync::broadcast::Receiver<Vec<Change>>,
) -> io::Result<()> {
    loop {
        let mut merged = BTreeSet::new();
        while merged.is_empty() || !changes.is_empty() {
            tokio::select! {
                batch = changes.recv() => merged.extend(batch.unwrap_or_else(|_| vec![Change::Everything])),
                _ = connection.0.read_u8() => return Ok(()),
            }
        }
        connection.write(&merged).await?;
    }
}
