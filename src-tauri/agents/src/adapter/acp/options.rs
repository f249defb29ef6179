//! The config options of a session, such as its model and its reasoning effort.

use serde_json::{Value, json};

use crate::json::Loose;

pub const SET: &str = "session/set_config_option";
/// The category of the option for the reasoning effort.
pub const EFFORT: &str = "thought_level";

/// The session's config option of this category, such as `model`.
pub fn option<'a>(holder: &'a Value, category: &str) -> &'a Value {
    let fits = |option: &&Value| option["category"] == category || option["id"] == category;
    holder["configOptions"].list().iter().find(fits).unwrap_or(&Value::Null)
}

/// An option's choices, which may be in groups.
pub fn choices(option: &Value) -> impl Iterator<Item = &Value> {
    let listed = option["options"].list().iter();
    listed.flat_map(|choice| choice["options"].as_array().map_or(std::slice::from_ref(choice), Vec::as_slice))
}

/// The value of the choice that the user means, who may have typed its label.
pub fn choice_named<'a>(option: &'a Value, typed: &str) -> Option<&'a str> {
    let by = |field: &str| choices(option).find(|choice| choice[field].text().eq_ignore_ascii_case(typed));
    by("value").or_else(|| by("name"))?["value"].filled()
}

/// The parameters of `SET`.
pub fn setting(session: &str, option: &Value, value: &str) -> Value {
    json!({"sessionId": session, "configId": option["id"], "value": value})
}

pub fn current_model(session: &Value) -> Option<&str> {
    option(session, "model")["currentValue"].filled().or(session["models"]["currentModelId"].filled())
}

/// The efforts of the session's present model.
pub fn efforts(session: &Value) -> Vec<String> {
    let values = choices(option(session, EFFORT)).filter_map(|choice| choice["value"].filled());
    values.map(str::to_lowercase).collect()
}
