use drover_protocol::{
    Cause, EngineStatus, FolderState, HistoryEvent, ListTasks, Post, Report, Status, Task, TaskDetail,
    TaskId, TaskQuery,
};
use drover_rules::{activity, caps, text};
use drover_store::{
    AgentRow, Among, AttachedTo, AutomationRow, PostRow, ProjectRow, RunRow, TaskFilter, TaskRow,
};

use super::View;
use crate::{Result, find};

impl View<'_> {
    pub(super) fn agent_name(&self, agent: Option<i64>) -> Result<Option<String>> {
        Ok(agent.map(|agent| self.db.get::<AgentRow>(agent)).transpose()?.map(|agent| agent.name))
    }

    pub fn agent_of(&self, run: i64) -> Result<String> {
        Ok(self.db.get::<AgentRow>(self.db.get::<RunRow>(run)?.agent)?.name)
    }

    pub(super) fn project_of(&self, task: &TaskRow) -> Result<Option<ProjectRow>> {
        Ok(task.project.map(|project| self.db.get(project)).transpose()?)
    }

    pub fn task(&self, row: TaskRow) -> Result<Task> {
        let project = self.project_of(&row)?.map(|project| project.name);
        let (assignee, settings) = (self.assignee_name(&row)?, self.settings((&row).into())?);
        let caps = if row.activity.state.is_active() && row.tally.iterations > 0 {
            self.caps(&row)?
        } else {
            Vec::new()
        };
        let mut activity = row.activity.0;
        // The holder changes with every run that ends, and there may be thousands of tasks in line.
        if activity.reason == Cause::DirectoryBusy.into() {
            activity.message = activity::folder_wait(self.holder_for(row.id)?);
        }

        Ok(Task {
            id: row.id,
            kind: row.kind,
            automation: row
                .automation
                .map(|id| self.db.get::<AutomationRow>(id))
                .transpose()?
                .map(|it| it.name),
            title: row.title,
            project,
            assignee,
            until_done: settings.is_loop(),
            read_only: settings.is_read_only(),
            taken_over: self.db.is_taken_over(row.id)?,
            pull_request: row.pull_request,
            practice: row.assignee.is_some() && row.assignee == self.db.practice_agent()?,
            by_team: row.team.is_some(),
            parent: row.parent,
            status: row.status,
            priority: row.priority,
            model: row.model,
            step: self.db.plan(row.id)?.into_iter().find(|item| !item.done).map(|item| item.text),
            iteration: row.tally.iterations,
            heartbeat_at: self.db.task_pulse(row.id)?,
            warning: caps.iter().find(|(_, cap)| cap.near).map(|(_, cap)| caps::warning(cap)),
            spend: self.totals(Among::Family(row.id))?.spend,
            activity: if self.engine_alive { activity } else { activity::without_engine(activity) },
            archived: row.archived,
            created_at: row.created_at,
            updated_at: row.updated_at,
        })
    }

    pub fn children(&self, task: &TaskRow) -> Result<Vec<TaskRow>> {
        let mut family = self.db.sub_tasks(task.root.unwrap_or(task.id))?;
        family.retain(|child| child.parent == Some(task.id) && !child.deleted);
        Ok(family)
    }

    pub fn task_detail(&self, row: TaskRow) -> Result<TaskDetail> {
        let folder =
            match self.db.current_folder(row.id)?.filter(|folder| folder.state != FolderState::Removed) {
                Some(folder) => Some(folder.path),
                None => self.project_of(&row)?.map(|project| project.path),
            };
        let (body, totals) = (self.db.body(row.id)?, self.totals(Among::Family(row.id))?);

        Ok(TaskDetail {
            attachments: self.db.attachments(AttachedTo::Task(row.id))?,
            steerable: self.steerable_run(&row)?.is_some(),
            plan: self.db.plan(row.id)?,
            caps: self.caps(&row)?.into_iter().map(|(_, cap)| cap).collect(),
            evidence: self.evidence(row.id)?,
            wakeups: self.wakeups(Some(row.id))?,
            sub_tasks: self
                .children(&row)?
                .into_iter()
                .map(|child| self.task(child))
                .collect::<Result<_>>()?,
            task: self.task(row)?,
            body,
            folder,
            totals,
        })
    }

    pub(super) fn filter(&self, query: TaskQuery) -> Result<TaskFilter> {
        let TaskQuery { kind, project, assignee, statuses, search, archived } = query;
        let team = assignee.as_ref().map(|name| self.db.team_by_key(&text::key(name))).transpose()?.flatten();
        let agent =
            assignee.filter(|_| team.is_none()).map(|name| find::agent(self.db, &name)).transpose()?;
        Ok(TaskFilter {
            kind: Some(kind.unwrap_or_default()),
            project: project.map(|name| find::project(self.db, &name)).transpose()?.map(|project| project.id),
            assignee: agent.map(|agent| agent.id),
            team: team.map(|team| team.id),
            statuses,
            words: text::search_key(&search.unwrap_or_default())
                .split_whitespace()
                .map(str::to_owned)
                .collect(),
            archived: archived.unwrap_or(false),
            ..TaskFilter::default()
        })
    }

    pub fn tasks(&self, ListTasks { query, offset, limit }: ListTasks) -> Result<Vec<Task>> {
        let filter = TaskFilter { offset: offset.unwrap_or(0), limit, ..self.filter(query)? };
        self.db.tasks(&filter)?.into_iter().map(|row| self.task(row)).collect()
    }

    pub fn status(&self, engine: EngineStatus) -> Result<Status> {
        let runs = if engine.alive { self.db.unfinished_runs()? } else { Vec::new() };
        let started = || runs.iter().filter(|run| run.state.is_started());
        let gated = started().filter(|run| run.gated_awake.is_some()).count();
        Ok(Status {
            engine,
            tasks: self.db.unsettled_tasks()?.into_iter().map(|row| self.task(row)).collect::<Result<_>>()?,
            runs_working: (started().count() - gated) as u32,
            runs_gated: gated as u32,
            providers: self.providers()?,
            runs_queued: runs.iter().filter(|run| run.state.is_pending()).count() as u32,
            spend_today: self.spend_today()?,
        })
    }

    pub fn post(&self, row: PostRow) -> Result<Post> {
        Ok(Post {
            id: row.id,
            at: row.at,
            author: row.author,
            agent: self.agent_name(row.agent)?,
            kind: row.kind,
            text: row.text,
            run: row.run.map(|run| self.db.get::<RunRow>(run)).transpose()?.map(|run| run.uuid),
            delivery: row.delivery,
            timing: row.timing,
            attachments: self.db.attachments(AttachedTo::Post(row.task, row.id))?,
            archived: row.id <= self.db.get::<TaskRow>(row.task)?.thread_after,
        })
    }

    pub fn history(&self, task: TaskId, after: i64) -> Result<Vec<HistoryEvent>> {
        let events = self.db.history(task, after)?.into_iter().map(|row| HistoryEvent {
            id: row.id,
            at: row.at,
            kind: row.kind,
            state: row.state,
            reason: row.reason.map(|reason| reason.0),
            run: row.run,
            message: row.message,
        });
        Ok(events.collect())
    }

    pub fn report(&self, row: TaskRow) -> Result<Report> {
        Ok(Report {
            runs: self.runs(row.id)?,
            history: self.history(row.id, 0)?,
            result: crate::thread::result(self.db, row.id)?,
            task: self.task_detail(row)?,
        })
    }
}
