//! The sealed harness: real agent CLIs, the real binaries and the real window, against a stand-in model.
//!
//! Everything here is synchronous, and fails the test by panicking with what it was waiting for.

mod clis;
mod command;
mod demo;
mod drover;
mod github;
mod http;
mod manual;
mod model;
mod network;
mod paths;
mod processes;
mod sandbox;
mod wait;
mod window;

pub use {
    clis::Cli,
    command::{Cmd, Output, Running},
    github::GitHub,
    manual::{ManualPage, willing_model},
    model::{Api, Cut, Fault, Finish, Hold, Request, StandIn, Step},
    paths::{binary, package, target_dir, workspace_root},
    processes::{Process, is_alive, kill, signal, suspend},
    sandbox::Sandbox,
    wait::{wait_for, wait_until},
    window::{App, By, Desktop, Notifications, Tray, Window, css, keys, named, text},
};
