use std::collections::BTreeSet;

use drover_protocol::{GetUsage, Price, Totals, Usage, UsageGroup, UsageRow};
use drover_rules::{price, text};
use drover_store::Sums;

use super::View;
use crate::Result;

pub fn totals(sums: Sums) -> Totals {
    let Sums { tokens, priced_usd, any_unpriced, any_partial, runs, working_ms, .. } = sums;
    Totals { spend: price::spend(priced_usd, any_unpriced, any_partial), tokens, runs, working_ms }
}

impl View<'_> {
    /// Days in order, and anything else dearest first.
    pub fn usage(&self, GetUsage { by, since }: GetUsage) -> Result<Usage> {
        let since = since.unwrap_or_default();
        let mut sums = self.db.grouped_sums(by, since)?;
        if by != UsageGroup::Day {
            sums.sort_by(|a, b| b.priced_usd.unwrap_or(0.0).total_cmp(&a.priced_usd.unwrap_or(0.0)));
        }
        let rows =
            sums.into_iter().map(|sums| UsageRow { key: sums.key.clone(), totals: totals(sums) }).collect();
        Ok(Usage { by, rows, total: totals(self.db.sums_since(since)?) })
    }

    pub fn prices(&self) -> Result<Vec<Price>> {
        let edited = self.db.edited_prices()?;
        let used = self.db.models_used()?.into_iter().map(|model| text::key(&model));
        let models: BTreeSet<_> = price::BUNDLED.keys().chain(edited.keys()).cloned().chain(used).collect();
        let price = |model: String| Price {
            rates: price::rates(&model, &edited),
            edited: edited.contains_key(&model),
            model,
        };
        Ok(models.into_iter().map(price).collect())
    }
}
