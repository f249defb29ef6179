//! Reads the file of a batch's list, which the user has dropped or picked.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use drover_protocol::{Problem, ProblemCode, limits};

#[tauri::command]
pub async fn read_list_file(path: PathBuf) -> Result<String, Problem> {
    tauri::async_runtime::spawn_blocking(move || read(&path)).await.map_err(Problem::internal)?
}

fn read(path: &Path) -> Result<String, Problem> {
    let name = path.display();
    let unusable = |why: &str| Problem::invalid(format!("{name} {why}."), "Choose a list in Markdown.");
    let unreadable = |error: io::Error| unusable(&format!("cannot be read: {error}"));
    // Opening a pipe would wait for ever.
    if !fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err(unusable("is not a file"));
    }
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(unreadable)?;
    file.take(limits::TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > limits::TEXT_BYTES {
        let message = format!("{name} is over the limit of {} MiB.", limits::TEXT_BYTES / limits::MIB);
        return Err(Problem::new(ProblemCode::TooLarge, message, "Split it into several lists."));
    }
    String::from_utf8(bytes).map_err(|_| unusable("is not UTF-8 text"))
}
