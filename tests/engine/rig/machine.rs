//! Disks that fill up, and a sandbox that does not work or is in the way.

use drover_engine::World;
use drover_protocol::folder::{Done, Shell, ShellEnd, ShellResult};

use super::*;

/// A shell command that starts with this needs the path that follows. It ends at once.
const NEEDS: &str = "needs ";

pub fn at_wall(path: &str) -> Done {
    let output = format!("{path}: Read-only file system\n");
    Done::Shell(ShellResult {
        end: ShellEnd::Exited(1),
        output,
        wall: Some(path.into()),
        tree: None,
        old_tests: None,
    })
}

/// Returns how a command ends that needs a path, or `None` for any other command.
pub(super) fn result_of_need(shell: &Shell) -> Option<Done> {
    let path = shell.command.strip_prefix(NEEDS)?;
    let is_open = shell.sandbox.as_ref().is_none_or(|sandbox| sandbox.opened.iter().any(|open| open == path));
    Some(if is_open { shell_end(ShellEnd::Exited(0)) } else { at_wall(path) })
}

impl Rig {
    /// Sets the free space of the disk that is mounted at `mount`.
    pub fn leave_free(&mut self, mount: &str, bytes: u64) {
        self.world.free_bytes.insert(mount.into(), bytes);
        self.watch_disks();
    }

    /// Does what the host's watcher does.
    pub(super) fn watch_disks(&mut self) {
        let Some(DiskWatch { folders, floor }) = self.disk_watch.as_ref().filter(|_| self.is_alive()) else {
            return;
        };
        let mut spaces = folders.iter().filter_map(|folder| self.world.space(folder));
        if spaces.any(|space| floor.headroom(space).is_none()) {
            self.step(Input::DiskLow).unwrap();
        }
    }

    /// The engine does not know until it next probes.
    pub fn break_sandbox(&mut self) {
        self.world.sandbox_problem = Some(Problem::refused("bubblewrap is missing.", "Install it."));
    }
}
