//! The plain types that every part of Drover shares. The window's types are generated from them.

#[macro_use]
mod codes;

mod agent;
mod api;
mod automation;
mod beside;
mod command;
mod dependents;
pub mod display;
mod files;
pub mod folder;
mod gate;
mod guard;
mod id;
mod inbox;
pub mod limits;
mod problem;
mod progress;
mod project;
mod provider;
mod query;
mod review;
mod risk;
mod run;
mod runtime;
pub mod session;
mod setting;
mod skill;
mod task;
mod team;
mod thread;
mod time;
mod timeline;
pub mod tool;
mod transcript;
pub mod typescript;
mod usage;
mod wakeup;
pub mod wire;

pub use {
    agent::*, api::*, automation::*, beside::*, command::*, dependents::*, files::*, gate::*, guard::*,
    id::*, inbox::*, problem::*, progress::*, project::*, provider::*, query::*, review::*, risk::*, run::*,
    runtime::*, setting::*, skill::*, task::*, team::*, thread::*, time::*, timeline::*, transcript::*,
    usage::*, wakeup::*,
};
