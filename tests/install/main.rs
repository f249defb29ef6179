//! Drover as a user gets it.

mod app;
mod debian;
