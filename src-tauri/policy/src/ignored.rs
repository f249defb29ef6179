//! Which ignored files can be made again, going by the list that checkpoints use too.

use std::path::{MAIN_SEPARATOR, Path};

use drover_protocol::rebuildable;

fn is_directory(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"/")
}

pub fn is_build_directory(name: &str) -> bool {
    rebuildable::folder(name).is_some()
}

/// Keys, settings and databases, for which even a small edit cannot be taken back.
pub fn is_secret(relative: &Path) -> bool {
    let name = relative.file_name().unwrap_or_default().to_string_lossy();
    !is_directory(relative) && rebuildable::is_precious(&name) && !is_rebuildable(relative)
}

/// `relative` is below the working folder, and ends in `/` if it is a directory.
pub fn is_rebuildable(relative: &Path) -> bool {
    rebuildable::is_path(&relative.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
}
