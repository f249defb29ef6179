//! Reads the times that are typed in the window, with the parser that the command uses.

use drover_protocol::{Millis, Problem, Time, display::excerpt};
use drover_service::when;

#[tauri::command]
pub fn parse_start_time(text: String, zone: Option<String>) -> Result<Time, Problem> {
    when::start_time(&text, zone.as_deref())
        .map_err(|advice| refusal(&text, "start time", "a time to come", &advice))
}

#[tauri::command]
pub fn parse_interval(text: String) -> Result<Millis, Problem> {
    when::interval(&text).map_err(|advice| refusal(&text, "interval", "an interval", advice))
}

fn refusal(text: &str, field: &str, expected: &str, advice: &str) -> Problem {
    let message = match text.trim() {
        "" => format!("The {field} is empty."),
        text => format!("“{}” is not {expected}.", excerpt(text, 100)),
    };
    Problem::invalid(message, advice)
}
