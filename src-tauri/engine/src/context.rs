//! The state of one step.

use std::collections::BTreeSet;

use drover_protocol::{Change, HistoryKind, Hold, Millis, Reason, RunId, TaskId, Time, wire::Terminal};
use drover_rules::settings::Settings;
use drover_store::{Db, HistoryRow, Json, Owner, Stage, TaskRow};

use crate::{Effect, Result, World, view::View};

/// After this many errors in a row, the engine stops trying to advance a task.
const STEP_ERRORS_MAX: u32 = 5;

pub struct Context<'a> {
    pub db: &'a Db,
    pub world: &'a dyn World,
    pub now: Time,
    /// The clock that stands still while the machine sleeps or Drover is closed.
    pub awake: Millis,
    pub quitting: bool,
    /// Output has moved a deadline nearer, so the scheduling pass is due after all.
    pub rescheduling: bool,
    /// Where this step's command was typed, unless it came from the window.
    pub terminal: Option<Terminal>,
    pub effects: Vec<Effect>,
    pub changes: BTreeSet<Change>,
    /// The tasks whose activity is to be worked out again before the commit.
    pub touched: BTreeSet<TaskId>,
    /// The tasks that could not be advanced in this step.
    pub faulty: BTreeSet<TaskId>,
}

impl<'a> Context<'a> {
    pub fn new(db: &'a Db, world: &'a dyn World, now: Time, awake: Millis, quitting: bool) -> Self {
        let (effects, changes, touched, faulty) = Default::default();
        Self {
            db,
            world,
            now,
            awake,
            quitting,
            rescheduling: false,
            terminal: None,
            effects,
            changes,
            touched,
            faulty,
        }
    }

    pub fn view(&self) -> View<'a> {
        View::new(self.db, self.now, true).at(self.awake)
    }

    pub fn settings(&self, owner: impl Into<Owner>) -> Result<Settings> {
        self.view().settings(owner.into())
    }

    pub fn touch(&mut self, task: TaskId) {
        self.touched.insert(task);
        self.changes.insert(Change::Task { task });
    }

    /// Reads the task afresh, so that no caller overwrites a change with a stale row.
    pub fn update_task(&mut self, id: TaskId, change: impl FnOnce(&mut TaskRow)) -> Result<TaskRow> {
        let mut task: TaskRow = self.db.get(id)?;
        change(&mut task);
        task.updated_at = self.now;
        self.db.save(&task)?;
        self.touch(id);
        Ok(task)
    }

    /// Adds a line to the task's event history.
    pub fn log(
        &mut self,
        task: TaskId,
        kind: HistoryKind,
        run: Option<(&RunId, Option<Reason>)>,
        message: String,
    ) -> Result<()> {
        let (run, reason) = run.map_or((None, None), |(run, reason)| (Some(run.clone()), reason.map(Json)));
        if self.db.task(task)?.is_some() {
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

    /// Undoes `work` if it fails, and lets the step go on. The outer error is one that has ended the transaction.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        let (db, effects) = (self.db, self.effects.len());
        let result = db.attempt(|| work(self));
        if result.is_err() {
            self.effects.truncate(effects);
        }
        if db.in_transaction() { Ok(result) } else { result.map(Ok) }
    }

    /// Advances one task so that an error undoes and is charged to that task alone.
    pub fn isolate(&mut self, task: TaskId, advance: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Err(problem) = self.attempt(advance)? else { return Ok(()) };
        tracing::error!(%task, "could not advance: {problem}");
        if !self.faulty.insert(task) {
            return Ok(());
        }
        if self.update_task(task, |task| task.step_errors += 1)?.step_errors >= STEP_ERRORS_MAX {
            self.update_task(task, |task| task.hold = Some(Hold::StepErrors))?;
            // Its deadlines cannot be kept, so it must not work on. Writing to the run may be what fails.
            let started =
                self.db.unfinished_runs_of(task)?.into_iter().filter(|run| *run.stage == Stage::Working);
            self.effects.extend(started.map(|run| Effect::Stop { run: run.uuid }));
        }
        self.log(task, HistoryKind::StepError, None, problem.message)
    }
}
