//! An ACP agent's text and thoughts, which come in chunks, sorted from what its CLI says among them.

use drover_protocol::{Entry, limits, session::AgentEvent};
use serde_json::Value;

use super::Profile;
use crate::{
    adapter::{Output, action},
    json::Loose,
};

/// A message with no tool call ends a turn unless it is a summary, so this many in a row is a loop.
const MESSAGES_IN_A_ROW_MAX: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Voice {
    Text,
    Thought,
}

pub struct Speech {
    profile: &'static Profile,
    pub answered: bool,
    /// The CLI threw a response away and asked again.
    pub retried: bool,
    /// It has said that it will ask again, and the agent has done nothing since.
    pub is_retrying: bool,
    /// The CLI reported this error, and the agent has done nothing since.
    pub error: Option<String>,
    /// What a further chunk would continue.
    voice: Option<Voice>,
    message_id: String,
    messages_in_a_row: u32,
    /// The latest message, if no tool call has followed it.
    message: String,
}

impl Speech {
    pub fn new(profile: &'static Profile) -> Self {
        Self {
            profile,
            answered: false,
            retried: false,
            is_retrying: false,
            error: None,
            voice: None,
            message_id: String::new(),
            messages_in_a_row: 0,
            message: String::new(),
        }
    }

    pub fn turn_began(&mut self) {
        self.messages_in_a_row = 0;
        self.drop_message();
    }

    pub fn tool_called(&mut self, out: &mut Output) {
        self.agent_acted(out);
        self.turn_began();
    }

    pub fn text(&mut self, update: &Value, out: &mut Output) {
        let text = action::content_text(&update["content"]);
        if self.profile.error_mark.is_some_and(|mark| text.starts_with(mark)) {
            self.voice = None;
            self.error = Some(text.clone());
            out.entry(Entry::Error { text });
        } else if self.profile.notice_marks.iter().any(|mark| text.starts_with(mark)) {
            self.remark(text, out);
        } else if let Some(continues) = self.chunk(Voice::Text, &text, update, out) {
            if self.message.len() < limits::TEXT_BYTES {
                self.message += if continues || self.message.is_empty() { "" } else { "\n\n" };
                self.message += &text;
            }
            out.entry(Entry::Text { text, continues });
        }
    }

    pub fn thought(&mut self, update: &Value, out: &mut Output) {
        let text = action::content_text(&update["content"]);
        if self.profile.retry_marks.iter().any(|mark| text.starts_with(mark)) {
            self.remark(text, out);
        } else if let Some(continues) = self.chunk(Voice::Thought, &text, update, out) {
            out.entry(Entry::Thinking { text, continues });
        }
    }

    pub fn plan(&mut self, steps: &[Value], out: &mut Output) {
        let line = |step: &Value| {
            format!(
                "- [{}] {}",
                if step["status"] == "completed" { 'x' } else { ' ' },
                step["content"].text()
            )
        };
        if !steps.is_empty() {
            self.voice = None;
            out.entry(Entry::Thinking {
                text: steps.iter().map(line).collect::<Vec<_>>().join("\n"),
                continues: false,
            });
        }
    }

    /// `None` if the turn has shown nothing that could be its answer.
    pub fn closing_message(&self) -> Option<String> {
        let message = self.message.trim();
        let is_answer = if self.profile.closes_with_text { !message.is_empty() } else { self.answered };
        is_answer.then(|| message.to_owned())
    }

    pub fn ends_with_text(&self) -> bool {
        !self.message.trim().is_empty()
    }

    pub fn is_looping(&self) -> bool {
        self.profile.compacts_for_ever && self.messages_in_a_row >= MESSAGES_IN_A_ROW_MAX
    }

    /// Says whether the chunk continues the entry before it. An empty one is a ping, and makes no entry.
    fn chunk(&mut self, voice: Voice, text: &str, update: &Value, out: &mut Output) -> Option<bool> {
        if text.is_empty() {
            return None;
        }
        self.agent_acted(out);
        if let Some(id) =
            update["messageId"].filled().filter(|id| voice == Voice::Text && *id != self.message_id)
        {
            self.message_id = id.to_owned();
            self.messages_in_a_row += 1;
            self.drop_message();
        }
        Some(self.voice.replace(voice) == Some(voice))
    }

    fn remark(&mut self, text: String, out: &mut Output) {
        self.voice = None;
        if text.contains("Retrying") {
            (self.retried, self.is_retrying) = (true, true);
            self.drop_message();
        }
        out.notice(text);
    }

    fn agent_acted(&mut self, out: &mut Output) {
        self.error = None;
        self.is_retrying = false;
        if !std::mem::replace(&mut self.answered, true) {
            out.emit(AgentEvent::Answered);
        }
    }

    fn drop_message(&mut self) {
        self.voice = None;
        self.message.clear();
    }
}
