//! Reads arguments, paths and files as people give them.

mod choice;
mod confirm;
pub mod keyboard;
pub mod path;
pub mod text;
pub mod when;

pub use {choice::Choice, confirm::confirm};

/// `KEY=VALUE`, where the value may hold `=` too.
pub fn pair<K: std::str::FromStr<Err: ToString>>(text: &str) -> Result<(K, String), String> {
    let (key, value) = text.split_once('=').ok_or("Write it as KEY=VALUE.")?;
    Ok((key.parse().map_err(|error: K::Err| error.to_string())?, value.to_owned()))
}
