//! Agents' questions, and the user's answers.

use drover_protocol::{
    AnswerNotice, DismissNotice, Notice, NoticeKind, Problem, SendMessage, TaskId, Trigger, display, limits,
};
use drover_store::{NoticeRow, PostRow, RunRow, TaskRow};

use crate::{Result, context::Context, find, looping, run::create, thread, view::mentioned};

/// Returns false if the task has too many notices already. A new blocking question replaces the one before.
pub fn ask(cx: &mut Context, run: &RunRow, kind: NoticeKind, text: String) -> Result<bool> {
    if cx.db.task(run.task)?.is_some() {
        cx.db.insert(PostRow::by_agent(run, cx.now, text.clone()))?;
    }
    open(cx, run, kind, text)
}

/// As `ask`, for what is on the thread already.
pub fn open(cx: &mut Context, run: &RunRow, kind: NoticeKind, text: String) -> Result<bool> {
    let Some(task) = cx.db.task(run.task)? else { return Ok(true) };
    cx.touch(task.id);
    let known = cx.db.notices_of(task.id)?;
    if kind == NoticeKind::Notice && known.len() >= limits::NOTICES {
        return Ok(false);
    }
    if kind != NoticeKind::Notice {
        settle_blocking(cx, task.id)?;
    }
    if !task.status.is_closed() && !task.archived {
        cx.db.insert(NoticeRow { id: 0, task: task.id, run: run.id, kind, at: cx.now, text })?;
    }
    Ok(true)
}

/// The user has spoken, or has sent the task on without an answer.
pub fn settle_blocking(cx: &mut Context, task: TaskId) -> Result<()> {
    while let Some(notice) = cx.db.blocking_notice(task)? {
        cx.db.remove_notice(notice.id)?;
        cx.touch(task);
    }
    Ok(())
}

pub fn drop_all(cx: &mut Context, task: TaskId) -> Result<()> {
    cx.db.notices_of(task)?.iter().try_for_each(|notice| Ok(cx.db.remove_notice(notice.id)?))
}

/// Returns the post's id. Answering a question is a message like any other; answering a notice ends no pause
/// or stop, and starts nothing on a task that is waiting for another answer.
pub fn answer(cx: &mut Context, AnswerNotice { notice, text }: AnswerNotice) -> Result<i64> {
    let notice = find::notice(cx.db, notice)?;
    if notice.kind != NoticeKind::Notice {
        return thread::send(cx, SendMessage::new(notice.task, text));
    }
    let question = display::excerpt(&notice.text, 300);
    let text = format!("> {question}\n\n{}", thread::message(&text)?);
    cx.db.remove_notice(notice.id)?;
    let task: TaskRow = cx.update_task(notice.task, |_| {})?;
    let free = task.hold.is_none() && !cx.view().waits_for_user(task.id)?;
    // Nothing else would follow a run that goes on past its gate or its pause.
    let working =
        cx.db.unfinished_runs_of(task.id)?.iter().any(|run| run.state.is_started() && run.ending.is_none());
    let follows = working && cx.db.blocking_notice(task.id)?.is_none();
    let named = mentioned(&text, &cx.view().agents_in_use()?);
    if free || follows {
        match cx.view().lead(&task)? {
            Some(lead) => create::ensure_pending(cx, task.id, lead.id, Trigger::Message)?,
            None if named.is_empty() => looping::pause_if_team(cx, &task)?,
            None => {}
        }
        for agent in named {
            create::ensure_pending(cx, task.id, agent.id, Trigger::Mention)?;
        }
    }
    thread::by_user(cx, task.id, None, text)
}

pub fn dismiss(cx: &mut Context, DismissNotice { notice }: DismissNotice) -> Result<Notice> {
    let notice = find::notice(cx.db, notice)?;
    if notice.kind != NoticeKind::Notice {
        let message = format!("{} is waiting for this answer.", notice.task);
        return Err(Problem::refused(message, "Answer it, or stop the task."));
    }
    cx.db.remove_notice(notice.id)?;
    cx.touch(notice.task);
    cx.view().notice(notice)
}
