//! Puts off a run that nobody has just asked for while a person is editing its folder.

use std::path::PathBuf;

use drover_model::{
    Delay, DelayCause, FolderActivity, HumanEditCheck, PlaceInLine, RunKind, RunRow, TaskRow, Wait,
};
use drover_protocol::{FiringSource, FolderKind, RunId, Trigger};
use drover_rules::turn;

use crate::{
    Result,
    context::Context,
    io::Effect,
    records::{folders, phase},
};

/// Says whether the folder must be scanned before this pending run starts.
pub fn is_due(cx: &Context, run: &RunRow, task: &TaskRow) -> Result<bool> {
    let has_passed =
        run.pending().is_some_and(|pending| turn::is_edit_check_passed(pending.edit_check, cx.awake));
    if has_passed || run.kind != RunKind::Work {
        return Ok(false);
    }
    let is_unasked = run.trigger == Trigger::Automation || cx.settings(task)?.is_loop();
    Ok(is_unasked && folders::choose(cx, task)?.0 == FolderKind::InPlace)
}

/// Has the host scan the folder. The run's place in line keeps the folder meanwhile.
pub fn begin(cx: &mut Context, mut run: RunRow, folder: PathBuf, place: PlaceInLine) -> Result<()> {
    cx.effects.push(Effect::ScanFolder { run: run.uuid.clone(), folder });
    phase::update_pending(cx, &mut run, |pending| {
        pending.wait = Wait::Slot;
        pending.place = Some(place);
        pending.edit_check = HumanEditCheck::Scanning;
    })
}

/// Lets the run start, or puts it off, by what the scan has found.
pub fn scanned(cx: &mut Context, run: &RunId, mut found: FolderActivity) -> Result<()> {
    let is_scanning =
        |run: &RunRow| run.pending().is_some_and(|pending| pending.edit_check == HumanEditCheck::Scanning);
    let Some(mut run) = cx.db.run(run)?.filter(is_scanning) else { return Ok(()) };
    let task: TaskRow = cx.db.get(run.task)?;
    // An edit is what a file trigger is there for.
    if run.trigger == Trigger::Automation
        && cx.db.firing_of(task.id)?.is_some_and(|firing| firing.source == FiringSource::Files)
    {
        found.edit = None;
    }
    let (_, folder) = folders::choose(cx, &task)?;
    let awake = cx.awake;
    let Some(why) = turn::person_at_work(&found, folders::released(cx, &folder)?, cx.now) else {
        return phase::update_pending(cx, &mut run, |pending| {
            pending.edit_check = HumanEditCheck::Clear { awake }
        });
    };
    let settings = cx.settings(&task)?;
    let mut until = cx.now;
    cx.update_task(task.id, |task| {
        until = until + turn::decline(&mut task.tally.streaks, why, &settings, awake)
    })?;
    phase::update_pending(cx, &mut run, |pending| {
        pending.leave_line();
        pending.defer(Delay { until, cause: DelayCause::Declined });
    })
}

/// Forgets the scans that the last engine had made or was waiting for.
pub fn forget_scans(cx: &mut Context) -> Result<()> {
    for mut run in cx.db.unfinished_runs()? {
        if run.pending().is_some_and(|pending| {
            !matches!(pending.edit_check, HumanEditCheck::Waived | HumanEditCheck::Due)
        }) {
            phase::update_pending(cx, &mut run, |pending| pending.edit_check = HumanEditCheck::Due)?;
        }
    }
    Ok(())
}
