//! Answers queries, from the database and where need be from the disk. It blocks.

use drover_agents::adapter::Env;
use drover_engine::Reader;
use drover_protocol::{
    Changes, Comparison, DiskUse, EngineStatus, FileDiff, GetDiffs, Query,
    folder::{Inspection, Work, WorkFolder},
};
use drover_workspace::{StopSignal, disk_use, suggest_check};
use serde_json::{Value, json};

use super::Files;
use crate::{Home, Result, clock};

pub fn answer(
    reader: &Reader,
    query: Query,
    engine: EngineStatus,
    home: &Home,
    env: impl FnOnce() -> Env,
) -> Result<Value> {
    let Some(inspection) = reader.inspection(&query, clock::wall())? else {
        return reader.answer(query, clock::wall(), engine);
    };
    let files = Files::new(home, &env(), StopSignal::default());
    Ok(match inspection {
        Inspection::Changes { known, folder: None, .. } => json!(known),
        Inspection::Changes { known, folder: Some((folder, work_folder)), work, unmerged } => {
            json!(files.changes(*known, folder, &work_folder, &work, unmerged)?)
        }
        Inspection::Diffs { work_folder, query } => json!(files.diffs(&work_folder, query)?),
        Inspection::Preview { work_folder, target } => {
            json!(files.store(&work_folder).preview(&target.parse()?)?)
        }
        Inspection::Check { project } => json!(suggest_check(&project)),
        Inspection::Disk { known } => json!(DiskUse {
            checkpoints_bytes: files.checkpoints.size(),
            worktrees_bytes: disk_use(&home.worktrees()),
            scratch_bytes: disk_use(&home.scratch()) + disk_use(&home.sandboxes()),
            database_bytes: home.database_bytes(),
            backups_bytes: disk_use(&home.backups()),
            ..known
        }),
    })
}

impl Files {
    fn changes(
        &self,
        known: Changes,
        folder: i64,
        work_folder: &WorkFolder,
        work: &Work,
        unmerged: bool,
    ) -> Result<Changes> {
        if unmerged && let Some(pending) = self.worktree(work_folder)?.pending()? {
            let files = pending.changes()?;
            let comparison = Some(Comparison { folder, unmerged, from: pending.from, to: pending.to });
            return Ok(Changes { files, comparison, partial: false, ..known });
        }
        let Some(changed) = self.store(work_folder).changed_by(work)? else { return Ok(known) };
        let (from, to) = (changed.from.to_string(), changed.to.to_string());
        let comparison = Some(Comparison { folder, unmerged: false, from, to });
        Ok(Changes { files: changed.files, comparison, ..known })
    }

    fn diffs(
        &self,
        work_folder: &WorkFolder,
        GetDiffs { comparison, files }: GetDiffs,
    ) -> Result<Vec<FileDiff>> {
        let Comparison { unmerged, from, to, .. } = comparison;
        match unmerged {
            true => self.worktree(work_folder)?.pending_between(from, to)?.file_diffs(&files),
            false => self.store(work_folder).file_diffs(&from.parse()?, &to.parse()?, &files),
        }
    }
}
