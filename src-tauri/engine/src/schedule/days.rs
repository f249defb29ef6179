//! Adds up the days that are over, one in each tick.

use crate::{Result, context::Context};

/// Adds up the next day that is over. Says whether there may be more to do.
pub fn sum_next(cx: &Context) -> Result<bool> {
    let view = cx.view();
    let last = cx.db.last_summed_day()?;
    if let Some(last) = &last
        && view.day_of(last.start)? != *last
    {
        // The time zone has changed.
        cx.db.forget_summed_days()?;
        return Ok(true);
    }
    let Some(start) = cx.db.first_start(last.unwrap_or_default().end)? else { return Ok(false) };
    // A run that is still going would undo its day's sums with every line that it prints.
    let settled_until =
        cx.db.active_runs()?.iter().filter_map(|run| Some(run.start()?.at)).fold(cx.now, Ord::min);
    let day = view.day_of(start)?;
    // Where the clocks go back across midnight, a date comes twice and cannot be one range.
    let is_over = day.end <= settled_until && view.day_of(day.start)? == day;
    if is_over {
        cx.db.sum_day(day)?;
    }
    Ok(is_over)
}
