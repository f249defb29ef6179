//! What one item costs in a long batch, beside a short one.

use std::time::Instant;

use drover_protocol::{FindTask, TaskId};
use drover_tests::{Sandbox, wait_until};

use crate::support::{agent, report::Row};

const SHORT: u32 = 20;
const LONG: u32 = 200;
const TARGET: f64 = 1.5;

/// Returns the milliseconds for each item, from the command until the last has landed.
fn time_for_each(items: u32) -> f64 {
    let sandbox = Sandbox::with(&[]);
    let (repo, _daemon) = (sandbox.repo("repo"), sandbox.daemon());
    agent::add(&sandbox, "actor");
    let item = |at| {
        format!("- Item {at}\n  do: write {at}.txt {at}\n  do: call claim_done {{\"summary\": \"Done.\"}}\n")
    };
    let add = sandbox.drover("batch - --yes --check true --set audit_by_agent=off".split(' '));
    let started = Instant::now();
    add.stdin(String::from_iter((0..items).map(item))).cwd(&repo).ok();
    let client = sandbox.client();
    for count in 1..=items {
        wait_until("an item to land", || {
            client.ask(FindTask { task: TaskId(1) }).unwrap().batch.unwrap().landed >= count
        });
    }
    started.elapsed().as_secs_f64() * 1000.0 / f64::from(items)
}

pub fn measure() -> Vec<Row> {
    let (short, long) = (time_for_each(SHORT), time_for_each(LONG));
    vec![Row {
        measure: "One item of a batch of 200",
        target: format!("≤ {TARGET} × one of {SHORT}"),
        measured: format!("{long:.0} ms, {:.2} ×", long / short),
        baseline: format!("{short:.0} ms in a batch of {SHORT}"),
        met: long <= TARGET * short,
    }]
}
