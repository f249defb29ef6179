//! What the window's pages may call.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use drover_protocol::{Change, Problem, Request};
use drover_service::Client;
use serde_json::Value;
use tauri::{AppHandle, Manager, State, ipc::Channel};
use tauri_plugin_opener::OpenerExt;

use crate::engine::Engine;

/// Passes the engine's changes to the page that subscribed last.
pub struct Listener(Arc<Mutex<Option<Channel<Vec<Change>>>>>);

impl Listener {
    pub fn start(client: &Client) -> Self {
        let (page, watch) = (Arc::new(Mutex::new(None::<Channel<Vec<Change>>>)), client.watch());
        let listener = Self(page.clone());
        std::thread::spawn(move || {
            loop {
                let changes = watch.next(Duration::MAX);
                let _ = page.lock().map(|page| page.as_ref().map(|page| page.send(changes)));
            }
        });
        listener
    }
}

#[tauri::command]
pub async fn request(app: AppHandle, request: Value) -> Result<Value, Problem> {
    let request: Request = serde_json::from_value(request).map_err(|error| {
        Problem::invalid(format!("That cannot be sent: {error}."), "Check what you entered.")
    })?;
    let asked = tauri::async_runtime::spawn_blocking(move || app.state::<Engine>().request(request));
    asked.await.map_err(Problem::internal)?
}

#[tauri::command]
pub fn subscribe(listener: State<Listener>, channel: Channel<Vec<Change>>) {
    // The page may have read something before it subscribed.
    let _ = channel.send(vec![Change::Everything]);
    let _ = listener.0.lock().map(|mut page| page.replace(channel));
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
