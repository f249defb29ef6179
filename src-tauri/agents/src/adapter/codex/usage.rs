//! Codex reports each thread's running total, which spans resumes, so a run's share is its growth.

use std::collections::HashMap;

use drover_protocol::Tokens;
use serde_json::Value;

use crate::{
    adapter::{
        Output,
        meter::{Meter, without_cache},
    },
    json::Loose,
};

#[derive(Default)]
pub struct Usage {
    pub model: String,
    meter: Meter,
    totals: HashMap<String, Tokens>,
    /// A response has begun whose count has not come. It comes after the response's tool calls.
    pending: bool,
    /// A response broke off, and its count never will.
    lost: bool,
    settled: bool,
}

impl Usage {
    pub fn model_spoke(&mut self, out: &mut Output) {
        if !std::mem::replace(&mut self.pending, true) {
            self.report(out);
        }
    }

    pub fn request_failed(&mut self) {
        self.lost |= self.pending;
    }

    pub fn update(&mut self, params: &Value, is_replay: bool, out: &mut Output) {
        let (total, last) = (tokens(&params["tokenUsage"]["total"]), tokens(&params["tokenUsage"]["last"]));
        let before = self.totals.insert(params["threadId"].text().to_owned(), total);
        if !is_replay {
            self.meter.add(&self.model, before.map_or(last, |before| total.since(before)), None);
            self.pending = false;
            self.report(out);
        }
    }

    pub fn settle(&mut self, out: &mut Output) {
        self.settled = true;
        self.report(out);
    }

    fn report(&self, out: &mut Output) {
        out.emit(self.meter.report(!self.settled || self.pending || self.lost));
    }
}

fn tokens(usage: &Value) -> Tokens {
    without_cache(Tokens {
        input: usage["inputTokens"].count(),
        output: usage["outputTokens"].count(),
        cache_read: usage["cachedInputTokens"].count(),
        cache_write: usage["cacheWriteInputTokens"].count(),
    })
}
