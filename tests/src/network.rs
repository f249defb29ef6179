use std::{cell::OnceCell, process::Command};

use crate::paths::machine_tool;

/// Leaves this thread, and the threads and processes it starts from now on, with loopback alone.
/// Returns false where the OS does not allow it.
pub(crate) fn isolate() -> bool {
    thread_local!(static ISOLATED: OnceCell<bool> = const { OnceCell::new() });
    // Once per thread: a second namespace would cut it off from the servers of its first.
    ISOLATED.with(|isolated| {
        *isolated.get_or_init(|| {
            let entered = enter_namespace();
            if entered {
                let up = Command::new(machine_tool("ip")).args(["link", "set", "lo", "up"]).status();
                assert!(up.unwrap().success(), "could not bring loopback up");
            }
            entered
        })
    })
}

#[cfg(target_os = "linux")]
fn enter_namespace() -> bool {
    nix::sched::unshare(nix::sched::CloneFlags::CLONE_NEWNET).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn enter_namespace() -> bool {
    false
}
