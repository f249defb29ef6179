use crate::{Running, Sandbox, target_dir, wait_until};

impl Sandbox {
    /// Starts an engine on the data folder, and waits until it has lived through the demo's week.
    pub fn demo(&self) -> Running {
        // An engine looks for `drover` beside its own program.
        let program = self.bin().join("demo");
        self.command("cp").arg(target_dir().join("examples/demo")).arg(&program).ok();
        let mut host = self.command(program).arg("--host").spawn();
        // On a busy machine the whole week takes longer than one wait may, so each step of it gets its own.
        let mut seen = String::new();
        while !seen.contains("The present is set.") {
            wait_until("the demo to go on", || {
                assert!(host.is_running(), "the demo has ended: {}", host.so_far(None));
                host.stdout() != seen
            });
            seen = host.stdout();
        }
        host
    }
}
