use std::{sync::Mutex, thread};

use tauri::{AppHandle, Manager, Url, WebviewWindow, WebviewWindowBuilder};

pub fn get(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window("main")
}

/// Opens the window, or brings it to the front. It may be called from any thread.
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
    create(app)
}

/// Returns once the webview has begun to load. Only the app's set-up calls it on the main thread.
pub fn create(app: &AppHandle) -> tauri::Result<()> {
    for config in &app.config().app.windows {
        let _window = WebviewWindowBuilder::from_config(app, config)?.on_navigation(is_own).build()?;
        #[cfg(target_os = "linux")]
        app.run_on_main_thread(move || {
            if let Err(error) = crate::menu::offer_keys_to_page(&_window) {
                tracing::warn!("the menu bar keeps its keys from the page: {error}");
            }
        })?;
    }
    Ok(())
}

/// The window never leaves Drover's own pages, whatever link an agent writes.
fn is_own(url: &Url) -> bool {
    matches!(url.scheme(), "tauri" | "about") || url.host_str() == Some("tauri.localhost")
}
