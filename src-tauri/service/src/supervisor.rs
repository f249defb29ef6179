//! Restarts an engine that dies with work active.
//!
//! The supervisor starts as the host's child, and learns of the host's death when its input closes
//! without a goodbye. From then on it is the parent of each new host.

use std::{
    ffi::OsString,
    io::{Read, Write},
    process::{Child, ExitCode, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use drover_engine::{Input, Reader};
use drover_protocol::Problem;

use crate::{
    Client, Home, Result,
    clock::Clock,
    hidden, host,
    launch::{TRAY_FLAG, background},
    leave_terminal, logs,
    machine::Machine,
};

/// Tells the app that a supervisor is its parent already.
pub const WATCHED_FLAG: &str = "--watched";

const DEATHS_MAX: usize = 5;
const DEATHS_WINDOW: Duration = Duration::from_secs(300);
/// An app that dies sooner than this has probably lost its display, so a daemon takes its place.
const APP_LIFE_MIN: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Program {
    Daemon,
    App,
}

/// The host's end of the pipe to its supervisor.
pub(crate) struct Watched(Child);

impl Watched {
    pub fn start(home: &Home, program: Program) -> Option<Self> {
        let args = [hidden::SUPERVISOR, if program == Program::App { "app" } else { "daemon" }];
        let spawned = background(home, "drover", &args).stdin(Stdio::piped()).spawn();
        spawned.inspect_err(|error| tracing::error!("the supervisor did not start: {error}")).ok().map(Self)
    }

    pub fn dismiss(mut self) {
        let _ = self.0.stdin.take().map(|mut pipe| pipe.write_all(b"."));
        let _ = self.0.wait();
    }
}

pub(crate) fn main(args: &[OsString]) -> ExitCode {
    leave_terminal();
    if std::io::stdin().read_exact(&mut [0]).is_ok() {
        return ExitCode::SUCCESS;
    }
    let program = if args.first().is_some_and(|arg| arg == "app") { Program::App } else { Program::Daemon };
    match Home::find().and_then(|home| restart(&home, program)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            tracing::error!("the supervisor failed: {problem}");
            ExitCode::FAILURE
        }
    }
}

fn restart(home: &Home, mut program: Program) -> Result<()> {
    logs::start(home);
    let mut deaths: Vec<Instant> = Vec::new();
    while Client::new(home.clone()).engine_pid()?.is_none()
        && Reader::open(&home.database())?.has_active_work()?
    {
        deaths.retain(|death| death.elapsed() < DEATHS_WINDOW);
        deaths.push(Instant::now());
        if deaths.len() >= DEATHS_MAX {
            return give_up(home);
        }
        tracing::warn!(deaths = deaths.len(), "the engine died with work active, and is being restarted");
        let started = Instant::now();
        let status = match program {
            Program::App => background(home, "drover-desktop", &[TRAY_FLAG, WATCHED_FLAG]).status(),
            Program::Daemon => background(home, "drover", &["daemon"]).status(),
        };
        if status.is_ok_and(|status| status.success()) {
            break;
        }
        if started.elapsed() < APP_LIFE_MIN {
            program = Program::Daemon;
        }
    }
    Ok(())
}

fn give_up(home: &Home) -> Result<(), Problem> {
    tracing::error!("the engine died {DEATHS_MAX} times in {} s, and stays down", DEATHS_WINDOW.as_secs());
    let (_lock, mut engine) = host::take_over(home)?;
    let machine = Machine { home: home.clone(), env: Arc::default() };
    engine.step(&machine, Clock::start().now(), Input::CrashLoop).map(drop)
}
