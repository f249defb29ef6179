//! Rewrites a `SKILL.md` so that every CLI loads it.
//!
//! Claude Code loads any such file, whatever its front matter. The other CLIs pass over one in silence unless that is
//! valid YAML with a name and a description.

use drover_protocol::{Problem, SkillHeader, SkillSource, display::excerpt, limits};
use yaml_rust2::{Yaml, YamlEmitter, YamlLoader, yaml::Hash};

use super::FILE;
use crate::{automation::digest, text};

const DESCRIPTION_CHARS: usize = 1024;
/// These are text even where YAML sees a number or a list, as in `argument-hint: [file]`.
const TEXT_FIELDS: [&str; 3] = ["name", "description", "argument-hint"];

/// The skill's header, and the file that the CLIs are given. It keeps the other fields and the body.
pub fn standardise(file: &str, source: &SkillSource) -> Result<(SkillHeader, String), Problem> {
    let file = text::prose(FILE, file)?;
    let (front, body) = split(&file).unwrap_or(("", &file));
    let mut fields = read(front);
    let mut take = |key: &str| {
        let text = fields.remove(&Yaml::String(key.to_owned()))?.into_string()?;
        Some(excerpt(&text.replace(char::is_control, " "), DESCRIPTION_CHARS)).filter(|text| !text.is_empty())
    };
    let (name, description) = (name(take("name"), source), take("description"));
    let description = description.or_else(|| first_line(body)).unwrap_or_else(|| name.clone());

    let mut others = String::new();
    if !fields.is_empty() {
        YamlEmitter::new(&mut others).dump(&Yaml::Hash(fields)).map_err(Problem::internal)?;
    }
    let (others, quoted) = (others.trim_start_matches("---"), description.replace('\'', "''"));
    let file = format!("---\nname: '{name}'\ndescription: '{quoted}'{others}\n---\n{body}\n");
    Ok((SkillHeader { name, description }, file))
}

/// The front matter and the body.
fn split(file: &str) -> Option<(&str, &str)> {
    let (first, rest) = file.split_once('\n')?;
    let mut offset = 0;
    for line in rest.split_inclusive('\n').take_while(|_| first.trim() == "---") {
        if line.trim_end() == "---" {
            return Some((&rest[..offset], &rest[offset + line.len()..]));
        }
        offset += line.len();
    }
    None
}

fn parse(yaml: &str) -> Option<Hash> {
    YamlLoader::load_from_str(yaml).ok()?.into_iter().next()?.into_hash()
}

fn is_text_field(key: &str) -> bool {
    TEXT_FIELDS.contains(&key.to_lowercase().as_str())
}

/// Front matter that is not sound as a whole is read one field at a time, so that one slip costs no other field.
fn read(front: &str) -> Hash {
    let is_sound = |fields: &Hash| {
        let is_text = |value: &Yaml| matches!(value, Yaml::String(_) | Yaml::Null);
        fields.iter().all(|(key, value)| !key.as_str().is_some_and(is_text_field) || is_text(value))
    };
    let read_entry = |entry: String| {
        let as_yaml = parse(&entry).or_else(|| parse(&entry.replace('\t', "  "))).filter(is_sound);
        as_yaml.or_else(|| {
            let (key, value) = entry.split_once(':')?;
            let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
            Some(Hash::from_iter([(Yaml::String(key.trim().to_owned()), Yaml::String(value))]))
        })
    };
    let fields = parse(front).filter(is_sound);
    let fields =
        fields.unwrap_or_else(|| entries(front).into_iter().filter_map(read_entry).flatten().collect());
    fields.into_iter().filter_map(|(key, value)| standard_field(key, value)).collect()
}

