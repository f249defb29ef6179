//! The tools as a model reads them.

use rmcp::model::{Tool, object};
use serde_json::{Value, json};

pub fn list(ask: &str) -> Vec<Tool> {
    let text = |about: &str| json!({"type": "string", "description": about});
    let tool = |name: &str, about: &'static str, properties: Value, required: &[&str]| {
        Tool::new(
            name.to_owned(),
            about,
            object(json!({"type": "object", "properties": properties, "required": required})),
        )
    };
    vec![
        tool(
            "post",
            "Post to the task's thread, which the user reads later. Once you have posted, your last message is \
             no longer posted for you.",
            json!({
                "text": text("Markdown."),
                "kind": {"type": "string", "enum": ["work", "talk"], "description": "work (the default) tells of work done."},
            }),
            &["text"],
        ),
        tool(
            ask,
            "Ask the user something that only they can decide. They are away, so the answer comes as your next \
             message, not from this call.",
            json!({
                "question": text("Whole enough to answer without the transcript."),
                "blocking": {"type": "boolean", "description": "True (the default) if the work must wait for the answer."},
            }),
            &["question"],
        ),
        tool(
            "report_blocked",
            "Tell the user that you cannot go on, then end your turn.",
            json!({"reason": text("What is in the way, and what would clear it.")}),
            &["reason"],
        ),
        tool(
            "request_approval",
            "Wait for the user's approval of something that cannot be undone. Drover already asks before pushes, \
             deploys and the like: use this where the risk does not show in the command.",
            json!({"action": text("The exact command, or else what you will do."), "reason": text("Why, and the risk.")}),
            &["action", "reason"],
        ),
        tool(
            "plan",
            "Set the task's checklist, which the user sees and later sessions are given. Send the whole list each time.",
            json!({"items": {"type": "array", "items": {"type": "object", "properties": {"text": text("One step."), "done": {"type": "boolean"}}, "required": ["text", "done"]}}}),
            &["items"],
        ),
        tool(
            "claim_done",
            "Say that all of the task is done and checked, then end your turn. Drover verifies the claim.",
            json!({"summary": text("What was done, and how you checked it.")}),
            &["summary"],
        ),
        tool(
            "verdict",
            "For the auditor only: whether the work meets the task.",
            json!({"passed": {"type": "boolean"}, "gaps": {"type": "array", "items": text("What is missing or wrong, and where.")}}),
            &["passed"],
        ),
        tool(
            "wait",
            "Decline to work for now, as something else has to happen first, then end your turn. You get another later.",
            json!({"reason": text("What you are waiting for.")}),
            &["reason"],
        ),
        tool(
            "create_task",
            "Make a sub-task for a separate piece of work. It runs in a session of its own, and its result is posted to this thread.",
            json!({"title": text("One line."), "body": text("All that its agent needs to know."), "assignee": text("An agent's name. Left out, your own.")}),
            &["title"],
        ),
        tool(
            "wake_me",
            "Be woken later in this session, at no cost meanwhile. Give exactly one condition, then end your turn. It expires after 7 days.",
            json!({
                "in_minutes": {"type": "number"},
                "at": text("A time in RFC 3339."),
                "every_minutes": {"type": "number"},
                "task": text("Another task, such as T-12, to reach `status`."),
                "status": text("With `task`: in_review (the default, as when its agent has finished), done, blocked or cancelled."),
                "sub_tasks": {"type": "boolean", "description": "When all of this task's sub-tasks have ended."},
                "command": text("A quick shell command that changes nothing. It is tried in your folder until it exits with 0."),
                "times": {"type": "integer", "description": "How often it may fire: 1 (the default) to 20."},
                "note": text("What to do when you wake."),
            }),
            &[],
        ),
    ]
}
