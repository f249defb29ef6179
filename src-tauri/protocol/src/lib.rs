//! The plain types that every part of Drover shares. The window's types are generated from them.

#[macro_use]
mod codes;

mod agent;
mod api;
mod automation;
mod batch;
mod command;
mod dependents;
pub mod display;
mod files;
pub mod folder;
mod gate;
pub mod github;
mod guard;
mod id;
mod inbox;
mod issue;
mod known_agent;
pub mod limits;
mod message;
mod model;
mod problem;
mod progress;
mod project;
mod provider;
mod pull_request;
mod query;
pub mod rebuildable;
mod review;
mod review_marks;
mod risk;
mod run;
mod runtime;
mod sandbox;
mod search;
pub mod session;
mod setting;
mod skill;
mod takeover;
mod task;
mod team;
mod thread;
mod time;
mod timeline;
pub mod tool;
mod transcript;
mod trial;
pub mod typescript;
mod usage;
mod wakeup;
mod warning;
pub mod wire;
mod zone;

pub use {
    agent::*, api::*, automation::*, batch::*, command::*, dependents::*, files::*, gate::*, guard::*, id::*,
    inbox::*, issue::*, known_agent::*, message::*, model::*, problem::*, progress::*, project::*,
    provider::*, pull_request::*, query::*, review::*, review_marks::*, risk::*, run::*, runtime::*,
    sandbox::*, search::*, setting::*, skill::*, takeover::*, task::*, team::*, thread::*, time::*,
    timeline::*, transcript::*, trial::*, usage::*, wakeup::*, warning::*, zone::*,
};
