//! Codex's command line and a thread's settings, all of which last for this process alone.

use drover_protocol::session::Launch;
use serde_json::{Map, Value, json};

use super::{KEY_IS_NOT_SAVED, hooks};
use crate::adapter::{
    Invocation, LaunchContext,
    launch_context::{PATIENCE, SERVER},
    repository,
};

/// A JSON string is also a TOML one.
pub fn invocation(launch: &Launch, context: &LaunchContext, has_key: bool) -> Invocation {
    let level = if launch.trust_repo_config { "trusted" } else { "untrusted" };
    let projects = repository::folders(&launch.folder).into_iter();
    let projects: Vec<_> = projects
        .map(|folder| format!("{}={{trust_level='{level}'}}", json!(folder.to_string_lossy())))
        .collect();
    let mut settings = hooks::settings(launch, context);
    settings.push(format!("projects={{{}}}", projects.join(",")));
    if has_key {
        settings.push(KEY_IS_NOT_SAVED.to_owned());
    }
    let mut invocation = Invocation::with_flags("app-server");
    invocation.args.extend(settings.into_iter().flat_map(|setting| ["-c".to_owned(), setting]));
    invocation
}

pub fn thread_config(context: &LaunchContext) -> Map<String, Value> {
    let server = context.server(json!({
        "required": true,
        "startup_timeout_sec": 120,
        "tool_timeout_sec": PATIENCE.as_secs(),
        "default_tools_approval_mode": "approve",
    }));
    Map::from_iter([
        ("features.unbounded_connection_retries".to_owned(), json!(false)),
        // Called from a script, a tool that waits for the user is left running while the model goes on.
        ("features.code_mode.direct_only_tool_namespaces".to_owned(), json!([format!("mcp__{SERVER}")])),
        (format!("mcp_servers.{SERVER}"), server),
    ])
}
