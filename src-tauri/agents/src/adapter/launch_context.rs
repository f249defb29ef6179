use std::{path::Path, time::Duration};

use drover_protocol::limits;
use serde_json::{Value, json};

use super::{Bundle, Env};

/// The name of Drover's MCP server.
pub const SERVER: &str = "drover";
/// The subcommand that is that server.
pub const MCP: &str = "mcp";
/// How long a CLI must be willing to wait for the user, at a hook or in a call to that server.
pub const PATIENCE: Duration = Duration::from_secs(24 * 60 * 60);
const _: () = assert!(PATIENCE.as_secs() > 60 * limits::GATE_HOLD_MINUTES as u64);

/// Where a CLI is about to start.
pub struct LaunchContext<'a> {
    /// The whole environment that it will have.
    pub env: &'a Env,
    /// A folder for this run alone, outside the user's repository.
    pub private: &'a Path,
    /// The `drover` executable.
    pub drover: &'a Path,
    /// What `drover mcp` needs to find its engine and its run. Some CLIs pass a server nothing else.
    pub bridge_env: &'a Env,
    pub skills: Option<&'a Bundle>,
}

impl LaunchContext<'_> {
    pub(super) fn path(&self, file: &str) -> String {
        self.private.join(file).display().to_string()
    }

    /// Drover's MCP server in the shape that most CLIs take, with `more` fields of one CLI's own.
    pub(super) fn server(&self, mut more: Value) -> Value {
        more["command"] = json!(self.drover.to_string_lossy());
        more["args"] = json!([MCP]);
        more["env"] = json!(self.bridge_env);
        more
    }
}
