//! The real engine and store on a fake clock and a fake machine: scenarios by topic, and the simulation.

mod automations;
mod awake;
mod beside;
mod chats;
mod control;
mod deadlines;
mod folders;
mod gates;
mod inbox;
mod limits;
mod loops;
mod messages;
mod offline;
mod queue;
mod recovery;
mod retries;
mod review;
mod rig;
mod sessions;
mod simulation;
mod status;
mod timeline;
mod tools;
mod tour;
mod usage;
mod wakeups;
