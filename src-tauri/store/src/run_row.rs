//! How a run and its phase are laid out in columns. The schema's CHECK constraints rule out any other combination.

use std::path::PathBuf;

use drover_model::{
    Active, Clocks, Delay, DelayCause, Ending, Finished, FolderId, HumanEditCheck, Pending, Phase,
    PlaceInLine, RunKind, RunRow, Stage, Start, Wait,
};
use drover_protocol::{Cause, Millis, Priority, RunState, Time};
use rusqlite::{Row, ToSql, params, types::FromSqlError};

use crate::{
    Db, Json, Record, Result,
    record::{Columns, Name, placeholders},
};

macro_rules! facts {
    () => {
        "agent, runtime, audit, read_only, stands_in_for, signals, files_changed, session, resumed, answered,
         told_revision, told_post, told_brief, events, event_bytes, usage_partial, heartbeat_at, working_ms, sandboxed,
         owes_check"
    };
}

/// The columns that never change.
macro_rules! origin {
    () => {
        "uuid, task, trigger, attempt, follows, fresh, repeats_request, created_at"
    };
}

macro_rules! phase {
    () => {
        "state, start_at, start_cause, ticket, folder, folder_id, edit_check, blocker, priority, queued_awake, stage,
         ending, started_at, finished_at, started_awake, heartbeat_awake, useful_awake, gated_awake, tool_in_flight,
         judging"
    };
}

/// A phase as its columns. Those that the phase does not use are empty.
struct PhaseColumns {
    state: RunState,
    start_at: Option<Time>,
    start_cause: Option<Name<DelayCause>>,
    ticket: Option<i64>,
    folder: Option<String>,
    folder_id: Option<FolderId>,
    edit_check: Json<HumanEditCheck>,
    blocker: Option<Cause>,
    /// The place of its priority in `Priority::ALL`, so that an index can sort by it.
    priority: u8,
    queued_awake: Millis,
    /// Of a finished run, it only tells whether the CLI was launched.
    stage: Json<Stage>,
    /// Why it was told to stop, or why it did not complete.
    ending: Option<Json<Ending>>,
    started_at: Option<Time>,
    finished_at: Option<Time>,
    clocks: Clocks,
    tool_in_flight: bool,
    judging: Json<Vec<String>>,
}

impl PhaseColumns {
    fn of(run: &RunRow) -> Self {
        let mut columns = Self {
            state: run.phase.state(),
            start_at: run.set_for,
            start_cause: None,
            ticket: None,
            folder: run.start().map(|start| start.folder.to_string_lossy().into_owned()),
            folder_id: run.start().map(|start| start.folder_id),
            edit_check: Json::default(),
            blocker: None,
            priority: 0,
            queued_awake: 0,
            stage: Json(if run.is_launched() { Stage::Working } else { Stage::Preparing }),
            ending: None,
            started_at: run.start().map(|start| start.at),
            finished_at: None,
            clocks: Clocks::starting_at(0),
            tool_in_flight: false,
            judging: Json::default(),
        };
        match &run.phase {
            Phase::Pending(pending) => {
                if let Some(delay) = pending.delay() {
                    columns.start_at = Some(delay.until);
                    columns.start_cause = Some(Name(delay.cause));
                }
                if let Some(place) = &pending.place {
                    columns.ticket = Some(place.ticket);
                    columns.folder = Some(place.folder.to_string_lossy().into_owned());
                }
                columns.edit_check = Json(pending.edit_check);
                columns.blocker = pending.blocker;
                columns.priority = pending.priority as u8;
                columns.queued_awake = pending.queued_awake;
            }
            Phase::Active(active) => {
                columns.stage = Json(active.stage.clone());
                columns.ending = active.stop_requested.clone().map(|reason| Json(reason.into()));
                columns.clocks = active.clocks;
                columns.tool_in_flight = active.tool_in_flight;
                columns.judging = Json(active.judging.clone());
            }
            Phase::Finished(finished) => {
                columns.finished_at = Some(finished.at);
                if finished.ending != Ending::Completed {
                    columns.ending = Some(Json(finished.ending.clone()));
                }
            }
        }
        columns
    }

    fn values(&self) -> Vec<&dyn ToSql> {
        vec![
            &self.state,
            &self.start_at,
            &self.start_cause,
            &self.ticket,
            &self.folder,
            &self.folder_id,
            &self.edit_check,
            &self.blocker,
            &self.priority,
            &self.queued_awake,
            &self.stage,
            &self.ending,
            &self.started_at,
            &self.finished_at,
            &self.clocks.started,
            &self.clocks.heartbeat,
            &self.clocks.useful_output,
            &self.clocks.at_gate,
            &self.tool_in_flight,
            &self.judging,
        ]
    }

    fn read(columns: &mut Columns) -> rusqlite::Result<Self> {
        Ok(Self {
            state: columns.read()?,
            start_at: columns.read()?,
            start_cause: columns.read()?,
            ticket: columns.read()?,
            folder: columns.read()?,
            folder_id: columns.read()?,
            edit_check: columns.read()?,
            blocker: columns.read()?,
            priority: columns.read()?,
            queued_awake: columns.read()?,
            stage: columns.read()?,
            ending: columns.read()?,
            started_at: columns.read()?,
            finished_at: columns.read()?,
            clocks: Clocks {
                started: columns.read()?,
                heartbeat: columns.read()?,
                useful_output: columns.read()?,
                at_gate: columns.read()?,
            },
            tool_in_flight: columns.read()?,
            judging: columns.read()?,
        })
    }

