//! Describes what a run may touch, and has the operating system enforce it.
//!
//! `describe` turns a request into a [`Plan`], which is plain data and the same on every system. A back end, so far only
//! `bubblewrap`, turns a plan into a command line. `gateway` is the way out for what the user has approved, and `wall`
//! recognises a command that has failed because it was kept in.

mod bubblewrap;
mod describe;
pub mod gateway;
mod placeholders;
mod plan;
mod restrict;
#[cfg(all(test, target_os = "linux"))]
mod tests;
pub mod wall;

pub use {
    bubblewrap::{Sandbox, opening, probe},
    describe::{Program, Request, describe},
    placeholders::Placeholders,
    plan::{Access, Plan},
    restrict::bar_abstract_sockets,
};

pub type Env = std::collections::BTreeMap<String, String>;
