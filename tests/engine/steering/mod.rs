//! Asking an agent, redirecting it and taking its session over.

mod asks;
mod redirects;
mod takeovers;
