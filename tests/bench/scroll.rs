//! How smoothly a long transcript and a full board scroll, and whether memory grows meanwhile.

use drover_protocol::{AddTask, GetRun, TaskStatus};
use drover_tests::{Sandbox, Window, css, named, wait_until};

use crate::support::{
    agent::{self, Voice, saying, thinking},
    page,
    process::pss_bytes,
    report::{Row, megabytes},
    timing::{median, percentile},
};

const EVENTS: u32 = 200_000;
const TASKS: u32 = 5_000;
const SWEEPS: usize = 15;
const FRAMES: usize = 300;
/// At 60 frames a second, about three screenfuls a second.
const STEP_PX: i32 = 40;
/// Two frames of a 60 Hz screen.
const TARGET_FRAME_MS: f64 = 34.0;
const TARGET_GROWTH: f64 = 1.1;

pub fn measure() -> Vec<Row> {
    let sandbox = Sandbox::with(&[]);
    let (_daemon, client) = (sandbox.daemon(), sandbox.client());
    for number in 1..=TASKS {
        let title = Some(format!("Fix test {number} of the checkout"));
        client.ask(AddTask { title, status: Some(TaskStatus::Todo), ..AddTask::default() }).unwrap();
    }
    agent::add(&sandbox, "actor");
    let mut voice = Voice::start(&sandbox, "Flood");
    let line =
        |at| [saying, thinking][at as usize % 2](&format!("Step {at} is done, and `npm test` **passes**."));
    voice.print(&(0..EVENTS).map(line).collect::<String>()).unwrap();
    let stored = || client.ask(GetRun { run: voice.run.id.0.clone() }).unwrap().events;
    wait_until("the flood to be stored", || stored() >= EVENTS);

    // Every collection is then a full one. Otherwise old garbage piles up for minutes, and looks like growth.
    sandbox.set_env("JSC_useGenerationalGC", "0");
    let window = Window::open(&sandbox);
    page::open_task(&window, "Flood");
    page::open_transcript(&window);
    let names =
        ["Scrolling a 200,000-event transcript, 95th percentile frame", "The page's memory meanwhile"];
    let transcript = scroll(&sandbox, &window, "[role=log] [data-index]", -STEP_PX, names);

    window.click(named("Tasks").within("nav"));
    window.click(named("Board"));
    let names = ["Scrolling a board of 5,000 tasks, 95th percentile frame", "The page's memory meanwhile"];
    let board = scroll(&sandbox, &window, "[data-status=todo] [data-index]", STEP_PX, names);
    transcript.into_iter().chain(board).collect()
}

fn scroll(sandbox: &Sandbox, window: &Window, row: &str, step: i32, names: [&'static str; 2]) -> [Row; 2] {
    window.wait_for(css(row));
    let is_page = |command: &str| command.contains("WebKitWebProcess");
    let pages = Vec::from_iter(sandbox.processes().iter().filter(|it| is_page(&it.command)).map(|it| it.pid));
    let (mut gaps, mut nodes, mut memory) = (Vec::new(), 0, Vec::new());
    for _ in 0..SWEEPS {
        let shown = window.text_of(css(row));
        let given = format!("const [selector, step, frames] = [{row:?}, {step}, {FRAMES}];");
        window.script(&(given + include_str!("support/scroll.js")));
        let swept: (Vec<f64>, u32) =
            serde_json::from_value(window.wait_for_script("return window.scrolled")).unwrap();
        assert_ne!(window.text_of(css(row)), shown, "it did not scroll");
        gaps.extend(swept.0);
        nodes = nodes.max(swept.1);
        memory.push(megabytes(pss_bytes(&pages)));
    }
    eprintln!("  {memory:.0?} MB");
    // The first third warms the page up. Garbage comes and goes, so each third counts at its lowest.
    let [before, after] = [1, 2].map(|third| percentile(&memory[third * SWEEPS / 3..][..SWEEPS / 3], 1));
    let (slow, peak) = (percentile(&gaps, 95), percentile(&memory, 100));
    [
        Row {
            measure: names[0],
            target: format!("≤ {TARGET_FRAME_MS} ms"),
            measured: format!("{slow:.0} ms (median {:.0} ms)", median(&gaps)),
            baseline: String::new(),
            met: slow <= TARGET_FRAME_MS,
        },
        Row {
            measure: names[1],
            target: format!("≤ {TARGET_GROWTH} × the third before"),
            measured: format!("{after:.0} MB, {:.2} × (peak {peak:.0} MB, {nodes} elements)", after / before),
            baseline: format!("{before:.0} MB"),
            met: after <= TARGET_GROWTH * before,
        },
    ]
}
