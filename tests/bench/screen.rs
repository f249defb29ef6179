//! From an agent printing a line to the window painting it.

use std::{thread::sleep, time::Duration};

use drover_tests::{Sandbox, Window, css, wait_for};

use crate::support::{
    agent::{self, Voice, saying, thinking},
    page,
    report::Row,
    timing::{median, now, percentile},
};

const LINES: usize = 200;
const LINES_A_MESSAGE: usize = 10;
const GAP_MS: std::ops::Range<u64> = 10..150;
const TARGET_MS: f64 = 50.0;

pub fn measure() -> Vec<Row> {
    let sandbox = Sandbox::with(&[]);
    let window = Window::open(&sandbox);
    wait_for("the app's engine", || sandbox.engine_pid());
    agent::add(&sandbox, "actor");
    let mut voice = Voice::start(&sandbox, "Keep talking");
    page::open_task(&window, "Keep talking");
    page::open_transcript(&window);
    window.wait_for(css("[role=log]"));
    page::watch_marks(&window);

    let mut gaps = fastrand::Rng::with_seed(1);
    let print = |line| {
        sleep(Duration::from_millis(gaps.u64(GAP_MS)));
        let pause = if line % LINES_A_MESSAGE == 0 { thinking("What next?") } else { String::new() };
        let (lines, at) = (pause + &saying(&format!("The tests pass as far as mark-{line}.\n\n")), now());
        voice.print(&lines).unwrap();
        at
    };
    let printed: Vec<f64> = (0..LINES).map(print).collect();
    let delays: Vec<_> =
        printed.iter().enumerate().map(|(line, at)| page::painted_at(&window, line) - at).collect();
    let slow = percentile(&delays, 95);
    vec![Row {
        measure: "An agent's line to the screen, 95th percentile",
        target: format!("≤ {TARGET_MS} ms"),
        measured: format!("{slow:.0} ms (median {:.0} ms)", median(&delays)),
        baseline: String::new(),
        met: slow <= TARGET_MS,
    }]
}
