//! Gates, and the rules that the user has made for them.

use drover_model::{RunRow, TaskRow};
use drover_protocol::{ActionKind, Gate, GateRule, Risk, TaskId, session::Action};
use drover_rules::text;
use drover_store::{GateRow, GateRuleRow, ProjectRow};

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
        let task: TaskRow = self.db.get(row.task)?;
        let run: RunRow = self.db.get(row.run)?;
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
            folder: cwd.as_ref().unwrap_or(&run.require_start()?.folder).to_string_lossy().into_owned(),
            run: run.uuid,
            kind,
            action,
            detail: detail.filter(|detail| !detail.is_empty()).map(text::clipped),
            risk: row.risk,
            why: row.why,
            outside_sandbox: row.outside_sandbox,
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
