use std::sync::Mutex;

use drover_protocol::{GetStatus, Status, display};
use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};

use crate::engine::Engine;

/// Quits, after asking if runs are active. It blocks.
pub fn ask(app: &AppHandle) {
    static ASKING: Mutex<()> = Mutex::new(());
    let Ok(_asking) = ASKING.try_lock() else { return };
    let engine = app.state::<Engine>();
    if let Some(warning) = engine.client().ask(GetStatus {}).ok().as_ref().and_then(warning) {
        let buttons = MessageDialogButtons::OkCancelCustom("Quit".to_owned(), "Cancel".to_owned());
        let dialog = app.dialog().message(warning).title("Quit Drover?").kind(MessageDialogKind::Warning);
        if !dialog.buttons(buttons).blocking_show() {
            return;
        }
    }
    // Ending the runs can take seconds, for which the window should not freeze.
    engine.quit();
    app.exit(0);
}

fn warning(status: &Status) -> Option<String> {
    let active = (status.runs_working + status.runs_queued + status.runs_gated) as usize;
    let runs =
        format!("{} {} active.", display::count(active, "run"), if active == 1 { "is" } else { "are" });
    let then = match status.engine.pid == Some(std::process::id()) {
        true => {
            "Quitting stops the work until Drover starts again. To let it go on, close the window instead."
        }
        false => "The work goes on in the daemon, but nothing will notify you until you open Drover again.",
    };
    (active > 0).then(|| format!("{runs} {then}"))
}
