//! Hosts the engine, carries out its effects, and connects clients to it. It holds no rules.

pub mod attachment;
mod awake;
mod client;
mod clock;
pub mod daemon;
mod disk;
mod disk_watch;
pub mod export;
mod folder;
pub mod hidden;
mod home;
mod host;
mod judge;
pub mod launch;
pub mod logs;
mod machine;
mod mailbox;
mod mcp;
pub mod open;
mod peer;
pub mod program;
mod run;
mod sandbox;
mod secrets;
mod skill;
mod socket;
pub mod supervisor;
pub mod survey;
pub mod takeover;
pub mod terminal;
mod trigger;
mod unstored_stops;
mod watch;
pub mod when;
mod writer;

pub use client::Client;
pub use clock::Lag;
pub use drover_agents::keeper::leave_terminal;
pub use drover_engine::notification;
pub use drover_workspace::checkout_of;
pub use home::Home;
pub use host::Host;
pub use watch::Watch;

type Result<T, E = drover_protocol::Problem> = std::result::Result<T, E>;
