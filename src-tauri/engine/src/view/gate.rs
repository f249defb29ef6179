use drover_protocol::{ActionKind, Gate, GateRule, Risk, TaskId, session::Action};
use drover_rules::text;
use drover_store::{GateRow, GateRuleRow, ProjectRow, RunRow, TaskRow};

use super::View;
use crate::{Result, find};

impl View<'_> {
    pub fn gates(&self, task: Option<TaskId>) -> Result<Vec<Gate>> {
        let rows = match task {
            Some(task) => self.db.waiting_gates_of(find::task(self.db, task)?.id)?,
            None => self.db.waiting_gates()?,
        };
        rows.into_iter().map(|row| self.gate(row)).collect()
    }

    pub fn gate(&self, row: GateRow) -> Result<Gate> {
        let (task, run): (TaskRow, RunRow) = (self.db.get(row.task)?, self.db.get(row.run)?);
        let action = row.action.summary();
        let (kind, detail, cwd) = match row.action.0 {
            Action::Command { .. } if row.risk == Risk::Requested => (ActionKind::Request, None, None),
            Action::Command { cwd, .. } => (ActionKind::Command, None, cwd),
            Action::Edit { diff, .. } => (ActionKind::Edit, Some(diff), None),
            Action::Tool { input, .. } => (ActionKind::Tool, Some(input), None),
            Action::Read { .. } => (ActionKind::Read, None, None),
            Action::Fetch { .. } => (ActionKind::Fetch, None, None),
        };
        Ok(Gate {
            id: row.uuid,
            task: task.id,
            project: self.project_of(&task)?.map(|project| project.name),
            task_title: task.title,
            agent: self.agent_of(run.id)?,
            run: run.uuid,
            folder: cwd.map(|cwd| cwd.to_string_lossy().into_owned()).or(run.folder).unwrap_or_default(),
            kind,
            action,
            detail: detail.filter(|detail| !detail.is_empty()).map(text::clipped),
            risk: row.risk,
            why: row.why,
            always: row.always.0,
            state: row.state,
            approved_by: row.approved_by,
            execution: row.execution,
            note: row.note,
            opened_at: row.opened_at,
            decided_at: row.decided_at,
        })
    }

    pub fn gate_rule(&self, row: GateRuleRow) -> Result<GateRule> {
        let project = row.project.map(|id| self.db.get::<ProjectRow>(id)).transpose()?;
        Ok(GateRule {
            id: row.id,
            effect: row.effect,
            pattern: row.pattern,
            project: project.map(|row| row.name),
        })
    }
}
