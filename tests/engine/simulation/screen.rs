//! What a client knows that reads again only what the engine announces as changed.

use std::collections::{BTreeMap, BTreeSet};

use crate::rig::*;

#[derive(Debug, PartialEq)]
pub struct Page {
    pub task: Task,
    pub runs: Vec<Run>,
    pub thread: Vec<Post>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Screen {
    pub pages: BTreeMap<TaskId, Page>,
    pub deleted: BTreeSet<TaskId>,
}

impl Page {
    fn read(rig: &Rig, task: TaskId) -> Self {
        Self { task: rig.task(task), runs: rig.runs(task), thread: rig.ask(GetThread { task }) }
    }

    pub fn unfinished(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| !run.state.is_final())
    }

    pub fn is_open(&self) -> bool {
        !self.task.archived && !self.task.status.is_closed()
    }

    fn check_follows(&self, earlier: &Self) {
        assert!(self.runs.len() >= earlier.runs.len(), "a run of {} is gone", self.task.id);
        for (now, before) in self.runs.iter().zip(&earlier.runs).filter(|(_, before)| before.state.is_final())
        {
            assert_eq!(now, before, "a finished run has changed");
        }
    }
}

impl Screen {
    pub fn refresh(&mut self, rig: &mut Rig) {
        let mut changed = BTreeSet::new();
        for change in std::mem::take(&mut rig.changes) {
            match change {
                Change::Task { task } => changed.extend([task]),
                Change::Everything => changed.extend(self.pages.keys()),
                _ => {}
            }
        }
        self.pages.retain(|task, _| !self.deleted.contains(task));
        for &task in changed.difference(&self.deleted) {
            let page = Page::read(rig, task);
            self.pages.get(&task).inspect(|earlier| page.check_follows(earlier));
            self.pages.insert(task, page);
        }
    }

    pub fn check_nothing_was_missed(&self, rig: &Rig) {
        let gist = |Page { task, runs, thread }: &Page| {
            let runs: Vec<_> = runs.iter().map(|run| (run.state, run.stopping, run.spend)).collect();
            let Activity { state, reason, stalled, resume_at, .. } = task.activity;
            (task.status, task.assignee.clone(), state, reason, stalled, resume_at, runs, thread.clone())
        };
        for (&task, known) in &self.pages {
            let page = Page::read(rig, task);
            page.check_follows(known);
            assert_eq!(gist(&page), gist(known), "{task} changed without an announcement");
        }
    }
}
