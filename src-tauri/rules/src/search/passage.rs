//! Joins a transcript's events into whole messages, and those into the passages that are indexed as one.

use drover_protocol::{Entry, limits::MIB};

/// A passage ends with the first message that takes it past this. Longer ones make a smaller index, and slower hits.
const PASSAGE_BYTES: usize = 16 * 1024;
/// An endless message is cut here.
const PASSAGE_BYTES_MAX: usize = 4 * MIB;
/// What an event costs to read, besides its text.
const EVENT_BYTES: usize = 64;

pub struct Message {
    pub text: String,
    /// It only repeats the task, its thread or a tool call.
    pub is_echo: bool,
    /// Where each of its events starts in `text`, with that event's `seq`.
    starts: Vec<(usize, u32)>,
}

impl Message {
    /// Returns the `seq` of the event that holds this byte of the text.
    pub fn seq_at(&self, offset: usize) -> u32 {
        self.starts.iter().rfind(|(start, _)| *start <= offset).map_or(0, |(_, seq)| *seq)
    }
}

#[derive(Default)]
pub struct Messages {
    pub list: Vec<Message>,
    pub last_seq: u32,
    /// An entry has been turned away, and belongs to the next passage.
    pub is_full: bool,
    bytes: usize,
}

impl Messages {
    /// Adds the next entry, and says whether there was room for it.
    pub fn add(&mut self, seq: u32, mut entry: Entry) -> bool {
        let continues =
            matches!(entry, Entry::Text { continues: true, .. } | Entry::Thinking { continues: true, .. });
        if self.bytes >= if continues { PASSAGE_BYTES_MAX } else { PASSAGE_BYTES } {
            self.is_full = true;
            return false;
        }
        let is_echo = matches!(entry, Entry::Prompt { .. } | Entry::Permission { .. });
        let text = Vec::from_iter(entry.texts_mut().into_iter().map(|text| text.as_str())).join("\n");
        self.bytes += text.len() + EVENT_BYTES;
        self.last_seq = seq;
        match self.list.last_mut().filter(|_| continues) {
            Some(message) => {
                message.starts.push((message.text.len(), seq));
                message.text += &text;
            }
            None => self.list.push(Message { text, is_echo, starts: vec![(0, seq)] }),
        }
        true
    }
}

#[test]
fn a_passage_ends_between_messages_and_never_inside_one() {
    let mut messages = Messages::default();
    let piece = |text: &str, continues| Entry::Text { text: text.to_owned(), continues };
    assert!(messages.add(1, piece(&"a".repeat(PASSAGE_BYTES), false)));
    assert!(messages.add(2, piece("b", true)));
    assert!(!messages.add(3, piece("c", false)));
    assert_eq!((messages.list.len(), messages.last_seq, messages.is_full), (1, 2, true));
    assert_eq!([0, PASSAGE_BYTES].map(|offset| messages.list[0].seq_at(offset)), [1, 2]);
}
