//! The questions of a CLI's own tool for asking the user.

use drover_protocol::session::AgentEvent;
use serde_json::Value;

use crate::json::Loose;

/// All of them as one question in Markdown. `None` if they hold no words.
pub fn event(questions: &Value, blocking: bool) -> Option<AgentEvent> {
    let texts: Vec<_> = questions.list().iter().filter_map(with_options).collect();
    (!texts.is_empty()).then(|| AgentEvent::Question { text: texts.join("\n\n"), blocking })
}

fn with_options(question: &Value) -> Option<String> {
    let mut text = question.first_of(&["question", "title"])?.to_owned();
    for option in question["options"].list() {
        text += &format!("\n- {}", option["label"].filled().unwrap_or(option.text()));
        if let Some(description) = option["description"].filled() {
            text += &format!(": {description}");
        }
    }
    Some(text)
}
