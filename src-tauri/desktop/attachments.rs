//! Stores what the user pastes, drops or picks, and gives the page its thumbnails.

use std::path::PathBuf;

use drover_protocol::{Attachment, Problem};
use drover_service::attachment;
use tauri::{
    AppHandle,
    ipc::{InvokeBody, Request, Response},
};

use crate::bridge::with_home;

#[tauri::command]
pub async fn attach_file(app: AppHandle, path: PathBuf) -> Result<Attachment, Problem> {
    with_home(app, move |home| attachment::from_file(home, &path)).await
}

/// The body is the name, a NUL and the content, as JSON would take several times the room.
#[tauri::command]
pub async fn attach_bytes(app: AppHandle, request: Request<'_>) -> Result<Attachment, Problem> {
    let InvokeBody::Raw(body) = request.body().clone() else {
        return Err(Problem::internal("an attachment came as JSON"));
    };
    with_home(app, move |home| {
        let mut parts = body.splitn(2, |byte| *byte == 0);
        let name = String::from_utf8_lossy(parts.next().unwrap_or_default());
        attachment::from_bytes(home, &name, parts.next().unwrap_or_default())
    })
    .await
}

#[tauri::command]
pub async fn read_attachment(app: AppHandle, path: PathBuf) -> Result<Response, Problem> {
    with_home(app, move |home| attachment::read(home, &path)).await.map(Response::new)
}
