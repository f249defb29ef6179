//! Every view's query on a large database, and the opening of a long transcript.

mod copy;
mod fill;
mod queries;

use drover_protocol::Request;
use drover_tests::{Sandbox, Window, css, named, wait_until};
use serde_json::{Value, json};

use crate::support::{
    page,
    report::Row,
    timing::{median, time},
};

const ROUNDS: usize = 11;
const OPENINGS: usize = 5;
const TARGET_QUERY_MS: f64 = 20.0;
const TARGET_OPEN_MS: f64 = 200.0;

pub fn measure() -> Vec<Row> {
    let sandbox = Sandbox::with(&[]);
    let landmarks = fill::fill(&sandbox);
    let megabytes = fill::megabytes(&sandbox);
    let (_daemon, client) = (sandbox.daemon(), sandbox.client());
    let catching_up = time(|| {
        wait_until("the engine to add up the past days", || fill::is_summed(&sandbox));
        // It takes longer than one wait may, so each wait is for some progress.
        while let left @ 1.. = fill::unindexed(&sandbox) {
            std::thread::sleep(std::time::Duration::from_secs(1));
            wait_until("the search index to grow", || fill::unindexed(&sandbox) < left);
        }
    });
    eprintln!(
        "  indexed in {:.0} s, from {megabytes} to {} MB",
        catching_up / 1000.0,
        fill::megabytes(&sandbox)
    );

    let time_query = |query: Value| {
        let request: Request = serde_json::from_value(json!({"query": query})).unwrap();
        let ask = |_| {
            time(|| {
                drop(client.request(request.clone()).unwrap_or_else(|problem| panic!("{query}: {problem}")))
            })
        };
        let times: Vec<_> = (0..ROUNDS).map(ask).collect();
        eprintln!("  {:7.1} ms, the first {:7.1} ms  {query}", median(&times), times[0]);
        (median(&times), query["type"].as_str().unwrap().to_owned())
    };
    let mut times: Vec<_> = queries::of_views(&landmarks).into_iter().map(time_query).collect();
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (slowest, name) = &times[times.len() - 1];
    let slowest_of =
        |queries: Vec<Value>| queries.into_iter().map(|query| time_query(query).0).fold(0.0, f64::max);
    let (search, search_all) =
        (slowest_of(queries::in_transcript(&landmarks.long_run)), slowest_of(queries::in_all_tasks()));
    let opening = open_transcript(&sandbox);
    let row = |measure, target: f64, ms: f64, more: String| Row {
        measure,
        target: format!("≤ {target} ms"),
        measured: format!("{ms:.1} ms{more}"),
        baseline: String::new(),
        met: ms <= target,
    };
    vec![
        row(
            "Large database: the slowest query of a view",
            TARGET_QUERY_MS,
            *slowest,
            format!(" (`{name}`; median of {} queries {:.1} ms)", times.len(), times[times.len() / 2].0),
        ),
        row("Large database: the slowest search of all tasks", TARGET_QUERY_MS, search_all, String::new()),
        row("Large database: searching a 200,000-event transcript", TARGET_QUERY_MS, search, String::new()),
        row("Large database: opening a 200,000-event transcript", TARGET_OPEN_MS, opening, String::new()),
    ]
}

/// From the click to its last event being painted.
fn open_transcript(sandbox: &Sandbox) -> f64 {
    let window = Window::open(sandbox);
    let open = |_| {
        page::open_task(&window, fill::LONG_TITLE);
        window.wait_until_gone(css("[role=log]"));
        page::watch_marks(&window);
        page::open_transcript(&window);
        let ms = page::painted_at(&window, fill::LONG_EVENTS as usize) - page::clicked_at(&window);
        window.click(named("Settings").within("nav"));
        ms
    };
    let times: Vec<_> = (0..OPENINGS).map(open).collect();
    eprintln!("  opening the transcript: {times:.0?} ms");
    median(&times)
}
