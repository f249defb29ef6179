use std::{
    thread,
    time::{Duration, Instant},
};

/// Only a failing test waits this long, so it allows for a slow CLI on a busy machine.
pub(crate) const DEADLINE: Duration = Duration::from_secs(120);

/// Most probes start a process, which takes time from the work that they wait for.
const PAUSE_MAX: Duration = Duration::from_millis(500);

/// Tries `probe` until it succeeds. Past the deadline, gives its last error.
pub(crate) fn poll<T, E>(deadline: Duration, mut probe: impl FnMut() -> Result<T, E>) -> Result<T, E> {
    let started = Instant::now();
    loop {
        match probe() {
            Err(_) if started.elapsed() < deadline => thread::sleep((started.elapsed() / 2).min(PAUSE_MAX)),
            result => return result,
        }
    }
}

/// Waits until `probe` gives a value. `what` completes the sentence "gave up waiting for".
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let Ok(value) = poll(DEADLINE, || probe().ok_or(())) else { panic!("gave up waiting for {what}") };
    value
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}
