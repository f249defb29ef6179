//! Drover's decisions, as pure functions. Nothing here reads a clock, a file or the database.

pub mod answer;
pub mod automation;
pub mod brief;
pub mod calendar;
pub mod caps;
pub mod deadline;
pub mod evidence;
pub mod failure;
pub mod gate;
pub mod mention;
pub mod message;
pub mod notification;
pub mod period;
pub mod price;
pub mod prompt;
pub mod provider;
pub mod pull_request;
#[cfg(test)]
mod reference;
pub mod retry;
pub mod review;
pub mod runtime;
pub mod schedule;
pub mod search;
pub mod settings;
pub mod skill;
pub mod slash;
pub mod takeover;
pub mod task;
pub mod text;
pub mod timeline;
pub mod tools;
pub mod turn;
pub mod wakeup;
pub mod when;
