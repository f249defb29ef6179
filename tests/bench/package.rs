//! The size of the Debian package.

use drover_tests::package;

use crate::support::report::{Row, megabytes};

const TARGET_MB: f64 = 15.0;

pub fn measure() -> Vec<Row> {
    let [ours, empty] = ["Drover", "Empty"].map(|name| megabytes(package(name).metadata().unwrap().len()));
    vec![Row {
        measure: "Debian package",
        target: format!("≤ {TARGET_MB} MB"),
        measured: format!("{ours:.1} MB"),
        baseline: format!("empty app {empty:.1} MB"),
        met: ours <= TARGET_MB,
    }]
}
