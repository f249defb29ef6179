use drover_protocol::{Change, Price, Problem, SetPrice};
use drover_rules::{price, text};
use drover_store::UsageRow;

use crate::{Result, context::Context};

pub fn set(cx: &mut Context, SetPrice { model, rates }: SetPrice) -> Result<Price> {
    let model =
        text::model(&model)?.ok_or_else(|| Problem::invalid("The model is empty.", "Name the model."))?;
    let (model, before) = (text::key(&model), cx.db.edited_prices()?);
    cx.db.set_price(&model, rates.map(price::check).transpose()?)?;
    let after = cx.db.edited_prices()?;
    for used in cx.db.models_used()? {
        let rates = price::rates(&used, &after);
        if rates != price::rates(&used, &before) {
            for row in cx.db.usage_on(&used)? {
                cx.db.save(&UsageRow {
                    cost_usd: price::cost(row.reported_usd, row.tokens(), rates),
                    ..row
                })?;
            }
        }
    }
    cx.changes.insert(Change::Everything);
    Ok(Price { rates: price::rates(&model, &after), edited: rates.is_some(), model })
}
