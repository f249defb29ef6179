//! Every test that uses the built binaries. They share one test binary, as linking is slow.

mod discovery;
mod harness;
mod scenarios;