    /// Returns `None` if the columns contradict each other.
    fn into_phase(self) -> Option<Phase> {
        let folder = self.folder.map(PathBuf::from);
        let start = match self.started_at {
            Some(at) => Some(Start { at, folder: folder.clone()?, folder_id: self.folder_id? }),
            None => None,
        };
        let ending = self.ending.map(|ending| ending.0);
        let wait = match self.state {
            RunState::Deferred => Wait::Time(Delay { until: self.start_at?, cause: self.start_cause?.0 }),
            RunState::Queued => Wait::Slot,
            RunState::WaitingLocalDirectory => Wait::Folder,
            RunState::Dispatched | RunState::Running => {
                return Some(Phase::Active(Active {
                    start: start?,
                    stage: self.stage.0,
                    is_up: self.state == RunState::Running,
                    clocks: self.clocks,
                    stop_requested: ending.and_then(Ending::into_stop_reason),
                    tool_in_flight: self.tool_in_flight,
                    judging: self.judging.0,
                }));
            }
            RunState::Completed | RunState::Failed | RunState::Cancelled => {
                return Some(Phase::Finished(Finished {
                    at: self.finished_at?,
                    ending: ending.unwrap_or(Ending::Completed),
                    start,
                    launched: self.stage.is_launched(),
                }));
            }
        };
        Some(Phase::Pending(Pending {
            wait,
            place: self.ticket.zip(folder).map(|(ticket, folder)| PlaceInLine { ticket, folder }),
            edit_check: self.edit_check.0,
            queued_awake: self.queued_awake,
            blocker: self.blocker,
            priority: *Priority::ALL.get(usize::from(self.priority))?,
        }))
    }
}

/// Calls `write` with the values of the `facts!` columns.
fn with_facts<T>(run: &RunRow, write: impl FnOnce(&[&dyn ToSql]) -> T) -> T {
    write(params![
        run.agent,
        run.runtime,
        run.kind == RunKind::Audit,
        run.kind == RunKind::Ask,
        run.stands_in_for,
        Json(&run.signals),
        run.files_changed,
        run.session.as_ref().map(Json),
        run.resumed,
        run.answered,
        run.told_revision,
        run.told_post,
        run.told_brief,
        run.events,
        run.event_bytes,
        run.usage_partial,
        run.heartbeat_at,
        run.working_ms,
        run.sandboxed,
        run.owes_check,
    ])
}

fn read_kind(columns: &mut Columns) -> rusqlite::Result<RunKind> {
    let audit: bool = columns.read()?;
    let read_only: bool = columns.read()?;
    Ok(match (audit, read_only) {
        (true, _) => RunKind::Audit,
        (false, true) => RunKind::Ask,
        (false, false) => RunKind::Work,
    })
}

impl Record for RunRow {
    type Id = drover_model::RunKey;
    const SELECT: &str = concat!("SELECT ", phase!(), ", id, ", origin!(), ", ", facts!(), " FROM runs");

    fn read(row: &Row) -> rusqlite::Result<Self> {
        let mut columns = Columns::of(row);
        let phase = PhaseColumns::read(&mut columns)?;
        Ok(Self {
            set_for: phase.start_at,
            phase: phase.into_phase().ok_or(FromSqlError::InvalidType)?,
            id: columns.read()?,
            uuid: columns.read()?,
            task: columns.read()?,
            trigger: columns.read()?,
            attempt: columns.read()?,
            follows: columns.read()?,
            fresh: columns.read()?,
            repeats_request: columns.read()?,
            created_at: columns.read()?,
            agent: columns.read()?,
            runtime: columns.read()?,
            kind: read_kind(&mut columns)?,
            stands_in_for: columns.read()?,
            signals: columns.json()?,
            files_changed: columns.read()?,
            session: columns.optional_json()?,
            resumed: columns.read()?,
            answered: columns.read()?,
            told_revision: columns.read()?,
            told_post: columns.read()?,
            told_brief: columns.read()?,
            events: columns.read()?,
            event_bytes: columns.read()?,
            usage_partial: columns.read()?,
            heartbeat_at: columns.read()?,
            working_ms: columns.read()?,
            sandboxed: columns.read()?,
            owes_check: columns.read()?,
        })
    }

    fn insert(&mut self, db: &Db) -> Result<()> {
        const COLUMNS: &str = concat!(phase!(), ", ", origin!(), ", ", facts!());
        let phase = PhaseColumns::of(self);
        let origin = params![
            self.uuid,
            self.task,
            self.trigger,
            self.attempt,
            self.follows,
            self.fresh,
            self.repeats_request,
            self.created_at
        ];
        self.id = with_facts(self, |facts| {
            let values = [&phase.values(), origin, facts].concat();
            let sql =
                format!("INSERT INTO runs ({COLUMNS}) VALUES ({}) RETURNING id", placeholders(values.len()));
            db.value(&sql, values.as_slice())
        })?;
        Ok(())
    }

    fn update(&self, db: &Db) -> Result<()> {
        with_facts(self, |facts| db.set_columns("runs", facts!(), facts, &self.id))
    }
}

impl Db {
    /// Stores a run's phase, which `save` leaves out.
    pub fn set_phase(&self, run: &RunRow) -> Result<()> {
        self.set_columns("runs", phase!(), &PhaseColumns::of(run).values(), &run.id)
    }
}
