//! The chats that have been answered. They call the user back, though they stay out of Needs you.

use std::collections::{BTreeMap, BTreeSet};

use drover_protocol::{Change, GetTask, InboxItem, TaskId};

use crate::{Client, notification};

#[derive(Default)]
pub struct Replies(BTreeMap<TaskId, InboxItem>);

impl Replies {
    pub fn follow(&mut self, client: &Client, changes: &[Change]) {
        let id = |change: &Change| if let Change::Task { task } = change { Some(*task) } else { None };
        for task in BTreeSet::from_iter(changes.iter().filter_map(id)) {
            self.0.remove(&task);
            if let Some(item) =
                client.ask(GetTask { task }).ok().and_then(|it| notification::chat_reply(it.task))
            {
                self.0.insert(task, item);
            }
        }
    }

    pub fn items(&self) -> impl Iterator<Item = InboxItem> {
        self.0.values().cloned()
    }
}
