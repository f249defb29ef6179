//! Opens the app on a throw-away data folder that holds a week of work.
//!
//! Nothing is written to the database by hand. The real engine lives through the week on a clock that starts
//! behind, and scripted agents do the work, in real git repositories.

mod cast;
mod night;
mod past;
mod present;
mod stage;

use std::{env, process::ExitCode};

use drover_tests::{Sandbox, binary};

/// What the app needs of the user's session to open a window.
const DESKTOP: [&str; 7] =
    ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "LANG", "TZ"];

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    if env::args().nth(1).as_deref() == Some("--host") {
        let stage = stage::Stage::open()?;
        cast::set_up(&stage);
        past::live(&stage);
        present::set(&stage);
        println!("The present is set.");
        stage.host.wait();
        return Ok(ExitCode::SUCCESS);
    }

    // Ctrl-C ends the app, and this stays to clear up.
    ctrlc::set_handler(|| {})?;
    let sandbox = Sandbox::on_this_network();
    match env::var_os("TZ") {
        Some(zone) => sandbox.set_env("TZ", zone),
        None => sandbox.unset_env("TZ"),
    }
    println!("Living through a week of work, which takes about half a minute…");
    let _host = sandbox.demo();
    println!("Quit the app, or press Ctrl-C, and {} is removed.", sandbox.root().display());
    let desktop = DESKTOP.iter().filter_map(|name| Some((name, env::var_os(name)?)));
    let status = sandbox.command(binary("drover-desktop")).envs(desktop).into_std().status()?;
    Ok(if status.code().is_some_and(|code| code != 0) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
