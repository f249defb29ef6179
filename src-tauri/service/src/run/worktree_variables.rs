//! Adapts the user's variables to a worktree. One that points into their own checkout would have a check test the files
//! there, and pass whatever the agent has done.

use std::{
    env,
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
};

use drover_agents::adapter::Env;
use drover_protocol::TaskId;

use super::virtual_env;
use crate::Home;

/// Each task has a block of ports between these and the ones that webhooks use.
const FIRST_PORT: u16 = 10_100;
const PORTS_A_TASK: u16 = 10;
const PORT_BLOCKS: i64 = 990;

/// The user's checkout, and the worktree that stands for it.
pub(super) struct Twins {
    pub checkout: PathBuf,
    pub worktree: PathBuf,
}

impl Twins {
    /// Returns the worktree's counterpart of a path, if that is in the checkout.
    pub fn in_worktree(&self, path: &Path) -> Option<PathBuf> {
        // The checkout may have been reached through a link, and a file in it may be a link that leads out.
        let is_checkout = |folder: &&Path| {
            folder.is_absolute() && dunce::canonicalize(folder).is_ok_and(|real| real == self.checkout)
        };
        let rest = path.strip_prefix(path.ancestors().find(is_checkout)?).ok()?;
        Some(self.worktree.join(rest).components().collect())
    }

    /// Returns what an entry of a variable becomes. A file that only the checkout has, such as a key, is still found.
    fn adapt(&self, entry: PathBuf) -> PathBuf {
        self.in_worktree(&entry).filter(|twin| twin.exists() || !entry.is_file()).unwrap_or(entry)
    }
}

/// Does nothing unless `folder` is in a worktree. The set-up command gets nothing of the checkout's, as it installs.
pub fn apply(env: &mut Env, home: &Home, folder: &Path, project: Option<&Path>, is_set_up: bool) {
    let worktrees = home.worktrees();
    let Some(worktree) = folder.ancestors().find(|around| around.parent() == Some(&worktrees)) else {
        return;
    };
    let name = worktree.file_name().unwrap_or_default().to_string_lossy();
    if let Some(Ok(task)) = name.split('.').next().map(str::parse::<TaskId>) {
        env.insert("DROVER_TASK".to_owned(), task.to_string());
        env.insert("PORT".to_owned(), port(home, task).to_string());
    }
    let user_home = env.get("HOME").map(PathBuf::from);
    let Some(checkout) =
        project.and_then(|project| drover_workspace::checkout_of(project, user_home.as_deref()))
    else {
        return;
    };
    let twins = Twins { checkout: checkout.into(), worktree: worktree.into() };
    let before = env.clone();
    for (_, value) in env.iter_mut().filter(|(name, _)| !name.starts_with("DROVER_")) {
        let entries: Vec<_> = env::split_paths(value).collect();
        let is_drovers = |entry: &PathBuf| entry.starts_with(home.real_folder());
        if entries.iter().any(|entry| twins.in_worktree(entry).is_some() && !is_drovers(entry)) {
            *value = joined(entries.into_iter().map(|entry| twins.adapt(entry)));
        }
    }
    if !is_set_up {
        virtual_env::adapt(env, &before, &twins);
    }
}

pub(super) fn joined(entries: impl IntoIterator<Item = PathBuf>) -> String {
    let entries: Vec<_> = entries.into_iter().map(|entry| entry.to_string_lossy().into_owned()).collect();
    entries.join(drover_os::System::CURRENT.path_separator())
}

/// Returns the first free port of the task's block. Two data folders start at different blocks.
fn port(home: &Home, task: TaskId) -> u16 {
    let offset = home.id().bytes().fold(0, |sum, byte| (sum * 31 + i64::from(byte)) % PORT_BLOCKS);
    let first = FIRST_PORT + (offset + task.0).rem_euclid(PORT_BLOCKS) as u16 * PORTS_A_TASK;
    (first..first + PORTS_A_TASK)
        .find(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok())
        .unwrap_or(first)
}
