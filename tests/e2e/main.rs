//! Every test that uses the built binaries. They share one test binary, as linking is slow.

mod automations;
mod cli;
mod containment;
mod discovery;
mod doctor;
mod engine;
mod faults;
mod first_run;
mod github;
mod harness;
mod known_agents;
mod layout;
mod manual;
mod notify_command;
mod package;
mod peers;
mod recovery;
mod released;
mod review;
mod runs;
mod scenarios;
mod secrets;
mod skills;
mod variables;
mod window;
