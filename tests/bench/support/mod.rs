//! What the measures share.

pub mod agent;
pub mod frames;
pub mod page;
pub mod process;
pub mod pueue;
pub mod report;
pub mod timing;
