//! Runs and their transcripts.

use drover_model::{Ending, RunRow, TaskRow, Wait};
use drover_protocol::{Cause, Event, GetTranscript, ModelUsage, Run, Spend, TaskId, Tokens};
use drover_rules::{failure, message, schedule, task::actions};
use drover_store::{AgentRow, RuntimeRow, UsageRow};

use super::View;
use crate::{Result, find};

/// Says whether a pending run is held up by its task, rather than waiting for its turn, its time or its CLI.
pub fn is_paused(run: &RunRow) -> bool {
    run.pending().is_some_and(|pending| pending.blocker.is_some_and(|cause| cause != Cause::RuntimeOffline))
}

const PAGE_EVENTS: u32 = 1000;

fn of_one_model(rows: &[UsageRow]) -> ModelUsage {
    let mut tokens = Tokens::default();
    rows.iter().for_each(|used| tokens += used.tokens());
    ModelUsage { model: rows[0].model.clone(), tokens, cost_usd: Some(usd_of(rows)) }
}

/// Adds up the cost. It folds, as an empty `sum` of floats would be minus zero.
fn usd_of(rows: &[UsageRow]) -> f64 {
    rows.iter().fold(0.0, |usd, used| usd + used.usd())
}

impl View<'_> {
    /// Returns the task that holds the folder which `run` waits for.
    fn holder(&self, run: &RunRow) -> Result<Option<TaskId>> {
        let Some(wanted) = run
            .pending()
            .filter(|pending| pending.wait == Wait::Folder)
            .and_then(|pending| pending.place.as_ref())
        else {
            return Ok(None);
        };
        let started = match self.started.get() {
            Some(started) => started,
            None => self.db.active_runs().map(|started| self.started.get_or_init(|| started))?,
        };
        let in_the_way = |other: &&RunRow| {
            other.held_folder().is_some_and(|held| schedule::folders_conflict(held, &wanted.folder))
        };
        if let Some(other) = started.iter().find(in_the_way) {
            return Ok(Some(other.task));
        }
        let jobs = self.db.jobs_in_hand()?;
        Ok(jobs.iter().find(|row| schedule::clashes(&row.holds, &wanted.folder)).and_then(|row| row.task))
    }

    pub fn holder_for(&self, task: TaskId) -> Result<Option<TaskId>> {
        self.db.unfinished_runs_of(task)?.iter().find_map(|run| self.holder(run).transpose()).transpose()
    }

    /// Returns the run that a message could join.
    pub fn steerable_run(&self, task: &TaskRow) -> Result<Option<RunRow>> {
        let is_working =
            |run: &RunRow| run.active().is_some_and(|active| active.is_up && active.is_working());
        let mut runs = self.db.unfinished_runs_of(task.id)?.into_iter();
        let Some(run) = runs.find(|run| is_working(run) && !run.is_audit() && !task.status().is_closed())
        else {
            return Ok(None);
        };
        Ok(message::can_steer(self.db.get::<RuntimeRow>(run.runtime)?.kind).then_some(run))
    }

    /// Says whether nothing rules out another go at a run that has not completed.
    fn can_run_again(&self, run: &RunRow) -> Result<bool> {
        Ok(run.ending().is_some_and(|ending| *ending != Ending::Completed)
            && !self.db.get::<TaskRow>(run.task)?.archived
            && !self.db.get::<AgentRow>(run.agent)?.archived
            && (!run.is_audit() || self.is_current(run)?)
            && !self
                .db
                .unfinished_runs_of(run.task)?
                .iter()
                .any(|other| actions::keeps_busy(other, run.agent)))
    }

    pub fn runs(&self, task: TaskId) -> Result<Vec<Run>> {
        self.db.runs_of(task)?.into_iter().map(|row| self.run(row)).collect()
    }

    pub fn run(&self, row: RunRow) -> Result<Run> {
        let runtime: RuntimeRow = self.db.get(row.runtime)?;
        let (error, cancelled_by) = match row.ending() {
            Some(Ending::Failed(failure)) => (Some(failure), None),
            Some(Ending::Cancelled(by)) => (None, Some(*by)),
            Some(Ending::Completed) | None => (None, None),
        };
        let in_line_for = row.pending().and_then(|pending| pending.place.as_ref()).map(|place| &place.folder);
        let folder = row.start().map(|start| &start.folder).or(in_line_for);
        let usage = self.db.usage_of(row.id)?;
        let mut tokens = Tokens::default();
        usage.iter().for_each(|used| tokens += used.tokens());
        Ok(Run {
            agent: self.db.get::<AgentRow>(row.agent)?.name,
            stopping: row.stop_requested().is_some(),
            gated: row.active().is_some_and(|active| active.clocks.at_gate.is_some()),
            paused: is_paused(&row),
            actions: actions::of_run(&row, self.can_run_again(&row)?),
            stands_in_for: self.agent_name(row.stands_in_for)?,
            audit: row.is_audit(),
            follows: row.follows.map(|run| self.db.get::<RunRow>(run)).transpose()?.map(|run| run.uuid),
            failure_reason: row.ending().and_then(Ending::reason),
            error: error.map(|failure| failure.words.clone()),
            failure_title: error.map(|failure| failure::title(failure.reason).to_owned()),
            advice: error.map(|failure| failure::advice(failure.reason, runtime.kind)),
            held_by: self.holder(&row)?,
            spend: Spend {
                cost_usd: usd_of(&usage),
                cost_at_least: row.usage_partial,
                cost_guessed: usage.iter().any(|used| used.cost_usd.is_none()),
            },
            models: usage.chunk_by(|a, b| a.model == b.model).map(of_one_model).collect(),
            id: row.uuid.clone(),
            task: row.task,
            runtime: runtime.name,
            trigger: row.trigger,
            state: row.phase.state(),
            attempt: row.attempt,
            cancelled_by,
            workdir: folder.map(|folder| folder.to_string_lossy().into_owned()),
            sandbox: row.start().map(|_| row.sandboxed),
            files_changed: row.files_changed,
            session: row.session.as_ref().map(|session| session.id.clone()),
            tokens,
            events: row.events,
            created_at: row.created_at,
            start_at: row.set_for,
            started_at: row.start().map(|start| start.at),
            finished_at: row.finished().map(|finished| finished.at),
            working_ms: row.working_ms,
        })
    }

    pub fn transcript(
        &self,
        GetTranscript { run, after, before, limit, clip }: GetTranscript,
    ) -> Result<Vec<Event>> {
        let run = find::run(self.db, &run)?;
        let between = (after.unwrap_or(0), before.unwrap_or(u32::MAX));
        let from_end = after.is_none() && before.is_some();
        let limit = limit.unwrap_or(PAGE_EVENTS).min(10 * PAGE_EVENTS);
        Ok(self.db.events(
            run.id,
            between,
            from_end,
            limit,
            clip.map_or(usize::MAX, |bytes| bytes as usize),
        )?)
    }
}
