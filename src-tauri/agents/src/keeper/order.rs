//! What Drover tells a keeper.

use std::ffi::OsString;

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
    pub words: Vec<OsString>,
    pub env: Env,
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
        let line = Order::Start(SandboxCommand { words: words.to_vec(), env: env.clone() }).line();

        assert_eq!(line.lines().count(), 1);
        let read: SandboxCommand = serde_json::from_str(&line).unwrap();
        assert_eq!(read.words, words);
        assert_eq!(read.env, env);
    }
}
