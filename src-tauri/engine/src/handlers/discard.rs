//! Dropping a task's work, which for an item may be on its batch's branch already.

use drover_model::{Reached, TaskRow};
use drover_protocol::{
    DiscardTask, Discarded, Problem, ProblemCode, Removal, ReviewAction, TaskStatus, display, folder::Job,
};

use super::{control, item_landing, review, task};
use crate::{
    Result,
    context::Context,
    find,
    records::{jobs, landings},
};

/// Returns the reply, unless that comes with the result of a job.
pub fn discard(
    cx: &mut Context,
    DiscardTask { task: id, with_dependants }: DiscardTask,
) -> Result<Option<Discarded>> {
    let task = find::task(cx.db, id)?;
    if task.landing.reached == Some(Reached::BatchBranch) {
        return take_out(cx, &task, with_dependants == Some(true));
    }
    // One that only waits for its turn has no folder to remove.
    let waits = task.is_item() || !cx.db.predecessors(id)?.is_empty();
    if waits && task.is_open() && cx.db.current_folder(id)?.is_none() {
        task::move_to(cx, id, TaskStatus::Cancelled)?;
        return Ok(Some(Discarded { outcome: Removal::Removed, undo: None }));
    }
    let (_, folder) = review::subject(cx, id, ReviewAction::Discard)?;
    control::stop_items(cx, &task)?;
    let (work_folder, name) = (cx.view().work_folder(&folder)?, cx.host.new_id());
    review::ask(cx, jobs::draft(&folder, Job::Discard { work_folder, name })).map(|()| None)
}

fn take_out(cx: &mut Context, item: &TaskRow, with_dependants: bool) -> Result<Option<Discarded>> {
    let mut going = vec![item.clone()];
    for id in cx.db.dependants(item.id)? {
        let dependant: TaskRow = cx.db.get(id)?;
        if dependant.root == item.root {
            // It could land before the branch is written again.
            task::require_no_other_ending(cx, id, None)?;
            if dependant.landing.reached == Some(Reached::BatchBranch) {
                going.push(dependant);
            }
        }
    }
    if going.len() > 1 && !with_dependants {
        let names = Vec::from_iter(going[1..].iter().map(|later| format!("{} ({})", later.id, later.title)));
        return Err(Problem::new(
            ProblemCode::HasDependants,
            format!(
                "These items depend on {} and have landed: {}.",
                item.id,
                display::excerpt(&names.join(", "), 2000)
            ),
            "Take them out along with it.",
        )
        .with_command(format!("drover discard {} --yes", item.id)));
    }
    for item in &going {
        task::require_no_other_ending(cx, item.id, None)?;
        review::require_no_run(cx, item.id)?;
    }
    let items = Vec::from_iter(going.iter().map(|item| item.id));
    if going.iter().all(|item| item.landing.commits.len() == item.landing.merged) {
        return item_landing::taken_out(cx, &items).map(Some);
    }
    let (batch, folder) = review::subject(cx, item.root_id(), ReviewAction::Discard)?;
    let terms = landings::terms(cx, &batch, &folder)?;
    if let Some(problem) = cx.view().sandbox_problem(&cx.settings(&batch)?)?.filter(|_| terms.check.is_some())
    {
        return Err(problem);
    }
    let work_folder = cx.view().work_folder(&folder)?;
    review::ask(cx, jobs::draft(&folder, Job::TakeOut { work_folder, items, terms })).map(|()| None)
}
