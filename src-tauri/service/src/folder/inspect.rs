//! Answers queries, from the database and where need be from the disk. It blocks.

use std::collections::HashMap;

use drover_agents::{adapter::Env, discovery};
use drover_engine::Reader;
use drover_protocol::{
    BatchPreview, Changes, Comparison, DiskUse, EngineStatus, Query, TaskId,
    folder::{Inspection, Judged},
};
use drover_workspace::{StopSignal, disk_use, suggest_check, suggest_set_up};
use serde_json::{Value, json};

use super::Files;
use crate::{Home, Result, clock, github::issues, run::remote_command::block_on};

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
    let mut env = env();
    let files = Files::new(home, &env, StopSignal::default());
    let only_new = matches!(&query, Query::GetChanges(query) if query.since_review == Some(true));
    let skips_counts = matches!(&query, Query::GetChanges(query) if query.skip_counts == Some(true));
    Ok(match inspection {
        Inspection::Changes { known, folder: None, .. } => json!(known),
        Inspection::Changes { known, marks, folder: Some((folder, work_folder)), work, unmerged, into } => {
            let changes =
                files.changes(*known, (folder, &work_folder), &work, unmerged, into, skips_counts)?;
            json!(files.with_marks(&work_folder, changes, marks, only_new))
        }
        Inspection::Commits { known, marks, folder: (folder, work_folder), first, last } => {
            match files.worktree(&work_folder)?.commits(&first, &last)? {
                Some(pending) => {
                    let changed = pending.changes()?;
                    let comparison =
                        Some(Comparison { folder, unmerged: true, from: pending.from, to: pending.to });
                    let changes = Changes { files: changed, comparison, ..*known };
                    json!(files.with_marks(&work_folder, changes, marks, only_new))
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
        Inspection::File { work_folder, query } => json!(files.file(&work_folder, query)?),
        Inspection::Models { kind, program, args, env: agents_own } => {
            env.extend(agents_own);
            let env = discovery::with_folder_of(&program, env);
            json!(block_on(discovery::models(kind, &program, &args, &env))?)
        }
        Inspection::Issue { address: None, .. } => Value::Null,
        Inspection::Issue { address: Some(address), projects, tasks } => {
            json!(block_on(issues::read(&env, address, &projects, &tasks))?)
        }
        Inspection::Issues { project, label, tasks } => {
            json!(block_on(issues::list(&env, project, &label, &tasks))?)
        }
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
