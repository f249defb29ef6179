//! The shapes of the messages that Claude Code takes.

use serde_json::{Value, json};

use crate::adapter::Image;

/// Each text is a block of its own. Empty ones are left out.
pub fn from_user(texts: &[&str], images: Vec<Image>) -> Value {
    let content = match texts {
        [text] if images.is_empty() => json!(text),
        _ => {
            let images = images.into_iter().map(|Image { media_type, base64, .. }| {
                json!({"type": "image", "source": {"type": "base64", "media_type": media_type, "data": base64}})
            });
            let texts = texts.iter().filter(|text| !text.trim().is_empty());
            images.chain(texts.map(|text| json!({"type": "text", "text": text}))).collect()
        }
    };
    json!({"type": "user", "message": {"role": "user", "content": content}})
}

/// A request whose id is its subtype, which is all that Drover needs to know of an answer.
pub fn control(subtype: &str, mut fields: Value) -> Value {
    fields["subtype"] = json!(subtype);
    json!({"type": "control_request", "request_id": subtype, "request": fields})
}

pub fn answer(id: &str, answer: Value) -> Value {
    json!({"type": "control_response", "response": {"subtype": "success", "request_id": id, "response": answer}})
}
