use std::collections::BTreeMap;

use drover_protocol::{
    ModelUsage, Tokens,
    session::{AgentEvent, RunUsage},
};

/// The name under which usage goes when the CLI names no model.
const UNNAMED_MODEL: &str = "unknown";

/// Adds up usage by model.
#[derive(Clone, Default)]
pub struct Meter(BTreeMap<String, (Tokens, Option<f64>)>);

impl Meter {
    /// A model keeps the CLI's cost only while every part of its usage came with one.
    pub fn add(&mut self, model: &str, tokens: Tokens, cost_usd: Option<f64>) {
        let cost_usd = cost_usd.filter(|usd| *usd > 0.0);
        if tokens.total() == 0 && cost_usd.is_none() {
            return;
        }
        let model = if model.is_empty() { UNNAMED_MODEL } else { model };
        let (sum, cost) = self.0.entry(model.to_owned()).or_insert((Tokens::default(), Some(0.0)));
        *sum += tokens;
        *cost = cost.zip(cost_usd).map(|(so_far, more)| so_far + more).filter(|usd| usd.is_finite());
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        for (model, (tokens, cost_usd)) in &other.0 {
            sum.add(model, *tokens, *cost_usd);
        }
        sum
    }

    pub fn tokens(&self) -> Tokens {
        let mut sum = Tokens::default();
        self.0.values().for_each(|(tokens, _)| sum += *tokens);
        sum
    }

    pub fn report(&self, partial: bool) -> AgentEvent {
        let row = |(model, &(tokens, cost_usd)): (&String, _)| ModelUsage {
            model: model.clone(),
            tokens,
            cost_usd,
        };
        AgentEvent::Usage(RunUsage { models: self.0.iter().map(row).collect(), partial })
    }
}

/// Makes the counts disjoint for a CLI whose input count holds the cached tokens too.
pub fn without_cache(tokens: Tokens) -> Tokens {
    let input = tokens.input.saturating_sub(tokens.cache_read).saturating_sub(tokens.cache_write);
    Tokens { input: input.max(0), ..tokens }
}
