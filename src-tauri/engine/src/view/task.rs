//! Tasks, in lists and on their own page.

use drover_model::{AgentId, RunKey, RunRow, TaskRow};
use drover_protocol::{
    ActivityState, Author, Cause, EngineStatus, FolderState, HistoryEvent, ListTasks, Post, PostKind, Report,
    Status, Task, TaskAction, TaskDetail, TaskId, TaskKind, TaskQuery,
};
use drover_rules::{
    answer,
    caps::Gauge,
    github::following,
    task::{actions, activity, batch},
    text,
};
use drover_store::{AgentRow, Among, AttachedTo, AutomationRow, FolderRow, PostRow, ProjectRow, TaskFilter};

use super::{View, run::is_paused};
use crate::{Result, find};

impl View<'_> {
    pub(super) fn agent_name(&self, agent: Option<AgentId>) -> Result<Option<String>> {
        Ok(agent.map(|agent| self.db.get::<AgentRow>(agent)).transpose()?.map(|agent| agent.name))
    }

    pub fn agent_of(&self, run: RunKey) -> Result<String> {
        Ok(self.db.get::<AgentRow>(self.db.get::<RunRow>(run)?.agent)?.name)
    }

    pub(super) fn project_of(&self, task: &TaskRow) -> Result<Option<ProjectRow>> {
        Ok(task.project.map(|project| self.db.get(project)).transpose()?)
    }

    pub fn task(&self, row: TaskRow) -> Result<Task> {
        let project = self.project_of(&row)?.map(|project| project.name);
        let assignee = self.name_of(row.assignee)?;
        let settings = self.settings((&row).into())?;
        let actions = self.actions_of(&row)?;
        let (is_batch, is_item, is_open) = (row.is_batch(), row.is_item(), row.is_open());
        let caps = if row.standing.activity.state.is_active() && (row.tally.iterations > 0 || is_batch) {
            self.caps(&row)?
        } else {
            Vec::new()
        };
        let mut activity = row.standing.activity;
        let evidence_outdated =
            activity.state == ActivityState::Completed && self.has_outdated_evidence(row.id)?;
        if evidence_outdated {
            activity = activity::with_outdated_evidence(activity);
        }
        // The holder changes with every run that ends, and there may be thousands of tasks in line.
        if activity.reason == Cause::DirectoryBusy.into() {
            activity.message = activity::folder_wait(self.holder_for(row.id)?);
        }
        if is_batch
            && activity.reason == Cause::Working.into()
            && let Some(item) = self.db.liveliest_item(row.id)?
        {
            activity = batch::with_item(activity, &item.standing.activity);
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
            planning: row.planning,
            taken_over: self.db.is_taken_over(row.id)?,
            pull_request: row.pull_request,
            pull_request_status: row.following.map(|it| following::status(*it, is_open)),
            issue: row.issue,
            practice: row.assignee.agent().is_some() && row.assignee.agent() == self.db.practice_agent()?,
            by_team: row.assignee.team().is_some(),
            parent: row.parent,
            batch: is_batch.then(|| self.batch_progress(row.id)).transpose()?,
            is_item,
            after: self.db.predecessors(row.id)?,
            prospect: row.standing.prospect,
            warnings: row.warnings,
            status: row.standing.status,
            actions,
            check_failed: row.standing.check_failed && !evidence_outdated,
            evidence_outdated,
            priority: row.priority,
            model: row.model,
            effort: row.effort,
            step: self.db.plan(row.id)?.into_iter().find(|item| !item.done).map(|item| item.text),
            iteration: row.tally.iterations,
            heartbeat_at: self.db.task_pulse(row.id)?,
            warning: caps.iter().find_map(Gauge::warning),
            spend: self.totals(Among::Family(row.id))?.spend,
            activity: if self.engine_alive { activity } else { activity::without_engine(activity) },
            archived: row.archived,
            created_at: row.created_at,
            updated_at: row.updated_at,
        })
    }

    /// Returns the actions that the reconciler has stored. For a task that it has never seen, they are worked out.
    pub fn actions_of(&self, task: &TaskRow) -> Result<Vec<TaskAction>> {
        match &task.standing.actions {
            Some(actions) => Ok(actions.clone()),
            None => Ok(actions::of_task(&self.snapshot(task.clone())?)),
        }
    }

    /// Returns what the task's agents have to show for it, by the last run in which one spoke.
    pub fn result(&self, task: TaskId) -> Result<Option<String>> {
        let Some(newest) = self.db.last_agent_post(task)? else { return Ok(None) };
        let Some(run) = newest.run.map(|run| self.db.get::<RunRow>(run)).transpose()? else {
            return Ok(Some(newest.text));
        };
        let posts = self.db.posts_of_run(&run)?;
        let last = posts.iter().find(|post| Some(post.id) == run.signals.last_message).unwrap_or(&newest);
        let others = posts.iter().filter(|post| post.id != last.id && post.kind != Some(PostKind::Talk));
        Ok(Some(answer::result(&Vec::from_iter(others.map(|post| post.text.as_str())), &last.text)))
    }

    /// Returns the plan that waits to be accepted, if one does.
    pub fn proposal(&self, task: &TaskRow) -> Result<Option<String>> {
        if !self.actions_of(task)?.contains(&TaskAction::AcceptPlan) {
            return Ok(None);
        }
        Ok(Some(self.result(task.id)?.unwrap_or_default()))
    }

    /// Says whether the title is only the start of the first message, as in a chat or a task that was one.
    pub fn title_echoes_thread(&self, task: &TaskRow) -> Result<bool> {
        let title = task.title.trim_end_matches('…');
        let is_start = |first: &PostRow| first.author == Author::User && first.text.starts_with(title);
        Ok(task.kind == TaskKind::Chat || self.db.posts(task.id)?.first().is_some_and(is_start))
    }

    pub fn children(&self, task: &TaskRow) -> Result<Vec<TaskRow>> {
        // It has none, and reading its whole batch for each item would take the square of their number.
        if task.is_item() {
            return Ok(Vec::new());
        }
        let mut family = self.db.sub_tasks(task.root_id())?;
        family.retain(|child| child.parent == Some(task.id) && !child.deleted);
        Ok(family)
    }

    /// Lists every task under a task, each before its own sub-tasks. A Stop reaches all of them.
    pub fn descendants(&self, task: &TaskRow) -> Result<Vec<TaskId>> {
        let mut found = Vec::new();
        for child in self.children(task)? {
            found.push(child.id);
            found.extend(self.descendants(&child)?);
        }
        Ok(found)
    }

    pub fn task_detail(&self, row: TaskRow) -> Result<TaskDetail> {
        // A batch has its worktree only while something runs there.
        let is_there = |folder: &FolderRow| {
            if row.is_batch() {
                folder.state == FolderState::Ready
            } else {
                folder.state != FolderState::Removed
            }
        };
        let folder = match self.db.current_folder(row.id)?.filter(is_there) {
            Some(folder) => Some(folder.path),
            None => self.project_of(&row)?.map(|project| project.path),
        };
        let body = self.db.body(row.id)?;
        let totals = self.totals(Among::Family(row.id))?;
        let dependants = self.db.dependants(row.id)?.into_iter();
        let tries = self.db.tries_at(row.try_of.unwrap_or(row.id))?.into_iter();

        Ok(TaskDetail {
            attachments: self.db.attachments(AttachedTo::Task(row.id))?,
            steerable: self.steerable_run(&row)?.is_some(),
            plan: self.db.plan(row.id)?,
            proposal: self.proposal(&row)?,
            alternatives: tries
                .filter(|other| other.id != row.id)
                .map(|other| self.task(other))
                .collect::<Result<_>>()?,
            caps: self.caps(&row)?.iter().map(Gauge::shown).collect(),
            evidence: self.evidence(row.id)?,
            wakeups: self.wakeups(Some(row.id))?,
            sub_tasks: self
                .children(&row)?
                .into_iter()
                .map(|child| self.task(child))
                .collect::<Result<_>>()?,
            dependants: dependants.map(|id| self.task(self.db.get(id)?)).collect::<Result<_>>()?,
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
        let started = || runs.iter().filter_map(RunRow::active);
        let gated = started().filter(|run| run.clocks.at_gate.is_some()).count();
        Ok(Status {
            engine,
            tasks: self.db.unsettled_tasks()?.into_iter().map(|row| self.task(row)).collect::<Result<_>>()?,
            runs_working: (started().count() - gated) as u32,
            runs_gated: gated as u32,
            providers: self.providers()?,
            runs_queued: runs.iter().filter(|run| run.is_pending() && !is_paused(run)).count() as u32,
            spend_today: self.spend_today()?,
        })
    }

    pub fn post(&self, row: PostRow) -> Result<Post> {
        Ok(Post {
            id: row.id.0,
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
            result: self.result(row.id)?,
            batch: self.batch_report(&row)?,
            task: self.task_detail(row)?,
        })
    }
}
