//! Answers queries, from the database and where need be from the disk. It blocks.

use drover_agents::adapter::Env;
use drover_engine::Reader;
use drover_protocol::{
    Changes, Comparison, DiskUse, EngineStatus, FileDiff, GetDiffs, Query,
    folder::{Inspection, Site, Work},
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
        Inspection::Changes { known, folder: Some((folder, site)), work, unmerged } => {
            json!(files.changes(*known, folder, &site, &work, unmerged)?)
        }
        Inspection::Diffs { site, query } => json!(files.diffs(&site, query)?),
        Inspection::Preview { site, target } => json!(files.store(&site).preview(&target.parse()?)?),
        Inspection::Check { project } => json!(suggest_check(&project)),
        Inspection::Disk { known } => json!(DiskUse {
            checkpoints_bytes: files.checkpoints.size(),
            worktrees_bytes: disk_use(&home.worktrees()),
            scratch_bytes: disk_use(&home.scratch()),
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
        site: &Site,
        work: &Work,
        unmerged: bool,
    ) -> Result<Changes> {
        if unmerged && let Some(pending) = self.worktree(site)?.pending()? {
            let files = pending.changes()?;
            let comparison = Some(Comparison { folder, unmerged, from: pending.from, to: pending.to });
            return Ok(Changes { files, comparison, partial: false, ..known });
        }
        let Some(changed) = self.store(site).changed_by(work)? else { return Ok(known) };
        let (from, to) = (changed.from.to_string(), changed.to.to_string());
        let comparison = Some(Comparison { folder, unmerged: false, from, to });
        Ok(Changes { files: changed.files, comparison, ..known })
    }

    fn diffs(&self, site: &Site, GetDiffs { comparison, files }: GetDiffs) -> Result<Vec<FileDiff>> {
        let Comparison { unmerged, from, to, .. } = comparison;
        match unmerged {
            true => self.worktree(site)?.pending_between(from, to)?.file_diffs(&files),
            false => self.store(site).file_diffs(&from.parse()?, &to.parse()?, &files),
        }
    }
}
