//! Which seeds run, and on how many threads.

use std::{
    iter,
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Mutex,
    thread,
};

const SEEDS_VARIABLE: &str = "DROVER_SEEDS";
/// A long run goes on past a failure, but not past this many.
const FAILURES_MAX: usize = 10;
const PROGRESS_EVERY: u64 = 500;

/// One seed, such as `7`, or a range without its end, such as `0..1000`.
pub fn chosen() -> Option<Range<u64>> {
    let typed = std::env::var(SEEDS_VARIABLE).ok()?;
    let number =
        |text: &str| text.trim().parse::<u64>().expect("a seed such as 7, or a range such as 0..1000");
    let seeds = match typed.split_once("..") {
        Some((from, to)) => number(from)..number(to),
        None => number(&typed)..number(&typed) + 1,
    };
    assert!(!seeds.is_empty(), "{SEEDS_VARIABLE} holds no seed");
    Some(seeds)
}

/// Hands out the seeds in order, to a thread on each core, for as long as they are needed.
pub fn share_out(seeds: Range<u64>, is_needed: impl Fn(&u64) -> bool + Sync, live: impl Fn(u64) + Sync) {
    let (queue, failed) = (Mutex::new(seeds), Mutex::new(Vec::new()));
    let goes_on = |seed: &u64| is_needed(seed) && failed.lock().unwrap().len() < FAILURES_MAX;
    let work = || {
        for seed in iter::from_fn(|| queue.lock().unwrap().next()).take_while(goes_on) {
            if catch_unwind(AssertUnwindSafe(|| live(seed))).is_err() {
                println!("Seed {seed} failed. Run it again with {SEEDS_VARIABLE}={seed}.");
                failed.lock().unwrap().push(seed);
            } else if (seed + 1) % PROGRESS_EVERY == 0 {
                println!("Seed {seed} is done.");
            }
        }
    };
    thread::scope(|scope| {
        (0..thread::available_parallelism().unwrap().get()).for_each(|_| drop(scope.spawn(work)))
    });
    assert_eq!(failed.into_inner().unwrap(), [0; 0], "these seeds failed");
}
