//! Describes what a run may touch, and has the operating system enforce it.
//!
//! `describe` turns a request into a [`Plan`], which is plain data and the same on every system. A back end, `bubblewrap`
//! on Linux or `seatbelt` on macOS, turns a plan into a command line. `gateway` is the way out for what the user has
//! approved, and `wall` recognises a command that has failed because it was kept in.

mod back_end;
mod bubblewrap;
mod describe;
pub mod gateway;
mod placeholders;
mod plan;
mod restrict;
mod seatbelt;
#[cfg(all(test, target_os = "linux"))]
mod tests;
pub mod wall;

pub use {
    back_end::{CAN_MOUNT, Sandbox, probe},
    bubblewrap::{Guards, opening, renewing},
    describe::{Program, Request, describe, open_repository},
    placeholders::Placeholders,
    plan::{Access, Plan},
    restrict::bar_abstract_sockets,
};

pub type Env = std::collections::BTreeMap<String, String>;
