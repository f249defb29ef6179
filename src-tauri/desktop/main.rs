//! `drover-desktop`: the window, the tray, the menus and the notifications. It is a client like any other, of
//! an engine that it hosts if nobody does.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod attachments;
mod bridge;
mod choice;
mod engine;
mod export;
mod list_file;
mod menu;
mod notifications;
mod open;
mod page;
mod quit;
mod tray;
mod tray_updater;
mod when;
mod window;

use std::{error::Error, process::ExitCode};

use drover_service::{Home, launch::TRAY_FLAG, supervisor::WATCHED_FLAG};
use tauri::{AppHandle, Manager, RunEvent, WindowEvent, Wry, plugin::TauriPlugin};

use crate::{engine::Engine, menu::MenuBar, notifications::Notifications, page::Page};

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    stop_memory_polling();
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// WebKitGTK reads the system's free memory every 5 s and its own memory map every 30 s, which is over half of
/// an idle window's CPU time. It would drop caches if memory ran short, but these pages keep almost none.
#[cfg(target_os = "linux")]
fn stop_memory_polling() {
    const VARIABLE: &str = "WEBKIT_DISABLE_MEMORY_PRESSURE_MONITOR";
    if std::env::var_os(VARIABLE).is_none() {
        // SAFETY: `main` calls this first, before it starts any thread.
        #[allow(unsafe_code, reason = "the variable is WebKit's only switch for it")]
        unsafe {
            std::env::set_var(VARIABLE, "1");
            std::env::set_var(drover_service::APP_ONLY, VARIABLE);
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let has_flag = |flag: &str| std::env::args_os().any(|arg| arg == flag);
    let in_tray = has_flag(TRAY_FLAG);
    let home = Home::find()?;
    drover_service::logs::start(&home);
    if in_tray {
        drover_service::leave_terminal();
    }
    let supervise = !has_flag(WATCHED_FLAG);
    let mut context = tauri::generate_context!();
    // On macOS and Windows, the identifier is all that tells one data folder's app from another's.
    if !cfg!(target_os = "linux") && !home.is_usual() {
        context.config_mut().identifier += &format!(".home-{}", home.id());
    }
    let app = tauri::Builder::default()
        .plugin(single_instance(&home))
        .plugin(tauri_plugin_autostart::Builder::new().arg(TRAY_FLAG).build())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_opener::init())
        .plugin(tauri_plugin_shell::init())
        .manage(Page::default())
        .setup(move |app| set_up(app.handle(), home, in_tray, supervise))
        .on_menu_event(choice::on_menu_event)
        .invoke_handler(tauri::generate_handler![
            attachments::attach_file,
            attachments::attach_bytes,
            attachments::read_attachment,
            export::export_usage,
            export::export_transcript,
            export::transcript_text,
            list_file::read_list_file,
            open::open_task_folder,
            when::parse_start_time,
            when::parse_interval,
            bridge::take_over,
            bridge::request,
            bridge::subscribe,
            bridge::describe_view,
            bridge::set_menu_keys,
            bridge::open_log_folder,
            bridge::starts_at_login,
            bridge::set_start_at_login,
        ])
        .build(context)?;
    app.run(|app, event| match event {
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::show(app),
        RunEvent::WindowEvent { event: WindowEvent::Destroyed, .. } => app.state::<Page>().forget(),
        // With no code, the window was closed: the work goes on in the tray.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        RunEvent::Exit => app.state::<Engine>().quit(),
        _ => {}
    });
    Ok(())
}

/// The window comes first, so that the rest is done while the webview's processes start. The page's calls are
/// taken on this thread, and so find everything in place.
fn set_up(app: &AppHandle, home: Home, in_tray: bool, supervise: bool) -> Result<(), Box<dyn Error>> {
    if !in_tray && let Err(error) = window::create(app) {
        tracing::error!("the window could not be shown: {error}");
    }
    let handle = app.clone();
    app.manage(Engine::start(home, supervise, move || handle.exit(0)));
    app.manage(MenuBar::install(app)?);
    page::relay_changes(app);
    tray_updater::start(app, Notifications::new(app)?);
    Ok(())
}

/// A second launch brings back the window of the first. Each data folder has an app of its own.
fn single_instance(home: &Home) -> TauriPlugin<Wry> {
    tauri_plugin_single_instance::Builder::new()
        .dbus_id(format!("app.drover.home_{}", home.id()))
        .callback(|app, args, _| {
            if !args.iter().any(|arg| arg == TRAY_FLAG) {
                window::show(app);
            }
        })
        .build()
}
