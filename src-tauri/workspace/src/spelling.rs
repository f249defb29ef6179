//! Converts between a path from the top of a checkout and the same path from a task's folder in it.
//! `prefix` is that folder from the top: empty, or ending in `/`.

fn parent(folder: &str) -> &str {
    let folder = folder.trim_end_matches('/');
    &folder[..folder.rfind('/').map_or(0, |at| at + 1)]
}

/// Spells `lib/a` as `../lib/a` for the prefix `app/`, and `app/` itself as `./`.
pub(crate) fn from_folder(mut prefix: &str, path: &str) -> String {
    let mut spelled = String::new();
    while !path.starts_with(prefix) {
        prefix = parent(prefix);
        spelled += "../";
    }
    spelled += &path[prefix.len()..];
    if spelled.is_empty() { "./".into() } else { spelled }
}

/// The reverse of [`from_folder`]. A path that leads above the top keeps its `../`.
pub(crate) fn from_top(mut prefix: &str, mut path: &str) -> String {
    while let Some(rest) = path.strip_prefix("../").filter(|_| !prefix.is_empty()) {
        prefix = parent(prefix);
        path = rest;
    }
    format!("{prefix}{path}")
}
