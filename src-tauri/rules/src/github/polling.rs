//! How often GitHub is asked about one thing.

use drover_model::Polling;
use drover_protocol::{MINUTE, Millis, Time, github::Trouble};

const GAP_MIN: Millis = MINUTE;
const GAP_MAX: Millis = 15 * MINUTE;
/// Longer than any look may take.
const ANSWER_TIME: Millis = 30 * MINUTE;

/// Has it asked about at once, or as soon as the question that is on its way has been answered.
pub fn now(polling: &mut Polling) {
    if polling.is_asking {
        polling.asks_again = true;
    } else {
        *polling = Polling::default();
    }
}

/// Has it asked about after the shortest gap, as something is about to happen there.
pub fn soon(polling: &mut Polling, now: Time) {
    polling.gap = GAP_MIN;
    if !polling.is_asking {
        polling.next_at = now + GAP_MIN;
    }
}

pub fn asked(polling: &mut Polling, now: Time) {
    *polling = Polling { next_at: now + ANSWER_TIME, is_asking: true, asks_again: false, ..*polling };
}

/// Each answer with nothing new makes the gap half as long again.
pub fn answered(polling: &mut Polling, now: Time, has_changed: bool) {
    let gap = if has_changed { GAP_MIN } else { (polling.gap * 3 / 2).clamp(GAP_MIN, GAP_MAX) };
    let next_at = if polling.asks_again { now } else { now + gap };
    *polling = Polling { next_at, gap, is_asking: false, asks_again: false };
}

pub fn failed(polling: &mut Polling, now: Time, trouble: &Trouble) {
    answered(polling, now, false);
    polling.next_at = polling.next_at.max(trouble.retry_at.unwrap_or(now));
}
