//! Drover's tools as a model reads them: which ones a run is offered, what it knows them as, and what they say.

use drover_protocol::{
    Approver, Gate, GateMode, RuntimeKind,
    tool::{Parameter, Shape, Tool, ToolSpec},
};

use crate::{
    brief::{RunKind, Setup},
    gate,
};

/// The name that the CLI shows its model, in backticks.
pub fn name(cli: RuntimeKind, tool: Tool) -> String {
    let prefix = match cli {
        RuntimeKind::Claude => "mcp__drover__",
        RuntimeKind::Codex => "mcp__drover.",
        // Gemini CLI hides any tool called `ask_user`, so its server lists that one as `drover_ask_user`.
        RuntimeKind::Gemini if tool == Tool::AskUser => "mcp_drover_drover_",
        RuntimeKind::Gemini => "mcp_drover_",
        RuntimeKind::Opencode => "drover_",
        RuntimeKind::Copilot => "drover-",
        RuntimeKind::Acp | RuntimeKind::Practice => "",
    };
    format!("`{prefix}{tool}`")
}

/// The tools that the run has a use for. One that is left out still answers if it is called.
pub fn offered(setup: &Setup) -> Vec<ToolSpec> {
    let applies = |tool: &&Tool| match (setup.kind, tool) {
        (kind, Tool::Verdict) => kind == RunKind::Audit,
        (RunKind::Audit, _) => false,
        (_, Tool::Post | Tool::AskUser | Tool::ReportBlocked) => true,
        (RunKind::Ask | RunKind::Plan, _) => false,
        (kind, Tool::ClaimDone) => kind == RunKind::Loop,
        // It declines a turn that nobody has just asked for.
        (kind, Tool::Wait) => kind == RunKind::Loop || setup.automated,
        (_, Tool::RequestApproval | Tool::Plan | Tool::CreateTask | Tool::WakeMe) => true,
    };
    let spec = |&tool| ToolSpec { tool, description: description(setup, tool), parameters: parameters(tool) };
    Tool::ALL.iter().filter(applies).map(spec).collect()
}

/// What `request_approval` answers once its gate is no longer open.
pub fn approval_answer(gate: &Gate) -> String {
    match gate.approved_by {
        Some(Approver::AutoMode) => {
            "Nobody has looked at this: the user has turned approvals off, so it is only on \
            record. Go ahead if the task calls for it. If in doubt, ask the user."
                .to_owned()
        }
        _ => gate::answer(gate.state, gate.note.as_deref()),
    }
}

fn description(setup: &Setup, tool: Tool) -> String {
    let name = |tool| name(setup.cli, tool);
    let description = match tool {
        Tool::Post => "Post a note to the task's thread while you work. Your last message is posted anyway.",
        Tool::AskUser => {
            "Ask the user something that only they can decide. The answer comes as your next message, not from this \
             call."
        }
        Tool::ReportBlocked => {
            "Say that you cannot go on until the user has done something, then end your turn."
        }
        Tool::RequestApproval if setup.gate_mode == GateMode::Auto => {
            "Put on record a step that cannot be undone. Approvals are off, so nobody looks at it first."
        }
        Tool::RequestApproval if setup.sandboxed => {
            "Wait for the user's approval of a step that cannot be undone, or of a command that has to run outside the sandbox."
        }
        Tool::RequestApproval => "Wait for the user's approval of a step that cannot be undone.",
        Tool::Plan => "Set the task's checklist, which the user sees. Send the whole list each time.",
        Tool::ClaimDone => "Say that all of the task is done and checked, then end your turn.",
        Tool::Verdict => "Say whether the work meets the task.",
        Tool::Wait => &format!(
            "Give up this turn and get another in 1 to 30 minutes, for an obstacle that will pass by itself. The \
             user is not asked: if you need them, call {}. If you can name the time or the event, call {}.",
            name(Tool::AskUser),
            name(Tool::WakeMe)
        ),
        Tool::CreateTask => {
            "Make a sub-task for a separate piece of work. It runs in a session of its own, and its result is posted \
             to this thread."
        }
        Tool::WakeMe => {
            "Be woken later in this session, at no cost meanwhile, then end your turn. Give a time, an interval or \
             one event (`command`, `task` or `sub_tasks`). Beside an event, give `in_minutes` as a time limit: \
             without one you may sleep for 7 days."
        }
    };
    description.to_owned()
}

fn parameters(tool: Tool) -> Vec<Parameter> {
    use Shape::{Boolean, Checklist, Integer, Number, OneOf, Text, Texts};
    let optional = |name: &str, shape, about: &str| Parameter {
        name: name.to_owned(),
        shape,
        about: about.to_owned(),
        required: false,
    };
    let required = |name, shape, about| Parameter { required: true, ..optional(name, shape, about) };
    match tool {
        Tool::Post => vec![
            required("text", Text, "Markdown."),
            optional(
                "kind",
                OneOf(vec!["work".into(), "talk".into()]),
                "work (the default) tells of work done.",
            ),
        ],
        Tool::AskUser => vec![
            required("question", Text, "Whole enough to answer without the transcript."),
            optional("blocking", Boolean, "True (the default) if the work must wait for the answer."),
        ],
        Tool::ReportBlocked => vec![required("reason", Text, "What is in the way, and what would clear it.")],
        Tool::RequestApproval => vec![
            required("action", Text, "The exact command, or else what you will do."),
            required("reason", Text, "Why, and the risk."),
        ],
        Tool::Plan => vec![required("items", Checklist, "One for each step.")],
        Tool::ClaimDone => {
            vec![required("summary", Text, "A sentence or two. The full account goes in your last message.")]
        }
        Tool::Verdict => vec![
            required("passed", Boolean, "False if there are gaps, or if you cannot tell."),
            optional(
                "gaps",
                Texts,
                "What is missing or wrong, where, and what would close it. They go to the agent.",
            ),
            optional("cannot_tell", Texts, "What you could not settle. With no gaps, these go to the user."),
        ],
        Tool::Wait => vec![required("reason", Text, "What you are waiting for.")],
        Tool::CreateTask => vec![
            required("title", Text, "One line."),
            optional("body", Text, "All that its agent needs to know."),
            optional("assignee", Text, "An agent's name. Left out, your own."),
        ],
        Tool::WakeMe => vec![
            optional("in_minutes", Number, "The time, or an event's time limit."),
            optional("at", Text, "The same, in RFC 3339."),
            optional("every_minutes", Number, "An interval."),
            optional(
                "command",
                Text,
                "A quick shell command that changes nothing, tried in your folder until it exits with 0. It must \
                 exit with 0 once the wait is over, also if what you wait for has failed.",
            ),
            optional("task", Text, "Another task, such as T-12, to reach `status`."),
            optional(
                "status",
                Text,
                "With `task`: in_review (the default, as when its agent has finished), done, blocked or cancelled.",
            ),
            optional("sub_tasks", Boolean, "When all of this task's sub-tasks have ended."),
            optional("times", Integer, "How often it may fire: 1 (the default) to 20."),
            optional("note", Text, "What to do when you wake."),
        ],
    }
}
