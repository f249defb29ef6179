//! Runs `check_command` as the last stage of a run, so that the run keeps its folder meanwhile.

use drover_protocol::{
    Canceller, Change, Entry, EvidenceKind, Hold, SettingKey, ToolKind,
    folder::{Done, Job, Shell},
};
use drover_rules::evidence;
use drover_store::{Ending, FolderRow, JobRow, Json, RunRow, Stage, TaskRow};

use super::verify;
use crate::{Result, context::Context, folder::job, run::end};

/// Names the command in the transcript.
const CHECK: SettingKey = SettingKey::CheckCommand;

/// Ends a run whose processes are gone and whose folder is saved, after a check if one is due.
pub fn then_finish(cx: &mut Context, run: RunRow, ending: Option<Ending>) -> Result<()> {
    if ending.is_some() {
        return end::finish(cx, run, ending);
    }
    let task: TaskRow = cx.db.get(run.task)?;
    let is_loop = cx.settings(&task)?.is_loop();
    let alone = cx.db.unfinished_runs_of(task.id)?.len() == 1;
    let due = match run.ending.as_deref() {
        Some(Ending::Cancelled(Canceller::Cap | Canceller::Counting) | Ending::Failed(_)) | None => {
            let sleeps = cx.db.wakeups_of(task.id)?.iter().any(|wakeup| wakeup.run == Some(run.id));
            let last_word = if is_loop { run.said.claimed } else { run.said.wait.is_none() && !sleeps };
            last_word && alone && !run.audit && crate::run::follow::is_wanted(cx, &task)?
        }
        Some(Ending::Cancelled(by)) => {
            // The turn was over before the user's Stop reached it, but the loop must still end, unless they have asked for more since.
            if *by == Canceller::User && is_loop && alone && !task.status.is_closed() && !task.archived {
                cx.update_task(task.id, |task| task.hold = task.hold.or(Some(Hold::Stopped)))?;
            }
            false
        }
    };
    if due { begin(cx, RunRow { ending: None, ..run }) } else { end::finish(cx, run, None) }
}

/// Also begins again a check that a restart has cut off.
pub fn begin(cx: &mut Context, mut run: RunRow) -> Result<()> {
    let settings = cx.settings(&cx.db.get::<TaskRow>(run.task)?)?;
    let Some((command, site)) = settings.text(CHECK).map(str::to_owned).zip(run.site) else {
        return end::finish(cx, run, None);
    };
    if *run.stage != Stage::Checking {
        let (id, name, summary, input) =
            (CHECK.to_string(), CHECK.to_string(), command.clone(), command.clone());
        cx.db.append(
            &mut run,
            cx.now,
            &Entry::ToolCall { id, tool: ToolKind::Command, name, summary, input },
        )?;
        cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    }
    (run.stage, run.heartbeat_awake) = (Json(Stage::Checking), cx.awake);
    cx.db.save(&run)?;
    cx.touch(run.task);
    if cx.quitting {
        return Ok(());
    }
    let shell = Shell {
        run: run.uuid,
        command,
        folder: run.folder.unwrap_or_default().into(),
        env: Default::default(),
    };
    job::begin(
        cx,
        JobRow { run: Some(run.id), ..job::draft(&cx.db.get::<FolderRow>(site)?, Job::Shell(shell)) },
    )
}

pub fn done(cx: &mut Context, mut run: RunRow, shell: &Shell, result: Result<Done>) -> Result<()> {
    match run.ending.take().map(|told| told.0) {
        Some(told @ Ending::Cancelled(_)) => return end::finish(cx, run, Some(told)),
        // Drover is quitting, and runs the check again at its next start.
        Some(Ending::Failed(_)) => return Ok(cx.db.save(&run)?),
        None => {}
    }
    let (passed, output) = match result {
        Ok(Done::Shell(result)) => evidence::of_check(result),
        Ok(other) => (false, format!("Drover did not expect the result {other:?}.")),
        Err(problem) => (false, problem.to_string()),
    };
    cx.db.append(
        &mut run,
        cx.now,
        &Entry::ToolResult { id: CHECK.to_string(), output: output.clone(), is_error: !passed },
    )?;
    verify::record(cx, &run, EvidenceKind::Check, passed, shell.command.clone(), output)?;
    end::finish(cx, run, None)
}
