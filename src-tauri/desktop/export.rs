//! Saves usage and transcripts as files. The user picks the path, so the page never names one.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

use drover_protocol::{GetUsage, Problem, limits::MIB};
use drover_service::{Client, export};
use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::DialogExt;

use crate::{bridge::with_home, window};

const COPY_BYTES_MAX: usize = 16 * MIB;

/// Gives the path, or `None` if the user thought better of it.
async fn save(
    app: AppHandle,
    name: String,
    write: impl FnOnce(&Client, &mut File) -> Result<(), Problem> + Send + 'static,
) -> Result<Option<String>, Problem> {
    let mut dialog = app.dialog().file().set_title("Export").set_file_name(name);
    if let Ok(folder) = app.path().download_dir().or_else(|_| app.path().home_dir()) {
        dialog = dialog.set_directory(folder);
    }
    if let Some(window) = window::get(&app) {
        dialog = dialog.set_parent(&window);
    }
    with_home(app, move |home| {
        let Some(path) = dialog.blocking_save_file() else { return Ok(None) };
        let path = path.into_path().map_err(Problem::internal)?;
        // A failure must leave the file that was there.
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut draft = tempfile::NamedTempFile::new_in(folder).map_err(unwritable)?;
        write(&Client::new(home.clone()), draft.as_file_mut())?;
        draft.persist(&path).map_err(|error| unwritable(error.error))?;
        Ok(Some(path.display().to_string()))
    })
    .await
}

fn unwritable(error: io::Error) -> Problem {
    Problem::refused(format!("The file could not be saved: {error}."), "Choose another folder.")
}

#[tauri::command]
pub async fn export_usage(app: AppHandle, usage: GetUsage) -> Result<Option<String>, Problem> {
    let name = format!("drover-usage-by-{}.csv", usage.by);
    save(app, name, |client, file| export::usage_csv(&client.ask(usage)?, file).map_err(unwritable)).await
}

#[tauri::command]
pub async fn export_transcript(app: AppHandle, run: String, name: String) -> Result<Option<String>, Problem> {
    save(app, name, move |client, file| {
        export::transcript(client, &run, |text| {
            file.write_all(text.as_bytes()).map(|()| true).map_err(unwritable)
        })
    })
    .await
}

/// For the clipboard.
#[tauri::command]
pub async fn transcript_text(app: AppHandle, run: String) -> Result<String, Problem> {
    with_home(app, move |home| {
        let mut whole = String::new();
        export::transcript(&Client::new(home.clone()), &run, |text| {
            let fits = whole.len() < COPY_BYTES_MAX;
            whole += if fits {
                text
            } else {
                "\n\n[Cut here, as it is too long to copy. Export saves all of it.]"
            };
            Ok(fits)
        })?;
        Ok(whole)
    })
    .await
}
