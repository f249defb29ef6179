//! Watches the free space of the disks that runs write to, on a thread of its own. With no run it sleeps.

use std::{path::Path, thread, time::Duration};

use crossbeam_channel::{RecvTimeoutError, Sender, unbounded};
use drover_engine::{DiskWatch, Input, Space};
use drover_os::files::DiskSpace;
use tokio::runtime::Handle;

use crate::mailbox::Mailbox;

/// The next look comes before a writer this fast could reach the floor.
const FASTEST_BYTES_PER_S: f64 = 4e9;
const GAP_MIN: Duration = Duration::from_millis(50);
const GAP_MAX: Duration = Duration::from_secs(5);

/// Returns where to send what is to be watched. The thread ends when that is dropped.
pub fn start(mailbox: Mailbox, tasks: Handle) -> Sender<Option<DiskWatch>> {
    let (sender, orders) = unbounded();
    thread::spawn(move || {
        let mut watch = None;
        loop {
            let order = match &watch {
                Some(watch) => orders.recv_timeout(look(watch, &mailbox, &tasks)),
                None => orders.recv().map_err(RecvTimeoutError::from),
            };
            match order {
                Ok(next) => watch = next,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    });
    sender
}

/// Tells the engine if a disk is below the floor. Returns the time until the next look.
fn look(watch: &DiskWatch, mailbox: &Mailbox, tasks: &Handle) -> Duration {
    let mut gap = GAP_MAX;
    for space in watch.folders.iter().filter_map(|folder| space(folder)) {
        let Some(headroom) = watch.floor.headroom(space) else {
            // If the data folder's disk is quite full, the engine cannot take this in.
            let is_heard = tasks.block_on(mailbox.send(Input::DiskLow)).is_ok();
            return if is_heard { GAP_MIN } else { GAP_MAX };
        };
        gap = gap.min(Duration::from_secs_f64(headroom as f64 / FASTEST_BYTES_PER_S));
    }
    gap.max(GAP_MIN)
}

pub fn space(folder: &Path) -> Option<Space> {
    let DiskSpace { free_bytes, total_bytes } = drover_os::files::disk_space(folder)?;
    Some(Space { free_bytes, total_bytes })
}
