//! Compares paths with the patterns in a CLI's rules.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

/// The path with each `.` and `..` worked out, so that `src/../.env` meets the rules for `.env`.
pub fn normalize(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.has_root() || plain.file_name().is_some() => {
                plain.pop();
            }
            _ => plain.push(component),
        }
    }
    plain
}

/// For a pattern as a `.gitignore` has them, in which braces are plain characters.
pub fn matcher(pattern: &str) -> Result<GlobSet, globset::Error> {
    let pattern = pattern.replace('{', "[{]").replace('}', "[}]");
    let mut builder = GlobBuilder::new(&pattern);
    builder.literal_separator(true).backslash_escape(true).allow_unclosed_class(true);
    // A single glob's own matcher would panic on a pattern that is too large.
    GlobSet::builder().add(builder.build()?).build()
}
