//! What the window's pages may call.

use std::collections::HashMap;

use drover_protocol::{Change, Problem, Request, TaskId};
use drover_service::{Home, terminal};
use serde_json::Value;
use tauri::{AppHandle, Manager, State, WebviewWindow, ipc::Channel};
use tauri_plugin_autostart::ManagerExt;
use tauri_plugin_opener::OpenerExt;

use crate::{
    engine::Engine,
    menu::MenuBar,
    notifications::printable,
    page::{Intent, Page},
};

#[tauri::command]
pub async fn request(app: AppHandle, request: Value) -> Result<Value, Problem> {
    let request: Request = serde_json::from_value(request).map_err(|error| {
        Problem::invalid(format!("That cannot be sent: {error}."), "Check what you entered.")
    })?;
    app.state::<Page>().note_request();
    let asked = tauri::async_runtime::spawn_blocking(move || app.state::<Engine>().request(request));
    asked.await.map_err(Problem::internal)?
}

/// Does slow work off the main thread.
pub async fn with_home<T: Send + 'static>(
    app: AppHandle,
    work: impl FnOnce(&Home) -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    let done = tauri::async_runtime::spawn_blocking(move || work(app.state::<Engine>().client().home()));
    done.await.map_err(Problem::internal)?
}

#[tauri::command]
pub async fn take_over(app: AppHandle, task: TaskId) -> Result<(), Problem> {
    with_home(app, move |home| terminal::take_over(home, task)).await
}

#[tauri::command]
pub fn subscribe(page: State<Page>, changes: Channel<Vec<Change>>, intents: Channel<Intent>) {
    page.subscribe(changes, intents);
}

/// `task` is the one whose page is open, and `actions` are the items of the menu bar that apply.
#[tauri::command]
pub fn describe_view(
    window: WebviewWindow,
    title: String,
    task: Option<TaskId>,
    actions: Vec<String>,
) -> tauri::Result<()> {
    window.state::<Page>().shows(task);
    window.state::<MenuBar>().enable_only(&actions)?;
    window.set_title(&printable(&title))
}

/// `keys` are accelerators such as `CmdOrCtrl+Shift+R`, by the names of the menu bar's items.
#[tauri::command]
pub fn set_menu_keys(menu: State<MenuBar>, keys: HashMap<String, String>) -> tauri::Result<()> {
    menu.set_keys(&keys)
}

#[tauri::command]
pub fn open_log_folder(app: AppHandle, engine: State<Engine>) -> Result<(), Problem> {
    let logs = engine.client().home().logs();
    app.opener().open_path(logs.to_string_lossy(), None::<&str>).map_err(|error| {
        Problem::refused(
            format!("The folder could not be opened: {error}."),
            format!("It is {}.", logs.display()),
        )
    })
}

#[tauri::command]
pub fn starts_at_login(app: AppHandle) -> Result<bool, Problem> {
    app.autolaunch().is_enabled().map_err(Problem::internal)
}

#[tauri::command]
pub fn set_start_at_login(app: AppHandle, on: bool) -> Result<(), Problem> {
    let entry = app.autolaunch();
    let changed = if on { entry.enable() } else { entry.disable() };
    changed.map_err(|error| {
        Problem::refused(
            format!("The login item could not be changed: {error}."),
            "Add or remove `drover-desktop --tray` in your system's startup settings.",
        )
    })
}
