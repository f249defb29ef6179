//! Working beside an agent.

mod asks;
mod redirects;
mod takeovers;
