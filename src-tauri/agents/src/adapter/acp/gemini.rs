//! Gemini CLI's command line, and its way of reporting a command.

use drover_protocol::session::Launch;
use serde_json::Value;

use crate::adapter::{Invocation, Site, repository, site::SERVER};

const POLICY_FILE: &str = "ask.toml";
const SETTINGS: &str = ".gemini/settings.json";

pub fn configure(invocation: &mut Invocation, launch: &mut Launch, site: &Site) {
    // Without `argsPattern`, commands that Gemini CLI takes for read-only still run unasked.
    let ask = |tool| {
        format!("[[rule]]\ntoolName = '{tool}'\nargsPattern = '.*'\ndecision = 'ask_user'\npriority = 999\n")
    };
    let allow =
        format!("[[rule]]\nmcpName = '{SERVER}'\ntoolName = '*'\ndecision = 'allow'\npriority = 999\n");
    invocation
        .files
        .push((POLICY_FILE, ["run_shell_command", "write_file", "replace"].map(ask).concat() + &allow));
    invocation.args.push(format!("--admin-policy={}", site.path(POLICY_FILE)));

    // In a folder that it does not trust, it starts no MCP server at all, not even Drover's. `--skip-trust`
    // leaves the repository's settings out, but only if the session opens within ten seconds.
    let settings = repository::read(&launch.folder.join(SETTINGS)).filter(|_| !launch.trust_repo_config);
    let trusted = !settings.as_deref().is_some_and(may_run_commands);
    invocation.set("GEMINI_CLI_TRUST_WORKSPACE", launch.trust_repo_config);
    invocation.args.extend(trusted.then(|| "--skip-trust".to_owned()));
    if !trusted {
        invocation.notices.push(format!(
            "{SETTINGS} may start commands and the project is not trusted, so Gemini CLI runs with no MCP \
             servers, and so without Drover's tools. Trusting the project (trust_repo_config) brings them back."
        ));
    } else if settings.is_some() {
        invocation.args.push(format!("--allowed-mcp-server-names={SERVER}"));
    }
    repository::add_instructions(&mut launch.brief, &launch.folder, &["GEMINI.md"], trusted);
    // It finds skills only in the user's home and the repository, and reads only the folders that it is given.
    if let Some(skills) = site.skills {
        skills.list_in(launch);
        invocation.args.push(format!("--include-directories={}", skills.root().display()));
    }
    let attached = launch.attachments.iter().filter_map(|file| std::path::Path::new(&file.path).parent());
    invocation.args.extend(attached.map(|folder| format!("--include-directories={}", folder.display())));
}

fn may_run_commands(settings: &str) -> bool {
    let Ok(Value::Object(settings)) = serde_json::from_str(settings) else { return true };
    let harmless = ["$schema", "context", "general", "mcpServers", "model", "output", "ui"];
    settings.keys().any(|key| !harmless.contains(&key.as_str()))
}

/// A command's output, and whether it failed. Only `--debug` adds the lines that tell.
pub fn command_result(report: &str) -> (&str, bool) {
    let Some(mut output) = report.strip_prefix("Output: ") else {
        return (report, report.starts_with("Command was "));
    };
    let mut failed = false;
    for (label, is_failure) in [
        ("Process Group PGID: ", false),
        ("Background PIDs: ", false),
        ("Signal: ", true),
        ("Exit Code: ", true),
    ] {
        if let Some((before, _)) = output.rsplit_once('\n').filter(|(_, last)| last.starts_with(label)) {
            (output, failed) = (before, failed || is_failure);
        }
    }
    (if output == "(empty)" { "" } else { output }, failed)
}
