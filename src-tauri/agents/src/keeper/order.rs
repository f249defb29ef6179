//! What Drover tells a keeper.

use std::ffi::{OsStr, OsString};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::adapter::Env;

/// One line of the keeper's input.
#[derive(Debug, Clone, PartialEq)]
pub enum Order {
    /// The first order of a `SANDBOXED` keeper.
    Start(SandboxCommand),
    /// Lets a `held` program start. It reaches that as an empty line.
    Release,
    /// A line for the program's input.
    Relay(String),
    CloseInput,
    Terminate,
}

/// A sandbox's command line, and its whole environment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SandboxCommand {
    pub words: Vec<Word>,
    pub env: Env,
}

/// In JSON an `OsString` is a list of numbers, so only a file name that is no UTF-8 travels as one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Word {
    Text(String),
    Raw(OsString),
}

impl From<OsString> for Word {
    fn from(word: OsString) -> Self {
        word.into_string().map_or_else(Self::Raw, Self::Text)
    }
}

impl AsRef<OsStr> for Word {
    fn as_ref(&self) -> &OsStr {
        match self {
            Self::Text(text) => text.as_ref(),
            Self::Raw(raw) => raw,
        }
    }
}

impl Order {
    pub fn line(&self) -> String {
        match self {
            Self::Start(command) => format!("{}\n", json!(command)),
            Self::Release => ">\n".to_owned(),
            Self::Relay(line) => format!(">{line}\n"),
            Self::CloseInput => ".\n".to_owned(),
            Self::Terminate => "!\n".to_owned(),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::ffi::OsStringExt;

    use super::*;

    #[test]
    fn any_file_name_gets_through_on_one_line() {
        let words =
            [OsString::from("two\nlines é"), OsString::from_vec(b"caf\xe9".to_vec()), OsString::new()];
        let env = Env::from([("KEY".to_owned(), "a\nb".to_owned())]);
        let line =
            Order::Start(SandboxCommand { words: words.clone().map(Word::from).into(), env: env.clone() })
                .line();

        assert_eq!(line.lines().count(), 1);
        let read: SandboxCommand = serde_json::from_str(&line).unwrap();
        assert_eq!(Vec::from_iter(read.words.iter().map(AsRef::<OsStr>::as_ref)), words);
        assert_eq!(read.env, env);
    }
}
