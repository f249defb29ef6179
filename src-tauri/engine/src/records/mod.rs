//! Small writes that several handlers share. Each records a fact, and none decides what follows from it.

pub mod approvals;
pub mod automations;
pub mod dependencies;
pub mod disk_space;
pub mod evidence;
pub mod folders;
pub mod gates;
pub mod jobs;
pub mod known_agents;
pub mod landings;
pub mod phase;
pub mod posts;
pub mod providers;
pub mod questions;
pub mod runtimes;
pub mod sandbox;
pub mod sandbox_probe;
pub mod shells;
pub mod tasks;
pub mod upkeep;
pub mod variables;
pub mod wakeups;
pub mod walls;
pub mod warnings;
