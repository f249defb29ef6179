//! Work that starts by itself: automations with their firings, and wake-ups.

use drover_model::AssignedTo;
use drover_protocol::{
    Automation, Firing, ListFirings, PreviewSchedule, Problem, ProblemCode, SchedulePreview, TaskId, Wakeup,
    display,
};
use drover_rules::{calendar::Calendar, wakeup};
use drover_store::{
    AgentRow, Among, AttachedTo, AutomationRow, FiringRow, Owner, ProjectRow, RuntimeRow, TeamRow, WakeupRow,
};

use super::View;
use crate::{Result, find};

const COMING_MAX: u32 = 10_000;

pub fn calendar(row: &AutomationRow) -> Result<Option<Calendar>> {
    row.cron.as_ref().zip(row.zone.as_ref()).map(|(cron, zone)| Calendar::new(cron, zone)).transpose()
}

impl View<'_> {
    /// Says what keeps an automation from firing, or would make every firing fail.
    pub fn automation_fault(&self, row: &AutomationRow) -> Result<Option<String>> {
        Ok(self.assignee_fault(*row.assignee)?.or_else(|| row.listening.values().flatten().next().cloned()))
    }

    /// Says why an automation's assignee can take no work, if it cannot.
    pub fn assignee_fault(&self, assignee: AssignedTo) -> Result<Option<String>> {
        let lead: AgentRow = match assignee {
            AssignedTo::Nobody => return Ok(None),
            AssignedTo::Agent(agent) => self.db.get(agent)?,
            AssignedTo::Team(team) => {
                let team: TeamRow = self.db.get(team)?;
                if team.removed {
                    return Ok(Some(format!("Its team, {}, has been removed. Assign another.", team.name)));
                }
                match self.seats(&team)?.into_iter().next() {
                    Some((lead, _)) => lead,
                    None => {
                        return Ok(Some(format!(
                            "Its team, {}, has no members. Add one, or assign another.",
                            team.name
                        )));
                    }
                }
            }
        };
        if lead.archived {
            return Ok(Some(format!(
                "Its agent, {}, is archived. Assign another, or restore it.",
                lead.name
            )));
        }
        let runtime: RuntimeRow = self.db.get(lead.runtime)?;
        let fault = || {
            format!("{}'s runtime, {}, has been removed. Give that agent another.", lead.name, runtime.name)
        };
        Ok(runtime.removed.then(fault))
    }

    pub fn automation(&self, row: AutomationRow) -> Result<Automation> {
        let port = self.settings(Owner::default())?.webhook_port().unwrap_or_default();
        let listening = row.listening.iter().filter(|(_, fault)| self.engine_alive && fault.is_none());
        Ok(Automation {
            problem: self.automation_fault(&row)?,
            attachments: self.db.attachments(AttachedTo::Automation(row.id))?,
            prompt: self.db.prompt(row.id)?,
            assignee: self.name_of(*row.assignee)?.unwrap_or_default(),
            project: row
                .project
                .map(|id| self.db.get::<ProjectRow>(id))
                .transpose()?
                .map(|project| project.name),
            schedule: calendar(&row)?.map(|calendar| calendar.schedule()),
            webhook: row.hook.map(|hook| format!("http://127.0.0.1:{port}/hooks/{hook}")),
            listening: listening.map(|(source, _)| *source).collect(),
            last: self.db.last_unskipped_firing(row.id)?.map(|firing| self.firing(firing)).transpose()?,
            name: row.name,
            mode: row.mode,
            model: row.model,
            effort: row.effort,
            priority: row.priority,
            settings: row.settings.0,
            watch: row.watch,
            label: row.label.map(|label| label.0.name),
            paused: row.paused,
            next_at: row.next_at,
        })
    }

    pub fn firing(&self, row: FiringRow) -> Result<Firing> {
        let FiringRow { id, at, source, slot, task, result, skipped, message, .. } = row;
        let spend = task.map(|task| self.totals(Among::Family(task))).transpose()?.map(|totals| totals.spend);
        let task = task.map(|task| self.db.task(task)).transpose()?.flatten().map(|task| task.id);
        let answer = task.map(|task| self.result(task)).transpose()?.flatten();
        let summary = answer.map(|answer| display::excerpt(&answer, 300));
        Ok(Firing { id, at, source, slot, task, result, skipped, message, summary, spend })
    }

    pub fn firings(&self, ListFirings { automation, limit }: ListFirings) -> Result<Vec<Firing>> {
        let rows = self.db.firings(find::automation(self.db, &automation)?.id, limit.unwrap_or(u32::MAX))?;
        rows.into_iter().map(|row| self.firing(row)).collect()
    }

    pub fn preview(
        &self,
        PreviewSchedule { cron, zone, from, count }: PreviewSchedule,
    ) -> Result<SchedulePreview> {
        if count > COMING_MAX {
            let message = format!("{count} firings were asked for; the limit is {COMING_MAX}.");
            return Err(Problem::new(ProblemCode::TooLarge, message, "Ask for fewer."));
        }
        let calendar = Calendar::new(&cron, &zone)?;
        let coming = calendar.coming(from.unwrap_or(self.now)).take(count as usize).collect();
        Ok(SchedulePreview { schedule: calendar.schedule(), coming })
    }

    pub fn wakeup(&self, row: WakeupRow) -> Result<Wakeup> {
        Ok(Wakeup {
            id: row.id.0,
            task: row.task,
            words: wakeup::words(&row.condition),
            agent: row.run.map(|run| self.agent_of(run)).transpose()?,
            next_at: row.due_at.filter(|_| wakeup::goes_by_clock(&row.condition)),
            condition: row.condition.0,
            note: row.note,
            last_try: row.last_try,
            times_left: row.times_left,
            expires_at: row.expires_at,
        })
    }

    pub fn wakeups(&self, task: Option<TaskId>) -> Result<Vec<Wakeup>> {
        let rows = match task {
            Some(task) => self.db.wakeups_of(find::task(self.db, task)?.id)?,
            None => self.db.wakeups()?,
        };
        rows.into_iter().map(|row| self.wakeup(row)).collect()
    }
}
