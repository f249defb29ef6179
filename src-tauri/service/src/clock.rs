use std::time::Instant;

use drover_engine::{HEARTBEAT, Now};
use drover_protocol::{Millis, Time};

pub fn wall() -> Time {
    Time(chrono::Utc::now().timestamp_millis())
}

/// Must be read at least once a heartbeat.
pub struct Clock {
    started: Instant,
    steady: Millis,
    lost: Millis,
}

impl Clock {
    pub fn start() -> Self {
        Self { started: Instant::now(), steady: 0, lost: 0 }
    }

    /// On some systems `Instant` counts sleep, so a long gap between two readings is taken as sleep too.
    pub fn now(&mut self) -> Now {
        let gap = self.started.elapsed().as_millis() as Millis - self.lost - self.steady;
        let counted = if gap > 4 * HEARTBEAT { HEARTBEAT } else { gap };
        (self.steady, self.lost) = (self.steady + counted, self.lost + gap - counted);
        Now { wall: wall(), steady: self.steady }
    }
}
