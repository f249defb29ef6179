//! Reads the rules and variables of a Makefile or a justfile.

use std::collections::HashMap;

use super::Setting;

/// How many targets one rule may have.
const TARGETS_MAX: usize = 16;

#[derive(Default)]
pub struct Makefile {
    /// One for each target. The first line of a value has the prerequisites, and the rest is the recipe.
    pub rules: Vec<Setting>,
    pub variables: Vec<Setting>,
    pub includes: Vec<String>,
}

impl Makefile {
    pub fn read(text: &str, is_justfile: bool) -> Self {
        let mut file = Self::default();
        // The first of the rules that an indented line belongs to.
        let mut current = 0;
        for (line, number) in joined_lines(text) {
            let trimmed = line.trim();
            if trimmed.is_empty() || trimmed.starts_with('#') {
                continue;
            }
            if line.starts_with([' ', '\t']) && current < file.rules.len() {
                for rule in &mut file.rules[current..] {
                    rule.value.push('\n');
                    rule.value.push_str(trimmed);
                }
                continue;
            }
            if let Some(files) =
                ["include ", "-include ", "import "].iter().find_map(|word| trimmed.strip_prefix(word))
            {
                file.includes
                    .extend(files.split_whitespace().map(|name| name.trim_matches(['"', '\'']).to_owned()));
                continue;
            }
            let trimmed = trimmed.split(" #").next().unwrap_or_default();
            let assignment = if is_justfile { trimmed.split_once(":=") } else { trimmed.split_once('=') };
            let assignment =
                assignment.map(|(name, value)| (name.trim_end_matches([':', '?', '+', '!', ' ']), value));
            if let Some((name, value)) = assignment.filter(|(name, _)| !name.contains(':')) {
                current = file.rules.len();
                let name = name.split_whitespace().last().unwrap_or_default();
                file.variables.push(Setting::new("", name, value.trim(), number));
            } else if let Some((targets, rest)) = trimmed.split_once(':') {
                current = file.rules.len();
                // In a justfile, the words after the name are parameters.
                let targets = targets.split_whitespace().take(if is_justfile { 1 } else { TARGETS_MAX });
                let value = rest.replacen(';', "\n", 1);
                file.rules.extend(
                    targets.map(|target| Setting::new("", target.trim_start_matches('@'), &value, number)),
                );
            }
        }
        file
    }

    pub fn default_target(&self) -> Option<&str> {
        let named = self.variables.iter().rfind(|variable| variable.key == ".DEFAULT_GOAL");
        let first =
            || self.rules.iter().map(|rule| rule.key.as_str()).find(|target| !target.starts_with('.'));
        named.map(|variable| variable.value.as_str()).or_else(first)
    }
}

pub fn by_key(settings: &[Setting]) -> HashMap<&str, Vec<&str>> {
    let mut values: HashMap<&str, Vec<&str>> = HashMap::new();
    for setting in settings {
        values.entry(&setting.key).or_default().push(&setting.value);
    }
    values
}

/// Joins each line that ends in a backslash to the next.
fn joined_lines(text: &str) -> Vec<(String, u32)> {
    let mut lines: Vec<(String, u32)> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        match lines.last_mut() {
            Some((last, _)) if last.ends_with('\\') => {
                last.pop();
                last.push_str(line);
            }
            _ => lines.push((line.to_owned(), number)),
        }
    }
    lines
}
