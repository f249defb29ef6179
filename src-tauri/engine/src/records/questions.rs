//! Agents' questions that have no answer yet.

use drover_model::{NoticeId, RunRow};
use drover_protocol::{NoticeKind, TaskId, limits};
use drover_store::{NoticeRow, PostRow};

use crate::{Result, context::Context};

/// Posts an agent's question on the thread, and opens it. Returns false if the task has too many already.
pub fn ask(cx: &mut Context, run: &RunRow, kind: NoticeKind, text: String) -> Result<bool> {
    if cx.db.task(run.task)?.is_some() {
        cx.db.insert(PostRow::by_agent(run, cx.now, text.clone()))?;
    }
    open(cx, run, kind, text)
}

/// As `ask`, for what is on the thread already. A blocking question that is asked again stays one question.
pub fn open(cx: &mut Context, run: &RunRow, kind: NoticeKind, text: String) -> Result<bool> {
    let Some(task) = cx.db.task(run.task)? else { return Ok(true) };
    cx.touch(task.id);
    let blocks = kind != NoticeKind::Notice;
    let mut alike = cx.db.notices_of(task.id)?;
    alike.retain(|notice| (notice.kind != NoticeKind::Notice) == blocks);
    if let Some(same) = alike.iter().find(|notice| blocks && notice.kind == kind && notice.text == text) {
        cx.db.save(&NoticeRow { run: run.id, ..same.clone() })?;
    } else if alike.len() >= limits::NOTICES {
        return Ok(false);
    } else if task.is_open() {
        cx.db.insert(NoticeRow {
            id: NoticeId::default(),
            task: task.id,
            run: run.id,
            kind,
            at: cx.now,
            text,
        })?;
    }
    Ok(true)
}

/// Drops the questions that the work depends on, as the user has answered them or sent the task on without.
pub fn drop_blocking(cx: &mut Context, task: TaskId) -> Result<()> {
    for notice in cx.db.blocking_notices(task)? {
        cx.db.remove_notice(notice.id)?;
        cx.touch(task);
    }
    Ok(())
}

pub fn drop_all(cx: &mut Context, task: TaskId) -> Result<()> {
    for notice in cx.db.notices_of(task)? {
        cx.db.remove_notice(notice.id)?;
        cx.touch(task);
    }
    Ok(())
}
