//! Waits for the engine's changes.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use drover_protocol::{Change, Problem, ProblemCode};
use drover_service::Watch;

use crate::{Result, app::App};

/// How long a supervisor gets to bring a dead engine back.
const RESTART_GRACE: Duration = Duration::from_secs(5);
/// How soon Ctrl-C and deadlines are noticed.
pub const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// Things are read again this often even if no change was heard of.
const QUIET_MAX: Duration = Duration::from_secs(2);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static PASSING: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C is for `take_interrupt`. A second one before that ends the program.
pub fn catch_interrupts() -> Result<()> {
    let on_interrupt = || {
        if !PASSING.load(Ordering::SeqCst) && INTERRUPTED.swap(true, Ordering::SeqCst) {
            std::process::exit(crate::app::Exit::Interrupted as i32);
        }
    };
    ctrlc::set_handler(on_interrupt).map_err(Problem::internal)
}

/// Leaves Ctrl-C to the program that has the terminal.
pub fn pass_interrupts() -> Result<()> {
    PASSING.store(true, Ordering::SeqCst);
    catch_interrupts()
}

pub fn take_interrupts_back() {
    PASSING.store(false, Ordering::SeqCst);
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

pub fn take_interrupt() -> bool {
    INTERRUPTED.swap(false, Ordering::SeqCst)
}

/// Make it before the first read, so that no change is missed.
pub struct Follower<'a> {
    app: &'a App,
    watch: Watch,
    deadline: Option<Instant>,
    engine_gone_since: Option<Instant>,
}

impl<'a> Follower<'a> {
    pub fn new(app: &'a App, timeout: Option<Duration>) -> Self {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Self { app, watch: app.client.watch(), deadline, engine_gone_since: None }
    }

    pub fn timed_out(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether the engine has been gone for so long that waiting is pointless.
    pub fn abandoned(&mut self, engine_gone: bool) -> bool {
        self.engine_gone_since = engine_gone.then(|| self.engine_gone_since.unwrap_or_else(Instant::now));
        self.engine_gone_since.is_some_and(|since| since.elapsed() >= RESTART_GRACE)
    }

    /// Returns when it is time to read again.
    pub fn pause(&mut self, wanted: impl Fn(&Change) -> bool) {
        let started = Instant::now();
        while !self.timed_out() && !is_interrupted() && started.elapsed() < QUIET_MAX {
            if self
                .watch
                .next(POLL_INTERVAL)
                .iter()
                .any(|change| *change == Change::Everything || wanted(change))
            {
                return;
            }
        }
    }

    /// Does not wait.
    pub fn has_heard(&self, wanted: impl Fn(&Change) -> bool) -> bool {
        self.watch.next(Duration::ZERO).iter().any(|change| *change == Change::Everything || wanted(change))
    }

    /// Calls `probe` at first and after each wanted change, until it gives a value. Fails if the engine is gone.
    pub fn until<T>(
        &mut self,
        wanted: impl Fn(&Change) -> bool,
        mut probe: impl FnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        loop {
            if let Some(value) = probe()? {
                return Ok(value);
            }
            if self.abandoned(self.app.client.engine_pid()?.is_none()) {
                return Err(Problem::new(
                    ProblemCode::EngineUnavailable,
                    "Drover is not running, so nothing more will happen.",
                    "Open Drover or run `drover start`, and the work carries on.",
                ));
            }
            self.pause(&wanted);
        }
    }
}
