//! Reads the CLIs' settings files. One that is there but cannot be read stops the run, as it may hold rules.

use std::{
    fmt::{self, Display},
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use drover_protocol::{
    FailureReason,
    session::{Failure, Launch},
};
use serde::{
    Deserializer, Serialize, Serializer,
    de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;

use crate::adapter::Site;

const FILE_BYTES_MAX: u64 = 16 << 20;
const DEPTH_MAX: usize = 64;

/// A variable's value as a path, unless it is unset or empty.
pub fn path_in(site: &Site, variable: &str) -> Option<PathBuf> {
    site.env.get(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The home folder as the CLI will see it. Unit tests must not meet the developer's own settings.
pub fn home(site: &Site) -> Option<PathBuf> {
    path_in(site, "HOME").or_else(|| std::env::home_dir().filter(|_| !cfg!(test)))
}

/// The run's folder, and the user's own checkout if that is another.
pub fn project_folders(launch: &Launch) -> Vec<&Path> {
    let checkout = launch.project.as_deref().filter(|project| *project != launch.folder);
    [launch.folder.as_path()].into_iter().chain(checkout).collect()
}

/// The values of a flag among the user's own arguments, given as `--flag=a,b` or `--flag a`.
pub fn flag_values<'a>(args: &'a [String], flag: &str) -> Vec<&'a str> {
    let value = |(index, arg): (usize, &'a String)| match arg.strip_prefix(flag)? {
        "" => args.get(index + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    };
    args.iter().enumerate().filter_map(value).flat_map(|list| list.split(',')).map(str::trim).collect()
}

/// What is in a folder, in order of name.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}

pub fn unreadable(place: impl Display, cause: impl Display) -> Failure {
    let words = format!("Drover cannot read {place}, which may hold rules that it must keep: {cause}");
    Failure::new(FailureReason::Config, words)
}

/// `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>, Failure> {
    let bytes = match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        // Opening a pipe would block.
        Ok(file) if !file.is_file() => return Ok(None),
        Ok(file) if file.len() > FILE_BYTES_MAX => Err(ErrorKind::FileTooLarge.into()),
        _ => fs::read(path),
    };
    let bytes = bytes.map_err(|error| unreadable(path.display(), error))?;
    Ok(Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
}

/// `Null` if there is no such file.
pub fn read_json(path: &Path) -> Result<Value, Failure> {
    let Some(text) = read_text(path)? else { return Ok(Value::Null) };
    Ok(Json::parse(&text, path.display())?.to_value())
}

/// JSON whose objects keep the order of their keys, because the order of OpenCode's rules has meaning.
#[derive(Debug, Clone, PartialEq)]
pub enum Json {
    Object(Vec<(String, Json)>),
    List(Vec<Json>),
    Plain(Value),
}

impl Json {
    pub const EMPTY: Self = Self::Object(Vec::new());

    /// Takes comments and trailing commas. `place` names the text in an error.
    pub fn parse(text: &str, place: impl Display) -> Result<Self, Failure> {
        if text.trim().is_empty() {
            return Ok(Self::EMPTY);
        }
        json5::from_str::<Self>(text).map_err(|error| unreadable(place, error))
    }

    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    pub fn fields(&self) -> &[(String, Self)] {
        if let Self::Object(fields) = self { fields } else { &[] }
    }

    pub fn get(&self, path: &[&str]) -> Option<&Self> {
        let Some((name, rest)) = path.split_first() else { return Some(self) };
        self.fields().iter().find(|(key, _)| key == name)?.1.get(rest)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Plain(value) = self { value.as_str() } else { None }
    }

    /// Merges objects key by key. A key that is already there keeps its place.
    pub fn merge(&mut self, other: Self) {
        match (self, other) {
            (Self::Object(fields), Self::Object(more)) => {
                for (name, value) in more {
                    match fields.iter_mut().find(|(key, _)| *key == name) {
                        Some((_, field)) => field.merge(value),
                        None => fields.push((name, value)),
                    }
                }
            }
            (this, other) => *this = other,
        }
    }

    pub fn merge_at(&mut self, path: &[&str], value: Self) {
        let nest = |inner, name: &&str| Self::Object(vec![((*name).to_owned(), inner)]);
        self.merge(path.iter().rev().fold(value, nest));
    }

    pub fn set(&mut self, path: &[&str], value: impl Into<Value>) {
        self.merge_at(path, Self::Plain(value.into()));
    }

    /// Adds to the list at `path`.
    pub fn append(&mut self, path: &[&str], more: impl IntoIterator<Item = PathBuf>) {
        let mut items = if let Some(Self::List(items)) = self.get(path) { items.clone() } else { Vec::new() };
        items.extend(more.into_iter().map(|item| Self::Plain(item.to_string_lossy().into())));
        self.merge_at(path, Self::List(items));
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Object(fields) => serializer.collect_map(fields.iter().map(|(key, value)| (key, value))),
            Self::List(items) => items.serialize(serializer),
            Self::Plain(value) => value.serialize(serializer),
        }
    }
}

impl<'de> serde::Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Depth(0).deserialize(deserializer)
    }
}

/// Reads a value at this depth. The parser has no limit of its own, and a repository's file could use up the stack.
#[derive(Clone, Copy)]
struct Depth(usize);

impl<'de> DeserializeSeed<'de> for Depth {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        if self.0 > DEPTH_MAX {
            return Err(D::Error::custom("it is nested too deeply"));
        }
        deserializer.deserialize_any(Self(self.0 + 1))
    }
}

impl<'de> Visitor<'de> for Depth {
    type Value = Json;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Plain(Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(Json::Plain(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        Ok(Json::Plain(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        Ok(Json::Plain(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json, E> {
        Ok(Json::Plain(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Json, E> {
        Ok(Json::Plain(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose())
            .collect::<Result<_, _>>()
            .map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Json, A::Error> {
        let mut object = Json::EMPTY;
        while let Some(name) = fields.next_key::<String>()? {
            object.merge_at(&[&name], fields.next_value_seed(self)?);
        }
        Ok(object)
    }
}
