//! What every adapter says about a reasoning effort that it cannot apply.

use drover_protocol::{FailureReason, session::Failure};

/// `choices` are the efforts that the model does take.
pub fn not_taken(model: &str, effort: &str, choices: &[String]) -> Failure {
    let model = if model.is_empty() { "The model".to_owned() } else { format!("The model {model}") };
    let words = match choices {
        [] => format!("{model} has no reasoning effort to choose. Clear the effort, or name another model."),
        _ => format!("{model} does not take the effort \"{effort}\". It takes: {}.", choices.join(", ")),
    };
    Failure::new(FailureReason::Model, words)
}

pub fn no_control(effort: &str) -> String {
    format!("This CLI offers no choice of reasoning effort, so \"{effort}\" is not applied.")
}

/// For an effort that has been cleared, where the session's own cannot be brought back.
pub fn stays(effort: &str) -> String {
    format!(
        "The CLI keeps the effort \"{effort}\" for this session, as it cannot clear one. Name another effort, or \
         start a new thread."
    )
}
