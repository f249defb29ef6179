//! `drover-desktop`: the window. It is a client like any other, of an engine that it hosts if nobody does.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bridge;
mod engine;
mod window;

use std::process::ExitCode;

use drover_service::{Home, launch::TRAY_FLAG, supervisor::WATCHED_FLAG};
use tauri::{Manager, RunEvent};

use crate::engine::Engine;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let has_flag = |flag: &str| std::env::args_os().any(|arg| arg == flag);
    let home = Home::find()?;
    drover_service::logs::start(&home);
    if has_flag(TRAY_FLAG) {
        drover_service::leave_terminal();
    }
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::init())
        .invoke_handler(tauri::generate_handler![bridge::request, bridge::subscribe, bridge::open_log_folder])
        .build(tauri::generate_context!())?;
    let handle = app.handle().clone();
    let engine = Engine::start(home, !has_flag(WATCHED_FLAG), move || handle.exit(0));
    app.manage(bridge::Listener::start(engine.client()));
    app.manage(engine);
    app.run(|app, event| match event {
        RunEvent::Ready => window::show(app),
        RunEvent::Exit => app.state::<Engine>().quit(),
        _ => {}
    });
    Ok(())
}
