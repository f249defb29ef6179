//! The tools that an agent calls through the `drover` MCP server.

use drover_protocol::{
    NoticeKind, PostKind, Problem, RunId, limits,
    tool::{QUESTION_TAKEN, ToolCall, ToolReply},
};
use drover_rules::text;
use drover_store::{PostRow, RunRow};

use crate::{Result, context::Context, gate, notice};

fn filled(what: &str, text: &str) -> Result<String> {
    Some(text::prose(what, text)?).filter(|text| !text.is_empty()).ok_or_else(|| {
        Problem::invalid(format!("The {what} is empty."), format!("Call it again with the {what}."))
    })
}

pub fn call(cx: &mut Context, run: &RunId, call: ToolCall) -> Result<ToolReply> {
    let run = cx.db.run(run)?.filter(|run| run.state.is_started() && run.ending.is_none());
    let run = run.ok_or_else(|| Problem::refused("This run is ending.", "End your turn."))?;
    let said = match call {
        ToolCall::Post { text, kind } => {
            let post = PostRow::by_agent(&run, cx.now, filled("text", &text)?);
            cx.db.insert(PostRow { kind: kind.or(Some(PostKind::Work)), ..post })?;
            cx.touch(run.task);
            "Posted. Your last message will not be, so post your result too before you end."
        }
        ToolCall::AskUser { question, blocking } => ask(cx, &run, filled("question", &question)?, blocking)?,
        ToolCall::ReportBlocked { reason } => {
            notice::ask(cx, &run, NoticeKind::Blocked, filled("reason", &reason)?)?;
            "The user will be told. End your turn now."
        }
        ToolCall::RequestApproval { action, reason } => {
            let (action, reason) = (filled("action", &action)?, filled("reason", &reason)?);
            return Ok(ToolReply::Gate(gate::request::by_tool(cx, &run, action, reason)?.uuid));
        }
    };
    Ok(ToolReply::Text(said.to_owned()))
}

fn ask(cx: &mut Context, run: &RunRow, question: String, blocking: Option<bool>) -> Result<&'static str> {
    if blocking.unwrap_or(true) {
        return notice::ask(cx, run, NoticeKind::Question, question).map(|_| QUESTION_TAKEN);
    }
    if notice::ask(cx, run, NoticeKind::Notice, question)? {
        return Ok("The user will see it. Carry on with your best guess; any answer comes in a later turn.");
    }
    let message =
        format!("This task has {} unanswered questions already, which is the limit.", limits::NOTICES);
    Err(Problem::refused(message, "Put the rest in your last message."))
}
