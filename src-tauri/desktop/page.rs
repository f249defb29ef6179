//! The page in the window, which comes and goes: what it is told, and which task it shows.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use drover_protocol::{Change, InboxItem, TaskId};
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager, ipc::Channel};

use crate::{engine::Engine, window};

/// What the user asked of the page from outside it. `ui/src/api/host.ts` has the same type.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Intent {
    /// With a gate, its dialog opens over the task.
    Task { task: TaskId, gate: Option<String> },
    /// Its page, with its history.
    Automation { name: String },
    /// An item of the menu bar.
    Menu { item: String },
}

impl Intent {
    pub fn menu(item: &str) -> Self {
        Self::Menu { item: item.to_owned() }
    }

    pub fn inbox() -> Self {
        Self::menu("inbox")
    }

    /// Where the user can settle it.
    pub fn settle(item: &InboxItem) -> Self {
        if let Some(automation) = &item.automation {
            return Self::Automation { name: automation.name.clone() };
        }
        let gate = item.gate.as_ref().map(|gate| gate.id.clone());
        item.task.as_ref().map_or_else(Self::inbox, |task| Self::Task { task: task.id, gate })
    }
}

#[derive(Default)]
pub struct Page(Mutex<State>);

#[derive(Default)]
struct State {
    channels: Option<(Channel<Vec<Change>>, Channel<Intent>)>,
    /// For a page that is still loading.
    waiting: Option<Intent>,
    /// The page has read something before it subscribed, and so may have missed a change.
    has_read_early: bool,
    task: Option<TaskId>,
}

impl Page {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn subscribe(&self, changes: Channel<Vec<Change>>, intents: Channel<Intent>) {
        let mut state = self.state();
        state.channels = Some((changes.clone(), intents.clone()));
        let waiting = state.waiting.take();
        let has_read_early = std::mem::take(&mut state.has_read_early);
        drop(state);
        if has_read_early {
            let _ = changes.send(vec![Change::Everything]);
        }
        let _ = waiting.map(|intent| intents.send(intent));
    }

    /// A new page subscribes and reads at once. Its calls nearly always arrive in that order.
    pub fn note_request(&self) {
        let mut state = self.state();
        if state.channels.is_none() {
            state.has_read_early = true;
        }
    }

    #[cfg(target_os = "linux")]
    pub fn is_listening(&self) -> bool {
        self.state().channels.is_some()
    }

    pub fn shows(&self, task: Option<TaskId>) {
        self.state().task = task;
    }

    pub fn forget(&self) {
        *self.state() = State::default();
    }
}

/// Brings up the window, and passes it the intent once it listens.
pub fn open(app: &AppHandle, intent: Intent) {
    let page = app.state::<Page>();
    let mut state = page.state();
    match state.channels.clone() {
        Some((_, intents)) => {
            drop(state);
            let _ = intents.send(intent);
        }
        None => state.waiting = Some(intent),
    }
    window::show(app);
}

/// The task that the user has in front of them.
pub fn task_in_view(app: &AppHandle) -> Option<TaskId> {
    let task = app.state::<Page>().state().task;
    task.filter(|_| window::get(app).is_some_and(|window| window.is_focused().unwrap_or(false)))
}

pub fn relay_changes(app: &AppHandle) {
    let (app, watch) = (app.clone(), app.state::<Engine>().client().watch());
    thread::spawn(move || {
        loop {
            let batch = watch.next(Duration::MAX);
            let channels = app.state::<Page>().state().channels.clone();
            let _ = channels.map(|(changes, _)| changes.send(batch));
        }
    });
}
