//! The jobs that land work: what has to hold for one, and those that the engine plans by itself, for a batch or a pull request.

use std::collections::BTreeMap;

use drover_model::{Following, RunRow, TaskRow};
use drover_protocol::{
    EvidenceKind, FolderState, MergeStyle, Problem, PullRequestText, RunId, TaskId,
    folder::{ItemTerms, Job, MergeTerms, PushTerms, ShellPurpose},
    github::Finding,
};
use drover_rules::github::following::ROUNDS_MAX;
use drover_rules::task::{
    Snapshot,
    landing::{self, Chore},
};
use drover_store::{FolderRow, JobRow};

use super::{folders, jobs, shells};
use crate::{Result, context::Context};

/// Returns the folder of a batch, or of an item that has run.
pub fn folder_of(cx: &Context, task: TaskId) -> Result<FolderRow> {
    cx.db.current_folder(task)?.ok_or_else(|| Problem::internal(format!("{task} has no folder")))
}

/// Returns the terms on which the task's work may land in the usual way.
pub fn terms(cx: &Context, task: &TaskRow, folder: &FolderRow) -> Result<Box<MergeTerms>> {
    let settings = cx.settings(task)?;
    let check = settings.check_command();
    // They run what an agent wrote, so they carry a run's marker and cannot act as the user.
    let marker = task.last_run.map(|run| cx.db.get::<RunRow>(run)).transpose()?;
    let marker = marker.map_or_else(|| RunId(cx.host.new_id()), |run| run.uuid);
    let shell = |purpose, command: Option<&str>| {
        let describe = |command| {
            shells::describe(cx, task, (purpose, command), folder.path.clone().into(), marker.clone(), None)
        };
        command.map(describe).transpose()
    };
    let mut evidence = cx.db.evidence(task.id)?;
    evidence.retain(|row| row.kind == EvidenceKind::Check && Some(row.source.as_str()) == check);
    let green = task.as_batch().and_then(|batch| batch.green.clone());
    let green = green.filter(|green| Some(green.command.as_str()) == check).map(|green| (green.tree, true));
    // The last word on each tree counts.
    let verdicts = BTreeMap::from_iter(
        green.into_iter().chain(evidence.into_iter().filter_map(|row| Some((row.tree?, row.passed)))),
    );
    Ok(Box::new(MergeTerms {
        check: shell(ShellPurpose::Check, check)?,
        passed: verdicts.into_iter().filter_map(|(tree, passed)| passed.then_some(tree)).collect(),
        set_up: shell(ShellPurpose::SetUp, settings.setup_command())?,
        item: task.is_item().then(|| ItemTerms {
            task: task.id,
            accepted: task.landing.accepted.clone(),
            is_resumed: false,
        }),
        ..MergeTerms::default()
    }))
}

/// Makes the job of a merge. It also holds where the work goes, so that a batch's items land one at a time.
pub fn draft_merge(cx: &Context, task: &TaskRow, folder: &FolderRow, job: Job) -> Result<JobRow> {
    let mut row = jobs::draft(folder, job);
    if let Some(batch) = task.batch_id() {
        row.holds.push(folder_of(cx, batch)?.path.into());
    } else if let Some(project) = task.project {
        row.holds.push(folders::of_project(cx, project)?.0);
    }
    Ok(row)
}

/// Puts the job of a batch, an item or a pull request in line, keeps it up to date while it waits, or calls it off.
pub fn plan_chore(cx: &mut Context, snapshot: &Snapshot) -> Result<()> {
    let task = &snapshot.task;
    if !task.is_batch() && !task.is_item() && task.following.is_none() {
        return Ok(());
    }
    let waiting = cx.db.jobs_of(Some(task.id))?.into_iter().find(JobRow::is_waiting_chore);
    match (landing::chore(snapshot), waiting) {
        (Some(chore), Some(waiting)) => {
            cx.db.save(&JobRow { id: waiting.id, ..draft_chore(cx, task, chore)? })?
        }
        (Some(chore), None) => {
            cx.db.insert(draft_chore(cx, task, chore)?)?;
            cx.rescheduling = true;
        }
        (None, Some(waiting)) => cx.db.remove_job(waiting.id)?,
        (None, None) => {}
    }
    Ok(())
}

fn require_following(task: &TaskRow) -> Result<&Following> {
    task.following.as_deref().ok_or_else(|| Problem::internal(format!("{} has no pull request", task.id)))
}

fn draft_chore(cx: &Context, task: &TaskRow, chore: Chore) -> Result<JobRow> {
    let mut folder = folder_of(cx, task.id)?;
    if folder.state == FolderState::Planned {
        folder.base = folders::base_for(cx, task)?;
    }
    let (work_folder, terms) = (cx.view().work_folder(&folder)?, terms(cx, task, &folder)?);
    match chore {
        Chore::OpenBatch => Ok(jobs::draft(&folder, Job::OpenBatch { work_folder, terms })),
        Chore::Land => {
            let job =
                Job::Merge { work_folder, style: MergeStyle::Squash, message: task.title.clone(), terms };
            draft_merge(cx, task, &folder, job)
        }
        Chore::CatchUp => {
            let following = require_following(task)?;
            let job = Job::CatchUp {
                work_folder,
                repository: following.address.repository.clone(),
                base: following.news.base.clone(),
                known_head: following.head.clone(),
                with_base: following.rounds < ROUNDS_MAX && following.findings.contains(&Finding::Conflict),
            };
            Ok(jobs::draft(&folder, job))
        }
        Chore::Push => {
            let checked =
                cx.db.last_evidence_of_kind(task.id, EvidenceKind::Check)?.filter(|_| terms.check.is_some());
            let terms = PushTerms {
                open: task.pull_request.clone(),
                keep_green: None,
                is_automatic: true,
                checked_tree: checked.and_then(|evidence| evidence.tree),
            };
            let job = Job::Publish {
                work_folder,
                text: PullRequestText { title: task.title.clone(), body: String::new() },
                draft: false,
                skips_hooks: false,
                into: Some(require_following(task)?.news.base.clone()),
                judged_trees: Vec::new(),
                terms: Box::new(terms),
            };
            Ok(jobs::draft(&folder, job))
        }
    }
}
