//! Tokens come with the reply to each prompt. Money, if at all, comes as the session's running total.
//!
//! That is too late for a cap, and a turn that is stopped may get no reply. So a CLI's own record of its calls
//! is used wherever it accounts for at least as much.

use drover_protocol::{Tokens, session::Session};
use serde_json::{Value, json};

use super::{Profile, cli::Record, profile::Counts};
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
    record: Record,
    has_record: bool,
    /// One for each call of this run, from the size of its context alone.
    estimates: Vec<Tokens>,
    /// How many of those calls `meter` holds.
    counted_calls: usize,
    /// The last usage of an agent that reports the session's totals.
    totals: Option<Tokens>,
    /// The agent ought to report totals, but is known to count each turn.
    pub counts_each_turn: bool,
    /// The agent has reported the tokens of each call in this turn as it ended.
    counts_each_call: bool,
    in_turn: bool,
    incomplete: bool,
    cost_before: f64,
    cost_total: f64,
}

impl Usage {
    pub fn new(profile: &'static Profile, resume: Option<&Session>) -> Self {
        let carry = resume.map_or(&Value::Null, |session| &session.carry);
        let cost = carry["cost_usd"].as_f64().unwrap_or_default();
        Self {
            profile,
            model: String::new(),
            meter: Meter::default(),
            record: Record::default(),
            has_record: false,
            estimates: Vec::new(),
            counted_calls: 0,
            totals: serde_json::from_value(carry["totals"].clone()).ok(),
            counts_each_turn: carry["counts_each_turn"] == true,
            counts_each_call: false,
            in_turn: false,
            incomplete: false,
            cost_before: cost,
            cost_total: cost,
        }
    }

    pub fn carry(&self) -> Value {
        let mut carry = json!({"cost_usd": self.cost_total});
        if let Some(totals) = self.totals {
            carry["totals"] = json!(totals);
            carry["counts_each_turn"] = self.counts_each_turn.into();
        }
        carry
    }

    /// How many calls to the model the agent has reported one by one.
    pub fn calls(&self) -> usize {
        self.estimates.len()
    }

    pub fn is_zero(&self) -> bool {
        self.best_count().tokens().total() == 0
    }

    /// Says whether the carry has changed.
    pub fn take_record(&mut self, record: &Record, out: &mut Output) -> bool {
        self.has_record = true;
        let cost = record.session_cost_usd.filter(|usd| *usd > self.cost_total);
        if cost.is_some() || record.meter.tokens() != self.record.meter.tokens() {
            self.record = record.clone();
            self.cost_total = cost.unwrap_or(self.cost_total);
            self.report(out);
        }
        cost.is_some()
    }

    pub fn turn_began(&mut self, out: &mut Output) {
        self.in_turn = true;
        self.counts_each_call = false;
        self.report(out);
    }

    /// Takes the tokens of one call, which some agents attach to a message. The output holds the thoughts, and the input
    /// what was cached.
    pub fn count_call(&mut self, usage: &Value, out: &mut Output) {
        if self.profile.counts != Counts::Session || !usage["inputTokens"].is_number() {
            return;
        }
        let tokens = Tokens {
            input: usage["inputTokens"].count(),
            output: usage["outputTokens"].count(),
            cache_read: usage["cachedReadTokens"].count(),
            cache_write: 0,
        };
        self.counts_each_call = true;
        self.meter.add(&self.model, without_cache(tokens), None);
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
            // A call sends the context of the one before it again, and the provider has that in its cache.
            let used = update["used"].count();
            let cache_read = self.estimates.last().map_or(0, |last| last.total()).min(used);
            self.estimates.push(Tokens { input: used - cache_read, cache_read, ..Tokens::default() });
        }
        if prompted && (changed.is_some() || self.profile.updates_count_calls) {
            self.report(out);
        }
        changed.is_some()
    }

    /// Says whether the carry has changed.
    pub fn turn_ended(&mut self, result: &Value, answered: bool, retried: bool, out: &mut Output) -> bool {
        let carry = self.carry();
        self.in_turn = false;
        if self.counts_each_call {
            // A call that was cut short has reported nothing.
            self.incomplete |= result["stopReason"] != "end_turn";
        } else if result["usage"].is_object() {
            self.count(result);
            // A router's own calls are not reported, nor is a response that was cut short or thrown away.
            self.incomplete |= self.profile.counts == Counts::LastCall
                || self.model.starts_with("auto")
                || result["stopReason"] == "cancelled"
                || retried;
        } else {
            self.incomplete |= answered || self.estimates.len() > self.counted_calls;
        }
        self.report(out);
        self.carry() != carry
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
        self.counted_calls = self.estimates.len();
        match self.profile.counts {
            Counts::Process => self.meter = Meter::default(),
            Counts::Session => rest = self.growth(rest),
            Counts::Turn | Counts::LastCall => {}
        }
        // Gemini CLI splits input and output by model. The cache is shared out like the input, and the rest goes
        // to the model that did the most.
        let cached_part = (rest.cache_read as f64 / rest.input.max(1) as f64).min(1.0);
        let mut shares: Vec<_> = result["_meta"]["quota"]["model_usage"].list().iter().collect();
        shares.sort_by_key(|share| share["token_count"]["input_tokens"].count());
        let real_model = self.profile.real_model;
        let main = real_model(shares.pop().and_then(|share| share["model"].filled()).unwrap_or(&self.model));
        for share in shares {
            let counts = &share["token_count"];
            let (input, output) = (counts["input_tokens"].count(), counts["output_tokens"].count());
            let cache_read = (input as f64 * cached_part) as i64;
            let tokens = Tokens { input, output, cache_read, cache_write: 0 };
            self.meter.add(real_model(share["model"].text()), without_cache(tokens), None);
            rest = rest.since(tokens);
        }
        self.meter.add(main, if self.profile.input_holds_cache { without_cache(rest) } else { rest }, None);
    }

    /// What a turn has added to the session's totals. Totals grow with every turn, so figures that do not are
    /// the turn's own.
    fn growth(&mut self, reported: Tokens) -> Tokens {
        if reported.total() == 0 {
            return reported;
        }
        let before = self.totals.replace(reported).unwrap_or_default();
        self.counts_each_turn |= before.since(reported).total() > 0 || reported == before;
        if self.counts_each_turn { reported } else { reported.since(before) }
    }

    fn best_count(&self) -> Meter {
        let chosen = (self.profile.real_model)(&self.model);
        let model = if self.record.model.is_empty() { chosen } else { &self.record.model };
        // The latest call is about to be recorded. An estimate could be ten times too high, and trip a cap.
        let estimated = self.estimates.len().saturating_sub((self.in_turn && self.has_record).into());
        let with_estimates = |meter: &Meter, calls: usize| {
            let mut meter = meter.clone();
            self.estimates[..estimated].iter().skip(calls).for_each(|tokens| meter.add(model, *tokens, None));
            meter
        };
        let reported = with_estimates(&self.meter, self.counted_calls);
        let recorded = with_estimates(&self.record.meter, self.record.calls);
        let is_whole =
            !self.record.model.is_empty() && recorded.tokens().total() >= reported.tokens().total();
        if is_whole { recorded } else { reported }
    }

    fn report(&self, out: &mut Output) {
        let mut meter = self.best_count();
        // A cost of zero is what an agent reports for a model that it has no price for.
        if self.cost_total > self.cost_before {
            let tokens = std::mem::take(&mut meter).tokens();
            meter.add(&self.model, tokens, Some(self.cost_total - self.cost_before));
        }
        out.emit(meter.report(self.in_turn || self.incomplete));
    }
}
