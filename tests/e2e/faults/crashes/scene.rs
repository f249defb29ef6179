//! The agents and the folders, and a witness of who works where that owes nothing to the engine.

use std::fs;

use drover_tests::Sandbox;
use serde_json::json;

use crate::runs::stage;

pub const AGENTS: [&str; 4] = ["flooder", "detacher", "publisher", "looper"];
/// Tasks work in place in the first two, and in worktrees of the third.
pub const PROJECTS: [&str; 3] = ["plain", "repo", "trunk"];

/// Locks its folder for as long as the child that it leaves behind lives. That child has a session of its own,
/// no environment and no parent, and with `deaf` it ignores SIGTERM.
const OCCUPY: &str = r#"
exec 9<.
flock -n 9 || echo "$DROVER_RUN in $PWD" >> ~/.cache/marks/clashes
echo >> ~/.cache/marks/begun
echo work > "$DROVER_RUN.txt"
[ "$1" != deaf ] || trap '' TERM
setsid env -i /bin/sleep 300 >/dev/null 2>&1 &"#;

pub fn set() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    let daemon = sandbox.daemon();
    sandbox.marks();
    sandbox.link_tool("flock");
    sandbox.fake("occupy", OCCUPY);
    sandbox.fake("npm", r#"echo >> ~/.cache/marks/published; sleep 0.1"#);
    let turns = [
        json!(["run occupy", "flood 5000"]),
        json!(["run occupy deaf", "sleep 200"]),
        json!(["run occupy", "run npm publish"]),
        json!(["run occupy", r#"call claim_done {"summary": "All there."}"#]),
    ];
    for (agent, turn) in AGENTS.iter().zip(turns) {
        stage::add_recording_agent(&sandbox, agent, json!([turn]));
    }
    for folder in [sandbox.folder(PROJECTS[0]), sandbox.repo(PROJECTS[1]), sandbox.repo(PROJECTS[2])] {
        sandbox.drover(["project", "add"]).arg(folder).ok();
    }
    sandbox.drover(["shutdown"]).ok();
    daemon.finish().exited(0);
    sandbox
}

fn record(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.marks().join(name)).unwrap_or_default()
}

/// How many agents and checks have begun to work.
pub fn begun(sandbox: &Sandbox) -> usize {
    record(sandbox, "begun").len()
}

/// How often the gated command has run.
pub fn published(sandbox: &Sandbox) -> usize {
    record(sandbox, "published").len()
}

pub fn assert_no_clash(sandbox: &Sandbox) {
    assert_eq!(record(sandbox, "clashes"), "", "these began in a folder that was still in use");
}
