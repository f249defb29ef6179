use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
    time::Instant,
};

use drover_engine::{HEARTBEAT, Now};
use drover_protocol::{Millis, Time};

pub fn wall() -> Time {
    Time(chrono::Utc::now().timestamp_millis())
}

/// How far an engine's clock is behind the real one. Only the demo's is, which lives through a week in a minute.
#[derive(Debug, Clone, Default)]
pub struct Lag(Arc<AtomicI64>);

impl Lag {
    pub fn of(span: Millis) -> Self {
        Self(Arc::new(span.into()))
    }

    pub fn now(&self) -> Time {
        wall() + -self.0.load(SeqCst)
    }

    /// Lets that much time pass awake, but never beyond the present.
    pub fn shorten(&self, span: Millis) {
        self.0.fetch_sub(span.clamp(0, self.0.load(SeqCst)), SeqCst);
    }
}

/// Must be read at least once a heartbeat.
pub struct Clock {
    started: Instant,
    steady: Millis,
    lost: Millis,
    lag: Lag,
    first_lag: Millis,
}

impl Clock {
    pub fn start() -> Self {
        Self::behind(Lag::default())
    }

    pub fn behind(lag: Lag) -> Self {
        Self { started: Instant::now(), steady: 0, lost: 0, first_lag: lag.0.load(SeqCst), lag }
    }

    /// On some systems `Instant` counts sleep, so a long gap between two readings is taken as sleep too.
    pub fn now(&mut self) -> Now {
        let gap = self.started.elapsed().as_millis() as Millis - self.lost - self.steady;
        let counted = if gap > 4 * HEARTBEAT { HEARTBEAT } else { gap };
        (self.steady, self.lost) = (self.steady + counted, self.lost + gap - counted);
        let lag = self.lag.0.load(SeqCst);
        Now { wall: wall() + -lag, steady: self.steady + self.first_lag - lag }
    }
}
