//! What is at a path, as far as storing it goes.

use std::{
    fs::{File, Metadata},
    io::ErrorKind,
    path::Path,
};

use drover_protocol::LeftReason;

use crate::files::{join, mode};

pub(super) enum Found {
    Storable(Metadata),
    Skipped(LeftReason),
    Folder(Metadata),
    /// A socket, a pipe or a device.
    Special,
    Nothing,
}

pub(super) fn find(top: &Path, path: &[u8], bytes_max: u64) -> Found {
    let has_part = |name: &[u8]| path.split(|&byte| byte == b'/').any(|part| part.eq_ignore_ascii_case(name));
    let path = join(top, path);
    let is_readable =
        |found: &Metadata| mode(found).is_some_and(|mode| mode & 0o444 == 0o444) || File::open(&path).is_ok();
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => Found::Folder(found),
        Ok(found) if !found.is_file() && !found.is_symlink() => Found::Special,
        // Git passes over these names without failing.
        Ok(found) if has_part(b".git") || found.is_symlink() && has_part(b".gitmodules") => {
            Found::Skipped(LeftReason::Unreadable)
        }
        Ok(found) if found.len() > bytes_max => Found::Skipped(LeftReason::Oversize),
        Ok(found) if found.is_symlink() || is_readable(&found) => Found::Storable(found),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Found::Nothing
        }
        _ => Found::Skipped(LeftReason::Unreadable),
    }
}
