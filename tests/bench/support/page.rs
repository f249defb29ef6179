//! Times what the window shows, from inside its page.

use drover_tests::{By, Window, named, text};

/// The newest run's.
fn transcript_button() -> By {
    named("Transcript").within("[aria-label='Run log']")
}

/// Opens a task from the list, as far as the button that opens its transcript.
pub fn open_task(window: &Window, title: &str) {
    window.click(named("Tasks").within("nav"));
    window.click(text(title).within("main"));
    window.wait_for(transcript_button());
}

pub fn open_transcript(window: &Window) {
    window.click(transcript_button());
}

/// From now on the page notes when it was last clicked, and when each `mark-N` was first painted.
pub fn watch_marks(window: &Window) {
    window.script(include_str!("marks.js"));
}

/// By the wall clock.
pub fn painted_at(window: &Window, mark: usize) -> f64 {
    window.wait_for_script(&format!("return window.paintedAt[{mark}] ?? null")).as_f64().unwrap()
}

pub fn clicked_at(window: &Window) -> f64 {
    window.script("return window.clickedAt").as_f64().unwrap()
}
