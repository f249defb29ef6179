//! The tools that an agent calls through the `drover` MCP server.

use drover_model::{RunKind, RunRow, TaskRow};
use drover_protocol::{
    NoticeKind, PlanItem, PostKind, Problem, ProblemCode, RunId, TaskKind, limits,
    tool::{QUESTION_TAKEN, Tool, ToolCall, ToolReply},
};
use drover_rules::{evidence, text, tools, trial};
use drover_store::RuntimeRow;

use super::{gate_request, sub_task, wakeup};
use crate::{
    Result,
    context::Context,
    pipeline::launch,
    records::{self, posts, questions},
};

fn filled(what: &str, text: &str) -> Result<String> {
    Some(text::prose(what, text)?).filter(|text| !text.is_empty()).ok_or_else(|| {
        Problem::invalid(format!("The {what} is empty."), format!("Call it again with the {what}."))
    })
}

pub fn call(cx: &mut Context, run: &RunId, call: ToolCall) -> Result<ToolReply> {
    let run = cx.db.run(run)?.filter(|run| run.is_active() && run.is_going());
    let mut run = run.ok_or_else(|| Problem::refused("This run is ending.", "End your turn."))?;
    if run.is_audit()
        && !matches!(call, ToolCall::Verdict { .. } | ToolCall::Post { .. } | ToolCall::Loaded {})
    {
        return Err(Problem::refused(
            "An auditor only reads and gives its verdict.",
            "Put what you have to say in your verdict.",
        ));
    }
    if !matches!(call, ToolCall::Post { .. } | ToolCall::Loaded {})
        && cx.db.get::<TaskRow>(run.task)?.kind == TaskKind::Trial
    {
        return Err(Problem::refused("This task has no use for that tool.", trial::REFUSAL));
    }
    let could_write =
        matches!(call, ToolCall::CreateTask { .. } | ToolCall::RequestApproval { .. } | ToolCall::WakeMe(_));
    if run.kind == RunKind::Ask && could_write {
        return Err(Problem::refused(
            "This task may only read.",
            "Say what you would do in your last message.",
        ));
    }
    run.signals.loaded = true;
    run.signals.called |= call != ToolCall::Loaded {};
    let reply = carry_out(cx, &mut run, call)?;
    // Opening a gate changes the run too.
    cx.db.save(&RunRow { signals: run.signals, ..cx.db.get(run.id)? })?;
    Ok(reply)
}

fn carry_out(cx: &mut Context, run: &mut RunRow, call: ToolCall) -> Result<ToolReply> {
    let said = match call {
        ToolCall::Loaded {} => return Ok(ToolReply::Tools(launch::tools(cx, run)?)),
        ToolCall::Post { text, kind } => {
            let kind = kind.filter(|kind| *kind == PostKind::Talk).or(Some(PostKind::Work));
            posts::by_agent(cx, run, kind, filled("text", &text)?)?;
            "Posted."
        }
        ToolCall::AskUser { question, blocking: Some(false) } => {
            ask(cx, run, NoticeKind::Notice, filled("question", &question)?)?;
            "The user will see it. Carry on with your best guess; any answer comes in a later turn."
        }
        ToolCall::AskUser { question, .. } => {
            ask(cx, run, NoticeKind::Question, filled("question", &question)?)?;
            QUESTION_TAKEN
        }
        ToolCall::ReportBlocked { reason } => {
            ask(cx, run, NoticeKind::Blocked, filled("reason", &reason)?)?;
            "The user will be told. End your turn now."
        }
        ToolCall::RequestApproval { action, reason } => {
            let (action, reason) = (filled("action", &action)?, filled("reason", &reason)?);
            return Ok(ToolReply::Gate(gate_request::by_tool(cx, run, action, reason)?.uuid));
        }
        ToolCall::Plan { items } => plan(cx, run, items)?,
        ToolCall::ClaimDone { summary } => {
            posts::by_agent(cx, run, Some(PostKind::Claim), filled("summary", &summary)?)?;
            run.signals.claimed = true;
            run.signals.wait = None;
            if cx.settings_of(run.task)?.is_loop() {
                "Noted. End your turn with your account of the work. If the claim does not hold, your next turn has the gaps."
            } else {
                "Posted. End your turn with your result."
            }
        }
        ToolCall::Verdict { passed, gaps, cannot_tell } => {
            expect_verdict(run)?;
            let finding =
                evidence::finding(passed, &gaps.unwrap_or_default(), &cannot_tell.unwrap_or_default())?;
            records::evidence::verdict(cx, run, finding)?;
            "Recorded. End your turn now."
        }
        ToolCall::Wait { reason } => {
            run.signals.claimed = false;
            run.signals.wait = Some(filled("reason", &reason)?);
            "End your turn now. You will get another after a wait, which grows from 1 to 30 minutes."
        }
        ToolCall::WakeMe(call) => {
            let when = wakeup::by_agent(cx, run, call)?;
            &format!("You will be woken {when}, in this session. End your turn now.")
        }
        ToolCall::CreateTask { title, body, assignee } => {
            let task = sub_task::create(cx, run, title, body, assignee)?;
            let wake_me = tools::name(cx.db.get::<RuntimeRow>(run.runtime)?.kind, Tool::WakeMe);
            &format!(
                "Made {task}. If it shares your folder it starts after your turn, so do not wait for it now. Its result will be posted to this thread, and {wake_me} can wait for it."
            )
        }
    };
    Ok(ToolReply::Text(said.to_owned()))
}

/// Refuses a verdict from a run that has none to give.
fn expect_verdict(run: &RunRow) -> Result<()> {
    if !run.is_audit() {
        return Err(Problem::refused("Only the auditor gives a verdict.", "Carry on with the task."));
    }
    if run.signals.verdict.is_some() {
        return Err(Problem::refused("You have given your verdict.", "End your turn."));
    }
    Ok(())
}

fn ask(cx: &mut Context, run: &RunRow, kind: NoticeKind, text: String) -> Result<()> {
    if questions::ask(cx, run, kind, text)? {
        return Ok(());
    }
    let message =
        format!("This task has {} unanswered questions already, which is the limit.", limits::NOTICES);
    Err(Problem::refused(message, "Put the rest in your last message."))
}

fn plan(cx: &mut Context, run: &RunRow, items: Vec<PlanItem>) -> Result<&'static str> {
    if items.len() > limits::PLAN_ITEMS {
        let message =
            format!("The checklist has {} items; the limit is {}.", items.len(), limits::PLAN_ITEMS);
        return Err(Problem::new(ProblemCode::TooLarge, message, "Use fewer, larger steps."));
    }
    let items = items.into_iter().map(|item| Ok(PlanItem { text: text::plan_item(&item.text)?, ..item }));
    cx.db.set_plan(run.task, &items.collect::<Result<Vec<_>>>()?)?;
    cx.touch(run.task);
    Ok("The checklist is set.")
}
