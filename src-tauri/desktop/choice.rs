//! What an item of the tray or the menu bar does. The item's id is its choice, as JSON, so an item of a menu
//! that has since been replaced still means what it said.

use std::thread;

use drover_protocol::{Command, Request};
use serde::{Deserialize, Serialize};
use tauri::{
    AppHandle, Manager, Wry,
    menu::{MenuEvent, MenuItem},
};

use crate::{
    engine::Engine,
    notifications,
    page::{self, Intent},
    quit, window,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Choice {
    Show,
    Open(Intent),
    Send(Box<Command>),
    /// One of WebKit's editing commands.
    #[cfg(target_os = "linux")]
    Edit(String),
    CloseWindow,
    Quit,
}

impl Choice {
    pub fn send(command: impl Into<Command>) -> Self {
        Self::Send(Box::new(command.into()))
    }

    /// In `label`, `&` marks the key that picks the item.
    pub fn item(&self, app: &AppHandle, label: &str, keys: Option<&str>) -> tauri::Result<MenuItem<Wry>> {
        MenuItem::with_id(app, serde_json::to_string(self)?, label, true, keys)
    }
}

pub fn on_menu_event(app: &AppHandle, event: MenuEvent) {
    let Ok(choice) = serde_json::from_str(event.id().as_ref()) else { return };
    let app = app.clone();
    thread::spawn(move || match choice {
        Choice::Show => window::show(&app),
        Choice::Open(intent) => page::open(&app, intent),
        Choice::Send(command) => {
            if let Err(problem) = app.state::<Engine>().request(Request::Command(*command)) {
                notifications::refused(&app, &problem);
            }
        }
        #[cfg(target_os = "linux")]
        Choice::Edit(command) => {
            use webkit2gtk::WebViewExt;
            let edit =
                move |view: tauri::webview::PlatformWebview| view.inner().execute_editing_command(&command);
            let _ = window::get(&app).map(|window| window.with_webview(edit));
        }
        Choice::CloseWindow => drop(window::get(&app).map(|window| window.close())),
        Choice::Quit => quit::ask(&app),
    });
}
