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
    main_thread: String,
    /// By thread. A sub-agent that is not here uses the main thread's.
    models: HashMap<String, String>,
    /// Faster answers at a higher price. Sub-agents inherit it.
    is_priority: bool,
    meter: Meter,
    totals: HashMap<String, Tokens>,
    /// A response has begun whose count has not come. It comes after the response's tool calls.
    pending: bool,
    /// A response broke off, and its count never will.
    lost: bool,
    settled: bool,
}

impl Usage {
    /// `thread` is Codex's answer to opening the main thread.
    pub fn opened(&mut self, thread: &Value) {
        self.main_thread = thread["thread"]["id"].text().to_owned();
        self.is_priority = thread["serviceTier"] == "priority";
        self.note_model(&thread["thread"]["id"], &thread["model"]);
    }

    pub fn note_model(&mut self, thread: &Value, model: &Value) {
        if let Some((thread, model)) = thread.filled().zip(model.filled()) {
            self.models.insert(thread.to_owned(), model.to_owned());
        }
    }

    /// The main thread's.
    pub fn model(&self) -> &str {
        self.models.get(&self.main_thread).map_or("", String::as_str)
    }

    /// Of the main thread and the sub-agents.
    pub fn models(&self) -> impl Iterator<Item = &str> {
        self.models.values().map(String::as_str)
    }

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
            let model = self.models.get(params["threadId"].text()).map_or(self.model(), String::as_str);
            let priced_as = if self.is_priority { format!("{model}:priority") } else { model.to_owned() };
            self.meter.add(&priced_as, before.map_or(last, |before| total.since(before)), None);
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
