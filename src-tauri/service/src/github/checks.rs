//! The checks of one commit. GitHub has two kinds: check runs, and the older statuses.

use std::collections::BTreeSet;

use drover_engine::github_quote;
use drover_protocol::{
    CheckState, RemoteCheck,
    github::{Finding, Repository, Trouble},
};
use serde::Deserialize;

use super::Gh;
use crate::Result;

#[derive(Deserialize)]
struct CheckRun {
    id: u64,
    name: String,
    conclusion: Option<String>,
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
}

pub struct Check {
    pub shown: RemoteCheck,
    key: String,
    /// What it says of itself.
    summary: String,
    /// Set if it is a job of GitHub Actions, which has a log.
    job: Option<u64>,
}

impl From<CheckRun> for Check {
    fn from(CheckRun { id, name, conclusion, html_url, output, app }: CheckRun) -> Self {
        let state = match conclusion.as_deref() {
            // The last two wait for a person, and no fix would help them.
            None | Some("action_required" | "stale") => CheckState::Pending,
            Some("success" | "neutral" | "skipped") => CheckState::Passed,
            Some(_) => CheckState::Failed,
        };
        let is_job = app.and_then(|app| app.slug).is_some_and(|slug| slug == "github-actions");
        let summary = [conclusion, output.title, output.summary, output.text].into_iter().flatten();
        Self {
            shown: RemoteCheck { name, state, url: html_url },
            key: format!("check {id}"),
            summary: Vec::from_iter(summary).join("\n"),
            job: is_job.then_some(id),
        }
    }
}

impl From<Status> for Check {
    fn from(Status { id, context, state, description, target_url }: Status) -> Self {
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
        }
    }
}

pub async fn list(gh: &mut Gh, repository: &Repository, commit: &str) -> Result<Vec<Check>, Trouble> {
    let runs: Vec<CheckRun> =
        gh.list(repository, &format!("commits/{commit}/check-runs"), Some("check_runs")).await?;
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
    if checks.iter().any(|check| check.shown.state == CheckState::Pending) {
        return Ok(found);
    }
    for check in
        checks.iter().filter(|check| check.shown.state == CheckState::Failed && !known.contains(&check.key))
    {
        let log = match check.job {
            Some(job) => gh.job_log(repository, job).await?,
            None => None,
        };
        let log = github_quote::end_of_log(log.as_ref().unwrap_or(&check.summary));
        found.push((check.key.clone(), Some(Finding::FailedCheck { name: check.shown.name.clone(), log })));
    }
    Ok(found)
}
