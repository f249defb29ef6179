//! Answers queries. Nothing here writes, so it works on a read-only connection with no engine alive.

mod automation;
mod batch;
mod catalog;
mod dependents;
mod evidence;
mod gate;
mod inbox;
mod issue;
mod progress;
mod review;
mod roster;
mod run;
mod search;
mod snapshot;
mod task;
mod timeline;
mod usage;

use std::{cell::OnceCell, collections::BTreeMap, path::Path};

use drover_model::RunRow;
use drover_protocol::{
    Call, Cause, EngineStatus, Problem, Query, RunId, SettingKey, TaskId, Time,
    folder::{Inspection, Job, Judged},
};
use drover_rules::settings::Settings;
use drover_store::{Db, Owner};
use serde::Serialize;
use serde_json::Value;

pub use self::{
    automation::calendar,
    catalog::offline_problem,
    roster::{mentioned, provider_of},
};
use crate::{Result, find};

/// The id of the files in each task's folder.
pub type TreesSeen = BTreeMap<TaskId, String>;

pub struct Reader {
    db: Db,
    trees_seen: TreesSeen,
}

impl Reader {
    pub fn open(database: &Path) -> Result<Self> {
        Ok(Self { db: Db::read_only(database)?, trees_seen: TreesSeen::new() })
    }

    /// Answers with what a look has found that no engine was alive to record.
    pub fn having_seen(self, trees_seen: TreesSeen) -> Self {
        Self { trees_seen, ..self }
    }

    /// Lists the folders that `LookAtWork` has to read.
    pub fn to_look_at(&self, task: Option<TaskId>, now: Time) -> Result<Vec<Judged>> {
        self.db.snapshot(|| View::new(&self.db, now, true).to_look_at(task))
    }

    pub fn answer(&self, query: Query, now: Time, engine: EngineStatus) -> Result<Value> {
        let view = View { trees_seen: Some(&self.trees_seen), ..View::new(&self.db, now, engine.alive) };
        self.db.snapshot(|| view.answer(query, engine))
    }

    /// Returns what the host needs to answer a query about files from the disk.
    pub fn inspection(&self, query: &Query, now: Time) -> Result<Option<Inspection>> {
        self.db.snapshot(|| View::new(&self.db, now, true).inspection(query))
    }

    /// Lists the runs that are recorded as having processes, a shell command's among them.
    pub fn started_runs(&self) -> Result<Vec<RunId>> {
        let shell = |job| match job {
            Job::Shell(shell) => Some(shell.run),
            job => job
                .terms()
                .and_then(|terms| terms.check.as_ref().or(terms.set_up.as_ref()))
                .map(|it| it.run.clone()),
        };
        let shells = self.db.jobs_in_hand()?.into_iter().filter_map(|row| shell(row.job.0));
        Ok(self.db.active_runs()?.into_iter().map(|run| run.uuid).chain(shells).collect())
    }

    /// Says whether some job on a folder is recorded as under way.
    pub fn has_started_jobs(&self) -> Result<bool> {
        Ok(self.db.jobs_in_hand()?.iter().any(|row| row.started))
    }

    pub fn has_run(&self, run: &RunId) -> Result<bool> {
        Ok(self.db.run(run)?.is_some())
    }

    /// Says whether some task or automation would go on by itself if an engine were alive.
    pub fn has_active_work(&self) -> Result<bool> {
        // Not by activity, as a gate or a question hides the runs behind it.
        for blocker in [None, Some(Cause::RuntimeOffline), Some(Cause::DailySpendCap), Some(Cause::LowDisk)] {
            if self.db.has_pending_run_with(blocker)? {
                return Ok(true);
            }
        }
        let listens = |row: &drover_store::AutomationRow| {
            row.cron.is_some() || row.hook.is_some() || row.watch.is_some() || row.label.is_some()
        };
        Ok(!self.db.active_runs()?.is_empty()
            || self
                .db
                .jobs_due(Time(0))?
                .iter()
                .any(|row| row.job.terms().is_some() || matches!(*row.job, Job::HandOver { .. }))
            || self.db.next_look_at_pull_request()?.is_some()
            || !self.db.live_wakeups()?.is_empty()
            || self.db.automations()?.iter().any(|row| row.paused.is_none() && listens(row)))
    }
}

pub struct View<'a> {
    pub db: &'a Db,
    now: Time,
    engine_alive: bool,
    /// The awake clock's reading, which only a step knows.
    awake: Option<drover_protocol::Millis>,
    /// Read once, however many waiting tasks ask who holds their folder.
    started: OnceCell<Vec<RunRow>>,
    trees_seen: Option<&'a TreesSeen>,
}

/// Ties each query to the type of reply that the API gives it.
fn reply<Q: Call<Reply: Serialize>>(query: Q, answer: impl FnOnce(Q) -> Result<Q::Reply>) -> Result<Value> {
    serde_json::to_value(answer(query)?).map_err(Problem::internal)
}

impl<'a> View<'a> {
    pub fn new(db: &'a Db, now: Time, engine_alive: bool) -> Self {
        Self { db, now, engine_alive, awake: None, started: OnceCell::new(), trees_seen: None }
    }

    pub fn at(self, awake: drover_protocol::Millis) -> Self {
        Self { awake: Some(awake), ..self }
    }

    pub fn settings(&self, owner: Owner) -> Result<Settings> {
        let settings =
            Settings::resolve(self.db.settings(owner)?).of_task(owner.kind, owner.team, owner.automated);
        Ok(if owner.is_batch {
            settings.of_batch()
        } else if owner.batch.is_some() {
            settings.of_item()
        } else if owner.planning {
            settings.while_planning()
        } else {
            settings
        })
    }

