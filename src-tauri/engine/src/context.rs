//! The state of one step.

use std::collections::{BTreeMap, BTreeSet};

use drover_model::{Alert, RunRow, Stage, TaskRow};
use drover_protocol::{Activity, Change, HistoryKind, Millis, Reason, RunId, TaskId, Time, wire::Terminal};
use drover_rules::settings::Settings;
use drover_store::{Db, HistoryRow, Json, Owner};

use crate::{
    Result,
    disk::{Disk, Roots},
    io::{Effect, Host},
    view::View,
};

/// After this many errors in a row, the engine stops trying to advance a task.
const STEP_ERRORS_MAX: u32 = 5;

pub struct Context<'a> {
    pub db: &'a Db,
    pub host: &'a dyn Host,
    pub disk: &'a Disk,
    pub roots: &'a Roots,
    pub now: Time,
    /// The clock that stands still while the machine sleeps or Drover is closed.
    pub awake: Millis,
    pub quitting: bool,
    /// Output has moved a deadline nearer or changed the queue, so the scheduler must run after all.
    pub rescheduling: bool,
    /// Where this step's command was typed, unless it came from the window.
    pub terminal: Option<Terminal>,
    pub effects: Vec<Effect>,
    pub changes: BTreeSet<Change>,
    /// The runs that have ended. They are logged after the commit, as a step may be undone and tried again.
    pub ended: Vec<RunRow>,
    /// The tasks that must be reconciled.
    pub touched: BTreeSet<TaskId>,
    /// The newest activity of each task that has been reconciled. It is stored at the end of the step, so that the
    /// history has none that lasted for only a part of it.
    pub activities: BTreeMap<TaskId, Activity>,
    /// The tasks that could not be advanced in this step.
    pub faulty: BTreeSet<TaskId>,
}

impl<'a> Context<'a> {
    pub fn view(&self) -> View<'a> {
        View::new(self.db, self.now, true).at(self.awake)
    }

    pub fn settings(&self, owner: impl Into<Owner>) -> Result<Settings> {
        self.view().settings(owner.into())
    }

    pub fn settings_of(&self, task: TaskId) -> Result<Settings> {
        self.settings(&self.db.get::<TaskRow>(task)?)
    }

    /// Notes that something about the task has changed, so that it is reconciled and announced.
    pub fn touch(&mut self, task: TaskId) {
        self.touched.insert(task);
        self.changes.insert(Change::Task { task });
    }

    pub fn touch_all(&mut self, tasks: impl IntoIterator<Item = TaskId>) {
        for task in tasks {
            self.touch(task);
        }
    }

    /// Changes a task's facts. It reads the task afresh, so that no caller overwrites a change with a stale row.
    pub fn update_task(&mut self, id: TaskId, change: impl FnOnce(&mut TaskRow)) -> Result<TaskRow> {
        let mut task: TaskRow = self.db.get(id)?;
        change(&mut task);
        task.updated_at = self.now;
        self.db.save(&task)?;
        self.touch(id);
        Ok(task)
    }

    /// Marks the task as just changed, which moves it up in lists.
    pub fn mark_updated(&mut self, id: TaskId) -> Result<()> {
        self.update_task(id, |_| {}).map(drop)
    }

    /// Adds a line to the task's event history.
    pub fn log(
        &mut self,
        task: TaskId,
        kind: HistoryKind,
        run: Option<(&RunId, Option<Reason>)>,
        message: String,
    ) -> Result<()> {
        if self.db.task(task)?.is_some() {
            let reason = run.and_then(|(_, reason)| reason).map(Json);
            let run = run.map(|(run, _)| run.clone());
            self.db.insert(HistoryRow {
                id: 0,
                task,
                at: self.now,
                kind,
                state: None,
                reason,
                run,
                message,
            })?;
        }
        self.touch(task);
        Ok(())
    }

    /// Undoes `work` if it fails, and lets the step go on. The outer error is one that ends the step.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        let db = self.db;
        let effects = self.effects.len();
        let ended = self.ended.len();
        let result = db.attempt(|| work(self));
        if result.is_err() {
            self.effects.truncate(effects);
            self.ended.truncate(ended);
        }
        if db.in_transaction() && !self.disk.lacks_answers() { Ok(result) } else { result.map(Ok) }
    }

    /// Advances one task so that an error undoes and is charged to that task alone.
    pub fn isolate(&mut self, task: TaskId, advance: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Err(problem) = self.attempt(advance)? else { return Ok(()) };
        tracing::error!(%task, "could not advance: {problem}");
        if !self.faulty.insert(task) {
            return Ok(());
        }
        if self.update_task(task, |task| task.step_errors += 1)?.step_errors >= STEP_ERRORS_MAX {
            self.raise_alert(task, Alert::StepErrors)?;
            // Its deadlines cannot be kept, so it must not work on. Writing to the run may be what fails.
            for run in self.db.unfinished_runs_of(task)? {
                if run.active().is_some_and(|active| active.stage == Stage::Working) {
                    self.effects.push(Effect::Stop { run: run.uuid });
                }
            }
        }
        self.log(task, HistoryKind::StepError, None, problem.message)
    }

    /// Holds a task until the user has acknowledged what went wrong.
    pub fn raise_alert(&mut self, task: TaskId, alert: Alert) -> Result<()> {
        self.update_task(task, |task| {
            task.alerts.insert(alert);
        })?;
        Ok(())
    }
}
