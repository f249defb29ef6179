//! Keeps the secrets in a run's environment out of all that is stored about the run.

use std::cmp::Reverse;

use drover_protocol::{
    Entry,
    session::{Action, AgentEvent, Outcome},
};

use crate::adapter::Env;

const HIDDEN: &str = "[hidden]";
const SECRET_NAMES: [&str; 8] = ["KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "AUTH", "COOKIE", "DSN"];
/// A shorter value would match ordinary words.
const SECRET_BYTES_MIN: usize = 8;
/// Streamed text that ends in this little of a secret's start is shown at once, as most words would.
const HARMLESS_BYTES: usize = 3;

pub struct Redactor {
    /// Longest first, so that one that contains another is hidden whole.
    secrets: Vec<String>,
    /// The end of the streamed text, where that may be the start of a secret.
    tail: String,
    /// How much of `tail` has been passed on.
    shown: usize,
    thinking: bool,
}

/// `own` says that the user gave it to this agent, so that a value that looks random is enough.
fn secret_in<'a>(name: &str, value: &'a str, own: bool) -> Option<&'a str> {
    let url_password = || Some(value.split_once("://")?.1.rsplit_once('@')?.0.split_once(':')?.1);
    let named = SECRET_NAMES.iter().any(|part| name.to_uppercase().replace("AUTHOR_", "").contains(part));
    let random = |word: &str| word.len() >= 16 && word.contains(|c: char| c.is_ascii_digit());
    let looks_random = own && !value.contains("://") && value.split(['-', '/', '.', ' ']).any(random);
    let is_path = value.starts_with('/') && std::path::Path::new(value).exists();
    let secret = if (named || looks_random) && !is_path { Some(value.trim()) } else { url_password() };
    secret.filter(|secret| secret.len() >= SECRET_BYTES_MIN)
}

impl Redactor {
    /// `env` is all that the CLI will have, and `own` the part that the user set on the agent.
    pub fn new(env: &Env, own: &Env) -> Self {
        let found = env.iter().filter_map(|(name, value)| secret_in(name, value, own.contains_key(name)));
        // Tool input and unknown messages are stored as JSON, where a secret may be escaped.
        let escaped = |secret: &str| serde_json::Value::from(secret).to_string().trim_matches('"').to_owned();
        let mut secrets: Vec<_> = found.flat_map(|secret| [secret.to_owned(), escaped(secret)]).collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        secrets.dedup();
        Self { secrets, tail: String::new(), shown: 0, thinking: false }
    }

    pub fn hide(&self, text: &mut String) {
        for secret in &self.secrets {
            if text.contains(secret) {
                *text = text.replace(secret, HIDDEN);
            }
        }
    }

    pub fn pass(&mut self, mut event: AgentEvent, out: &mut impl FnMut(AgentEvent)) {
        let thinking = matches!(event, AgentEvent::Entry(Entry::Thinking { .. }));
        match &mut event {
            AgentEvent::Entry(Entry::Text { text, continues } | Entry::Thinking { text, continues }) => {
                if !*continues || thinking != self.thinking {
                    self.flush(out);
                }
                self.thinking = thinking;
                self.stream(text);
            }
            AgentEvent::Entry(entry) => {
                if !matches!(entry, Entry::Stderr { .. }) {
                    self.flush(out);
                }
                entry.texts_mut().into_iter().for_each(|text| self.hide(text));
            }
            AgentEvent::Permission(request) => match &mut request.action {
                Action::Command { command: text, .. }
                | Action::Edit { diff: text, .. }
                | Action::Read { summary: text, .. }
                | Action::Fetch { url: text }
                | Action::Tool { input: text, .. } => self.hide(text),
            },
            AgentEvent::Question { text, .. } => self.hide(text),
            AgentEvent::Outcome(outcome) => {
                self.flush(out);
                match outcome {
                    Outcome::Success { message: text } | Outcome::ResumeRejected { words: text } => {
                        self.hide(text)
                    }
                    Outcome::Failed(failure) => self.hide(&mut failure.words),
                    Outcome::Interrupted => {}
                }
            }
            _ => {}
        }
        out(event);
    }

