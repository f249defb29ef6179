//! Measures each performance target beside its baseline, and prints one table. Linux only.
//!
//! Arguments pick measures by name. docs/performance.md gives the method.

mod batch;
mod checkpoint;
mod diff;
mod idle;
mod intake;
mod large;
mod launch;
mod package;
mod queue;
mod screen;
mod scroll;
mod start;
mod support;
mod turn;

use std::{env, process::ExitCode, thread, time::Instant};

use support::report::{self, Row};

type Measure = fn() -> Vec<Row>;

const MEASURES: [(&str, Measure); 13] = [
    ("start", start::measure),
    ("turn", turn::measure),
    ("screen", screen::measure),
    ("intake", intake::measure),
    ("launch", launch::measure),
    ("idle", idle::measure),
    ("large", large::measure),
    ("queue", queue::measure),
    ("scroll", scroll::measure),
    ("checkpoint", checkpoint::measure),
    ("diff", diff::measure),
    ("batch", batch::measure),
    ("package", package::measure),
];

fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let picked: Vec<String> = env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let names = MEASURES.map(|(name, _)| name);
    if let Some(unknown) = picked.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("There is no measure called {unknown}. Choose from: {}.", names.join(", "));
        return ExitCode::from(2);
    }
    let (mut rows, mut broken) = (Vec::new(), Vec::new());
    for (name, measure) in MEASURES {
        if !picked.is_empty() && !picked.iter().any(|it| it == name) {
            continue;
        }
        eprintln!("{name}");
        let started = Instant::now();
        // A sandbox moves its thread to another network, and one measure's failure must not lose the others.
        match thread::Builder::new().name(name.to_owned()).spawn(measure).unwrap().join() {
            Ok(measured) => rows.extend(measured),
            Err(_) => broken.push(name),
        }
        eprintln!("  took {:.0?}", started.elapsed());
    }
    println!("\n{}", report::table(&rows));
    if broken.is_empty() {
        return ExitCode::SUCCESS;
    }
    eprintln!("These could not be measured, for the reasons above: {}.", broken.join(", "));
    ExitCode::FAILURE
}
