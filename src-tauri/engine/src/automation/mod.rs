//! Automations. The user edits them (`edit`), the clock and the host set them off (`trigger`), and each firing
//! makes a task and follows it to its result (`firing`).

pub mod edit;
pub mod firing;
pub mod trigger;

use drover_protocol::Change;
use drover_rules::calendar::Calendar;
use drover_store::AutomationRow;

use crate::{Result, context::Context};

pub fn calendar(row: &AutomationRow) -> Result<Option<Calendar>> {
    row.cron.as_ref().zip(row.zone.as_ref()).map(|(cron, zone)| Calendar::new(cron, zone)).transpose()
}

fn save(cx: &mut Context, row: &AutomationRow) -> Result<()> {
    cx.changes.insert(Change::Automations);
    Ok(cx.db.save(row)?)
}

/// Saves it with its next slot counted from now, so that nothing before now is caught up on.
fn plan(cx: &mut Context, row: &mut AutomationRow) -> Result<()> {
    row.next_at = calendar(row)?.filter(|_| row.paused.is_none()).and_then(|calendar| calendar.after(cx.now));
    row.planned_at = cx.now;
    save(cx, row)
}
