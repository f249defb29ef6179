//! Keeps the tray and the notifications up to date, with or without a window.

use std::{error::Error, thread, time::Duration};

use drover_protocol::{Change, GetInbox, GetStatus};
use drover_service::replies::Replies;
use tauri::{AppHandle, Manager};

use crate::{engine::Engine, notifications::Notifications, tray::Tray};

/// A busy run changes its task many times a second.
const UPDATE_GAP: Duration = Duration::from_millis(300);

pub fn start(app: &AppHandle, mut notifications: Notifications) {
    let (app, client) = (app.clone(), app.state::<Engine>().client().clone());
    thread::spawn(move || {
        let (watch, mut tray, mut replies) = (client.watch(), Tray::new(&app), Replies::default());
        loop {
            let mut update = || -> Result<(), Box<dyn Error>> {
                let inbox = client.ask(GetInbox {})?;
                notifications.update(&Vec::from_iter(inbox.iter().cloned().chain(replies.items())));
                Ok(tray.update(&inbox, &client.ask(GetStatus {})?)?)
            };
            if let Err(error) = update() {
                tracing::warn!("the tray could not be updated: {error}");
            }
            thread::sleep(UPDATE_GAP);
            let is_output = |change: &Change| matches!(change, Change::Transcript { .. });
            while !notifications.is_gathering() {
                let changes = watch.next(Duration::MAX);
                if !changes.iter().all(is_output) {
                    replies.follow(&client, &changes);
                    break;
                }
            }
        }
    });
}
