//! The checks of one commit. GitHub has two kinds: check runs, and the older statuses.

use std::collections::BTreeSet;

use drover_engine::github_quote;
use drover_protocol::{
    CheckState, HOUR, Millis, RemoteCheck, Time,
    github::{Finding, Repository, Trouble},
};
use serde::Deserialize;

use super::Gh;
use crate::{Result, clock};

/// A failure waits this long for the other checks. Some stay pending until a person acts.
const WAIT_MAX: Millis = HOUR;

#[derive(Deserialize)]
struct CheckRun {
    id: u64,
    name: String,
    conclusion: Option<String>,
    started_at: Option<Time>,
    completed_at: Option<Time>,
    html_url: Option<String>,
    output: Output,
    app: Option<App>,
}

#[derive(Deserialize)]
struct Output {
    title: Option<String>,
    summary: Option<String>,
    text: Option<String>,
}

#[derive(Deserialize)]
struct App {
    slug: Option<String>,
}

#[derive(Deserialize)]
struct Status {
    id: u64,
    context: String,
    state: String,
    description: Option<String>,
    target_url: Option<String>,
    updated_at: Time,
}

pub struct Check {
    pub shown: RemoteCheck,
    key: String,
    /// What it says of itself.
    summary: String,
    /// Set if it is a job of GitHub Actions, which has a log.
    job: Option<u64>,
    /// When it failed, unless it did not or no fix would help it.
    failed_at: Option<Time>,
}

impl CheckRun {
    /// GitHub keeps a run when another event starts the same check again on that commit. Runs of one name that
    /// overlap are those of two workflows, unless the older was cancelled.
    fn is_replaced_by(&self, other: &Self) -> bool {
        let is_cancelled = self.conclusion.as_deref() == Some("cancelled");
        let is_later = self.completed_at.zip(other.started_at).is_some_and(|(end, start)| start >= end);
        other.name == self.name && other.id > self.id && (is_cancelled || is_later)
    }
}

impl From<CheckRun> for Check {
    fn from(CheckRun { id, name, conclusion, completed_at, html_url, output, app, .. }: CheckRun) -> Self {
        let state = match conclusion.as_deref() {
            None => CheckState::Pending,
            Some("success" | "neutral" | "skipped") => CheckState::Passed,
            Some(_) => CheckState::Failed,
        };
        let needs_person = matches!(conclusion.as_deref(), Some("action_required" | "stale" | "cancelled"));
        let failed_at =
            (state == CheckState::Failed && !needs_person).then(|| completed_at.unwrap_or_default());
        let is_job = app.and_then(|app| app.slug).is_some_and(|slug| slug == "github-actions");
        let summary = [conclusion, output.title, output.summary, output.text].into_iter().flatten();
        Self {
            shown: RemoteCheck { name, state, url: html_url },
            key: format!("check {id}"),
            summary: Vec::from_iter(summary).join("\n"),
            job: is_job.then_some(id),
            failed_at,
        }
    }
}

impl From<Status> for Check {
    fn from(Status { id, context, state, description, target_url, updated_at }: Status) -> Self {
        let state = match state.as_str() {
            "pending" => CheckState::Pending,
            "success" => CheckState::Passed,
            _ => CheckState::Failed,
        };
        let summary = Vec::from_iter(description.into_iter().chain(target_url.clone())).join("\n");
        Self {
            shown: RemoteCheck { name: context, state, url: target_url },
            key: format!("status {id}"),
            summary,
            job: None,
            failed_at: (state == CheckState::Failed).then_some(updated_at),
        }
    }
}

pub async fn list(gh: &mut Gh, repository: &Repository, commit: &str) -> Result<Vec<Check>, Trouble> {
    let mut runs: Vec<CheckRun> =
        gh.list(repository, &format!("commits/{commit}/check-runs"), Some("check_runs")).await?;
    let replaced = runs.iter().filter(|run| runs.iter().any(|other| run.is_replaced_by(other)));
    let replaced = BTreeSet::from_iter(replaced.map(|run| run.id));
    runs.retain(|run| !replaced.contains(&run.id));
    let statuses: Vec<Status> =
        gh.list(repository, &format!("commits/{commit}/status"), Some("statuses")).await?;
    let mut checks =
        Vec::from_iter(runs.into_iter().map(Check::from).chain(statuses.into_iter().map(Check::from)));
    for check in &mut checks {
        // Whoever made the check has chosen it, and the window opens it.
        check.shown.url.take_if(|url| !url.starts_with("https://"));
    }
    checks.sort_by(|a, b| a.shown.name.cmp(&b.shown.name));
    Ok(checks)
}

/// Reads the logs of the failed checks that are not `known`. It waits until all have finished, so that they are fixed together.
pub async fn failures(
    gh: &mut Gh,
    repository: &Repository,
    checks: &[Check],
    known: &BTreeSet<String>,
) -> Result<Vec<(String, Option<Finding>)>> {
    let mut found = Vec::new();
    let is_overdue = |check: &Check| check.failed_at.is_some_and(|at| clock::wall() - at > WAIT_MAX);
    if checks.iter().any(|check| check.shown.state == CheckState::Pending) && !checks.iter().any(is_overdue) {
        return Ok(found);
    }
    for check in checks.iter().filter(|check| check.failed_at.is_some() && !known.contains(&check.key)) {
        let log = match check.job {
            Some(job) => gh.job_log(repository, job).await?,
            None => None,
        };
        let log = match log {
            Some(log) => github_quote::end_of_log(&log),
            None => format!("There is no log. The check says:\n{}", github_quote::end_of_log(&check.summary)),
        };
        found.push((check.key.clone(), Some(Finding::FailedCheck { name: check.shown.name.clone(), log })));
    }
    Ok(found)
}
