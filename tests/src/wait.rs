use std::{
    thread,
    time::{Duration, Instant},
};

/// Only a failing test waits this long, so it allows for a slow CLI on a busy machine.
pub(crate) const DEADLINE: Duration = Duration::from_secs(120);

const PAUSE_MAX: Duration = Duration::from_millis(150);

/// Tries `probe` until it succeeds. Past the deadline, gives its last error.
pub(crate) fn poll<T, E>(deadline: Duration, mut probe: impl FnMut() -> Result<T, E>) -> Result<T, E> {
    let started = Instant::now();
    let mut pause = Duration::from_millis(2);
    loop {
        match probe() {
            Err(_) if started.elapsed() < deadline => thread::sleep(pause),
            result => return result,
        }
        pause = (pause * 2).min(PAUSE_MAX);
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
