//! Counts a turn from its messages while it runs, then takes Claude Code's own account of it.

use std::collections::HashMap;

use drover_protocol::Tokens;
use serde_json::Value;

use super::messages::TurnResult;
use crate::{
    adapter::{Output, meter::Meter},
    json::Loose,
};

#[derive(Default)]
pub struct Usage {
    settled: Meter,
    live: Meter,
    /// Every block of a message repeats the message's usage.
    counted: HashMap<String, Tokens>,
    /// The id and model of the message that is streaming.
    streaming: Option<(String, String)>,
    /// A stream broke off before its final count, or a result left something out.
    incomplete: bool,
}

impl Usage {
    pub fn stream_began(&mut self, message: &Value, out: &mut Output) {
        let stream = (message["id"].text().to_owned(), message["model"].text().to_owned());
        self.incomplete |= self.streaming.replace(stream).is_some();
        self.block(message, out);
    }

    pub fn stream_ended(&mut self, usage: &Value, out: &mut Output) {
        if let Some((id, model)) = self.streaming.take() {
            self.count(&id, &model, usage, out);
        }
    }

    pub fn block(&mut self, message: &Value, out: &mut Output) {
        self.count(message["id"].text(), message["model"].text(), &message["usage"], out);
    }

    fn count(&mut self, id: &str, model: &str, usage: &Value, out: &mut Output) {
        let tokens = Tokens {
            input: usage["input_tokens"].count(),
            output: usage["output_tokens"].count(),
            cache_read: usage["cache_read_input_tokens"].count(),
            cache_write: usage["cache_creation_input_tokens"].count(),
        };
        let counted = self.counted.entry(id.to_owned()).or_default();
        let more = tokens.since(*counted);
        if more.total() > 0 {
            *counted += more;
            self.live.add(model, more, None);
            out.emit(self.settled.plus(&self.live).report(true));
        }
    }

    /// Whether a finished turn has used a model.
    pub fn is_any(&self) -> bool {
        self.settled.tokens().total() > 0
    }

    /// The other totals of a result span resumes, or leave out sub-agents and compaction.
    pub fn settle(&mut self, result: &TurnResult, out: &mut Output) {
        let mut turn = Meter::default();
        for (model, used) in &result.model_usage_since_last_result {
            let tokens = Tokens {
                input: used["inputTokens"].count(),
                output: used["outputTokens"].count(),
                cache_read: used["cacheReadInputTokens"].count(),
                cache_write: used["cacheCreationInputTokens"].count(),
            };
            turn.add(model, tokens, used["costUSD"].as_f64().filter(|_| used["costBasis"] != "unknown"));
        }
        let live = std::mem::take(&mut self.live);
        self.incomplete |= self.streaming.take().is_some() || turn.tokens().total() < live.tokens().total();
        self.settled = self.settled.plus(if turn.tokens().total() == 0 { &live } else { &turn });
        out.emit(self.settled.report(self.incomplete));
    }
}