    /// A secret can be split over fragments, so what may be its start is held back for the next one.
    fn stream(&mut self, text: &mut String) {
        let mut whole = format!("{}{text}", self.tail);
        self.hide(&mut whole);
        let from = if whole.starts_with(&self.tail[..self.shown]) { self.shown } else { 0 };
        let longest = self.secrets.first().map_or(0, String::len);
        let begins_secret = |at: &usize| {
            whole.get(*at..).is_some_and(|rest| self.secrets.iter().any(|secret| secret.starts_with(rest)))
        };
        let start =
            (whole.len().saturating_sub(longest)..whole.len()).find(begins_secret).unwrap_or(whole.len());
        let until = if whole.len() - start <= HARMLESS_BYTES { whole.len() } else { start.max(from) };
        *text = whole[from..until].to_owned();
        (self.tail, self.shown) = (whole.split_off(start), until - start);
    }

    fn flush(&mut self, out: &mut impl FnMut(AgentEvent)) {
        let text = std::mem::take(&mut self.tail).split_off(std::mem::take(&mut self.shown));
        if !text.is_empty() {
            out(AgentEvent::Entry(match self.thinking {
                true => Entry::Thinking { text, continues: true },
                false => Entry::Text { text, continues: true },
            }));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn streamed(env: &[(&str, &str)], text: &str, fragment_chars: usize) -> String {
        let env: Env = env.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        let (mut redactor, mut seen) = (Redactor::new(&env, &env), String::new());
        let mut keep = |event| {
            if let AgentEvent::Entry(Entry::Text { text, .. }) = event {
                seen += &text;
            }
        };
        for (index, chars) in text.chars().collect::<Vec<_>>().chunks(fragment_chars).enumerate() {
            let entry = Entry::Text { text: chars.iter().collect(), continues: index > 0 };
            redactor.pass(AgentEvent::Entry(entry), &mut keep);
        }
        redactor.pass(AgentEvent::Outcome(Outcome::Interrupted), &mut keep);
        seen
    }

    #[test]
    fn a_secret_is_hidden_however_the_stream_splits_it_and_other_text_is_whole() {
        for size in 1..40 {
            let seen = streamed(&[("API_KEY", "sk-é-0123456789")], "ask-é-0 sk-é-0123456789, sk-é-01", size);
            assert!(seen.starts_with("ask-é-0 ") && seen.ends_with("[hidden], sk-é-01"), "{size}: {seen}");
            assert!(!seen.contains("2345"), "{size}: {seen}");
        }
    }

    #[test]
    fn a_question_hides_a_secret_too() {
        let env = Env::from([("API_KEY".to_owned(), "sk-0123456789".to_owned())]);
        let asks = |text: &str| AgentEvent::Question { text: text.to_owned(), blocking: true };
        let mut seen = Vec::new();
        Redactor::new(&env, &env).pass(asks("Use sk-0123456789?"), &mut |event| seen.push(event));
        assert_eq!(seen, [asks("Use [hidden]?")]);
    }

    #[test]
    fn only_secrets_are_hidden() {
        let env = [
            ("NODE_ENV", "production"),
            ("MODEL", "claude-sonnet-4-5-20250929"),
            ("GIT_AUTHOR_NAME", "Build Robot"),
            ("DATABASE_URL", "postgres://app:hunter2hunter2@db/app"),
            ("ACME", "f00dfeedf00dfeed42"),
            ("db_password", "open sesame"),
        ];
        let text = env.map(|(_, value)| value).join(" ");
        assert_eq!(
            streamed(&env, &text, 500),
            "production claude-sonnet-4-5-20250929 Build Robot postgres://app:[hidden]@db/app [hidden] [hidden]"
        );
    }
}
