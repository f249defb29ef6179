//! Changing a model's price, which prices its past usage again.

use drover_model::RunRow;
use drover_protocol::{Change, Price, Problem, Rates, SetPrice};
use drover_rules::{price, text};
use drover_store::UsageRow;

use crate::{Result, context::Context};

pub fn set(cx: &mut Context, SetPrice { model, rates }: SetPrice) -> Result<Price> {
    let model =
        text::model(&model)?.ok_or_else(|| Problem::invalid("The model is empty.", "Name the model."))?;
    let model = text::key(&model);
    let before = cx.db.edited_prices()?;
    cx.db.set_price(&model, rates.map(price::check).transpose()?)?;
    let after = cx.db.edited_prices()?;
    for used in cx.db.models_used()? {
        let rates = price::rates(&used, &after);
        if rates != price::rates(&used, &before) {
            for row in cx.db.usage_on(&used)? {
                reprice(cx, row, rates)?;
            }
        }
    }
    cx.db.mark_guesses_during(cx.view().today()?)?;
    cx.changes.insert(Change::Everything);
    Ok(Price { rates: price::rates(&model, &after), edited: rates.is_some(), model })
}

/// Prices a run's usage again. The difference goes to the day on which the run last reported, so that the daily cap counts it too.
fn reprice(cx: &Context, before: UsageRow, rates: Option<Rates>) -> Result<()> {
    let after =
        UsageRow { cost_usd: price::cost(before.reported_usd, before.tokens(), rates), ..before.clone() };
    let reported_at = cx.db.get::<RunRow>(after.run)?.heartbeat_at.unwrap_or(cx.now);
    cx.db.add_spend(reported_at, after.usd() - before.usd(), false)?;
    Ok(cx.db.save(&after)?)
}
