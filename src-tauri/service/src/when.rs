//! Reads typed times against this machine's clock, for both the window and the command.

use drover_engine::when;
pub use drover_engine::when::interval;
use drover_protocol::Time;

use crate::clock;

/// With no `zone`, the time is on the system's clock.
pub fn start_time(text: &str, zone: Option<&str>) -> Result<Time, String> {
    match zone {
        Some(zone) => when::start_time_in(text, clock::wall(), zone),
        None => when::start_time(text, &chrono::Local::now()).map(|time| Time(time.timestamp_millis())),
    }
}
