//! What a client knows that reads again only what the engine announces as changed.

use std::collections::{BTreeMap, BTreeSet};

use crate::rig::*;

#[derive(Debug, PartialEq)]
pub struct Page {
    pub task: Task,
    pub runs: Vec<Run>,
    pub thread: Vec<Post>,
    /// These three are from Needs you.
    pub gates: Vec<Gate>,
    pub notices: Vec<Notice>,
    pub needs: Vec<InboxKind>,
    pub wakeups: Vec<Wakeup>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Screen {
    pub pages: BTreeMap<TaskId, Page>,
    pub deleted: BTreeSet<TaskId>,
    /// A price is being edited, which is the one thing that changes a finished run.
    pub repricing: bool,
}

impl Page {
    fn read(rig: &Rig, task: TaskId, inbox: &[InboxItem]) -> Self {
        let items = inbox.iter().filter(|item| item.task.as_ref().is_some_and(|other| other.id == task));
        Self {
            task: rig.task(task),
            runs: rig.runs(task),
            wakeups: rig.ask(ListWakeups { task: Some(task) }),
            thread: rig.ask(GetThread { task }),
            gates: items.clone().filter_map(|item| item.gate.clone()).collect(),
            notices: items.clone().filter_map(|item| item.notice.clone()).collect(),
            needs: items.map(|item| item.kind).collect(),
        }
    }

    pub fn waits_for_an_answer(&self) -> bool {
        !self.gates.is_empty() || self.needs.contains(&InboxKind::Question)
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
            // What may be done to it depends on its task and its agent.
            assert_eq!(
                Run { actions: before.actions.clone(), ..now.clone() },
                *before,
                "a finished run has changed"
            );
        }
    }
}

impl Screen {
    /// Returns the tasks that it has read again.
    pub fn refresh(&mut self, rig: &mut Rig) -> BTreeSet<TaskId> {
        let mut changed = BTreeSet::new();
        for change in std::mem::take(&mut rig.changes) {
            match change {
                Change::Task { task } => changed.extend([task]),
                Change::Everything => changed.extend(self.pages.keys()),
                _ => {}
            }
        }
        self.pages.retain(|task, _| !self.deleted.contains(task));
        let inbox = if changed.is_empty() { Vec::new() } else { rig.ask(GetInbox {}) };
        for &task in changed.difference(&self.deleted) {
            let page = Page::read(rig, task, &inbox);
            self.pages.get(&task).filter(|_| !self.repricing).inspect(|earlier| page.check_follows(earlier));
            self.pages.insert(task, page);
        }
        self.repricing = false;
        changed
    }

    pub fn check_nothing_was_missed(&self, rig: &Rig) {
        let gist = |Page { task, runs, thread, .. }: &Page| {
            let runs: Vec<_> = runs.iter().map(|run| (run.state, run.stopping, run.spend)).collect();
            let Activity { state, reason, stalled, resume_at, .. } = task.activity;
            (task.status, task.assignee.clone(), state, reason, stalled, resume_at, runs, thread.clone())
        };
        let inbox = rig.ask(GetInbox {});
        for (&task, known) in &self.pages {
            let page = Page::read(rig, task, &inbox);
            assert_eq!(
                (&page.gates, &page.notices, &page.needs),
                (&known.gates, &known.notices, &known.needs)
            );
            page.check_follows(known);
            assert_eq!(gist(&page), gist(known), "{task} changed without an announcement");
        }
    }
}
