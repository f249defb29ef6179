//! Finds the secrets among environment variables, and hides them in text.

use std::cmp::Reverse;

use drover_protocol::{Entry, session::AgentEvent};

use crate::adapter::Env;

const HIDDEN: &str = "[hidden]";
const SECRET_NAMES: [&str; 8] = ["KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "AUTH", "COOKIE", "DSN"];
/// These count only as whole words of a name, unlike in `PATH` or `OLDPWD`.
const SECRET_WORDS: [&str; 2] = ["PAT", "PWD"];
/// How the tokens of well-known services start.
const TOKEN_PREFIXES: [&str; 9] =
    ["AKIA", "gho_", "ghp_", "github_pat_", "glpat-", "npm_", "sk-", "xoxb-", "xoxp-"];
/// A shorter value with such a start may be something else, such as the locale `sk-SK.UTF-8`.
const TOKEN_BYTES_MIN: usize = 16;
/// A shorter value would match ordinary words.
const SECRET_BYTES_MIN: usize = 8;
/// Streamed text that ends in this little of a secret's start is shown at once, as most words would.
const HARMLESS_BYTES: usize = 3;
/// A line of a longer secret, such as a private key, is one itself from this length on.
const SECRET_LINE_BYTES_MIN: usize = 16;

#[derive(Default)]
pub struct Redactor {
    /// Longest first, so that one that contains another is hidden whole.
    secrets: Vec<String>,
}

/// One run's streamed text. A secret can be split over its fragments, so what may be the start of one is held back
/// for the next.
#[derive(Default)]
pub struct Stream {
    /// The end of the text so far, where that may be the start of a secret.
    tail: String,
    /// How much of `tail` has been passed on.
    shown: usize,
    thinking: bool,
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_uppercase().replace("AUTHOR_", "");
    let has_word = name.split(|c: char| !c.is_alphabetic()).any(|word| SECRET_WORDS.contains(&word));
    (has_word && name != "PWD") || SECRET_NAMES.iter().any(|part| name.contains(part))
}

/// `own` says that the user gave it to this agent, so that a value that looks random is enough.
fn secret_in<'a>(name: &str, value: &'a str, own: bool) -> Option<&'a str> {
    let url_password = || Some(value.split_once("://")?.1.rsplit_once('@')?.0.split_once(':')?.1);
    let is_token =
        value.len() >= TOKEN_BYTES_MIN && TOKEN_PREFIXES.iter().any(|start| value.trim().starts_with(start));
    let random = |word: &str| word.len() >= 16 && word.contains(|c: char| c.is_ascii_digit());
    let looks_random = own && !value.contains("://") && value.split(['-', '/', '.', ' ']).any(random);
    let is_path = value.starts_with('/') && std::path::Path::new(value).exists();
    let secret = if (is_secret_name(name) || is_token || looks_random) && !is_path {
        Some(value.trim())
    } else {
        url_password()
    };
    secret.filter(|secret| secret.len() >= SECRET_BYTES_MIN)
}

impl Redactor {
    /// `own` says that the user set these variables on an agent.
    pub fn learn(&mut self, env: &Env, own: bool) {
        for secret in env.iter().filter_map(|(name, value)| secret_in(name, value, own)) {
            // Tool input and unknown messages are stored as JSON, where a secret may be escaped.
            let escaped = serde_json::Value::from(secret).to_string();
            let lines = secret
                .lines()
                .filter(|line| line.len() >= SECRET_LINE_BYTES_MIN && !line.starts_with("-----"));
            for form in [secret, &escaped[1..escaped.len() - 1]].into_iter().chain(lines) {
                if !self.secrets.iter().any(|known| known == form) {
                    self.secrets.push(form.to_owned());
                }
            }
        }
        self.secrets.sort_by_key(|secret| Reverse(secret.len()));
    }

    pub fn finds(&self, text: &str) -> bool {
        self.secrets.iter().any(|secret| text.contains(secret))
    }

    pub fn hide(&self, text: &mut String) {
        for secret in &self.secrets {
            if text.contains(secret) {
                *text = text.replace(secret, HIDDEN);
            }
        }
    }
}

