//! The engine's own state, as plain data. The rules decide from it and the store keeps it. Clients never see it.

mod batch;
mod following;
mod ids;
mod phase;
mod run;
mod tally;
mod task;

pub use {batch::*, following::*, ids::*, phase::*, run::*, tally::*, task::*};
