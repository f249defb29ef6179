//! The chats that have been answered. They call the user back, though they stay out of Needs you.

use std::collections::{BTreeMap, BTreeSet};

use drover_protocol::{
    ActivityState, Change, GetTask, InboxItem, InboxKind, NextAction, Task, TaskId, TaskKind,
};
use drover_service::Client;

#[derive(Default)]
pub struct Replies(BTreeMap<TaskId, InboxItem>);

impl Replies {
    pub fn follow(&mut self, client: &Client, changes: &[Change]) {
        let id = |change: &Change| if let Change::Task { task } = change { Some(*task) } else { None };
        for task in BTreeSet::from_iter(changes.iter().filter_map(id)) {
            self.0.remove(&task);
            let replied = client.ask(GetTask { task }).ok().map(|detail| detail.task).filter(has_replied);
            self.0.extend(replied.map(|chat| (task, InboxItem::about_task(InboxKind::Review, chat))));
        }
    }

    pub fn items(&self) -> impl Iterator<Item = InboxItem> {
        self.0.values().cloned()
    }
}

fn has_replied(task: &Task) -> bool {
    let completed = task.activity.state == ActivityState::Completed;
    task.kind == TaskKind::Chat && completed && task.activity.action == Some(NextAction::Reply)
}