impl Stream {
    /// Hides the secrets in an entry. Returns the text that was held back, if the entry shows that to be harmless
    /// and it has to go first.
    pub fn pass(&mut self, redactor: &Redactor, entry: &mut Entry) -> Option<AgentEvent> {
        let thinking = matches!(entry, Entry::Thinking { .. });
        match entry {
            Entry::Text { text, continues } | Entry::Thinking { text, continues } => {
                let held = if *continues && thinking == self.thinking { None } else { self.flush() };
                self.thinking = thinking;
                self.continue_with(redactor, text);
                held
            }
            entry => {
                entry.texts_mut().into_iter().for_each(|text| redactor.hide(text));
                if matches!(entry, Entry::Stderr { .. }) { None } else { self.flush() }
            }
        }
    }

    fn continue_with(&mut self, redactor: &Redactor, text: &mut String) {
        let mut whole = format!("{}{text}", self.tail);
        redactor.hide(&mut whole);
        let from = if whole.starts_with(&self.tail[..self.shown]) { self.shown } else { 0 };
        let longest = redactor.secrets.first().map_or(0, String::len);
        let begins_secret = |at: &usize| {
            whole
                .get(*at..)
                .is_some_and(|rest| redactor.secrets.iter().any(|secret| secret.starts_with(rest)))
        };
        let start =
            (whole.len().saturating_sub(longest)..whole.len()).find(begins_secret).unwrap_or(whole.len());
        let until = if whole.len() - start <= HARMLESS_BYTES { whole.len() } else { start.max(from) };
        *text = whole[from..until].to_owned();
        (self.tail, self.shown) = (whole.split_off(start), until - start);
    }

    /// Gives up the text that was held back, as nothing more will follow it.
    pub fn flush(&mut self) -> Option<AgentEvent> {
        let text = std::mem::take(&mut self.tail).split_off(std::mem::take(&mut self.shown));
        (!text.is_empty()).then_some(AgentEvent::Entry(match self.thinking {
            true => Entry::Thinking { text, continues: true },
            false => Entry::Text { text, continues: true },
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn streamed(env: &[(&str, &str)], text: &str, fragment_chars: usize) -> String {
        let env: Env = env.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        let (mut redactor, mut stream, mut events) = (Redactor::default(), Stream::default(), Vec::new());
        redactor.learn(&env, true);
        for (index, chars) in text.chars().collect::<Vec<_>>().chunks(fragment_chars).enumerate() {
            let mut entry = Entry::Text { text: chars.iter().collect(), continues: index > 0 };
            events.extend(stream.pass(&redactor, &mut entry));
            events.push(AgentEvent::Entry(entry));
        }
        let text =
            |event| if let AgentEvent::Entry(Entry::Text { text, .. }) = event { Some(text) } else { None };
        events.into_iter().chain(stream.flush()).filter_map(text).collect()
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
    fn a_private_key_is_hidden_when_its_lines_are_numbered() {
        let line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcw";
        let key = format!("-----BEGIN KEY-----\n{line}\n-----END KEY-----");
        assert_eq!(streamed(&[("SIGNING_KEY", &key)], &format!("2: {line}\n3:"), 500), "2: [hidden]\n3:");
    }

    #[test]
    fn a_secret_is_known_by_a_word_of_its_name_or_by_its_start() {
        for (name, value, shown, is_secret) in [
            ("GH_PAT", "made up words", "made up words", true),
            ("mysql_pwd", "made up words", "made up words", true),
            ("CI_ID", "ghp_madeupmadeup", "ghp_madeupmadeup", true),
            ("PEM_KEY", "sixteen bytes no\nmore", "sixteen bytes no", true),
            ("PWD", "/no/such/folder", "/no/such/folder", false),
            ("OLDPWD", "/no/such/folder", "/no/such/folder", false),
            ("PYTHONPATH", "src:vendor/lib", "src:vendor/lib", false),
            ("LANG", "sk-SK.UTF-8", "sk-SK.UTF-8", false),
        ] {
            let mut redactor = Redactor::default();
            redactor.learn(&Env::from([(name.to_owned(), value.to_owned())]), false);
            assert_eq!(redactor.finds(shown), is_secret, "{name}");
        }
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
