//! All times are in milliseconds.

use std::{
    process::Stdio,
    time::{Instant, SystemTime},
};

use drover_tests::Cmd;

pub fn since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

/// The wall clock, which a page can read too.
pub fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() * 1000.0
}

pub fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    since(start)
}

/// From its start to its exit. `Cmd::ok` polls, which is too coarse.
pub fn time_command(command: Cmd) -> f64 {
    let mut command = command.into_std();
    command.stdin(Stdio::null());
    time(|| {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{:?} failed: {output:?}", command.get_program());
    })
}

/// By nearest rank.
pub fn percentile(samples: &[f64], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

pub fn median(samples: &[f64]) -> f64 {
    percentile(samples, 50)
}
