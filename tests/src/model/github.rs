//! What Copilot CLI asks GitHub when it is signed in there, rather than given a provider.

use serde_json::{Value, json};

pub(super) fn answer(path: &str) -> Option<Value> {
    match path {
        "/copilot_internal/user" | "/user" => Some(
            json!({"login": "test", "id": 1, "copilot_plan": "individual", "chat_enabled": true, "cli_enabled": true}),
        ),
        "/models" => Some(json!({"data": [
            model("gpt-5.5", &["low", "medium", "high", "xhigh"]),
            model("gpt-5.4", &["low", "medium", "high"]),
        ]})),
        _ => None,
    }
}

fn model(id: &str, efforts: &[&str]) -> Value {
    json!({
        "id": id,
        "name": id.to_uppercase(),
        "model_picker_enabled": true,
        "policy": {"state": "enabled", "terms": ""},
        "supported_endpoints": ["/chat/completions"],
        "capabilities": {
            "family": id,
            "type": "chat",
            "limits": {"max_context_window_tokens": 200_000, "max_prompt_tokens": 128_000, "max_output_tokens": 8000},
            "supports": {"streaming": true, "tool_calls": true, "reasoning_effort": efforts},
        },
    })
}
