//! Checkpoints, and the database's half of the answers about files.

use std::collections::{BTreeMap, HashMap};

use drover_model::{FolderId, RunKey, RunKind, RunRow, TaskRow};
use drover_protocol::{
    Changes, Checkpoint, Comparison, DiskUse, Folder, FolderKind, FolderState, GetChanges, Moment, Problem,
    ProblemCode, Prospect, PullRequestText, Query, ReviewAction, TaskId,
    folder::{Branch, EarlierWork, Inspection, ReviewMarks, Work, WorkFolder},
};
use drover_rules::{
    pull_request,
    review::{self, Mark},
};
use drover_store::{CheckpointRow, FolderRow, Owner};

use super::View;
use crate::{Result, find};

impl View<'_> {
    pub fn work_folder(&self, folder: &FolderRow) -> Result<WorkFolder> {
        let mut worktree = None;
        if let Some(name) = folder.branch.clone() {
            let task: TaskRow = self.db.get(folder.task)?;
            let same_start = task.try_of.map(|first| self.first_work(first)).transpose()?.flatten();
            worktree = self.project_of(&task)?.map(|project| Branch {
                same_start: same_start.map(Box::new),
                project: project.path.into(),
                name,
                base: folder.base.clone(),
            });
        }
        Ok(WorkFolder { path: folder.path.clone().into(), worktree })
    }

    /// Returns where and when a task's work began.
    pub fn first_work(&self, task: TaskId) -> Result<Option<EarlierWork>> {
        let runs = self.db.runs_of(task)?;
        let Some(start) = runs.iter().find_map(RunRow::start) else { return Ok(None) };
        let folder: FolderRow = self.db.get(start.folder_id)?;
        let mut files = None;
        if folder.kind == FolderKind::InPlace
            && let Some(run) = runs.iter().find(|run| run.is_launched() && run.kind == RunKind::Work)
            && let Some(before) = self.db.checkpoint_of(run.id, Moment::Before)?
            && before.folder == folder.id
        {
            files = Some((folder.path.clone().into(), before.snapshot));
        }
        let worktree = (folder.kind == FolderKind::Worktree).then(|| folder.path.into());
        Ok(Some(EarlierWork { worktree, started_at: start.at, files }))
    }

    fn compared_folder(&self, comparison: &Comparison) -> Result<WorkFolder> {
        let folder = self.db.folder(FolderId(comparison.folder))?.ok_or_else(|| {
            Problem::new(ProblemCode::NotFound, "There is no such comparison.", "List the changes again.")
        })?;
        self.work_folder(&folder)
    }

    fn folder(row: FolderRow) -> Folder {
        let FolderRow { task, kind, state, path, branch, base, merged, committed, discarded, note, .. } = row;
        Folder { task, kind, state, path, branch, base, merged, committed, discarded, note }
    }

    pub fn actions(task: &TaskRow, folder: &FolderRow) -> Vec<ReviewAction> {
        if task.standing.prospect == Prospect::OnBatchBranch {
            return vec![ReviewAction::Discard];
        }
        let settled = folder.merged.is_some()
            || folder.committed.is_some()
            || folder.discarded
            || (task.is_batch() && folder.state == FolderState::Removed && folder.tip.is_some())
            || folder.state == FolderState::Planned;
        let mut actions = review::actions(folder.kind, folder.in_repository, settled);
        // An item's base is on no remote.
        actions.retain(|action| *action != ReviewAction::PullRequest || !task.is_item());
        actions
    }

    pub fn checkpoints(&self, task: TaskId) -> Result<Vec<Checkpoint>> {
        let checkpoint = |row: CheckpointRow| {
            let run = row.run.map(|run| self.db.get::<RunRow>(run)).transpose()?;
            Ok(Checkpoint {
                id: row.uuid,
                task,
                files_changed: run
                    .as_ref()
                    .and_then(|run| run.files_changed)
                    .filter(|_| row.moment == Moment::After),
                run: run.map(|run| run.uuid),
                moment: row.moment,
                at: row.at,
                folder: self.db.get::<FolderRow>(row.folder)?.path,
                restored: row.restored,
                skipped: row.skipped.0,
            })
        };
        self.db.checkpoints_of(task)?.into_iter().map(checkpoint).collect()
    }

    /// Returns the work of the task's runs in `folder`, or of `only` one, and whether some of it has no checkpoint.
    pub fn work(&self, folder: &FolderRow, only: Option<RunKey>) -> Result<(Work, bool)> {
        self.work_of(folder, only, |run| run.files_changed != Some(0))
    }

    /// As `work`, with the runs that have no diff.
    pub fn all_runs(&self, folder: &FolderRow) -> Result<Work> {
        Ok(self.work_of(folder, None, |run| run.kind != RunKind::Ask)?.0)
    }

    fn work_of(
        &self,
        folder: &FolderRow,
        only: Option<RunKey>,
        is_wanted: fn(&RunRow) -> bool,
    ) -> Result<(Work, bool)> {
        let counts = |run: &RunRow| {
            run.is_launched()
                && run.start().is_some_and(|start| start.folder_id == folder.id)
                && is_wanted(run)
                && only.is_none_or(|only| only == run.id)
        };
        let runs: BTreeMap<_, _> =
            self.db.runs_of(folder.task)?.into_iter().filter(counts).map(|run| (run.id, run)).collect();
        // A run that was cut off may have done more than Drover has heard of.
        let edits = |run: &RunRow| {
            run.signals.edits.clone().filter(|_| run.is_completed() && folder.kind == FolderKind::InPlace)
        };
        let mut rows = self.db.checkpoints_of(folder.task)?;
        rows.retain(|row| row.folder == folder.id);
        let snapshots: HashMap<_, _> = rows.iter().map(|row| (&row.uuid, &row.snapshot)).collect();
        let mark = |row: &CheckpointRow| Mark {
            moment: row.moment,
            snapshot: row.snapshot.clone(),
            // With no run it is a takeover's, whose edits are part of the task's work.
            counts: row.run.map_or(only.is_none(), |run| runs.contains_key(&run)),
            edits: row.run.and_then(|run| edits(runs.get(&run)?)),
            restored: row
                .restored
                .as_ref()
                .filter(|_| only.is_none())
                .and_then(|id| Some(snapshots.get(id)?.to_string())),
        };
        let work = review::work(&Vec::from_iter(rows.iter().map(mark)));
        let of_runs =
            rows.iter().filter(|row| row.moment == Moment::Before && row.run.is_some() && mark(row).counts);
        let partial = of_runs.count() < runs.len();
        Ok((work, partial))
    }

    pub fn pull_request_text(&self, task: &TaskRow) -> Result<PullRequestText> {
        let summary = match self.result(task.id)? {
            _ if task.is_batch() => self.batch_summary(task)?,
            Some(result) => result,
            // Its body quotes the issue, which the pull request only has to name.
            None if task.issue.is_some() => String::new(),
            None => self.db.body(task.id)?,
        };
        let body = pull_request::body(&summary, &self.db.plan(task.id)?, &self.current_evidence(task.id)?);
        Ok(PullRequestText {
            title: task.title.clone(),
            body: pull_request::closing(body, &self.issues_of(task)?),
        })
    }

    /// Returns the database's half of an answer, or `None` for a query that the database answers alone.
    pub fn inspection(&self, query: &Query) -> Result<Option<Inspection>> {
        Ok(Some(match query {
            Query::GetChanges(query) => self.changes(query)?,
            Query::GetDiffs(query) => Inspection::Diffs {
                work_folder: self.compared_folder(&query.comparison)?,
                query: query.clone(),
            },
            Query::GetFile(query) => Inspection::File {
                work_folder: self.compared_folder(&query.comparison)?,
                query: query.clone(),
            },
            Query::ListModels(query) => self.model_source(query.agent.as_deref())?,
            Query::PreviewRestore(query) => {
                let target = find::checkpoint(self.db, &query.checkpoint)?;
                Inspection::Preview {
                    work_folder: self.work_folder(&self.db.get(target.folder)?)?,
                    target: target.snapshot,
                }
            }
            Query::GetDiskUse(_) => Inspection::Disk {
                known: DiskUse {
                    checkpoints_bytes_max: self.settings(Owner::default())?.checkpoint_bytes_max(),
                    kept: self.db.kept_folders()?.into_iter().map(Self::folder).collect(),
                    ..DiskUse::default()
                },
            },
            Query::ReadIssue(query) => self.read_issue(query)?,
            Query::ListIssues(query) => self.list_issues(query)?,
            Query::PreviewBatch(query) => self.preview_batch(query)?,
            Query::SuggestCheck(query) => {
                Inspection::Check { project: find::project(self.db, &query.project)?.path.into() }
            }
            _ => return Ok(None),
        }))
    }

    /// Returns the first and the last commit of a batch or an item, if those between them hold its work and no other.
    fn landed_commits(&self, task: &TaskRow) -> Result<Option<(String, String)>> {
        let mut commits = Vec::from_iter(self.items(task)?.into_iter().flat_map(|item| item.landing.commits));
        if let [only] = &task.landing.commits[..] {
            commits.push(only.clone());
        }
        commits.sort_by_key(|commit| commit.at);
        Ok(commits
            .first()
            .zip(commits.last())
            .map(|(first, last)| (first.commit.clone(), last.commit.clone())))
    }

    fn changes(&self, GetChanges { task, run, into, .. }: &GetChanges) -> Result<Inspection> {
        let task = find::task(self.db, *task)?;
        let run = run.as_ref().map(|run| find::run(self.db, run)).transpose()?;
        if let Some(run) = run.as_ref().filter(|run| run.task != task.id) {
            let message = format!("Run {} belongs to {}, not to {}.", run.uuid.short(), run.task, task.id);
            return Err(Problem::invalid(message, "Choose one of its own runs.")
                .with_command(format!("drover runs {}", task.id)));
        }
        let current = self.db.current_folder(task.id)?;
        let actions = current.as_ref().map(|folder| Self::actions(&task, folder)).unwrap_or_default();
        let mut known = Changes { actions, message: task.title.clone(), ..Changes::default() };
        let marks = ReviewMarks {
            viewed: self.db.viewed_files(task.id)?,
            last_review: self.db.last_review(task.id)?.filter(|_| run.is_none() && into.is_none()),
        };
        let folder = match &run {
            Some(run) => run.start().map(|start| self.db.get(start.folder_id)).transpose()?,
            None => current,
        };
        let Some(folder) = folder else {
            return Ok(Inspection::Changes {
                known: Box::new(known),
                marks,
                folder: None,
                work: Work::default(),
                unmerged: false,
                into: None,
            });
        };
        let (work, partial) = self.work(&folder, run.as_ref().map(|run| run.id))?;
        let work_folder = self.work_folder(&folder)?;
        let unmerged = run.is_none()
            && folder.kind == FolderKind::Worktree
            && known.actions.contains(&ReviewAction::Merge);
        let id = folder.id.0;
        let commits =
            if run.is_none() && folder.merged.is_some() { self.landed_commits(&task)? } else { None };
        known.folder = Some(Self::folder(folder));
        if let Some((first, last)) = commits {
            return Ok(Inspection::Commits {
                known: Box::new(known),
                marks,
                folder: (id, work_folder),
                first,
                last,
            });
        }
        known.partial = partial;
        Ok(Inspection::Changes {
            known: Box::new(known),
            marks,
            folder: Some((id, work_folder)),
            work,
            unmerged,
            into: into.clone(),
        })
    }
}
