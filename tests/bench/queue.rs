//! What a command costs the engine while many tasks are queued.

use std::{thread::sleep, time::Duration};

use drover_tests::Sandbox;

use crate::support::{agent, process::cpu_ms, report::Row};

const FEW: u32 = 20;
const MANY: u32 = 2000;
const COMMANDS: u32 = 300;
const TARGET_RATIO: f64 = 1.5;

pub fn measure() -> Vec<Row> {
    let sandbox = Sandbox::with(&[]);
    let (repo, _daemon) = (sandbox.repo("repo"), sandbox.daemon());
    agent::add(&sandbox, "script");
    sandbox.drover(["project", "add", "."]).cwd(&repo).ok();
    let add = |count: u32, args: &[&str]| {
        for _ in 0..count {
            sandbox.drover(["task", "add", "A task"]).args(args).cwd(&repo).ok();
        }
    };
    add(1, &["-a", "script", "--body", "do: hang"]);
    sleep(Duration::from_secs(6));
    let engine = [sandbox.engine_pid().unwrap()];
    let [few, many] = [FEW, MANY - FEW].map(|more| {
        add(more, &["-a", "script"]);
        let before = cpu_ms(&engine);
        add(COMMANDS, &["--status", "backlog"]);
        (cpu_ms(&engine) - before) / f64::from(COMMANDS)
    });
    vec![Row {
        measure: "Engine CPU for a command, with 2,000 tasks queued",
        target: format!("at most {TARGET_RATIO} times that with {FEW}"),
        measured: format!("{many:.2} ms"),
        baseline: format!("{few:.2} ms with {FEW}"),
        met: many <= few * TARGET_RATIO,
    }]
}
