//! How fast a flood of events is stored, and how soon a stop is acknowledged meanwhile.

use std::{thread, time::Duration};

use drover_protocol::{Entry, GetRun, GetTranscript, StopTask};
use drover_service::Client;
use drover_tests::{Sandbox, wait_until};

use crate::support::{
    agent::{self, Voice, saying, thinking},
    report::Row,
    timing::{median, percentile, time},
};

const EVENTS: u32 = 200_000;
const ROUNDS: usize = 5;
const TARGET_PER_SECOND: f64 = 50_000.0;
const TARGET_STOP_MS: f64 = 100.0;

fn words(number: u32) -> String {
    format!("This is line {number} of a flood, about as long as a line of a build log.")
}

pub fn measure() -> Vec<Row> {
    let sandbox = Sandbox::with(&[]);
    let _daemon = sandbox.daemon();
    agent::add(&sandbox, "actor");
    // Text and thought take turns, as chunks of one kind would be merged into a few rows.
    let flood: String = (0..EVENTS).map(|at| [saying, thinking][at as usize % 2](&words(at))).collect();
    let rounds: Vec<_> = (0..ROUNDS).map(|_| round(&sandbox, &flood)).collect();

    let rate = median(&rounds.iter().map(|round| round.per_second).collect::<Vec<_>>());
    let stop = percentile(&rounds.iter().map(|round| round.stop_ms).collect::<Vec<_>>(), 100);
    let lost: usize = rounds.iter().map(|round| round.lost).sum();
    vec![
        Row {
            measure: "Transcript intake",
            target: format!("≥ {TARGET_PER_SECOND} events/s, none lost"),
            measured: format!("{rate:.0} events/s, {lost} lost"),
            baseline: String::new(),
            met: rate >= TARGET_PER_SECOND && lost == 0,
        },
        Row {
            measure: "Stop acknowledged during a flood, slowest",
            target: format!("≤ {TARGET_STOP_MS} ms"),
            measured: format!("{stop:.1} ms"),
            baseline: String::new(),
            met: stop <= TARGET_STOP_MS,
        },
    ]
}

struct Round {
    per_second: f64,
    lost: usize,
    stop_ms: f64,
}

fn round(sandbox: &Sandbox, flood: &str) -> Round {
    let (client, mut voice) = (sandbox.client(), Voice::start(sandbox, "Flood"));
    let (task, run, before) = (voice.task, voice.run.id.0.clone(), voice.run.events);
    let stored = || client.ask(GetRun { run: run.clone() }).unwrap().events - before;
    let intake_ms = time(|| {
        voice.print(flood).unwrap();
        wait_until("the flood to be stored", || stored() >= EVENTS);
    });
    let lost = EVENTS as usize - intact(&client, &run, before);

    let stop_ms = thread::scope(|scope| {
        // It fails if the run ends first.
        let flooding = scope.spawn(move || drop(voice.print(flood)));
        wait_until("a second flood", || stored() > EVENTS + EVENTS / 20);
        thread::sleep(Duration::from_millis(fastrand::u64(0..100)));
        assert!(!flooding.is_finished(), "the flood was over before the stop");
        time(|| drop(client.ask(StopTask { task }).unwrap()))
    });
    sandbox.settled(task);
    Round { per_second: f64::from(EVENTS) / intake_ms * 1000.0, lost, stop_ms }
}

/// How many of the flood's events read back whole and in their place.
fn intact(client: &Client, run: &str, before: u32) -> usize {
    let (mut after, mut count) = (before, 0);
    loop {
        let query =
            GetTranscript { run: run.into(), after: Some(after), limit: Some(10_000), ..Default::default() };
        let page = client.ask(query).unwrap();
        let Some(last) = page.last() else { return count };
        after = last.seq;
        let is_intact = |event: &&drover_protocol::Event| match &event.entry {
            Entry::Text { text, .. } | Entry::Thinking { text, .. } => *text == words(event.seq - before - 1),
            _ => false,
        };
        count += page.iter().filter(is_intact).count();
    }
}