/// Codex and Copilot CLI pass over the whole skill if a field that they know has another type than they expect.
fn standard_field(key: Yaml, value: Yaml) -> Option<(Yaml, Yaml)> {
    let text = |text: &str| Yaml::String(text.to_owned());
    let value = match (key.as_str().unwrap_or_default(), value) {
        (_, Yaml::Null) => return None,
        (name, value) if is_text_field(name) => return Some((text(&name.to_lowercase()), value)),
        ("disable-model-invocation" | "user-invocable", value) => Yaml::Boolean(flag(&value)?),
        ("allowed-tools", Yaml::Array(tools)) => {
            Yaml::Array(tools.into_iter().filter(|tool| tool.as_str().is_some()).collect())
        }
        ("allowed-tools", tools) => Yaml::String(tools.into_string()?),
        ("metadata", Yaml::Hash(mut entries)) => {
            entries.retain(|key, value| *key != text("short-description") || value.as_str().is_some());
            Yaml::Hash(entries)
        }
        ("metadata", value) => Yaml::Hash(Hash::from_iter([(text("value"), value)])),
        (_, value) => value,
    };
    Some((key, value))
}

fn flag(value: &Yaml) -> Option<bool> {
    match value {
        Yaml::Integer(number) => Some(*number != 0),
        Yaml::String(word) => match word.trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        },
        other => other.as_bool(),
    }
}

/// Each line that starts like `key:`, with the lines below it.
fn entries(front: &str) -> Vec<String> {
    let is_key = |key: &str| {
        key.starts_with(char::is_alphanumeric)
            && key.trim_end().chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
    };
    let mut entries: Vec<String> = Vec::new();
    for line in front.split_inclusive('\n').filter(|line| !line.starts_with('#')) {
        if line.split_once(':').is_some_and(|(key, _)| is_key(key)) {
            entries.push(line.to_owned());
        } else if let Some(entry) = entries.last_mut() {
            entry.push_str(line);
        }
    }
    entries
}

/// The given name if every CLI takes it, and else the folder's, which is what Claude Code calls a skill.
fn name(given: Option<String>, source: &SkillSource) -> String {
    let is_usable = |name: &String| {
        name.len() <= limits::NAME_CHARS
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
    };
    let path = match source {
        SkillSource::Folder { path } | SkillSource::Git { subfolder: Some(path), .. } => path,
        SkillSource::Git { url, .. } => url.trim_end_matches(".git"),
    };
    let folder = path.rsplit(['/', '\\', ':']).find(|part| !part.is_empty()).unwrap_or_default();
    let made = given.as_deref().map(slug);
    let names = [given, Some(folder.to_owned()), Some(slug(folder)), made];
    names.into_iter().flatten().find(is_usable).unwrap_or_else(|| format!("skill-{:.8}", digest(folder)))
}

fn slug(name: &str) -> String {
    let name = text::search_key(name);
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{:.1$}", words.join("-"), limits::NAME_CHARS).trim_end_matches('-').to_owned()
}

