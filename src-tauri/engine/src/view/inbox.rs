//! Needs you.

use std::collections::BTreeSet;

use drover_protocol::{Cause, InboxItem, InboxKind, Notice, NoticeKind, PausedBy, TaskId};
use drover_rules::{
    automation::FAILURES_MAX,
    inbox,
    task::{activity, batch::SHARED_CAUSES},
};
use drover_store::NoticeRow;

use super::View;
use crate::Result;

const REVIEWS_MAX: u32 = 200;

impl View<'_> {
    /// Says whether the task has a run, a wake-up, or a gate or a question that its work depends on.
    pub fn is_busy(&self, task: TaskId) -> Result<bool> {
        Ok(!self.db.unfinished_runs_of(task)?.is_empty()
            || !self.db.wakeups_of(task)?.is_empty()
            || !self.db.waiting_gates_of(task)?.is_empty()
            || !self.db.blocking_notices(task)?.is_empty())
    }

    pub fn notice(&self, row: NoticeRow) -> Result<Notice> {
        let NoticeRow { id, task, run, kind, at, text } = row;
        Ok(Notice { id: id.0, task, agent: self.agent_of(run)?, kind, text, at })
    }

    pub fn inbox(&self) -> Result<Vec<InboxItem>> {
        let task = |id| self.task(self.db.get(id)?).map(Some);
        let mut items = Vec::new();
        for gate in self.gates(None)? {
            let message = activity::gate_message(&gate.agent, &gate.action);
            let base = InboxItem::new(InboxKind::Gate, &gate.id, gate.opened_at, message);
            items.push(InboxItem { task: task(gate.task)?, gate: Some(gate), ..base });
        }
        for row in self.db.notices()? {
            let notice = self.notice(row)?;
            let kind =
                if notice.kind == NoticeKind::Notice { InboxKind::Notice } else { InboxKind::Question };
            let message = activity::question_message(&notice.agent, notice.kind, &notice.text);
            let base = InboxItem::new(kind, notice.id, notice.at, message);
            items.push(InboxItem { task: task(notice.task)?, notice: Some(notice), ..base });
        }
        for row in self.db.projects()?.into_iter().filter(|row| !row.repo_config.is_empty()) {
            let (id, since, project) = (row.id.0, row.repo_config_at, self.project(row)?);
            if project.trust_unanswered {
                let message = project.trust_message();
                items.push(InboxItem {
                    project: Some(project),
                    ..InboxItem::new(InboxKind::Trust, id, since, message)
                });
            }
        }
        for row in self.db.automations()? {
            let message = match (row.paused, self.automation_fault(&row)?) {
                (Some(PausedBy::Failures), _) => format!("Paused after {FAILURES_MAX} failures in a row."),
                (None, Some(fault)) => fault,
                _ => continue,
            };
            let base = InboxItem::new(
                InboxKind::Automation,
                format!("{}:{}", row.id.0, row.troubled_at.0),
                row.troubled_at,
                message,
            );
            items.push(InboxItem { automation: Some(self.automation(row)?), ..base });
        }
        let mut told = BTreeSet::new();
        for row in self.db.unsettled_tasks()? {
            // What holds up all of a batch's items is listed once. The batch comes before them.
            let reason = row.standing.activity.reason;
            let is_shared =
                SHARED_CAUSES.iter().chain(&[Cause::RuntimeOffline]).any(|cause| reason == (*cause).into());
            if is_shared && (row.is_batch() || row.is_item()) && !told.insert((row.root_id(), reason.code()))
            {
                continue;
            }
            if inbox::kind_of(&row.standing.activity).is_some() {
                // With no engine alive, nothing is stalled.
                let task = self.task(row)?;
                items.extend(inbox::kind_of(&task.activity).map(|kind| InboxItem::about_task(kind, task)));
            }
        }
        if let Some((at, problem)) = self.db.notify_failure()? {
            items.push(InboxItem::new(InboxKind::NotifyCommand, at.0, at, problem.to_string()));
        }
        items.sort_by_key(|item| (item.kind, item.since));
        for row in self.db.tasks_to_review(REVIEWS_MAX)? {
            // Its review is on GitHub now.
            if row.standing.activity.reason != Cause::PullRequestOpen.into() {
                items.push(InboxItem::about_task(InboxKind::Review, self.task(row)?));
            }
        }
        Ok(items)
    }
}
