//! A run's life: it is created, started in a folder, gives output, and ends.

mod compose;
pub mod create;
pub mod end;
pub mod follow;
pub mod output;
pub mod start;
pub mod steer;
