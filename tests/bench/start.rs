//! From the command that adds a task to the task's process starting.

use std::{
    fs::File,
    io::Read,
    process::Stdio,
    sync::mpsc::{Receiver, channel},
    thread,
    time::{Duration, Instant},
};

use drover_tests::{Cmd, Sandbox};

use crate::support::{agent, pueue, report::Row, timing::median};

const ROUNDS: usize = 31;
/// How often pueue looks at its queue.
const PUEUE_PERIOD: Duration = Duration::from_millis(300);
const TIMES_FASTER: f64 = 8.0;
/// What each of the three has a shell do first.
const RING: &str = r#"echo > "$SANDBOX_ROOT/bell""#;

pub fn measure() -> Vec<Row> {
    let sandbox = Sandbox::with(&[]);
    let (repo, rung) = (sandbox.repo("repo"), bell(&sandbox));
    let _daemons = (sandbox.daemon(), pueue::daemon(&sandbox));
    // A health check starts it too, outside any run.
    let script = format!(r#"[ -z "$DROVER_RUN" ] || {RING}; exec drover scripted-agent"#);
    agent::add_as(&sandbox, "actor", &["sh", "-c", &script]);
    sandbox.drover(["project", "add"]).arg(&repo).ok();

    let until_rung = |pause: Duration, command: Cmd| {
        thread::sleep(pause);
        let mut command = command.cwd(&repo).into_std();
        let start = Instant::now();
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        let at = rung.recv_timeout(Duration::from_secs(60)).expect("the process never started");
        assert!(child.wait().unwrap().success());
        (at - start).as_secs_f64() * 1000.0
    };
    let (mut ours, mut theirs, mut bare) = (Vec::new(), Vec::new(), Vec::new());
    let add_to_pueue = || pueue::command(&sandbox, "pueue").args(["add", "--", RING]);
    for round in 1..=ROUNDS {
        // Each starts on a machine that has been idle for this long. The pauses cover pueue's period evenly. With random
        // ones, its median would be anywhere from 100 to 200 ms.
        let pause = PUEUE_PERIOD.mul_f64((round as f64 - 0.5) / ROUNDS as f64);
        ours.push(until_rung(pause, sandbox.drover(["task", "add", "A task", "--assign", "actor"])));
        sandbox.drover(["wait", &round.to_string()]).ok();
        // This one rings as a period of pueue's begins.
        until_rung(Duration::ZERO, add_to_pueue());
        theirs.push(until_rung(pause, add_to_pueue()));
        bare.push(until_rung(pause, sandbox.command(sandbox.bin().join("sh")).args(["-c", RING])));
    }
    let [ours, theirs, bare] = [ours, theirs, bare].map(|times| median(&times));
    vec![Row {
        measure: "`task add --assign` to the agent's process starting",
        target: format!("≤ 1/{TIMES_FASTER} of pueue"),
        measured: format!("{ours:.1} ms, 1/{:.1} of pueue", theirs / ours),
        baseline: format!("bare spawn {bare:.1} ms; {} {theirs:.0} ms", pueue::name(&sandbox)),
        met: ours * TIMES_FASTER <= theirs,
    }]
}

/// Gives the time of each write to a named pipe.
fn bell(sandbox: &Sandbox) -> Receiver<Instant> {
    let path = sandbox.root().join("bell");
    sandbox.command("mkfifo").arg(&path).ok();
    // Open for writing too, so that it has no end between two writers.
    let (mut pipe, (ring, rung)) = (File::options().read(true).write(true).open(path).unwrap(), channel());
    thread::spawn(move || while pipe.read_exact(&mut [0]).is_ok() && ring.send(Instant::now()).is_ok() {});
    rung
}
