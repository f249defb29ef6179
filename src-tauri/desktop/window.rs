use tauri::{AppHandle, Manager, Url, WebviewWindowBuilder};

/// Opens the window, or brings it to the front.
pub fn show(app: &AppHandle) {
    if let Err(error) = try_show(app) {
        tracing::error!("the window could not be shown: {error}");
    }
}

fn try_show(app: &AppHandle) -> tauri::Result<()> {
    for config in &app.config().app.windows {
        match app.get_webview_window(&config.label) {
            Some(window) => {
                window.unminimize().and_then(|()| window.show()).and_then(|()| window.set_focus())?
            }
            None => drop(WebviewWindowBuilder::from_config(app, config)?.on_navigation(is_own).build()?),
        }
    }
    Ok(())
}

/// The window never leaves Drover's own pages, whatever link an agent writes.
fn is_own(url: &Url) -> bool {
    matches!(url.scheme(), "tauri" | "about") || url.host_str() == Some("tauri.localhost")
}
