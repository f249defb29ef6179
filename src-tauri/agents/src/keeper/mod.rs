//! The keeper: a small process between Drover and one program, which owns all that the program starts.
//!
//! Agent CLIs give each command a session of its own, so killing a process group is not enough. The keeper
//! adopts every orphan instead, and exits only when nothing is left. It ends the whole tree when the program
//! exits, when it is told to, and when its input closes, which is how it learns that Drover has died.

mod platform;

use std::{
    ffi::OsString,
    io::{BufRead, Write},
    process::{ChildStdin, Command, ExitCode, Stdio},
    sync::mpsc::{Receiver, Sender, channel},
    thread,
    time::{Duration, Instant},
};

use drover_protocol::RunId;
pub use platform::leave_terminal;
use sysinfo::Signal;

use crate::processes::{self, KILL_TIME, MARKER, POLL_INTERVAL};

/// Between asking the processes to end and killing them, when a run is stopped.
const STOP_GRACE: Duration = Duration::from_secs(5);
/// The same for what a program leaves behind, and when nobody is left to hear from it.
const ORPHAN_GRACE: Duration = Duration::from_secs(1);
/// The keeper's exit code when the program could not be started, as a shell's is.
const CANNOT_START: u8 = 127;

/// One line of the keeper's input.
#[derive(Debug, Clone, PartialEq)]
pub enum Order {
    /// A line for the program's input.
    Relay(String),
    CloseInput,
    Terminate,
}

impl Order {
    pub fn line(&self) -> String {
        match self {
            Self::Relay(line) => format!(">{line}\n"),
            Self::CloseInput => ".\n".to_owned(),
            Self::Terminate => "!\n".to_owned(),
        }
    }
}

enum Event {
    /// The program itself has exited, with this code.
    Exited(u8),
    /// The keeper has no child left.
    Childless,
    End(Duration),
}

/// `args` is the program and its arguments. The exit code is the program's, or 128 plus its signal.
pub fn main(args: &[OsString]) -> ExitCode {
    let Some((program, args)) = args.split_first() else { return ExitCode::from(2) };
    let _ownership = platform::own_descendants();
    let mut child = match Command::new(program).args(args).stdin(Stdio::piped()).spawn() {
        Ok(child) => child,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "{} cannot be started: {error}", program.display());
            return ExitCode::from(CANNOT_START);
        }
    };
    let (events, inbox) = channel();
    let input = child.stdin.take();
    platform::watch(child, events.clone());
    thread::spawn(move || read_orders(input, &events));
    ExitCode::from(keep(&inbox))
}

fn read_orders(input: Option<ChildStdin>, events: &Sender<Event>) {
    // A program that does not read must not keep the keeper from hearing its orders.
    let (relay, lines) = channel::<String>();
    thread::spawn(move || {
        input.map(|mut input| lines.iter().try_for_each(|line| input.write_all(line.as_bytes())))
    });
    let mut relay = Some(relay);
    for order in std::io::stdin().lock().lines().map_while(Result::ok) {
        match (order.split_at_checked(1), &relay) {
            (Some((">", line)), Some(relay)) => drop(relay.send(format!("{line}\n"))),
            (Some((".", _)), _) => relay = None,
            (Some(("!", _)), _) => drop(events.send(Event::End(STOP_GRACE))),
            _ => {}
        }
    }
    let _ = events.send(Event::End(ORPHAN_GRACE));
}

fn keep(inbox: &Receiver<Event>) -> u8 {
    let (run, keeper) = (std::env::var(MARKER).ok().map(RunId), Some(std::process::id()));
    let (mut code, mut childless, mut kill_at) = (1, false, None::<Instant>);
    loop {
        let event =
            if kill_at.is_some() { inbox.recv_timeout(POLL_INTERVAL).ok() } else { inbox.recv().ok() };
        let grace = match event {
            Some(Event::Exited(exit)) => {
                code = exit;
                Some(ORPHAN_GRACE)
            }
            Some(Event::End(grace)) => Some(grace),
            Some(Event::Childless) | None => {
                childless |= event.is_some();
                None
            }
        };
        let (now, first) = (Instant::now(), kill_at.is_none());
        kill_at = kill_at.into_iter().chain(grace.map(|grace| now + grace)).min();
        let Some(kill_at) = kill_at else { continue };
        let signal = if first { Some(Signal::Term) } else { (now >= kill_at).then_some(Signal::Kill) };
        if childless || signal.is_some() {
            let left = processes::signal_all(run.as_slice(), keeper, signal);
            if childless && left == 0 {
                return code;
            }
        }
        if now > kill_at + KILL_TIME {
            let _ = writeln!(std::io::stderr(), "Drover could not end every process that this run started.");
            return code;
        }
    }
}
