use std::path::Path;

use drover_protocol::{
    Event, GetTranscript, Matches, ModelUsage, Run, RunState, SearchTranscript, Spend, TaskId, Tokens,
};
use drover_rules::{beside, failure, schedule, search::Finder};
use drover_store::{AgentRow, Ending, RunRow, RuntimeRow, Stage, TaskRow, UsageRow};

use super::View;
use crate::{Result, find, folder::job};

const PAGE_EVENTS: u32 = 1000;
const MATCHES_MAX: usize = 10_000;

fn of_one_model(rows: &[UsageRow]) -> ModelUsage {
    let mut tokens = Tokens::default();
    rows.iter().for_each(|used| tokens += used.tokens());
    ModelUsage { model: rows[0].model.clone(), tokens, cost_usd: Some(usd_of(rows)) }
}

/// An empty `sum` of floats would be minus zero.
fn usd_of(rows: &[UsageRow]) -> f64 {
    rows.iter().fold(0.0, |usd, used| usd + used.usd())
}

impl View<'_> {
    /// The task that holds the folder which `run` waits for.
    fn holder(&self, run: &RunRow) -> Result<Option<TaskId>> {
        let Some(wanted) = run.folder.as_ref().filter(|_| run.state == RunState::WaitingLocalDirectory)
        else {
            return Ok(None);
        };
        let started = match self.started.get() {
            Some(started) => started,
            None => self.db.started_runs().map(|started| self.started.get_or_init(|| started))?,
        };
        let in_the_way = |other: &&RunRow| {
            other.held_folder().is_some_and(|held| schedule::folders_conflict(held, Path::new(wanted)))
        };
        if let Some(other) = started.iter().find(in_the_way) {
            return Ok(Some(other.task));
        }
        let jobs = self.db.jobs_in_hand()?;
        Ok(jobs.iter().find(|row| job::clashes(&row.holds, Path::new(wanted))).and_then(|row| row.task))
    }

    pub fn holder_for(&self, task: TaskId) -> Result<Option<TaskId>> {
        self.db.unfinished_runs_of(task)?.iter().find_map(|run| self.holder(run).transpose()).transpose()
    }

    /// The run that a message could join.
    pub fn steerable_run(&self, task: &TaskRow) -> Result<Option<RunRow>> {
        let is_working = |run: &RunRow| {
            run.state == RunState::Running && *run.stage == Stage::Working && run.ending.is_none()
        };
        let mut runs = self.db.unfinished_runs_of(task.id)?.into_iter();
        let Some(run) = runs.find(|run| is_working(run) && !run.audit && !task.status.is_closed()) else {
            return Ok(None);
        };
        Ok(beside::can_steer(self.db.get::<RuntimeRow>(run.runtime)?.kind).then_some(run))
    }

    /// The task's model is a name that only its own agent's CLI need know.
    pub fn model_for(&self, task: &TaskRow, agent: &AgentRow) -> Result<Option<String>> {
        let as_assigned = self.lead(task)?.is_none_or(|lead| lead.runtime == agent.runtime);
        Ok(task.model.clone().filter(|_| as_assigned).or(agent.model.clone()))
    }

    pub fn runs(&self, task: TaskId) -> Result<Vec<Run>> {
        self.db.runs_of(task)?.into_iter().map(|row| self.run(row)).collect()
    }

    pub fn run(&self, row: RunRow) -> Result<Run> {
        let runtime: RuntimeRow = self.db.get(row.runtime)?;
        let (error, cancelled_by) = match row.ending.as_deref().filter(|_| row.state.is_final()) {
            Some(Ending::Failed(failure)) => (Some(failure), None),
            Some(Ending::Cancelled(by)) => (None, Some(*by)),
            None => (None, None),
        };
        let usage = self.db.usage_of(row.id)?;
        let mut tokens = Tokens::default();
        usage.iter().for_each(|used| tokens += used.tokens());
        Ok(Run {
            agent: self.db.get::<AgentRow>(row.agent)?.name,
            stopping: row.ending.is_some() && !row.state.is_final(),
            gated: row.gated_awake.is_some(),
            stands_in_for: self.agent_name(row.stands_in_for)?,
            audit: row.audit,
            follows: row.follows.map(|run| self.db.get::<RunRow>(run)).transpose()?.map(|run| run.uuid),
            failure_reason: row
                .ending
                .as_ref()
                .filter(|_| row.state.is_final())
                .map(|ending| ending.reason()),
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
            id: row.uuid,
            task: row.task,
            runtime: runtime.name,
            trigger: row.trigger,
            state: row.state,
            attempt: row.attempt,
            cancelled_by,
            workdir: row.folder,
            files_changed: row.files_changed,
            session: row.session.map(|session| session.0.id),
            tokens,
            events: row.events,
            created_at: row.created_at,
            start_at: row.start_at,
            started_at: row.started_at,
            finished_at: row.finished_at,
            working_ms: row.working_ms,
        })
    }

    pub fn search(&self, SearchTranscript { run, text }: SearchTranscript) -> Result<Matches> {
        let (run, mut events, mut after) = (find::run(self.db, &run)?, Vec::new(), 0);
        let mut finder = Finder::new(&text);
        while let Some(finder) = finder.as_mut().filter(|_| after < run.events && events.len() <= MATCHES_MAX)
        {
            let page = self.db.events(run.id, (after, u32::MAX), false, PAGE_EVENTS, usize::MAX)?;
            after = page.last().map_or(run.events, |event| event.seq);
            events
                .extend(page.into_iter().filter_map(|event| finder.finds(event.entry).then_some(event.seq)));
        }
        let more = events.len() > MATCHES_MAX;
        events.truncate(MATCHES_MAX);
        Ok(Matches { events, more })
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
