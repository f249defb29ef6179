use drover_protocol::Tokens;
use serde_json::Value;

use super::{Api, Request, Step, anthropic, chat, responses};

/// A step in one API's words.
pub(super) struct Answer {
    /// The events up to the end of the content.
    pub content: Vec<Value>,
    /// The events that say why it stopped and what it used.
    pub ending: Vec<Value>,
    /// The same answer for a request that does not stream.
    pub whole: Value,
    /// The step's usage, as far as this API can express it.
    pub usage: Tokens,
}

impl Answer {
    pub fn of(step: &Step, request: &Request) -> Self {
        match request.api {
            Api::Messages => anthropic::answer(step, request),
            Api::Responses => responses::answer(step, request),
            Api::Gemini => chat::gemini_answer(step, request),
            Api::Chat => chat::openai_answer(step, request),
        }
    }

    /// How many events carry the stream through its first piece of content.
    pub fn opening_length(&self) -> usize {
        let is_delta = |event: &Value| event["type"].as_str().is_some_and(|kind| kind.ends_with("delta"));
        self.content.iter().position(is_delta).unwrap_or(0) + 1
    }
}

pub(super) fn new_id(prefix: &str) -> String {
    format!("{prefix}_{:016x}", fastrand::u64(..))
}

/// Text is streamed in two pieces, so that clients have to join them.
pub(super) fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.ceil_char_boundary(text.len().div_ceil(2))).into()
}
