//! A takeover lasts for as long as its terminal holds a file lock, so it ends however that does and outlives
//! the engine.

use std::{
    fs::{File, TryLockError},
    time::Duration,
};

use drover_protocol::{Problem, TaskId};

use crate::{Home, Result, home};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Held until it is dropped.
pub struct Lock(#[allow(dead_code, reason = "it is only kept open")] File);

fn try_lock(home: &Home, task: TaskId) -> Result<Option<Lock>> {
    let folder = home.takeovers();
    let file =
        home::private_folder(&folder).and_then(|()| home::private_file(&folder.join(task.to_string())));
    let file = file.map_err(|error| home.unusable(error))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(Lock(file))),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(home.unusable(error)),
    }
}

pub fn lock(home: &Home, task: TaskId) -> Result<Lock> {
    try_lock(home, task)?.ok_or_else(|| {
        Problem::refused(format!("{task} is already open in a terminal."), "Leave that session first.")
    })
}

pub(crate) async fn released(home: Home, task: TaskId) -> Result<()> {
    while try_lock(&home, task)?.is_none() {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    Ok(())
}
