//! Watches a project, and reports the files that have changed once they have come to rest.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use drover_engine::{FileTrigger, Input};
use drover_protocol::{FiringSource, Time};
use notify::{
    Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
    event::ModifyKind,
};
use tokio::{
    runtime::Handle,
    sync::mpsc,
    task::{JoinHandle, spawn_blocking},
    time::{Instant, timeout_at},
};
use walkdir::{DirEntry, WalkDir};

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

enum Heard {
    Edit(PathBuf, Time),
    /// A folder was made or moved in. What it came with has no event of its own.
    Folder(PathBuf, Time),
    /// The project's folder has gone, and the watch with it.
    Gone,
}

fn watch(trigger: FileTrigger, heard: mpsc::Sender<Heard>) -> notify::Result<RecommendedWatcher> {
    let folder = trigger.folder.clone();
    let hear = move |event: notify::Result<Event>| {
        let Ok(Event { kind, paths, .. }) = event else { return };
        let arrives = matches!(kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
        for whole in &paths {
            let Ok(path) = whole.strip_prefix(&trigger.folder) else { continue };
            let _ = heard.blocking_send(match path.as_os_str().is_empty() {
                true if kind.is_remove() || !trigger.folder.exists() => Heard::Gone,
                false if trigger.glob.covers(path) => Heard::Edit(path.into(), clock::wall()),
                false if arrives && !trigger.glob.skips(path) && whole.is_dir() => {
                    Heard::Folder(path.into(), clock::wall())
                }
                _ => continue,
            });
        }
    };
    let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
    let mut watcher = RecommendedWatcher::new(hear, config)?;
    watcher.watch(&folder, RecursiveMode::Recursive).map(|()| watcher)
}

#[derive(Default)]
struct Gathered {
    edits: BTreeMap<PathBuf, Time>,
    folders: BTreeMap<PathBuf, Time>,
}

impl Gathered {
    /// Waits for a change, and then for quiet. `None` once the watch has ended.
    async fn next(heard: &mut mpsc::Receiver<Heard>) -> Option<Self> {
        let (mut all, mut change) = (Self::default(), heard.recv().await?);
        let last_call = Instant::now() + GATHER_MAX;
        loop {
            match change {
                Heard::Edit(path, at) => keep(&mut all.edits, path, at),
                Heard::Folder(path, _) if path.ancestors().any(|outer| all.folders.contains_key(outer)) => {}
                Heard::Folder(path, at) => keep(&mut all.folders, path, at),
                Heard::Gone => return None,
            }
            if Instant::now() >= last_call {
                return Some(all);
            }
            match timeout_at(last_call.min(Instant::now() + QUIET), heard.recv()).await {
                Ok(next) => change = next?,
                Err(_) => return Some(all),
            }
        }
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

async fn run(trigger: FileTrigger, mailbox: Mailbox) {
    let (automation, folder) = (trigger.automation, trigger.folder.display().to_string());
    let ((sender, mut heard), watched) = (mpsc::channel(EDITS_MAX), trigger.clone());
    let Ok(watcher) = spawn_blocking(move || watch(watched, sender)).await else { return };
    let fault = watcher.as_ref().err().map(|error| format!("{folder} cannot be watched: {error}."));
    mailbox.clone().insist(Input::Listening { automation, source: FiringSource::Files, fault }).await;
    while let Some(gathered) = Gathered::next(&mut heard).await {
        let trigger = trigger.clone();
        let edits = spawn_blocking(move || gathered.into_edits(&trigger)).await.unwrap_or_default();
        if !edits.is_empty() {
            mailbox.clone().insist(Input::FilesChanged { automation, edits }).await;
        }
    }
}
