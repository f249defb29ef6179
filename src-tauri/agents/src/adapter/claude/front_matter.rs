//! Reads the YAML at the top of a skill, command or sub-agent, as leniently as Claude Code does.

use serde_json::{Value, json};
use yaml_rust2::{Yaml, YamlLoader};

/// The fields, as an object of plain values and lists of them, and the text that follows.
pub fn split(text: &str) -> (Value, String) {
    let mut fields = json!({});
    let lines: Vec<_> = text.lines().collect();
    let is_fence = |line: &&str| line.trim_end() == "---";
    let end = lines.iter().skip(1).position(is_fence).filter(|_| lines.first().is_some_and(is_fence));
    let Some(end) = end else { return (fields, lines.join("\n")) };
    // Each field is read alone, so that one which is not valid YAML does not spoil the rest.
    let continues = |line: &str| !line.starts_with(|c: char| c.is_alphabetic());
    for field in lines[1..=end].chunk_by(|_, next| continues(next)) {
        let field = field.join("\n");
        if let Some((key, written)) = field.split_once(':') {
            let as_text = || json!(written.split_whitespace().collect::<Vec<_>>().join(" "));
            fields[key.trim()] = parse(written).unwrap_or_else(as_text);
        }
    }
    (fields, lines[end + 2..].join("\n"))
}

fn parse(written: &str) -> Option<Value> {
    // Anchors and aliases can make a few lines fill all memory.
    let is_anchor = |word: &str| word.starts_with('&') && !word.trim_matches('&').is_empty();
    if written.split(|c: char| c.is_whitespace() || "[{,:".contains(c)).any(is_anchor) {
        return None;
    }
    match &YamlLoader::load_from_str(&format!("field:{written}")).ok()?.first()?["field"] {
        Yaml::Array(items) => items.iter().map(plain).collect(),
        value => plain(value),
    }
}

fn plain(value: &Yaml) -> Option<Value> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(json!(text.trim())),
        Yaml::Integer(number) => Some(json!(number)),
        Yaml::Boolean(on) => Some(json!(on)),
        Yaml::Null => Some(Value::Null),
        _ => None,
    }
}
