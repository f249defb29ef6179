//! Tokens come with the reply to each prompt. Money, if at all, comes as the session's running total.

use drover_protocol::{Tokens, session::Session};
use serde_json::{Value, json};

use super::{Profile, profile::Counts};
use crate::{
    adapter::{
        Output,
        meter::{Meter, without_cache},
    },
    json::Loose,
};

pub struct Usage {
    profile: &'static Profile,
    pub model: String,
    meter: Meter,
    /// The calls of a turn that has not been counted, as one figure: input and output together.
    uncounted: i64,
    in_turn: bool,
    incomplete: bool,
    cost_before: f64,
    cost_total: f64,
}

impl Usage {
    pub fn new(profile: &'static Profile, resume: Option<&Session>) -> Self {
        let cost = resume.and_then(|session| session.carry["cost_usd"].as_f64()).unwrap_or_default();
        Self {
            profile,
            model: String::new(),
            meter: Meter::default(),
            uncounted: 0,
            in_turn: false,
            incomplete: false,
            cost_before: cost,
            cost_total: cost,
        }
    }

    pub fn carry(&self) -> Value {
        json!({"cost_usd": self.cost_total})
    }

    pub fn turn_began(&mut self, out: &mut Output) {
        self.in_turn = true;
        self.report(out);
    }

    /// Says whether the carry has changed.
    pub fn update(&mut self, update: &Value, prompted: bool, out: &mut Output) -> bool {
        let cost = update["cost"]["amount"]
            .as_f64()
            .filter(|usd| *usd >= 0.0 && update["cost"]["currency"] == "USD");
        let changed = cost.filter(|usd| *usd != self.cost_total);
        if let Some(total) = changed {
            if !prompted {
                self.cost_before = total;
            } else if total < self.cost_before {
                // The agent counts from zero in each process.
                self.cost_before = 0.0;
            }
            self.cost_total = total;
        }
        if self.in_turn && self.profile.updates_count_calls {
            self.uncounted = self.uncounted.saturating_add(update["used"].count());
        }
        if prompted && (changed.is_some() || self.profile.updates_count_calls) {
            self.report(out);
        }
        changed.is_some()
    }

    pub fn turn_ended(&mut self, result: &Value, answered: bool, retried: bool, out: &mut Output) {
        self.in_turn = false;
        if result["usage"].is_object() {
            self.count(result);
            // A router's own calls are not reported, nor is a response that was cut short or thrown away.
            self.incomplete |= self.profile.counts == Counts::LastCall
                || self.model.starts_with("auto")
                || result["stopReason"] == "cancelled"
                || retried;
        } else {
            self.incomplete |= answered || self.uncounted > 0;
        }
        self.report(out);
    }

    fn count(&mut self, result: &Value) {
        let usage = &result["usage"];
        let thoughts = if self.profile.output_holds_thoughts { 0 } else { usage["thoughtTokens"].count() };
        let mut rest = Tokens {
            input: usage["inputTokens"].count(),
            output: usage["outputTokens"].count().saturating_add(thoughts),
            cache_read: usage["cachedReadTokens"].count(),
            cache_write: usage["cachedWriteTokens"].count(),
        };
        self.uncounted = 0;
        if self.profile.counts == Counts::Process {
            self.meter = Meter::default();
        }
        // Gemini CLI splits input and output by model. The rest goes to the model that did the most.
        let mut shares: Vec<_> = result["_meta"]["quota"]["model_usage"].list().iter().collect();
        shares.sort_by_key(|share| share["token_count"]["input_tokens"].count());
        let main = shares.pop().and_then(|share| share["model"].filled()).unwrap_or(&self.model);
        for share in shares {
            let counts = &share["token_count"];
            let (input, output) = (counts["input_tokens"].count(), counts["output_tokens"].count());
            let tokens = Tokens { input, output, ..Tokens::default() };
            self.meter.add(share["model"].text(), tokens, None);
            rest = rest.since(tokens);
        }
        self.meter.add(main, if self.profile.input_holds_cache { without_cache(rest) } else { rest }, None);
    }

    fn report(&self, out: &mut Output) {
        let mut meter = self.meter.clone();
        meter.add(&self.model, Tokens { input: self.uncounted, ..Tokens::default() }, None);
        // A cost of zero is what an agent reports for a model that it has no price for.
        if self.cost_total > self.cost_before {
            let tokens = std::mem::take(&mut meter).tokens();
            meter.add(&self.model, tokens, Some(self.cost_total - self.cost_before));
        }
        out.emit(meter.report(self.in_turn || self.incomplete));
    }
}
