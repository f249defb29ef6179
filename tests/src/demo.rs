use crate::{Running, Sandbox, target_dir};

impl Sandbox {
    /// Starts an engine on the data folder, and waits until it has lived through the demo's week.
    pub fn demo(&self) -> Running {
        // An engine looks for `drover` beside its own program.
        let program = self.bin().join("demo");
        self.command("cp").arg(target_dir().join("examples/demo")).arg(&program).ok();
        let host = self.command(program).arg("--host").spawn();
        host.wait_for_output("The past is done.");
        host.wait_for_output("The present is set.");
        host
    }
}