    /// Returns the settings that `owner` has where it sets none of its own.
    pub fn wider_settings(&self, owner: Owner) -> Result<Settings> {
        Ok(Settings::resolve(
            owner.wider().map(|wider| self.db.settings(wider)).transpose()?.unwrap_or_default(),
        ))
    }

    fn answer(&self, query: Query, engine: EngineStatus) -> Result<Value> {
        let task = |id| find::task(self.db, id);
        match query {
            Query::GetStatus(q) => reply(q, |_| self.status(engine)),
            Query::ListProjects(q) => {
                reply(q, |_| self.db.projects()?.into_iter().map(|row| self.project(row)).collect())
            }
            Query::ListRuntimes(q) => reply(q, |_| self.runtimes()),
            Query::ListTrials(q) => {
                reply(q, |_| Ok(self.db.trials()?.into_iter().map(|row| row.trial.0).collect()))
            }
            Query::GetSandbox(q) => reply(q, |_| self.sandbox()),
            Query::ListAgents(q) => reply(q, |_| self.agents()),
            Query::ListTeams(q) => {
                reply(q, |_| self.db.teams()?.into_iter().map(|row| self.team(row)).collect())
            }
            Query::GetDependents(q) => reply(q, |q| self.dependents(q.of)),
            Query::ListSkills(q) => {
                reply(q, |_| self.db.skills()?.into_iter().map(|row| self.skill(row)).collect())
            }
            Query::GetRecipients(q) => reply(q, |q| {
                Ok(self.recipients(&task(q.task)?, &q.text)?.into_iter().map(|agent| agent.name).collect())
            }),
            Query::ListTasks(q) => reply(q, |q| self.tasks(q)),
            Query::CountTasks(q) => {
                reply(q, |q| Ok(self.db.task_counts(&self.filter(q.query)?)?.into_iter().collect()))
            }
            Query::FindTask(q) => reply(q, |q| self.task(task(q.task)?)),
            Query::GetTask(q) => reply(q, |q| self.task_detail(task(q.task)?)),
            Query::GetThread(q) => {
                reply(q, |q| self.db.posts(task(q.task)?.id)?.into_iter().map(|row| self.post(row)).collect())
            }
            Query::GetHistory(q) => reply(q, |q| self.history(task(q.task)?.id, q.after.unwrap_or(0))),
            Query::GetReport(q) => reply(q, |q| self.report(task(q.task)?)),
            Query::DraftPullRequest(q) => reply(q, |q| self.pull_request_text(&task(q.task)?)),
            Query::ListRuns(q) => reply(q, |q| self.runs(task(q.task)?.id)),
            Query::GetRun(q) => reply(q, |q| self.run(find::run(self.db, &q.run)?)),
            Query::GetTranscript(q) => reply(q, |q| self.transcript(q)),
            Query::SearchTranscript(q) => reply(q, |q| self.search_transcript(q)),
            Query::Search(q) => reply(q, |q| self.search(q)),
            Query::GetTimeline(q) => reply(q, |q| self.timeline(&task(q.task)?)),
            Query::ListWakeups(q) => reply(q, |q| self.wakeups(q.task)),
            Query::ListAutomations(q) => {
                reply(q, |_| self.db.automations()?.into_iter().map(|row| self.automation(row)).collect())
            }
            Query::GetAutomation(q) => {
                reply(q, |q| self.automation(find::automation(self.db, &q.automation)?))
            }
            Query::ListFirings(q) => reply(q, |q| self.firings(q)),
            Query::PreviewSchedule(q) => reply(q, |q| self.preview(q)),
            Query::GetInbox(q) => reply(q, |_| self.inbox()),
            Query::GetNews(q) => reply(q, |_| self.news()),
            Query::ReadBacklog(q) => reply(q, |q| drover_rules::backlog::read(&q.text)),
            Query::ListGates(q) => reply(q, |q| self.gates(q.task)),
            Query::GetGate(q) => reply(q, |q| self.gate(find::gate(self.db, &q.gate)?)),
            Query::ListGateRules(q) => {
                reply(q, |_| self.db.gate_rules()?.into_iter().map(|row| self.gate_rule(row)).collect())
            }
            Query::ListCheckpoints(q) => reply(q, |q| self.checkpoints(task(q.task)?.id)),
            Query::GetChanges(_)
            | Query::LookAtWork(_)
            | Query::GetDiffs(_)
            | Query::GetFile(_)
            | Query::ReadIssue(_)
            | Query::ListIssues(_)
            | Query::ListModels(_)
            | Query::PreviewRestore(_)
            | Query::GetDiskUse(_)
            | Query::PreviewBatch(_)
            | Query::SuggestCheck(_) => Err(Problem::internal("this query needs an inspection")),
            Query::ListSettings(q) => reply(q, |q| {
                let owner = find::owner(self.db, &q.scope)?;
                let (settings, wider) = (self.settings(owner)?, self.wider_settings(owner)?);
                Ok(SettingKey::ALL.iter().map(|key| settings.describe(*key, &wider)).collect())
            }),
            Query::GetUsage(q) => reply(q, |q| self.usage(q)),
            Query::GetUsageOverTime(q) => reply(q, |q| self.usage_over_time(q.of)),
            Query::ListPrices(q) => reply(q, |_| self.prices()),
        }
    }
}
