//! A batch's items, its report, and what has happened since the user last looked.

use drover_model::{BaseCheck, TaskRow};
use drover_protocol::{
    ActivityState, BatchPreview, BatchProgress, BatchReport, Evidence, HOUR, ItemReport, News, PreviewBatch,
    Prospect, SettingKey, SettingSource, SpanKind, TaskId, folder::Inspection,
};
use drover_rules::{
    night,
    settings::{self, Settings},
    task::{
        Predecessor,
        batch::{self, Items, SHARED_CAUSES},
        blockers,
    },
};
use drover_store::{Among, Owner};

use super::View;
use crate::{Result, find};

/// How many changed tasks the news covers.
const NEWS_TASKS_MAX: u32 = 1000;

impl View<'_> {
    pub fn batch_progress(&self, batch: TaskId) -> Result<BatchProgress> {
        Ok(batch::progress(&self.db.item_counts(batch)?))
    }

    /// Lists a batch's items that have not been deleted, in the order of its list. Any other task has none.
    pub fn items(&self, task: &TaskRow) -> Result<Vec<TaskRow>> {
        if task.is_batch() { self.children(task) } else { Ok(Vec::new()) }
    }

    pub(super) fn item_facts(&self, task: &TaskRow) -> Result<Option<Items>> {
        if !task.is_batch() {
            return Ok(None);
        }
        let progress = self.batch_progress(task.id)?;
        let mut held = None;
        if progress.moving == 0
            && let Some(&item) = self.db.held_under(task.id, &SHARED_CAUSES)?.first()
        {
            // Its stored activity may be from before this step.
            held = blockers::foremost_activity(&self.snapshot(self.db.get(item)?)?)
                .map(|activity| (item, activity));
        }
        Ok(Some(Items { progress, held }))
    }

    /// Returns the item that holds up a batch for all the others, and otherwise the task itself.
    pub fn held_up(&self, id: TaskId) -> Result<TaskRow> {
        let task = find::task(self.db, id)?;
        match self.item_facts(&task)?.and_then(|items| items.held) {
            Some((item, _)) => Ok(self.db.get(item)?),
            None => Ok(task),
        }
    }

    pub(super) fn base_check(&self, task: &TaskRow) -> Result<Option<BaseCheck>> {
        let base = |task: &TaskRow| task.as_batch().map(|batch| batch.base.clone());
        Ok(match task.batch_id() {
            Some(batch) => self.db.task(batch)?.filter(TaskRow::is_open).as_ref().and_then(base),
            None => base(task),
        })
    }

    /// Lists the tasks that this one comes after. An item also comes after those that its batch does.
    pub fn predecessors(&self, task: &TaskRow) -> Result<Vec<Predecessor>> {
        let mut found = Vec::new();
        for owner in [task.id].into_iter().chain(task.batch_id()) {
            for id in self.db.predecessors(owner)? {
                let before: TaskRow = self.db.get(id)?;
                found.push(Predecessor {
                    task: id,
                    prospect: before.standing.prospect,
                    batch: before.batch_id(),
                });
            }
        }
        Ok(found)
    }

    pub(super) fn batch_report(&self, task: &TaskRow) -> Result<Option<BatchReport>> {
        if !task.is_batch() {
            return Ok(None);
        }
        let items =
            self.items(task)?.into_iter().map(|item| self.item_report(item)).collect::<Result<_>>()?;
        Ok(Some(night::report(items, task.created_at, self.now)))
    }

    fn item_report(&self, item: TaskRow) -> Result<ItemReport> {
        let spans = self.runs_on_timeline(item.id)?.into_iter().flat_map(|run| run.spans);
        let evidence = self.latest_evidence(item.id)?.into_iter();
        Ok(ItemReport {
            summary: self.result(item.id)?.as_deref().and_then(night::summary),
            commits: item.landing.commits.clone(),
            evidence: evidence.map(|evidence| Evidence { text: String::new(), ..evidence }).collect(),
            hand_backs: item.landing.hand_backs,
            dependants: self.db.dependants(item.id)?,
            spans: spans.skip_while(|span| span.kind != SpanKind::Work).collect(),
            task: self.task(item)?,
        })
    }

    /// Returns the text that tells of a batch's landed items in a pull request.
    pub(super) fn batch_summary(&self, batch: &TaskRow) -> Result<String> {
        let mut items = self.items(batch)?;
        items.retain(|item| {
            item.standing.prospect == Prospect::OnBatchBranch && !item.landing.commits.is_empty()
        });
        let mut lines = Vec::new();
        for item in &items {
            lines.push(format!("- {}", item.title));
            lines.extend(
                item.warnings.iter().filter(|it| it.strong).map(|it| format!("  - Accepted warning: {it}")),
            );
        }
        Ok(lines.join("\n"))
    }

    pub(super) fn preview_batch(&self, query: &PreviewBatch) -> Result<Inspection> {
        let project = match find::project(self.db, &query.project) {
            Err(_) if std::path::Path::new(&query.project).is_absolute() => None,
            found => Some(found?),
        };
        let mut stored =
            self.db.settings(Owner { project: project.as_ref().map(|it| it.id), ..Owner::default() })?;
        for (key, typed) in query.settings.iter().flatten() {
            stored.push((*key, SettingSource::Task, settings::parse(*key, SettingSource::Task, typed)?));
        }
        let settings = Settings::resolve(stored).of_batch();
        let known = BatchPreview {
            max_spend_usd: settings.max_spend_usd(),
            max_item_spend_usd: settings.max_item_spend_usd(settings.max_spend_usd(), query.items),
            check_command: settings.check_command().map(str::to_owned),
            setup_command: settings.setup_command().map(str::to_owned),
            ..BatchPreview::default()
        };
        Ok(Inspection::Batch {
            known,
            project: project.map_or(query.project.clone(), |project| project.path).into(),
            wanted: (!settings.is_set(SettingKey::CheckCommand), !settings.is_set(SettingKey::SetupCommand)),
        })
    }

    pub(super) fn news(&self) -> Result<News> {
        let since = self.db.last_seen()?;
        let from = since.unwrap_or(self.now + -24 * HOUR);
        let mut news =
            News { since, spend: self.totals(Among::Started(from..self.now + 1))?.spend, ..News::default() };
        for task in self.db.tasks_changed_since(from, NEWS_TASKS_MAX)? {
            let activity = &task.standing.activity;
            match activity.state {
                _ if task.is_batch() && task.is_open() => news.batches.push(self.task(task)?),
                _ if activity.since <= from || task.is_batch() => {}
                ActivityState::Completed => news.completed += 1,
                ActivityState::Error => news.failed += 1,
                _ => {}
            }
        }
        Ok(news)
    }
}
