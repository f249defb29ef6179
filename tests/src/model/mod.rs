//! A scripted stand-in for the model APIs behind the five CLIs.

mod answer;
mod anthropic;
mod chat;
mod fault;
mod github;
mod request;
mod responses;
mod script;
mod serve;
mod step;

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use drover_protocol::Tokens;
use script::Script;
pub use {
    fault::Fault,
    request::{Api, Request},
    step::{Cut, Finish, Hold, Step},
};

/// Each request that offers tools takes the next step. One that finds none gets a 400, and fails the
/// test when its sandbox is dropped.
pub struct StandIn {
    address: SocketAddr,
    script: Arc<Mutex<Script>>,
    acceptor: Mutex<Option<Acceptor>>,
}

impl StandIn {
    /// Listens on loopback, in the calling thread's network namespace.
    pub fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let address = listener.local_addr().unwrap();
        let script = Arc::default();
        Self { address, acceptor: Mutex::new(Some(Acceptor::on(listener, &script))), script }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Adds to the main script.
    pub fn push(&self, steps: impl IntoIterator<Item = Step>) {
        self.route("", steps);
    }

    /// Adds to the script for conversations in which the user said `word`. If they said several such
    /// words, the last one counts. Pick words that a CLI would not add, such as `ALPHA`.
    pub fn route(&self, word: &str, steps: impl IntoIterator<Item = Step>) {
        self.script().queues.entry(word.to_owned()).or_default().extend(steps);
    }

    /// Works out each answer from its request, for a test in which the order of the requests is not known.
    pub fn answer_with(&self, responder: impl FnMut(&Request) -> Step + Send + 'static) {
        self.script().responder = Some(Box::new(responder));
    }

    /// Drops every route and every step not yet served.
    pub fn clear(&self) {
        self.script().queues.clear();
    }

    /// Oldest first, without side requests.
    pub fn requests(&self) -> Vec<Request> {
        self.script().requests.clone()
    }

    /// The requests for titles and summaries, which offer no tools and get a fixed answer.
    pub fn side_requests(&self) -> Vec<Request> {
        self.script().side_requests.clone()
    }

    /// The usage of the steps that were answered to their end.
    pub fn served(&self) -> Tokens {
        self.script().served
    }

    pub fn served_aside(&self) -> Tokens {
        self.script().served_aside
    }

    pub fn steps_left(&self) -> usize {
        self.script().queues.values().map(|queue| queue.len()).sum()
    }

    /// Refuses connections from now on.
    pub fn go_offline(&self) {
        *self.acceptor.lock().unwrap() = None;
    }

    pub fn go_online(&self) {
        let listen = || Acceptor::on(TcpListener::bind(self.address).unwrap(), &self.script);
        self.acceptor.lock().unwrap().get_or_insert_with(listen);
    }

    pub(crate) fn unscripted(&self) -> usize {
        self.script().unscripted
    }

    pub(crate) fn summary(&self) -> String {
        let (steps_left, script) = (self.steps_left(), self.script());
        let last = script.requests.last().map(Request::user_text).unwrap_or_default();
        format!(
            "{} requests, {} of them past the script's end; {steps_left} steps left. The last one ended:\n{}",
            script.requests.len(),
            script.unscripted,
            &last[last.ceil_char_boundary(last.len().saturating_sub(600))..],
        )
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap()
    }
}

/// Accepts connections until it is dropped.
struct Acceptor {
    address: SocketAddr,
    closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Acceptor {
    fn on(listener: TcpListener, script: &Arc<Mutex<Script>>) -> Self {
        let address = listener.local_addr().unwrap();
        let closing = Arc::new(AtomicBool::new(false));
        let (closed, script) = (Arc::clone(&closing), Arc::clone(script));
        let thread = thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !closed.load(Ordering::SeqCst)).flatten() {
                let script = Arc::clone(&script);
                // A CLI hangs up when it is stopped, so this is a remark and not a failure.
                thread::spawn(move || {
                    serve::connection(stream, &script).inspect_err(|error| eprintln!("stand-in: {error}"))
                });
            }
        });
        Self { address, closing, thread: Some(thread) }
    }
}

impl Drop for Acceptor {
    fn drop(&mut self) {
        self.closing.store(true, Ordering::SeqCst);
        if let (Ok(_wake), Some(thread)) = (TcpStream::connect(self.address), self.thread.take()) {
            let _ = thread.join();
        }
    }
}
