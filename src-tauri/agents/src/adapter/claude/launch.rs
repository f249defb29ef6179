//! Claude Code's command line.
//!
//! It runs a repository's hooks and MCP servers unasked unless its settings come from the user alone. That
//! also hides the repository's instructions, so they are brought back here.

use drover_protocol::session::Launch;
use serde_json::json;

use crate::adapter::{
    Bundle, Invocation, Site, repository,
    site::{PATIENCE, SERVER},
};

const FLAGS: &str = "-p --input-format stream-json --output-format stream-json --verbose \
                     --include-partial-messages --replay-user-messages \
                     --permission-prompt-tool stdio --permission-mode manual";
const BRIEF_FILE: &str = "brief.md";
const MCP_FILE: &str = "mcp.json";
const SUBFOLDERS: &str =
    "A subfolder may have a CLAUDE.md or AGENTS.md of its own. Read it before you work there.";

pub fn invocation(launch: &Launch, site: &Site) -> Invocation {
    let Launch { folder, brief, model, resume, .. } = launch;
    let mut invocation = Invocation::with_flags(FLAGS);
    if !launch.trust_repo_config {
        let added = repository::folders(folder).into_iter().map(|it| format!("--add-dir={}", it.display()));
        invocation.args.extend(added.chain(["--setting-sources=user".to_owned()]));
        invocation.set("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1");
    }
    let args = &mut invocation.args;
    args.push(format!("--mcp-config={}", site.path(MCP_FILE)));
    args.push(format!("--append-system-prompt-file={}", site.path(BRIEF_FILE)));
    args.extend(site.skills.map(Bundle::plugin_flag));
    args.extend(model.iter().map(|model| format!("--model={model}")));
    args.extend(resume.iter().map(|session| format!("--resume={}", session.id)));

    let server = site.server(json!({"timeout": PATIENCE.as_millis(), "alwaysLoad": true}));
    invocation.files.push((MCP_FILE, json!({"mcpServers": {SERVER: server}}).to_string()));
    let mut brief = format!("{brief}\n\n{SUBFOLDERS}");
    repository::add_instructions(&mut brief, folder, &["CLAUDE.md"], true);
    invocation.files.push((BRIEF_FILE, brief));
    invocation
}
