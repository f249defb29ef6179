//! Reads configuration files as flat lists of settings, with their lines. It accepts any text, since the work may
//! have broken the file.

pub mod make;
mod sections;
mod source;
mod xml;

use std::collections::HashMap;

use crate::paths;

/// Keys are cut to this length, so that a long name above many settings costs no more than its own size.
const KEY_BYTES_MAX: usize = 300;

pub struct Setting {
    /// With the sections that it is in, as in `tool.pytest.addopts`.
    pub key: String,
    pub value: String,
    pub line: u32,
}

impl Setting {
    fn new(section: &str, name: &str, value: &str, line: u32) -> Self {
        let section = &section[..section.floor_char_boundary(KEY_BYTES_MAX)];
        let key = if section.is_empty() { name.to_owned() } else { format!("{section}.{name}") };
        Self { key, value: value.to_owned(), line }
    }

    /// Returns the last part of the key.
    pub fn name(&self) -> &str {
        self.key.rsplit('.').next().unwrap_or_default()
    }

    /// Returns the key and the value, without what formatters change.
    fn meaning(&self) -> (&str, String) {
        (
            &self.key,
            self.value.chars().filter(|c| !c.is_whitespace() && !matches!(c, ',' | '"' | '\'')).collect(),
        )
    }
}

/// Reads a file by its kind. Of a file that is source code, it gives only the parts that steer a test runner.
pub fn read(path: &str, text: &str) -> Vec<Setting> {
    match paths::extension(path) {
        "json" => source::json(text),
        "toml" => sections::read(text, sections::Format::Toml),
        "xml" => xml::read(text),
        "py" => source::pytest_hooks(text),
        "go" => source::test_main(text),
        "gradle" | "kts" | "js" | "mjs" | "cjs" | "ts" | "mts" => source::test_blocks(text),
        _ => sections::read(text, sections::Format::Ini),
    }
}

/// Lists the new settings that are not among the old ones.
pub fn difference<'s>(new: &'s [Setting], old: &[Setting]) -> Vec<&'s Setting> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    for setting in old {
        *counts.entry(setting.meaning()).or_default() += 1;
    }
    let mut extra = Vec::new();
    for setting in new {
        match counts.get_mut(&setting.meaning()) {
            Some(count) if *count > 0 => *count -= 1,
            _ => extra.push(setting),
        }
    }
    extra
}
