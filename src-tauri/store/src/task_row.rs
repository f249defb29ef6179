//! How a task is laid out in columns.

use drover_model::{AssignedTo, Standing, TaskRow};
use drover_protocol::TaskId;
use rusqlite::{Row, ToSql, params};

use crate::{
    Db, Json, Record, Result,
    record::{Columns, Name, placeholders},
};

macro_rules! facts {
    () => {
        "kind, automation, title, search, revision, project, folder_number, assignee, team, parent, root, thread_after,
         tally, priority, model, intent, alerts, owed, progress, chosen_status, step_errors, last_run, failed_run,
         pull_request, archived, deleted, created_at, updated_at, walls, low_disk, role, landing, warnings,
         effort, planning, try_of, following, issue"
    };
}

macro_rules! standing {
    () => {
        "status, activity, actions, check_failed, blocker, capped_until, recheck_awake, prospect"
    };
}

/// Calls `write` with the values of the `facts!` columns.
fn with_facts<T>(task: &TaskRow, write: impl FnOnce(&[&dyn ToSql]) -> T) -> T {
    write(params![
        task.kind,
        task.automation,
        task.title,
        task.search,
        task.revision,
        task.project,
        task.folder_number,
        task.assignee.agent(),
        task.assignee.team(),
        task.parent,
        task.root,
        task.thread_after,
        Json(&task.tally),
        task.priority,
        task.model,
        Name(task.intent),
        Json(&task.alerts),
        Json(&task.owed),
        Name(task.progress),
        task.chosen_status,
        task.step_errors,
        task.last_run,
        task.failed_run,
        task.pull_request,
        task.archived,
        task.deleted,
        task.created_at,
        task.updated_at,
        Json(&task.walls),
        task.low_disk.as_ref().map(Json),
        Json(&task.role),
        Json(&task.landing),
        Json(&task.warnings),
        task.effort,
        task.planning,
        task.try_of,
        task.following.as_ref().map(Json),
        task.issue,
    ])
}

/// Calls `write` with the values of the `standing!` columns.
fn with_standing<T>(standing: &Standing, write: impl FnOnce(&[&dyn ToSql]) -> T) -> T {
    let Standing { status, activity, actions, check_failed, blocker, capped_until, recheck_awake, prospect } =
        standing;
    write(params![
        status,
        Json(activity),
        actions.as_ref().map(Json),
        check_failed,
        blocker,
        capped_until,
        recheck_awake,
        prospect
    ])
}

fn read_assignee(columns: &mut Columns) -> rusqlite::Result<AssignedTo> {
    let agent = columns.read()?;
    let team = columns.read()?;
    Ok(match (agent, team) {
        (_, Some(team)) => AssignedTo::Team(team),
        (Some(agent), None) => AssignedTo::Agent(agent),
        (None, None) => AssignedTo::Nobody,
    })
}

impl Record for TaskRow {
    type Id = TaskId;
    const SELECT: &str = concat!("SELECT id, ", facts!(), ", ", standing!(), " FROM tasks");

    fn read(row: &Row) -> rusqlite::Result<Self> {
        let mut columns = Columns::of(row);
        Ok(Self {
            id: columns.read()?,
            kind: columns.read()?,
            automation: columns.read()?,
            title: columns.read()?,
            search: columns.read()?,
            revision: columns.read()?,
            project: columns.read()?,
            folder_number: columns.read()?,
            assignee: read_assignee(&mut columns)?,
            parent: columns.read()?,
            root: columns.read()?,
            thread_after: columns.read()?,
            tally: columns.json()?,
            priority: columns.read()?,
            model: columns.read()?,
            intent: columns.read::<Name<_>>()?.0,
            alerts: columns.json()?,
            owed: columns.json()?,
            progress: columns.read::<Name<_>>()?.0,
            chosen_status: columns.read()?,
            step_errors: columns.read()?,
            last_run: columns.read()?,
            failed_run: columns.read()?,
            pull_request: columns.read()?,
            archived: columns.read()?,
            deleted: columns.read()?,
            created_at: columns.read()?,
            updated_at: columns.read()?,
            walls: columns.json()?,
            low_disk: columns.optional_json()?,
            role: columns.json()?,
            landing: columns.json()?,
            warnings: columns.json()?,
            effort: columns.read()?,
            planning: columns.read()?,
            try_of: columns.read()?,
            following: columns.optional_json()?,
            issue: columns.read()?,
            standing: Standing {
                status: columns.read()?,
                activity: columns.json()?,
                actions: columns.optional_json()?,
                check_failed: columns.read()?,
                blocker: columns.read()?,
                capped_until: columns.read()?,
                recheck_awake: columns.read()?,
                prospect: columns.read()?,
            },
        })
    }

    fn insert(&mut self, db: &Db) -> Result<()> {
        const COLUMNS: &str = concat!(facts!(), ", ", standing!());
        self.id = with_facts(self, |facts| {
            with_standing(&self.standing, |standing| {
                let values = [facts, standing].concat();
                let sql = format!(
                    "INSERT INTO tasks ({COLUMNS}) VALUES ({}) RETURNING id",
                    placeholders(values.len())
                );
                db.value(&sql, values.as_slice())
            })
        })?;
        Ok(())
    }

    fn update(&self, db: &Db) -> Result<()> {
        with_facts(self, |facts| db.set_columns("tasks", facts!(), facts, &self.id))
    }
}

impl Db {
    /// Stores a task's status and the rest of its standing, which `save` leaves out.
    pub fn set_standing(&self, task: TaskId, standing: &Standing) -> Result<()> {
        with_standing(standing, |values| self.set_columns("tasks", standing!(), values, &task))
    }
}
