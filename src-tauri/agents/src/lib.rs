//! Finds agent CLIs, speaks their protocols and owns their processes. It decides nothing.

pub mod adapter;
pub mod discovery;
mod json;
pub mod keeper;
pub mod processes;
pub mod redact;
pub mod scripted;
mod settings;
