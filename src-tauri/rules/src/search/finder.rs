//! Finds text in a transcript, however its messages were cut into events.

use drover_protocol::Entry;

use crate::text;

#[derive(Clone)]
pub struct Finder {
    wanted: String,
    /// The end of the message so far, with which a match may have begun.
    tail: String,
}

impl Finder {
    /// `None` if there is nothing to look for.
    pub fn new(typed: &str) -> Option<Self> {
        let wanted = text::search_key(typed);
        (!wanted.is_empty()).then(|| Self { wanted, tail: String::new() })
    }

    /// Lists what must each be part of some word of a text that has a match.
    pub fn parts(&self) -> Vec<&str> {
        super::words::split(&self.wanted).collect()
    }

    /// Whether a match ends in this entry. Entries must come in order.
    pub fn finds(&mut self, mut entry: Entry) -> bool {
        match entry {
            Entry::Text { text, continues } | Entry::Thinking { text, continues } => {
                let mut message = if continues { std::mem::take(&mut self.tail) } else { String::new() };
                text::push_search_key(&mut message, &text);
                self.tail = message
                    [message.ceil_char_boundary((message.len() + 1).saturating_sub(self.wanted.len()))..]
                    .to_owned();
                message.contains(&self.wanted)
            }
            // It repeats its call, and is shown only if that was refused.
            Entry::Permission { allowed: true, .. } => false,
            _ => entry.texts_mut().into_iter().any(|text| {
                let mut folded = String::new();
                text::push_search_key(&mut folded, text);
                folded.contains(&self.wanted)
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A piece that starts with `+` continues the one before.
    fn found(typed: &str, pieces: &[&str]) -> Vec<usize> {
        let mut finder = Finder::new(typed).unwrap();
        let entry =
            |piece: &str| Entry::Text { text: piece.replacen('+', "", 1), continues: piece.starts_with('+') };
        (0..pieces.len()).filter(|&index| finder.finds(entry(pieces[index]))).collect()
    }

    #[test]
    fn a_match_is_found_once_across_events_but_not_across_messages() {
        assert_eq!(found("needle", &["a nee", "+d", "+le", "+ in", "nee", "dle", "NEEDLE"]), [2, 6]);
        assert_eq!(found("a b", &["a ", "+\r\n b", "a", "+b"]), [1]);
        assert_eq!(found("x", &["x", "+y"]), [0]);
    }

    #[test]
    fn case_accents_and_spacing_make_no_difference() {
        assert_eq!(found("  CAFE  au ", &["Café\tau lait", "cafe\u{301}", "+ au", "cafeau"]), [0, 2]);
        assert_eq!(found("測試", &["單元測", "+試"]), [1]);
        assert_eq!(found("ΟΔΟΣ", &["οδος", "ΟΔΟΣΤΡΩΜΑ"]), [0, 1]);
        assert!(Finder::new(" \n").is_none());
    }
}
