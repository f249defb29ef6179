//! A run's events on their way to the engine.

use std::collections::HashSet;

use drover_protocol::{
    Entry,
    session::{AgentEvent, Outcome},
};

/// These keep one transaction short. Past them the CLI's output is left unread, so it has to wait.
const EVENTS_MAX: usize = 500;
const BYTES_MAX: usize = 512 * 1024;

#[derive(Default)]
pub struct Batch {
    events: Vec<AgentEvent>,
    bytes: usize,
    /// The CLI has printed something, even if that made no event.
    heard: bool,
    tools: HashSet<String>,
    /// Kept back until every process is gone.
    pub outcome: Option<Outcome>,
}

impl Batch {
    pub fn hear(&mut self, bytes: usize) {
        (self.bytes, self.heard) = (self.bytes + bytes, true);
    }

    pub fn push(&mut self, event: AgentEvent) {
        use AgentEvent::{Entry as Of, Progress};
        match &event {
            Of(Entry::ToolCall { id, .. }) => drop(self.tools.insert(id.clone())),
            Of(Entry::ToolResult { id, .. }) => drop(self.tools.remove(id)),
            _ => {}
        }
        match (self.events.last_mut(), event) {
            (_, AgentEvent::Outcome(outcome)) => self.outcome = Some(outcome),
            (Some(Of(Entry::Text { text, .. })), Of(Entry::Text { text: more, continues: true }))
            | (Some(Of(Entry::Thinking { text, .. })), Of(Entry::Thinking { text: more, continues: true })) =>
            {
                *text += &more;
            }
            (Some(Progress), Progress) => {}
            (_, event) => self.events.push(event),
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.heard && self.events.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.events.len() >= EVENTS_MAX || self.bytes >= BYTES_MAX
    }

    /// The events so far, and whether a tool is in flight after them.
    pub fn take(&mut self) -> (Vec<AgentEvent>, bool) {
        (self.bytes, self.heard) = (0, false);
        (std::mem::take(&mut self.events), !self.tools.is_empty())
    }
}
