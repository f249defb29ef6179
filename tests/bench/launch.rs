//! The app's launch and memory, beside those of an empty Tauri app.

use std::time::Instant;

use drover_protocol::RuntimeKind;
use drover_tests::{Cmd, Desktop, Sandbox, binary, kill, target_dir, wait_until};

use crate::support::{
    frames::Camera,
    process::{pss_bytes, started_since},
    report::{Row, megabytes},
    timing::median,
};

const ROUNDS: usize = 5;
const TASKS: usize = 30;
const TARGET_TIME: f64 = 1.25;
const TARGET_MEMORY: f64 = 1.3;

struct Mode {
    composites: bool,
    time: &'static str,
    memory: &'static str,
}

/// With no GPU, compositing is emulated. That adds as much to either app, and so flatters the ratios.
const MODES: [Mode; 2] = [
    Mode { composites: true, time: "Launch to a usable window", memory: "Memory (PSS), window open" },
    Mode {
        composites: false,
        time: "Launch, with WebKit's compositing off",
        memory: "Memory, with compositing off",
    },
];

pub fn measure() -> Vec<Row> {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    sandbox.drover(["project", "add"]).arg(sandbox.repo("shop")).ok();
    for number in 1..=TASKS {
        sandbox
            .drover(["task", "add", &format!("Fix test {number} of the checkout"), "--project", "shop"])
            .ok();
    }
    sandbox.drover(["shutdown"]).ok();
    wait_until("the engine to end", || sandbox.processes().is_empty());
    let desktop = Desktop::start(&sandbox);

    MODES.iter().flat_map(|mode| compare(&sandbox, &desktop, mode)).collect()
}

fn compare(sandbox: &Sandbox, desktop: &Desktop, mode: &Mode) -> [Row; 2] {
    let round = |_| ["drover-desktop", "empty-app"].map(|app| launch(sandbox, desktop, app, mode));
    // The first fills the caches.
    let rounds = &(0..=ROUNDS).map(round).collect::<Vec<_>>()[1..];
    let row = |measure, target: f64, unit, read: fn(&Launch) -> f64| {
        let [ours, empty] =
            [0, 1].map(|app| median(&rounds.iter().map(|round| read(&round[app])).collect::<Vec<_>>()));
        Row {
            measure,
            target: format!("≤ {target} × an empty Tauri app"),
            measured: format!("{ours:.0} {unit}, {:.2} ×", ours / empty),
            baseline: format!("empty app {empty:.0} {unit}"),
            met: ours <= target * empty,
        }
    };
    [
        row(mode.time, TARGET_TIME, "ms", |launch| launch.ms),
        row(mode.memory, TARGET_MEMORY, "MB", |launch| megabytes(launch.bytes)),
    ]
}

struct Launch {
    ms: f64,
    bytes: u64,
}

fn launch(sandbox: &Sandbox, desktop: &Desktop, app: &str, mode: &Mode) -> Launch {
    let mut command = desktop.on(sandbox.command(binary(app))).into_std();
    if mode.composites {
        command.env_remove("WEBKIT_DISABLE_COMPOSITING_MODE");
    }
    let (before, camera, start) = (started_since(sandbox, &[]), Camera::on(desktop), Instant::now());
    let _app = Cmd::from(command).spawn();
    let ms = camera.time_to_complete(start);
    let bytes = pss_bytes(&started_since(sandbox, &before));
    // Shows what was taken for a usable window.
    desktop.screenshot(&target_dir().join(format!("bench/{app}.png")), (1280, 820)).unwrap();
    // Or its supervisor would start it again.
    sandbox.drover(["shutdown"]).ok();
    wait_until("the app to end", || started_since(sandbox, &before).into_iter().map(kill).count() == 0);
    Launch { ms, bytes }
}
