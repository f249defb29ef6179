//! One watcher for all file triggers. Each of the system's takes a thread, and Linux gives a user only 128.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// Hears the events of every watched folder. It must not block, as that would hold up all the others.
type Listener = Box<dyn Fn(&Event) + Send>;

/// Its methods walk folders, so they block.
#[derive(Clone, Default)]
pub struct SharedWatcher {
    watches: Arc<Mutex<Watches>>,
    /// Apart from `watches`, which is held while the watcher's thread is waited for. That thread needs these.
    listeners: Arc<Mutex<BTreeMap<u64, Listener>>>,
}

#[derive(Default)]
struct Watches {
    /// There is none while nothing is watched.
    watcher: Option<RecommendedWatcher>,
    /// Each subscription's folder.
    folders: BTreeMap<u64, PathBuf>,
    last_id: u64,
}

/// Dropping it ends the listener, and the watch if no other subscription needs that.
pub struct Subscription {
    shared: SharedWatcher,
    id: u64,
    tasks: tokio::runtime::Handle,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SharedWatcher {
    /// Watches `folder` and all below it. Needs a runtime around it.
    pub fn subscribe(
        &self,
        folder: &Path,
        listener: impl Fn(&Event) + Send + 'static,
    ) -> notify::Result<Subscription> {
        let mut watches = lock(&self.watches);
        let watcher = watches.watcher.take().map_or_else(|| self.new_watcher(), Ok)?;
        watches.last_id += 1;
        let id = watches.last_id;
        watches.folders.insert(id, folder.into());
        lock(&self.listeners).insert(id, Box::new(listener));
        let subscription =
            Subscription { shared: self.clone(), id, tasks: tokio::runtime::Handle::current() };
        // Also if it is watched already, as it may have been removed and made again since.
        watches.watcher.insert(watcher).watch(folder, RecursiveMode::Recursive).map(|()| subscription)
    }

    fn new_watcher(&self) -> notify::Result<RecommendedWatcher> {
        let listeners = self.listeners.clone();
        let hear = move |event: notify::Result<Event>| match event {
            Ok(event) => lock(&listeners).values().for_each(|listener| listener(&event)),
            Err(error) => tracing::warn!("a file trigger may have missed a change: {error}"),
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        RecommendedWatcher::new(hear, config)
    }

    fn unsubscribe(&self, id: u64) {
        lock(&self.listeners).remove(&id);
        let Watches { watcher, folders, .. } = &mut *lock(&self.watches);
        let Some(folder) = folders.remove(&id) else { return };
        if folders.is_empty() {
            *watcher = None;
        }
        let is_still_needed = folders.values().any(|other| folder.starts_with(other));
        let Some(watcher) = watcher.as_mut().filter(|_| !is_still_needed) else { return };
        // It fails for a folder that has gone, and taken its watch along.
        let _ = watcher.unwatch(&folder);
        for inner in folders.values().filter(|other| other.starts_with(&folder)) {
            if let Err(error) = watcher.watch(inner, RecursiveMode::Recursive) {
                tracing::warn!("{} is no longer watched: {error}", inner.display());
            }
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let (shared, id) = (self.shared.clone(), self.id);
        self.tasks.spawn_blocking(move || shared.unsubscribe(id));
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, sync::mpsc, time::Duration};

    use super::*;

    struct Listening {
        subscription: Subscription,
        paths: mpsc::Receiver<PathBuf>,
    }

    impl Listening {
        fn to(shared: &SharedWatcher, folder: &Path) -> Self {
            let (sender, paths) = mpsc::channel();
            let listener =
                move |event: &Event| event.paths.iter().for_each(|path| drop(sender.send(path.clone())));
            Self { subscription: shared.subscribe(folder, listener).unwrap(), paths }
        }

        fn assert_hears(&self, file: &Path) {
            fs::write(file, "").unwrap();
            while self.paths.recv_timeout(Duration::from_secs(30)).expect("an event") != file {}
        }

        /// Unlike a drop, it waits until that is done.
        fn end(self) {
            self.subscription.shared.unsubscribe(self.subscription.id);
        }
    }

    #[tokio::test]
    async fn a_watch_outlasts_those_on_the_same_folder_around_it_and_inside_it() {
        let temporary = tempfile::tempdir().unwrap();
        let outer = temporary.path().canonicalize().unwrap();
        let inner = outer.join("inner");
        fs::create_dir_all(inner.join("deep")).unwrap();
        for (number, (stays, goes)) in
            [(&outer, &outer), (&outer, &inner), (&inner, &outer)].into_iter().enumerate()
        {
            let shared = SharedWatcher::default();
            let staying = Listening::to(&shared, stays);
            Listening::to(&shared, goes).end();
            staying.assert_hears(&inner.join(format!("deep/{number}")));
            staying.end();
            assert!(lock(&shared.watches).watcher.is_none());
        }
    }

    #[tokio::test]
    async fn a_missing_folder_disturbs_no_other_and_can_be_watched_once_it_is_back() {
        let temporary = tempfile::tempdir().unwrap();
        let [one, other] = ["one", "other"].map(|name| temporary.path().canonicalize().unwrap().join(name));
        [&one, &other].into_iter().try_for_each(fs::create_dir).unwrap();
        let shared = SharedWatcher::default();
        let (staying, stale) = (Listening::to(&shared, &one), Listening::to(&shared, &other));
        fs::remove_dir(&other).unwrap();
        assert!(shared.subscribe(&other, |_| {}).is_err());
        staying.assert_hears(&one.join("file"));

        fs::create_dir(&other).unwrap();
        let again = Listening::to(&shared, &other);
        stale.end();
        again.assert_hears(&other.join("file"));
    }
}
