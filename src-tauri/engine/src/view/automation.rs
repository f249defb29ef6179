use drover_protocol::{
    Automation, Firing, ListFirings, PreviewSchedule, Problem, ProblemCode, SchedulePreview, SettingKey,
    TaskId, Wakeup, display,
};
use drover_rules::{calendar::Calendar, wakeup};
use drover_store::{
    AgentRow, Among, AttachedTo, AutomationRow, FiringRow, Owner, ProjectRow, TaskRow, WakeupRow,
};

use super::View;
use crate::{Result, automation, find};

const COMING_MAX: u32 = 10_000;

impl View<'_> {
    /// What keeps it from firing, or would make every firing fail.
    pub fn automation_fault(&self, row: &AutomationRow) -> Result<Option<String>> {
        let archived =
            row.assignee.map(|id| self.db.get::<AgentRow>(id)).transpose()?.filter(|it| it.archived);
        let archived = archived
            .map(|agent| format!("Its agent, {}, is archived. Assign another, or restore it.", agent.name));
        Ok(archived.or_else(|| row.listening.values().flatten().next().cloned()))
    }

    pub fn automation(&self, row: AutomationRow) -> Result<Automation> {
        let port = self.settings(Owner::default())?.number(SettingKey::WebhookPort).unwrap_or_default();
        let listening = row.listening.iter().filter(|(_, fault)| self.engine_alive && fault.is_none());
        Ok(Automation {
            problem: self.automation_fault(&row)?,
            attachments: self.db.attachments(AttachedTo::Automation(row.id))?,
            prompt: self.db.prompt(row.id)?,
            assignee: self.name_of(row.assignee, row.team)?.unwrap_or_default(),
            project: row
                .project
                .map(|id| self.db.get::<ProjectRow>(id))
                .transpose()?
                .map(|project| project.name),
            schedule: automation::calendar(&row)?.map(|calendar| calendar.schedule()),
            webhook: row.hook.map(|hook| format!("http://127.0.0.1:{port}/hooks/{hook}")),
            listening: listening.map(|(source, _)| *source).collect(),
            last: self.db.last_unskipped_firing(row.id)?.map(|firing| self.firing(firing)).transpose()?,
            name: row.name,
            mode: row.mode,
            model: row.model,
            priority: row.priority,
            settings: row.settings.0,
            watch: row.watch,
            paused: row.paused,
            next_at: row.next_at,
        })
    }

    pub fn firing(&self, row: FiringRow) -> Result<Firing> {
        let FiringRow { id, at, source, slot, task, result, skipped, message, .. } = row;
        let spend = task.map(|task| self.totals(Among::Family(task))).transpose()?.map(|totals| totals.spend);
        let task = task.map(|task| self.db.task(task)).transpose()?.flatten().map(|task| task.id);
        let answer = task.map(|task| crate::thread::result(self.db, task)).transpose()?.flatten();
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
            id: row.id,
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

    /// Those whose task goes on without the user.
    pub fn live_wakeups(&self) -> Result<Vec<WakeupRow>> {
        let mut live = Vec::new();
        for row in self.db.wakeups()? {
            if self.db.get::<TaskRow>(row.task)?.hold.is_none() && !self.waits_for_user(row.task)? {
                live.push(row);
            }
        }
        Ok(live)
    }

    pub fn wakeups(&self, task: Option<TaskId>) -> Result<Vec<Wakeup>> {
        let rows = match task {
            Some(task) => self.db.wakeups_of(find::task(self.db, task)?.id)?,
            None => self.db.wakeups()?,
        };
        rows.into_iter().map(|row| self.wakeup(row)).collect()
    }
}
