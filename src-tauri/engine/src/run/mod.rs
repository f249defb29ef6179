//! A run's life: it is created, started in a folder, gives output, and ends.

pub mod create;
pub mod end;
pub mod output;
pub mod start;
