//! Reads the YAML at the top of a skill, command or agent.
//!
//! People often write a field that is not valid YAML, and the CLIs put up with that. So each field is read alone.

use serde_json::Value;
use yaml_rust2::{Event, Yaml, YamlLoader, parser::Parser};

use super::{DEPTH_MAX, OrderedJson};

const FENCE: &str = "---";
/// Each alias can double a value, so a few lines could fill all memory.
const ALIASES_MAX: usize = 4;
const FIELD_BYTES_MAX: usize = 256 << 10;

pub struct Field {
    pub name: String,
    /// All that follows its colon.
    pub written: String,
}

/// The fields between the two lines of dashes, and the text after them.
pub fn split(text: &str) -> (Vec<Field>, String) {
    let lines: Vec<_> = text.trim_start().lines().collect();
    let after_fence = lines.first().and_then(|line| line.strip_prefix(FENCE));
    let is_opened = after_fence.is_some_and(|language| ["", "yaml", "yml"].contains(&language.trim()));
    let end = lines.iter().skip(1).position(|line| line.starts_with(FENCE)).filter(|_| is_opened);
    let Some(end) = end else { return (Vec::new(), lines.join("\n")) };

    let starts_field = |line: &str| line.starts_with(|c: char| c.is_alphabetic() || c == '"' || c == '\'');
    let mut fields = Vec::new();
    for field in lines[1..=end].chunk_by(|_, next| !starts_field(next)) {
        if let Some((name, written)) = field.join("\n").split_once(':') {
            let name = name.trim().trim_matches(['"', '\'']).to_owned();
            fields.push(Field { name, written: written.to_owned() });
        }
    }
    (fields, lines[end + 2..].join("\n"))
}

impl Field {
    /// The error says why it cannot be read.
    pub fn parse(&self) -> Result<OrderedJson, String> {
        let yaml = format!("field:{}", self.written);
        check_bounds(&yaml)?;
        let documents = YamlLoader::load_from_str(&yaml).map_err(|error| error.info().to_owned())?;
        match documents.first().map(|document| &document["field"]) {
            None | Some(Yaml::BadValue) => Err("it is not valid YAML".to_owned()),
            Some(value) => Ok(to_json(value)),
        }
    }
}

fn check_bounds(yaml: &str) -> Result<(), String> {
    let mut parser = Parser::new_from_str(yaml);
    let mut depth: usize = 0;
    let mut aliases = 0;
    while yaml.len() <= FIELD_BYTES_MAX && depth <= DEPTH_MAX && aliases <= ALIASES_MAX {
        match parser.next_token().map_err(|error| error.info().to_owned())?.0 {
            Event::StreamEnd => return Ok(()),
            Event::Alias(_) => aliases += 1,
            Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
            Event::MappingEnd | Event::SequenceEnd => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Err("it is too long, is nested too deeply or has too many aliases".to_owned())
}

fn to_json(yaml: &Yaml) -> OrderedJson {
    match yaml {
        Yaml::Hash(fields) => {
            let field = |(name, value): (&Yaml, _)| Some((name.as_str()?.to_owned(), to_json(value)));
            OrderedJson::Object(fields.iter().filter_map(field).collect())
        }
        Yaml::Array(items) => OrderedJson::List(items.iter().map(to_json).collect()),
        Yaml::String(text) | Yaml::Real(text) => OrderedJson::Plain(text.trim().into()),
        Yaml::Integer(number) => OrderedJson::Plain((*number).into()),
        Yaml::Boolean(is_on) => OrderedJson::Plain((*is_on).into()),
        _ => OrderedJson::Plain(Value::Null),
    }
}
