//! pueue, a task queue for shell commands, which `make bench` installs in the target folder.

use drover_tests::{Cmd, Running, Sandbox, target_dir, wait_until};

pub fn command(sandbox: &Sandbox, program: &str) -> Cmd {
    sandbox.command(target_dir().with_file_name("pueue").join("bin").join(program)).env("USER", "bench")
}

pub fn daemon(sandbox: &Sandbox) -> Running {
    let daemon = command(sandbox, "pueued").spawn();
    wait_until("pueue's daemon", || command(sandbox, "pueue").arg("status").output().code == Some(0));
    daemon
}

/// Such as "pueue 4.0.3".
pub fn name(sandbox: &Sandbox) -> String {
    command(sandbox, "pueue").arg("--version").ok().trim().to_owned()
}
