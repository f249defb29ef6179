//! JSON whose objects keep the order of their keys, because the order of OpenCode's rules has meaning.

use std::{
    collections::HashMap,
    fmt::{self, Display},
    path::PathBuf,
};

use drover_protocol::session::Failure;
use serde::{
    Deserializer, Serialize, Serializer,
    de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;

use super::{DEPTH_MAX, unreadable};

#[derive(Debug, Clone, PartialEq)]
pub enum OrderedJson {
    Object(Vec<(String, OrderedJson)>),
    List(Vec<OrderedJson>),
    Plain(Value),
}

impl OrderedJson {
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

impl Serialize for OrderedJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Object(fields) => serializer.collect_map(fields.iter().map(|(key, value)| (key, value))),
            Self::List(items) => items.serialize(serializer),
            Self::Plain(value) => value.serialize(serializer),
        }
    }
}

impl<'de> serde::Deserialize<'de> for OrderedJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Depth(0).deserialize(deserializer)
    }
}

/// Reads a value at this depth.
#[derive(Clone, Copy)]
struct Depth(usize);

impl<'de> DeserializeSeed<'de> for Depth {
    type Value = OrderedJson;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<OrderedJson, D::Error> {
        if self.0 > DEPTH_MAX {
            return Err(D::Error::custom("it is nested too deeply"));
        }
        deserializer.deserialize_any(Self(self.0 + 1))
    }
}

impl<'de> Visitor<'de> for Depth {
    type Value = OrderedJson;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<OrderedJson, E> {
        Ok(OrderedJson::Plain(Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<OrderedJson, E> {
        Ok(OrderedJson::Plain(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<OrderedJson, E> {
        Ok(OrderedJson::Plain(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<OrderedJson, E> {
        Ok(OrderedJson::Plain(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<OrderedJson, E> {
        Ok(OrderedJson::Plain(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<OrderedJson, E> {
        Ok(OrderedJson::Plain(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<OrderedJson, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose())
            .collect::<Result<_, _>>()
            .map(OrderedJson::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<OrderedJson, A::Error> {
        let mut object: Vec<(String, OrderedJson)> = Vec::new();
        let mut places = HashMap::new();
        while let Some(name) = fields.next_key::<String>()? {
            let value = fields.next_value_seed(self)?;
            let place = *places.entry(name.clone()).or_insert(object.len());
            match object.get_mut(place) {
                Some((_, earlier)) => earlier.merge(value),
                None => object.push((name, value)),
            }
        }
        Ok(OrderedJson::Object(object))
    }
}
