//! From the end of a run's processes to its final state.

use drover_protocol::{
    Canceller, HistoryKind, Moment,
    folder::{Done, Job},
};
use drover_store::{CheckpointRow, Ending, FolderRow, JobRow, Json, RunRow, Stage};

use super::{PATHS_KEPT, job, upkeep};
use crate::{Result, context::Context, gate, looping::check, run::steer};

/// Checkpoints the folder of a run that has no process left, and then ends it with `ending`.
pub fn save(cx: &mut Context, run: RunRow, ending: Option<Ending>) -> Result<()> {
    steer::take_back(cx, &run)?;
    let Some(before) = cx.db.checkpoint_of(run.id, Moment::Before)? else {
        return check::then_finish(cx, run, ending);
    };
    let run = gate::wait::leave(cx, run, ending.as_ref())?;
    gate::execution::cut_off(cx, &run)?;
    let was_stopped = matches!(run.ending.as_deref(), Some(Ending::Cancelled(Canceller::User)));
    let run = RunRow { stage: Json(Stage::Saving(ending)), ..run };
    cx.db.save(&run)?;
    cx.touch(run.task);
    let folder: FolderRow = cx.db.get(before.folder)?;
    let (site, name) = (cx.view().site(&folder)?, cx.world.new_id());
    let job = Job::Checkpoint { site, name, moment: Moment::After, since: Some(before.snapshot) };
    job::begin(cx, JobRow { run: Some(run.id), ..job::draft(&folder, job) })?;
    // The user is waiting for the stop, so the checkpoint gets only a few seconds.
    if was_stopped { job::stop_where(cx, |job| job.run == Some(run.id)) } else { Ok(()) }
}

/// How a run ends that was `Saving`. The user may have cancelled it meanwhile, and then no retry follows.
pub fn ending(run: &RunRow, saved: Option<Ending>) -> Option<Ending> {
    match run.ending.as_deref() {
        Some(told @ Ending::Cancelled(_)) if saved.is_some() => Some(told.clone()),
        _ => saved,
    }
}

pub(super) fn done(cx: &mut Context, row: &JobRow, run: i64, result: Result<Done>) -> Result<()> {
    let mut run: RunRow = cx.db.get(run)?;
    let Stage::Saving(saved_ending) = run.stage.0.clone() else { return Ok(()) };
    match (&*row.job, result) {
        (Job::Checkpoint { name, .. }, Ok(Done::Saved { saved, changed })) => {
            run.files_changed = changed.as_ref().map(|paths| paths.len() as u32);
            let changed = Json(changed.into_iter().flatten().take(PATHS_KEPT).collect());
            let folder = cx.db.get(row.folder.unwrap_or_default())?;
            let after = super::checkpoint(cx, &folder, name, Moment::After, saved);
            cx.db.insert(CheckpointRow { run: Some(run.id), changed, ..after })?;
            upkeep::trim_soon(cx)?;
        }
        (_, result) => {
            let why = result.err().map(|problem| format!(" {problem}")).unwrap_or_default();
            let message = format!("No checkpoint could be taken after the run.{why}");
            cx.log(run.task, HistoryKind::Files, Some((&run.uuid, None)), message)?;
        }
    }
    let ending = ending(&run, saved_ending);
    check::then_finish(cx, run, ending)
}
