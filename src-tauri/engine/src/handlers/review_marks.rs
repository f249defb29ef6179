//! Recording how far the user has come in a review.

use drover_model::FolderId;
use drover_protocol::{Change, Comparison, MarkReviewed, MarkViewed, Problem};

use crate::{Result, context::Context, find};

pub fn mark_viewed(cx: &mut Context, MarkViewed { task, files, viewed }: MarkViewed) -> Result<()> {
    find::task(cx.db, task)?;
    for file in files {
        cx.db.set_viewed(task, &file.path, viewed.then_some(&file.version))?;
    }
    cx.changes.insert(Change::Task { task });
    Ok(())
}

pub fn mark_reviewed(cx: &mut Context, MarkReviewed { task, comparison }: MarkReviewed) -> Result<()> {
    find::task(cx.db, task)?;
    if cx.db.folder(FolderId(comparison.folder))?.is_none_or(|folder| folder.task != task) {
        return Err(Problem::invalid(
            format!("Those are not the changes of {task}."),
            "List its changes again.",
        ));
    }
    // To review what is new since the last review is to have reviewed all of it.
    let before =
        cx.db.last_review(task)?.map(|(_, before)| before).filter(|before| before.to == comparison.from);
    let from = before.map_or(comparison.from, |before| before.from);
    cx.db.set_last_review(task, cx.now, &Comparison { from, ..comparison })?;
    cx.changes.insert(Change::Task { task });
    Ok(())
}
