use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Reads a field that a CLI may leave out or set to null. The field also needs `default`.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(field: D) -> Result<T, D::Error> {
    Option::deserialize(field).map(Option::unwrap_or_default)
}

/// Reads JSON that may have any shape: whatever is missing or of another type reads as empty.
pub trait Loose {
    fn text(&self) -> &str;
    fn list(&self) -> &[Value];
    fn fields(&self) -> impl Iterator<Item = (&String, &Value)>;
    /// A whole number that is not negative.
    fn count(&self) -> i64;
    /// A string that is not empty.
    fn filled(&self) -> Option<&str> {
        Some(self.text()).filter(|text| !text.is_empty())
    }
    /// The first of these fields that holds some text.
    fn first_of(&self, fields: &[&str]) -> Option<&str>;
}

impl Loose for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.as_object().into_iter().flatten()
    }

    fn count(&self) -> i64 {
        self.as_i64().unwrap_or_default().max(0)
    }

    fn first_of(&self, fields: &[&str]) -> Option<&str> {
        fields.iter().find_map(|field| self[field].filled())
    }
}