fn first_line(body: &str) -> Option<String> {
    let line = body.lines().find(|line| line.contains(char::is_alphanumeric))?;
    Some(excerpt(
        &line.trim_start().trim_start_matches('#').replace(char::is_control, " "),
        DESCRIPTION_CHARS,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Also checks that the copy is valid YAML that says the same, and that copying it again changes nothing.
    #[track_caller]
    fn load(folder: &str, file: &str) -> (String, String, Yaml) {
        let source = SkillSource::Folder { path: format!("/skills/{folder}") };
        let (header, copy) = standardise(file, &source).unwrap();
        let fields = Yaml::Hash(parse(split(&copy).unwrap().0).unwrap());
        assert_eq!(fields["name"].as_str(), Some(header.name.as_str()));
        assert_eq!(fields["description"].as_str(), Some(header.description.as_str()));
        let (again, second_copy) = standardise(&copy, &source).unwrap();
        assert_eq!((&again, second_copy.trim_end()), (&header, copy.trim_end()));
        (header.name, header.description, fields)
    }

    #[test]
    fn every_file_gets_a_description() {
        for (file, description) in [
            ("---\ndescription: >\n  Fills\n  forms: é\n--- \nText\n---", "Fills forms: é"),
            ("---\ndescription: Use when: it's \"due\"\n---", "Use when: it's \"due\""),
            ("---\ndescription: \"Fills\" forms\n---", "\"Fills\" forms"),
            ("---\ndescription: *Fills*\n  forms: all\nof them\n---", "*Fills* forms: all of them"),
            ("---\ndescription: [Beta] Fills\n---", "[Beta] Fills"),
            ("---\ndescription: Old\ndescription: New\n---", "New"),
            ("\u{feff}\r\n---\r\nDescription:\t1.10\r\n---\r\n", "1.10"),
            ("---\n{description: Fills}\n---", "Fills"),
            ("---\nname: pdf\ndescription:\n---\n\n## Forms\nText", "Forms"),
            ("---\n---\nText", "Text"),
            ("# Forms\n\n---\na: b\n---\n", "Forms"),
            ("", "pdf"),
        ] {
            assert_eq!(load("pdf", file).1, description, "{file}");
        }
        let long = format!("---\ndescription: {}\n---", "é".repeat(2000));
        assert_eq!(load("pdf", &long).1.chars().count(), DESCRIPTION_CHARS);
    }

    #[test]
    fn a_name_that_not_every_cli_takes_gives_way_to_the_folders() {
        for (folder, given, name) in [
            ("folder", "'pdf'", "pdf"),
            ("folder", "PDF_2", "PDF_2"),
            ("folder", "2048", "2048"),
            ("folder", "", "folder"),
            ("folder", "../pdf", "folder"),
            ("Café Forms", "Fill Forms", "cafe-forms"),
            ("書類", "Fill Forms", "fill-forms"),
        ] {
            assert_eq!(load(folder, &format!("---\nname: {given}\n---")).0, name);
        }
        assert_ne!(load("書類", "").0, load("日本", "").0);
        let source = SkillSource::Git { url: "git@host:forms.git".into(), reference: None, subfolder: None };
        assert_eq!(standardise("Text", &source).unwrap().0.name, "forms");
    }

    #[test]
    fn the_other_fields_and_the_body_are_kept() {
        let file = "---\n# Mine\nargument-hint: [file] [version]\ndisable-model-invocation: true\npaths: **/*.ts\n\
                    allowed-tools:\n- Read\nmetadata:\n\tversion: 2\n---\n\n    Indented\n---\nMore";
        let (.., fields) = load("pdf", file);
        assert_eq!(fields["argument-hint"].as_str(), Some("[file] [version]"));
        assert_eq!(fields["disable-model-invocation"].as_bool(), Some(true));
        assert_eq!(
            (fields["paths"].as_str(), fields["allowed-tools"][0].as_str()),
            (Some("**/*.ts"), Some("Read"))
        );
        assert_eq!(fields["metadata"]["version"].as_i64(), Some(2));
        let (_, copy) = standardise(file, &SkillSource::Folder { path: "/pdf".into() }).unwrap();
        assert!(copy.ends_with("\n---\n\n    Indented\n---\nMore\n"), "{copy}");
        assert_eq!(
            load("pdf", "---\nargument-hint: [file]\n---").2["argument-hint"].as_str(),
            Some("[file]")
        );
    }

    #[test]
    fn known_fields_get_the_types_that_strict_readers_expect() {
        let file =
            "---\nuser-invocable: 'No'\ndisable-model-invocation: yes\nallowed-tools: 3\nmetadata: Mine\n---";
        let (.., fields) = load("pdf", file);
        let flags = ["user-invocable", "disable-model-invocation"].map(|key| fields[key].as_bool());
        assert_eq!((flags, fields["metadata"]["value"].as_str()), ([Some(false), Some(true)], Some("Mine")));
        assert!(fields["allowed-tools"].is_badvalue());
    }
}
