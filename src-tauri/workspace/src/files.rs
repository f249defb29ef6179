//! File operations that never follow a link, and paths as git writes them.

use std::{
    fs, io,
    io::Write,
    path::{Path, PathBuf},
};

use bstr::ByteSlice;
use drover_os::files as os;
use drover_protocol::{Problem, ProblemCode};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::Result;

pub(crate) trait At<T> {
    /// Names the path that an operation failed on.
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| {
            Problem::new(
                ProblemCode::Storage,
                format!("{} could not be read or changed: {}.", path.display(), error.into()),
                "Check its permissions and the free disk space, then try again.",
            )
        })
    }
}

pub(crate) fn missing(folder: &Path) -> Problem {
    Problem::new(
        ProblemCode::FolderUnusable,
        format!("The folder {} does not exist.", folder.display()),
        "Put it back, or choose another folder.",
    )
}

/// The first few paths, for a message.
pub(crate) fn name_some(paths: &[String]) -> String {
    let (named, rest) = paths.split_at(paths.len().min(20));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    named.join(", ") + &more
}

/// Resolves links in as much of the path as exists, so that a removed folder keeps its name.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.into(),
    })
}

pub(crate) fn join(folder: &Path, path: &[u8]) -> PathBuf {
    folder.join(path.to_path_lossy())
}

/// `path` from `folder`, in git's form.
pub(crate) fn relative(folder: &Path, path: &Path) -> Option<Vec<u8>> {
    let parts: Vec<_> = path.strip_prefix(folder).ok()?.iter().map(|part| part.as_encoded_bytes()).collect();
    Some(parts.join(&b'/'))
}

/// `a` and `a/b` for `a/b/c` and for `a/b/`.
pub(crate) fn parents(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    (0..path.len()).filter(|&at| path[at] == b'/').map(|at| &path[..at])
}

/// The first parent of `path` that is a file or a link.
pub(crate) fn parent_in_the_way<'a>(folder: &Path, path: &'a [u8]) -> Option<&'a [u8]> {
    parents(path).find(|parent| join(folder, parent).symlink_metadata().is_ok_and(|found| !found.is_dir()))
}

pub(crate) fn walk(folder: &Path) -> WalkDir {
    WalkDir::new(folder).follow_root_links(false)
}

/// The bytes that what is in a folder takes on disk. What cannot be read counts as nothing.
pub fn disk_use(folder: &Path) -> u64 {
    contents(folder).map(|found| os::bytes_on_disk(&found)).sum()
}

/// Like [`disk_use`], without the files that have a hard link somewhere else.
pub(crate) fn own_disk_use(folder: &Path) -> u64 {
    contents(folder).filter(|found| !os::has_other_links(found)).map(|found| os::bytes_on_disk(&found)).sum()
}

fn contents(folder: &Path) -> impl Iterator<Item = fs::Metadata> {
    walk(folder).min_depth(1).into_iter().filter_map(|entry| entry.ok()?.metadata().ok())
}

/// A file's permission bits, on a system that has them.
pub(crate) fn mode(found: &fs::Metadata) -> Option<u32> {
    os::mode(found).map(|mode| mode & 0o777)
}

/// Does nothing to a link, or on a system that has no permission bits.
pub(crate) fn set_mode(path: &Path, mode: u32) -> Result<()> {
    if path.is_symlink() { Ok(()) } else { os::set_mode(path, mode).at(path) }
}

pub fn remove_tree(folder: &Path) -> Result<()> {
    if fs::remove_dir_all(folder).is_ok() || folder.symlink_metadata().is_err() {
        return Ok(());
    }
    // Some package caches make their folders read-only.
    for entry in walk(folder).into_iter().flatten().filter(|entry| entry.file_type().is_dir()) {
        let _ = os::set_mode(entry.path(), 0o700);
    }
    fs::remove_dir_all(folder).at(folder)
}

/// Git trusts an entry only if it is older than the index, so the copy keeps the index's time.
pub(crate) fn copy_index(from: &Path, to: &Path) -> Result<()> {
    let Ok(mut source) = fs::File::open(from) else { return Ok(()) };
    let mut copy = fs::File::create(to).at(to)?;
    io::copy(&mut source, &mut copy).at(to)?;
    copy.set_modified(source.metadata().and_then(|found| found.modified()).at(from)?).at(to)
}

/// Writes all of the file or none of it, durably. `spare` is a folder on the same disk.
pub(crate) fn write_whole(spare: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let mut file = NamedTempFile::new_in(spare).at(spare)?;
    file.write_all(bytes).and_then(|()| file.as_file().sync_data()).at(path)?;
    file.persist(path).map(drop).at(path)
}

/// Copies the file or link at `path` from one folder to another. It is renamed into place, so what
/// it replaces is never half written, and a link there is replaced and not followed.
pub(crate) fn place(from: &Path, to: &Path, path: &[u8]) -> Result<()> {
    place_as(&join(from, path), to, path)
}

/// Like [`place`], for a `source` that has another name.
pub(crate) fn place_as(source: &Path, to: &Path, path: &[u8]) -> Result<()> {
    let target = join(to, path);
    if parent_in_the_way(to, path).is_some() {
        return Err(io::ErrorKind::NotADirectory).at(&target);
    }
    let parent = target.parent().unwrap_or(to);
    fs::create_dir_all(parent).at(parent)?;
    let copy =
        tempfile::Builder::new().prefix(".drover-").make_in(parent, |copy| match fs::read_link(source) {
            Ok(_) => os::copy_link(source, copy),
            // A copy that fails part way, as on a full disk, is ours to remove.
            Err(_) => fs::copy(source, copy).map(drop).inspect_err(|_| drop(fs::remove_file(copy))),
        });
    copy.at(&target)?.persist(&target).at(&target)
}

pub(crate) fn same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    use std::io::{BufRead, BufReader};
    // A link in the checkout could lead back to the very file that is about to go.
    if real_path(one) == real_path(other) || !other.is_file() {
        return Ok(false);
    }
    let (mut one, mut other) = (BufReader::new(fs::File::open(one)?), BufReader::new(fs::File::open(other)?));
    loop {
        let (left, right) = (one.fill_buf()?, other.fill_buf()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left == right);
        }
        one.consume(length);
        other.consume(length);
    }
}
