//! Gathers the snapshot that a task is reconciled from.

use std::collections::BTreeMap;

use drover_model::{AgentId, Alert, Owed, Progress, Role, RunRow, TaskRow};
use drover_protocol::{
    Author, Condition, Execution, FolderKind, FolderState, GateState, ReviewAction, TaskKind, WarningCode,
    folder::Job,
};
use drover_rules::{
    caps::Cap,
    settings::Settings,
    task::{
        AgentFacts, AtGate, FolderFacts, Offline, Question, Roster, RuntimeFacts, Snapshot, WaitingMessage,
        WakeupFacts,
    },
    wakeup,
};
use drover_store::{AgentRow, FolderRow, PostRow};

use super::{View, catalog::offline_problem, mentioned, provider_of};
use crate::Result;

impl View<'_> {
    pub fn snapshot(&self, task: TaskRow) -> Result<Snapshot> {
        let settings = self.settings((&task).into())?;
        let roster = self.roster(&task, &settings)?;
        let unfinished = self.db.unfinished_runs_of(task.id)?;
        let ended = self.ended_runs(&task)?;
        let last = ended.iter().find(|run| Some(run.id) == task.last_run);
        let budgets =
            if unfinished.iter().any(RunRow::is_pending) { self.budgets(&task)? } else { Vec::new() };
        let has_daily_cap = budgets.iter().any(|gauge| gauge.cap == Cap::DailySpend);
        let evidence = self.db.last_evidence(task.id)?.filter(|evidence| Some(evidence.run) == task.last_run);
        let may_hand_off = !task.owed.is_empty() || roster.agents.values().any(|agent| agent.held.is_some());
        let last_worked = if may_hand_off { self.db.last_worked_run(task.id)? } else { None };
        let messages = self.db.waiting_messages(task.id)?.into_iter();
        let wakeups = self.db.wakeups_of(task.id)?.into_iter().map(|row| WakeupFacts {
            words: wakeup::words(&row.condition),
            next_at: row.due_at.filter(|_| wakeup::goes_by_clock(&row.condition)),
            by_agent: row.run.is_some(),
            runs_command: matches!(*row.condition, Condition::Command { .. }),
        });
        let folder = self.db.current_folder(task.id)?;
        Ok(Snapshot {
            now: self.now,
            awake: self.awake.map_or_else(|| self.db.awake(), Ok)?,
            leads_last_run: roster
                .lead()
                .map(|lead| self.db.last_started_run(task.id, lead))
                .transpose()?
                .flatten(),
            last_worker: last_worked.map(|run| run.agent),
            audit_is_current: last
                .filter(|run| run.is_audit())
                .map_or(Ok(false), |audit| self.is_current(audit))?,
            evidence: evidence.map(|evidence| (evidence.kind, evidence.passed)),
            gate: self.first_gate(&task)?,
            questions: self.questions(&task)?,
            messages: messages
                .map(|(recipient, set_aside)| WaitingMessage { recipient, set_aside })
                .collect(),
            wakeups: wakeups.collect(),
            midnight: if has_daily_cap { Some(self.today()?.end) } else { None },
            approved_actions: self.approved_actions(&task)?,
            sandbox_problem: self.sandbox_problem(&settings)?,
            in_terminal: self.db.is_taken_over(task.id)?,
            has_session_to_open: self
                .last_work_if_there(folder.as_ref())?
                .is_some_and(|run| roster.runtime(run.runtime).kind.built_in().is_some()),
            is_quiet: task.progress == Progress::Undecided && self.is_quiet(&task, &settings)?,
            folder: folder.map(|folder| FolderFacts {
                kind: folder.kind,
                in_repository: folder.in_repository,
                can_be_merged: Self::actions(&task, &folder).contains(&ReviewAction::Merge),
                can_be_committed: folder.kind == FolderKind::InPlace
                    && folder.in_repository
                    && folder.committed.is_none(),
            }),
            predecessors: self.predecessors(&task)?,
            items: self.item_facts(&task)?,
            base: self.base_check(&task)?,
            has_job: (task.role != Role::Single || task.following.is_some()) && self.has_job(&task)?,
            task,
            settings,
            roster,
            unfinished,
            ended,
            budgets,
        })
    }

    /// Says whether the task has a job of its own, other than one that the reconciler may still call off.
    fn has_job(&self, task: &TaskRow) -> Result<bool> {
        let jobs = self.db.jobs_of(Some(task.id))?;
        Ok(jobs.iter().any(|row| {
            row.run.is_none() && !row.is_waiting_chore() && !matches!(*row.job, Job::Remove { .. })
        }))
    }

    fn ended_runs(&self, task: &TaskRow) -> Result<Vec<RunRow>> {
        let mut named = Vec::from_iter(task.last_run.into_iter().chain(task.failed_run));
        for owed in &task.owed {
            if let Owed::FollowUp { run, .. } = owed {
                named.push(*run);
            }
        }
        named.sort();
        named.dedup();
        named.into_iter().map(|run| Ok(self.db.get(run)?)).collect()
    }

    fn roster(&self, task: &TaskRow, settings: &Settings) -> Result<Roster> {
        let members = self.members(task)?;
        let providers = self.db.providers()?;
        let mut agents = BTreeMap::new();
        for agent in self.db.all_agents()? {
            let (runtime, account) = provider_of(&agent);
            let provider = providers.iter().find(|row| (row.runtime, row.account) == (runtime, account));
            let model = super::roster::model_for(task, members.first(), &agent);
            let held = provider.and_then(|provider| self.hold_on(provider, model.as_deref(), settings));
            let AgentRow { id, name, archived, fallback, .. } = agent;
            agents.insert(id, AgentFacts { id, name, archived, fallback, runtime, account, held });
        }
        let mut runtimes = BTreeMap::new();
        for row in self.db.runtimes()? {
            let offline = row.offline_awake.zip(offline_problem(&row));
            let offline = offline.map(|(since_awake, problem)| Offline { since_awake, problem });
            runtimes.insert(row.id, RuntimeFacts { name: row.name, kind: row.kind, offline });
        }
        let listed = if task.progress == Progress::Undecided { self.db.agents()? } else { Vec::new() };
        Ok(Roster {
            agents,
            runtimes,
            listed: listed.into_iter().map(|agent| agent.id).collect(),
            mentioned: if members.len() > 1 { self.last_mentioned(task, &members)? } else { None },
            members: members.iter().map(|member| member.id).collect(),
        })
    }

    /// Returns the member that the last post has mentioned, other than its author.
    fn last_mentioned(&self, task: &TaskRow, members: &[AgentRow]) -> Result<Option<AgentId>> {
        let mut posts = Vec::from_iter(self.db.last_word(task.id, task.thread_after)?);
        // An agent may hand over in a post, and then end with a last message that names nobody.
        if let Some(PostRow { author: Author::Agent, kind: None, run: Some(run), .. }) = posts.first() {
            posts.extend(
                self.db.posts_of_run(&self.db.get(*run)?)?.into_iter().rfind(|post| post.kind.is_some()),
            );
        }
        let other = |post: &PostRow| {
            mentioned(&post.text, members).into_iter().find(|agent| Some(agent.id) != post.agent)
        };
        Ok(posts.iter().find_map(other).map(|agent| agent.id))
    }

    fn first_gate(&self, task: &TaskRow) -> Result<Option<AtGate>> {
        let Some(gate) = self.db.waiting_gates_of(task.id)?.into_iter().next() else { return Ok(None) };
        Ok(Some(AtGate {
            agent: self.agent_of(gate.run)?,
            action: gate.action.summary(),
            parked: gate.state == GateState::Parked,
            id: gate.uuid,
            why: gate.why,
        }))
    }

    fn questions(&self, task: &TaskRow) -> Result<Vec<Question>> {
        let notices = self.db.blocking_notices(task.id)?.into_iter();
        notices
            .map(|notice| {
                Ok(Question { agent: self.agent_of(notice.run)?, kind: notice.kind, text: notice.text })
            })
            .collect()
    }

    fn approved_actions(&self, task: &TaskRow) -> Result<Vec<(Alert, String)>> {
        let mut actions = Vec::new();
        for (alert, execution) in [
            (Alert::ApprovedActionFailed, Execution::Failed),
            (Alert::ApprovedActionUnknown, Execution::Unknown),
        ] {
            if task.alerts.contains(&alert)
                && let Some(gate) = self.db.last_approved(task.id, execution)?
            {
                actions.push((alert, gate.action.summary()));
            }
        }
        Ok(actions)
    }

    /// Says whether the claim that `audit` was to judge still stands: no work has begun since, and none is about to.
    pub fn is_current(&self, audit: &RunRow) -> Result<bool> {
        let outdates = |run: &RunRow| {
            if run.is_audit() { run.is_completed() } else { run.start().is_some() || run.is_pending() }
        };
        Ok(!self.db.runs_after(audit.task, audit.id)?.iter().any(outdates))
    }

    /// Returns the task's folder and the last run in which an agent worked there, if the folder is still there.
    pub fn session_to_open(&self, task: &TaskRow) -> Result<Option<(FolderRow, RunRow)>> {
        let folder = self.db.current_folder(task.id)?;
        let run = self.last_work_if_there(folder.as_ref())?;
        Ok(folder.zip(run))
    }

    fn last_work_if_there(&self, folder: Option<&FolderRow>) -> Result<Option<RunRow>> {
        match folder.filter(|folder| folder.state == FolderState::Ready) {
            Some(folder) => Ok(self.db.last_work_in(folder.task, folder.id)?),
            None => Ok(None),
        }
    }

    /// Says whether an automation's task has nothing in it for the user, so that it can close itself.
    fn is_quiet(&self, task: &TaskRow, settings: &Settings) -> Result<bool> {
        if task.automation.is_none() || !self.db.notices_of(task.id)?.is_empty() {
            return Ok(false);
        }
        if task.kind != TaskKind::Task {
            return Ok(true);
        }
        Ok(settings.closes_unchanged()
            && task.warnings.iter().all(|warning| warning.code != WarningCode::IgnoredChanged)
            && self
                .db
                .runs_of(task.id)?
                .iter()
                .all(|run| run.start().is_none() || run.files_changed == Some(0))
            && self.db.posts(task.id)?.iter().all(|post| post.delivery.is_none())
            && self.db.irreversible_actions(task.id, Default::default(), 1)?.is_empty()
            && self.db.last_evidence(task.id)?.is_none_or(|evidence| evidence.passed))
    }
}
