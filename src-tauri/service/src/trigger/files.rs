//! Watches a project, and reports the files that have changed once they have come to rest.

use std::{collections::BTreeMap, time::Duration};

use drover_engine::{FileTrigger, Input};
use drover_protocol::{FiringSource, Time};
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::{
    runtime::Handle,
    sync::mpsc,
    task::JoinHandle,
    time::{Instant, timeout_at},
};

use crate::{clock, writer::Mailbox};

const QUIET: Duration = Duration::from_secs(2);
/// Files that never come to rest are reported after this long.
const GATHER_MAX: Duration = Duration::from_secs(30);
const EDITS_MAX: usize = 1000;

pub struct Watcher {
    pub trigger: FileTrigger,
    task: JoinHandle<()>,
}

impl Watcher {
    pub fn start(trigger: FileTrigger, mailbox: Mailbox, tasks: &Handle) -> Self {
        Self { task: tasks.spawn(run(trigger.clone(), mailbox)), trigger }
    }

    pub fn is_alive(&self) -> bool {
        !self.task.is_finished()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// `None` is sent when the folder itself has gone, and the watch with it.
fn watch(
    trigger: FileTrigger,
    edits: mpsc::Sender<Option<(String, Time)>>,
) -> notify::Result<RecommendedWatcher> {
    let folder = trigger.folder.clone();
    let hear = move |event: notify::Result<Event>| {
        let Ok(event) = event else { return };
        for path in event.paths.iter().filter_map(|path| path.strip_prefix(&trigger.folder).ok()) {
            if path.as_os_str().is_empty() && (event.kind.is_remove() || !trigger.folder.exists()) {
                let _ = edits.blocking_send(None);
            } else if !path.as_os_str().is_empty() && trigger.glob.covers(path) {
                let _ = edits.blocking_send(Some((path.to_string_lossy().into_owned(), clock::wall())));
            }
        }
    };
    let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
    let mut watcher = RecommendedWatcher::new(hear, config)?;
    watcher.watch(&folder, RecursiveMode::Recursive).map(|()| watcher)
}

async fn run(trigger: FileTrigger, mailbox: Mailbox) {
    let (automation, folder) = (trigger.automation, trigger.folder.display().to_string());
    let (sender, mut heard) = mpsc::channel(EDITS_MAX);
    let Ok(watcher) = tokio::task::spawn_blocking(move || watch(trigger, sender)).await else { return };
    let fault = watcher.as_ref().err().map(|error| format!("{folder} cannot be watched: {error}."));
    mailbox.clone().insist(Input::Listening { automation, source: FiringSource::Files, fault }).await;
    while let Some(Some(first)) = heard.recv().await {
        let (mut edits, last_call) = (BTreeMap::from([first]), Instant::now() + GATHER_MAX);
        while Instant::now() < last_call {
            match timeout_at(last_call.min(Instant::now() + QUIET), heard.recv()).await {
                Ok(Some(Some((path, at)))) => {
                    // The newest edit is always kept, as it is the likeliest to be a person's.
                    if edits.len() >= EDITS_MAX {
                        edits.pop_last();
                    }
                    edits.insert(path, at);
                }
                Ok(_) => return,
                Err(_) => break,
            }
        }
        mailbox.clone().insist(Input::FilesChanged { automation, edits: edits.into_iter().collect() }).await;
    }
}
