//! Reads TOML and INI files.

use super::Setting;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// A value goes on while a bracket is open.
    Toml,
    /// A value goes on in indented lines.
    Ini,
}

pub fn read(text: &str, format: Format) -> Vec<Setting> {
    let mut settings: Vec<Setting> = Vec::new();
    let mut section = String::new();
    let mut open_brackets = 0;
    for (raw, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        let line = raw.split(" #").next().unwrap_or_default().trim();
        if line.starts_with(['#', ';']) {
            continue;
        }
        let goes_on = match format {
            Format::Toml => open_brackets > 0,
            Format::Ini => raw.starts_with([' ', '\t']),
        };
        if let Some(last) = settings.last_mut().filter(|_| goes_on || line.is_empty()) {
            // The value keeps its lines, so that each part of it can be placed.
            last.value.push('\n');
            last.value.push_str(line);
        } else if line.starts_with('[') {
            section = line.trim_matches(['[', ']']).replace(['"', '\'', ' '], "");
            continue;
        } else if let Some((name, value)) = line.split_once('=').or(line.split_once(':')) {
            settings.push(Setting::new(
                &section,
                name.trim().trim_matches(['"', '\'']),
                value.trim(),
                number,
            ));
        }
        for outside_strings in line.split('"').step_by(2) {
            open_brackets += outside_strings.matches(['[', '{']).count();
            open_brackets = open_brackets.saturating_sub(outside_strings.matches([']', '}']).count());
        }
    }
    settings
}
