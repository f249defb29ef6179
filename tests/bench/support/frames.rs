//! Films the virtual screen, to time any app's launch from outside it.

use std::{
    fs::File,
    os::unix::fs::FileExt,
    thread::sleep,
    time::{Duration, Instant},
};

use drover_tests::Desktop;

use super::timing::since;

const LOOK_AGAIN: Duration = Duration::from_millis(10);
const ROW_STEP: usize = 4;
/// Below the menu bar, which is drawn long before the page.
const ROWS: std::ops::Range<usize> = 32..800;
/// A clock or a caret may differ from the last picture.
const COMPLETE_PERCENT: usize = 90;
const SETTLED_MS: f64 = 2000.0;
/// A blank window has only the edges at its sides.
const EDGES_MIN: usize = 50;

pub struct Camera {
    screen: File,
    first_row: usize,
    row_bytes: usize,
}

impl Camera {
    pub fn on(desktop: &Desktop) -> Self {
        let (screen, mut header) = (File::open(desktop.screen_file()).unwrap(), [0; 100]);
        screen.read_exact_at(&mut header, 0).unwrap();
        let field = |index: usize| u32::from_be_bytes(header[index * 4..][..4].try_into().unwrap()) as usize;
        Self { screen, first_row: field(0) + 12 * field(19), row_bytes: field(12) }
    }

    /// The left 1200 pixels of every few rows, which both windows cover.
    fn frame(&self) -> Vec<u8> {
        let (rows, bytes) = (ROWS.step_by(ROW_STEP), 1200 * 4);
        let mut frame = vec![0; rows.len() * bytes];
        for (row, pixels) in rows.zip(frame.chunks_mut(bytes)) {
            self.screen.read_exact_at(pixels, (self.first_row + row * self.row_bytes) as u64).unwrap();
        }
        frame
    }

    /// How long after `start` the picture was as it then stayed.
    pub fn time_to_complete(&self, start: Instant) -> f64 {
        let mut film: Vec<(f64, Vec<u8>)> = Vec::new();
        for _ in 0..20 {
            // The film is studied between takes, so as not to take the CPU from the launch.
            let take = Instant::now();
            while since(take) < 2.0 * SETTLED_MS {
                let frame = self.frame();
                if film.last().is_none_or(|(_, last)| *last != frame) {
                    film.push((since(start), frame));
                }
                sleep(LOOK_AGAIN);
            }
            if let Some(at) = completed_at(&film).filter(|at| since(start) - at > SETTLED_MS) {
                return at;
            }
        }
        panic!("the window never showed a steady page");
    }
}

/// Goes by the places where the colour changes, which are mostly text, since a background is there at once.
fn completed_at(film: &[(f64, Vec<u8>)]) -> Option<f64> {
    let (_, last) = film.last()?;
    let edges: Vec<usize> =
        (0..last.len() - 8).step_by(4).filter(|&at| last[at..][..3] != last[at + 4..][..3]).collect();
    let is_complete = |frame: &[u8]| {
        let drawn = edges.iter().filter(|&&at| frame[at..][..7] == last[at..][..7]);
        100 * drawn.count() >= COMPLETE_PERCENT * edges.len()
    };
    film.iter().find(|(_, frame)| edges.len() >= EDGES_MIN && is_complete(frame)).map(|(at, _)| *at)
}
