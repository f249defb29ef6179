//! The frames on the local socket, one JSON value per line.
//!
//! A client sends `Hello` and reads `Result<Welcome, Problem>`. It then sends `Request`s and reads a
//! `Result<reply, Problem>` for each; or, if it subscribed, reads lists of `Change`s until it hangs up.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

/// Raised when a client and an engine of different releases could misread each other.
pub const VERSION: u32 = 2;

#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    #[serde(default)]
    pub subscribe: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub pid: u32,
}

/// Environment variables, by name.
pub type Variables = BTreeMap<String, String>;

/// Where a command was typed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Terminal {
    /// A real path.
    pub folder: PathBuf,
    pub variables: Variables,
}
