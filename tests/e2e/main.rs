//! Every test that uses the built binaries. They share one test binary, as linking is slow.

mod harness;
mod scenarios;
