//! Watches a project, and reports the files that have changed once they have come to rest.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use drover_engine::{FileTrigger, Input};
use drover_protocol::{FiringSource, Time};
use notify::{Event, EventKind, event::ModifyKind};
use tokio::{
    runtime::Handle,
    sync::watch,
    task::{JoinHandle, spawn_blocking},
    time::{Instant, timeout_at},
};
use walkdir::{DirEntry, WalkDir};

use super::shared_watcher::SharedWatcher;
use crate::{clock, mailbox::Mailbox};

const QUIET: Duration = Duration::from_secs(2);
/// Files that never come to rest are reported after this long.
const GATHER_MAX: Duration = Duration::from_secs(30);
const EDITS_MAX: usize = 1000;

pub struct Watcher {
    pub trigger: FileTrigger,
    task: JoinHandle<()>,
}

impl Watcher {
    pub fn start(trigger: FileTrigger, shared: SharedWatcher, mailbox: Mailbox, tasks: &Handle) -> Self {
        Self { task: tasks.spawn(run(trigger.clone(), shared, mailbox)), trigger }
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

/// What has changed since the last report. Paths are from the project's folder.
#[derive(Default)]
struct Gathered {
    edits: BTreeMap<PathBuf, Time>,
    /// The folders that were made or moved in. What they came with has no event of its own.
    folders: BTreeMap<PathBuf, Time>,
    /// The project's folder has gone, and the watch with it.
    is_gone: bool,
}

impl Gathered {
    /// Notes what concerns the trigger in this event, and says whether anything did.
    fn note(&mut self, trigger: &FileTrigger, Event { kind, paths, .. }: &Event) -> bool {
        let arrives = matches!(kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
        let mut has_noted = false;
        for whole in paths {
            let Ok(path) = whole.strip_prefix(&trigger.folder) else { continue };
            match path.as_os_str().is_empty() {
                true if kind.is_remove() || !trigger.folder.exists() => self.is_gone = true,
                false if trigger.glob.covers(path) => keep(&mut self.edits, path.into(), clock::wall()),
                false if arrives && !trigger.glob.skips(path) && whole.is_dir() => {
                    if !path.ancestors().any(|outer| self.folders.contains_key(outer)) {
                        keep(&mut self.folders, path.into(), clock::wall());
                    }
                }
                _ => continue,
            }
            has_noted = true;
        }
        has_noted
    }

    /// Waits for a change, and then for quiet. `None` once the watch has ended.
    async fn next(gathered: &watch::Sender<Self>, changes: &mut watch::Receiver<Self>) -> Option<Self> {
        changes.changed().await.ok()?;
        let last_call = Instant::now() + GATHER_MAX;
        while !changes.borrow().is_gone && Instant::now() < last_call {
            if timeout_at(last_call.min(Instant::now() + QUIET), changes.changed()).await.is_err() {
                break;
            }
        }
        let mut all = Self::default();
        gathered.send_if_modified(|gathered| {
            all = std::mem::take(gathered);
            false
        });
        Some(all).filter(|all| !all.is_gone)
    }

    /// A new folder is read only now, when its watch is in place and no file can slip between the two.
    fn into_edits(mut self, FileTrigger { folder: project, glob, .. }: &FileTrigger) -> Vec<(String, Time)> {
        let inside = |entry: &DirEntry| entry.path().strip_prefix(project).unwrap_or(entry.path()).to_owned();
        for (folder, at) in self.folders {
            let entries = WalkDir::new(project.join(folder)).follow_root_links(false).into_iter();
            let entries = entries.filter_entry(|entry| !glob.skips(&inside(entry))).flatten();
            let files = entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| inside(&entry));
            for path in
                files.filter(|path| glob.covers(path)).take(EDITS_MAX.saturating_sub(self.edits.len()))
            {
                self.edits.entry(path).or_insert(at);
            }
        }
        self.edits.into_iter().map(|(path, at)| (path.to_string_lossy().into_owned(), at)).collect()
    }
}

/// The newest is always kept, as it is the likeliest to be a person's.
fn keep(paths: &mut BTreeMap<PathBuf, Time>, path: PathBuf, at: Time) {
    if paths.len() >= EDITS_MAX {
        paths.pop_last();
    }
    paths.insert(path, at);
}

async fn run(trigger: FileTrigger, shared: SharedWatcher, mailbox: Mailbox) {
    let (automation, folder) = (trigger.automation, trigger.folder.clone());
    let (gathered, mut changes) = watch::channel(Gathered::default());
    let listener = {
        let (gathered, trigger) = (gathered.clone(), trigger.clone());
        move |event: &Event| {
            gathered.send_if_modified(|gathered| gathered.note(&trigger, event));
        }
    };
    let Ok(subscription) = spawn_blocking(move || shared.subscribe(&folder, listener)).await else { return };
    let fault = subscription
        .as_ref()
        .err()
        .map(|error| format!("{} cannot be watched: {error}.", trigger.folder.display()));
    mailbox.clone().insist(Input::Listening { automation, source: FiringSource::Files, fault }).await;
    let Ok(_subscription) = subscription else { return };
    while let Some(gathered) = Gathered::next(&gathered, &mut changes).await {
        let trigger = trigger.clone();
        let edits = spawn_blocking(move || gathered.into_edits(&trigger)).await.unwrap_or_default();
        if !edits.is_empty() {
            mailbox.clone().insist(Input::FilesChanged { automation, edits }).await;
        }
    }
}
