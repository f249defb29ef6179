//! What Drover costs while it has nothing to do, after a task.

use std::{thread::sleep, time::Duration};

use drover_protocol::RuntimeKind;
use drover_tests::{Desktop, Sandbox, Step, binary, wait_for};

use crate::support::{
    process::{cpu_ms, faults_of_children, file_bytes, pss_bytes, started_since},
    pueue,
    report::{Row, megabytes},
};

const SETTLE: Duration = Duration::from_secs(12);
/// Four heartbeats of the engine.
const WATCH: Duration = Duration::from_secs(60);
const TARGET_MB: f64 = 15.0;
const TARGET_CPU_PERCENT: f64 = 0.1;

fn run_a_task(sandbox: &Sandbox) {
    sandbox.model.push([Step::shell("touch made"), Step::text("The file is made.")]);
    sandbox.drover(["run", "Make a file"]).cwd(sandbox.repo("repo")).ok();
}

pub fn measure() -> Vec<Row> {
    let [daemon, app] = [(); 2].map(|()| Sandbox::with(&[RuntimeKind::Claude]));
    let queue = Sandbox::with(&[]);
    let _daemons = (daemon.daemon(), pueue::daemon(&queue));
    run_a_task(&daemon);
    pueue::command(&queue, "pueue").args(["add", "true"]).ok();
    sleep(Duration::from_secs(2));
    // Before the app's supervisor starts, which would share its pages.
    let [ours, theirs] = [&daemon, &queue].map(|sandbox| megabytes(pss_bytes(&started_since(sandbox, &[]))));
    let mapped = megabytes(file_bytes(&started_since(&daemon, &[])));

    let desktop = Desktop::start(&app);
    let servers = started_since(&app, &[]);
    let _app = desktop.on(app.command(binary("drover-desktop"))).spawn();
    desktop.wait_for_window("Drover");
    wait_for("the app's engine", || app.engine_pid());
    run_a_task(&app);
    sleep(SETTLE);
    let read = || [&daemon, &app, &queue].map(|sandbox| Reading::of(started_since(sandbox, &servers)));
    let before = read();
    sleep(WATCH);
    let after = read();

    let cpu_percent = |of: usize| (after[of].cpu_ms - before[of].cpu_ms) / WATCH.as_millis() as f64 * 100.0;
    let row = |measure, of: usize, baseline| {
        let started = after[of].faults != before[of].faults
            || after[of].pids.iter().any(|pid| !before[of].pids.contains(pid));
        let processes = if started { "a process" } else { "no process" };
        Row {
            measure,
            target: format!("no process started, under {TARGET_CPU_PERCENT}% CPU"),
            measured: format!("{processes}, {:.2}%", cpu_percent(of)),
            baseline,
            met: !started && cpu_percent(of) < TARGET_CPU_PERCENT,
        }
    };
    vec![
        Row {
            measure: "Memory (PSS), `drover daemon` idle",
            target: format!("≤ {TARGET_MB} MB"),
            measured: format!("{ours:.1} MB ({mapped:.1} MB of it mapped files)"),
            baseline: format!("pueue {theirs:.1} MB"),
            met: ours <= TARGET_MB,
        },
        row("Idle, `drover daemon`", 0, format!("pueue {:.2}%", cpu_percent(2))),
        row("Idle, window open", 1, String::new()),
    ]
}

struct Reading {
    cpu_ms: f64,
    faults: u64,
    pids: Vec<u32>,
}

impl Reading {
    fn of(pids: Vec<u32>) -> Self {
        assert!(!pids.is_empty(), "it has exited");
        Self { cpu_ms: cpu_ms(&pids), faults: faults_of_children(&pids), pids }
    }
}
