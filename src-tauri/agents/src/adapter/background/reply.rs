//! What an agent's reply says about the commands that it was asked about.

pub const WAITING: &str = "WAITING";
pub const NOT_NEEDED: &str = "NOT NEEDED";

/// An agent may use its own words in place of those.
const WAITING_PHRASES: &[&str] = &["am waiting", "'m waiting", "still waiting", "'ll wait", "will wait"];
const NOT_NEEDED_PHRASES: &[&str] =
    &["can be ended", "can be left", "can be stopped", "can stay", "no longer needed", "not needed"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reply {
    Waits,
    NotNeeded,
    Unclear,
}

impl Reply {
    /// Waiting wins if it says both, as one job may be needed and another not.
    pub fn of(message: &str) -> Self {
        let lower = message.to_lowercase().replace('’', "'");
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let starts_with_waiting = lower.trim_start_matches(is_mark).starts_with("waiting");
        if message.contains(WAITING) || starts_with_waiting || says(WAITING_PHRASES) {
            Self::Waits
        } else if says(NOT_NEEDED_PHRASES) {
            Self::NotNeeded
        } else {
            Self::Unclear
        }
    }
}

fn is_mark(c: char) -> bool {
    !c.is_alphanumeric()
}

/// The reply without the keyword that it was asked to end with, which means nothing to the user.
pub fn without_keyword(message: &str) -> &str {
    let words = message.trim_end_matches(is_mark);
    for keyword in [WAITING, NOT_NEEDED] {
        if words.trim_start_matches(is_mark).eq_ignore_ascii_case(keyword) {
            return "";
        }
        if let Some(before) = words.strip_suffix(keyword) {
            return before.trim_end_matches(['*', '_', '`']).trim_end();
        }
    }
    message
}

#[cfg(test)]
mod tests {
    use super::{Reply::*, *};

    #[test]
    fn a_reply_is_understood_by_its_keyword_or_its_own_words() {
        for (message, reply, posted) in [
            ("**Waiting**", Waits, ""),
            ("The server is not needed. WAITING", Waits, "The server is not needed."),
            ("I’ll wait.", Waits, "I’ll wait."),
            ("They pass.\n\n**NOT NEEDED**.", NotNeeded, "They pass."),
            ("The server can stay.", NotNeeded, "The server can stay."),
            ("After waiting, they pass.", Unclear, "After waiting, they pass."),
        ] {
            assert_eq!((Reply::of(message), without_keyword(message)), (reply, posted));
        }
    }
}
