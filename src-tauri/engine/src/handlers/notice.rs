//! The user's answers to agents' questions.

use drover_model::{Order, Origin, PostId, RunRow};
use drover_protocol::{
    AnswerNotice, DismissNotice, Notice, NoticeKind, Problem, SendMessage, Trigger, display,
};

use super::message;
use crate::{Result, context::Context, find, records::posts, view::mentioned};

/// Posts an answer. The answer to the last blocking question is a message like any other.
/// Any other answer ends no pause or stop, and waits until the task is free to go on.
pub fn answer(cx: &mut Context, AnswerNotice { notice, text }: AnswerNotice) -> Result<PostId> {
    let notice = find::notice(cx.db, notice)?;
    let quoted = format!("> {}\n\n{}", display::excerpt(&notice.text, 300), message::checked(&text, &[])?);
    let blocks = notice.kind != NoticeKind::Notice;
    if blocks && cx.db.blocking_notices(notice.task)?.len() == 1 {
        // Beside other answers, it has to say which question it is for.
        let is_alone = cx.db.waiting_messages(notice.task)?.is_empty();
        return message::send(cx, SendMessage::new(notice.task, if is_alone { text } else { quoted }));
    }
    cx.db.remove_notice(notice.id)?;
    let named = mentioned(&text, &cx.view().agents_in_use()?);
    cx.update_task(notice.task, |task| {
        for agent in named {
            task.order(Order::new(Origin::Drover, Trigger::Mention, Some(agent.id)));
        }
    })?;
    let asker = cx.db.get::<RunRow>(notice.run)?.agent;
    Ok(posts::by_user(cx, notice.task, blocks.then_some(asker), quoted)?.id)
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
