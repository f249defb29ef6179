//! Answers queries, from the database and where need be from the disk. It blocks.

use std::collections::HashMap;

use drover_agents::adapter::Env;
use drover_engine::Reader;
use drover_protocol::{
    BatchPreview, Changes, Comparison, DiskUse, EngineStatus, FileDiff, GetDiffs, Query, TaskId,
    folder::{Inspection, Judged, Work, WorkFolder},
};
use drover_workspace::{StopSignal, Worktree, disk_use, suggest_check, suggest_set_up};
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
    let skips_counts = matches!(&query, Query::GetChanges(query) if query.skip_counts == Some(true));
    Ok(match inspection {
        Inspection::Changes { known, folder: None, .. } => json!(known),
        Inspection::Changes { known, folder: Some((folder, work_folder)), work, unmerged, into } => {
            json!(files.changes(*known, (folder, &work_folder), &work, unmerged, into, skips_counts)?)
        }
        Inspection::Commits { known, folder: (folder, work_folder), first, last } => {
            match files.worktree(&work_folder)?.commits(&first, &last)? {
                Some(pending) => {
                    let files = pending.changes()?;
                    let comparison =
                        Some(Comparison { folder, unmerged: true, from: pending.from, to: pending.to });
                    json!(Changes { files, comparison, ..*known })
                }
                None => json!(Changes { partial: true, ..*known }),
            }
        }
        Inspection::Batch { known, project, wanted: (check, set_up) } => json!(BatchPreview {
            found_check: suggest_check(&project).filter(|_| check).map(str::to_owned),
            found_setup: suggest_set_up(&project).filter(|_| set_up).map(str::to_owned),
            ..known
        }),
        Inspection::Diffs { work_folder, query } => json!(files.diffs(&work_folder, query)?),
        Inspection::Preview { work_folder, target } => {
            json!(files.store(&work_folder).preview(&target.parse()?)?)
        }
        Inspection::Check { project } => json!(suggest_check(&project)),
        Inspection::Disk { known } => json!(DiskUse {
            checkpoints_bytes: files.checkpoints.size(),
            worktrees_bytes: disk_use(&home.worktrees()) + disk_use(&home.worktree_records()),
            scratch_bytes: disk_use(&home.scratch()) + disk_use(&home.sandboxes()),
            database_bytes: home.database_bytes(),
            backups_bytes: disk_use(&home.backups()),
            ..known
        }),
    })
}

/// Finds the id of the files in each folder that `LookAtWork` covers. One that cannot be read is passed over.
pub fn look(
    reader: &Reader,
    task: Option<TaskId>,
    home: &Home,
    env: impl FnOnce() -> Env,
) -> Result<Vec<(Judged, String)>> {
    let judged = reader.to_look_at(task, clock::wall())?;
    if judged.is_empty() {
        return Ok(Vec::new());
    }
    let files = Files::new(home, &env(), StopSignal::default());
    // Tasks that work in place share their folder.
    let mut trees = HashMap::new();
    let look = |judged: Judged| {
        let tree = trees.entry(judged.work_folder.path.clone()).or_insert_with(|| {
            files
                .tree(&judged.work_folder)
                .inspect_err(|problem| tracing::warn!("a folder was not looked at: {problem}"))
                .ok()
        });
        Some((judged, tree.clone()?))
    };
    Ok(judged.into_iter().filter_map(look).collect())
}

impl Files {
    fn changes(
        &self,
        known: Changes,
        (folder, work_folder): (i64, &WorkFolder),
        work: &Work,
        unmerged: bool,
        into: Option<String>,
        skips_counts: bool,
    ) -> Result<Changes> {
        let pending =
            |worktree: Worktree| into.map_or_else(|| worktree.pending(), |into| worktree.pending_into(&into));
        if unmerged && let Some(pending) = pending(self.worktree(work_folder)?)? {
            let files = if skips_counts { pending.names()? } else { pending.changes()? };
            let comparison = Some(Comparison { folder, unmerged, from: pending.from, to: pending.to });
            return Ok(Changes { files, left_out: pending.left_out, comparison, partial: false, ..known });
        }
        let Some(changed) = self.store(work_folder).changed_by(work)? else { return Ok(known) };
        let (from, to) = (changed.from.to_string(), changed.to.to_string());
        let comparison = Some(Comparison { folder, unmerged: false, from, to });
        Ok(Changes { files: changed.files, left_out: changed.left_out, comparison, ..known })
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
