use std::{sync::Mutex, thread};

use tauri::{AppHandle, Manager, Url, WebviewWindow, WebviewWindowBuilder};

pub fn get(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window("main")
}

/// Opens the window, or brings it to the front.
pub fn show(app: &AppHandle) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let app = app.clone();
    // On Windows, building a webview inside an event handler deadlocks.
    thread::spawn(move || {
        let _turn = ONE_AT_A_TIME.lock();
        if let Err(error) = try_show(&app) {
            tracing::error!("the window could not be shown: {error}");
        }
    });
}

fn try_show(app: &AppHandle) -> tauri::Result<()> {
    if let Some(window) = get(app) {
        return window.unminimize().and_then(|()| window.show()).and_then(|()| window.set_focus());
    }
    for config in &app.config().app.windows {
        WebviewWindowBuilder::from_config(app, config)?.on_navigation(is_own).build()?;
    }
    Ok(())
}

/// The window never leaves Drover's own pages, whatever link an agent writes.
fn is_own(url: &Url) -> bool {
    matches!(url.scheme(), "tauri" | "about") || url.host_str() == Some("tauri.localhost")
}
