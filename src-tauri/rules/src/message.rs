//! What a message from the user may carry, and when it can join a run.

use drover_protocol::{Attachment, Problem, ProblemCode, RuntimeKind, limits};

/// Says whether this CLI takes a message in the middle of a turn.
pub fn can_steer(kind: RuntimeKind) -> bool {
    matches!(kind, RuntimeKind::Claude | RuntimeKind::Codex)
}

pub fn check_attachments(files: Option<Vec<Attachment>>) -> Result<Vec<Attachment>, Problem> {
    let files = files.unwrap_or_default();
    if files.len() > limits::ATTACHMENTS {
        let message = format!("There are {} attachments; the limit is {}.", files.len(), limits::ATTACHMENTS);
        return Err(Problem::new(ProblemCode::TooLarge, message, "Send the rest in another message."));
    }
    Ok(files)
}
