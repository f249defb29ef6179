//! Copilot CLI's rules. A user or a project can deny addresses and MCP servers. Only an administrator can deny
//! or ask about commands and files, and Copilot CLI applies those rules itself.

use std::path::{Path, PathBuf};

use drover_protocol::session::{Action, Failure, Launch};
use serde_json::Value;
use wildmatch::WildMatch;

use crate::{
    adapter::{Invocation, checkouts::Checkouts, shell::Script, urls},
    json::Loose,
    settings,
};

const PROJECT_FILES: [&str; 3] =
    [".github/copilot/config.json", ".github/copilot/settings.json", ".github/copilot/settings.local.json"];
const MANAGED_FILE: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GitHubCopilot/managed-settings.json"
} else {
    "/etc/github-copilot/managed-settings.json"
};

pub struct Rules {
    pub has_sandbox: bool,
    /// Each with the place that it is from.
    denied_urls: Vec<(String, String)>,
    /// The administrator's on this machine. Others come from GitHub, and are not known here.
    ask: Vec<String>,
}

impl Rules {
    /// Reads the user's rules. It also passes the project's denials on to Copilot CLI, which reads those only in a folder
    /// that it trusts.
    pub fn read(
        invocation: &mut Invocation,
        launch: &Launch,
        checkouts: &Checkouts,
        home: Option<&Path>,
    ) -> Result<Self, Failure> {
        let typed = settings::flag_values(&launch.args, "--deny-url").into_iter();
        let mut denied_urls: Vec<_> =
            typed.map(|url| (url.to_owned(), "the agent's arguments".to_owned())).collect();
        let users =
            home.into_iter().flat_map(|home| ["config.json", "settings.json"].map(|name| home.join(name)));
        let projects: Vec<PathBuf> =
            checkouts.all().flat_map(|folder| PROJECT_FILES.map(|name| folder.join(name))).collect();
        let mut has_sandbox = false;
        for path in users.chain(projects.iter().cloned()) {
            let settings = settings::read_json(&path)?;
            has_sandbox |= settings["sandbox"]["enabled"] == true;
            let listed = |key: &str| settings[key].list().iter().filter_map(Loose::filled);
            denied_urls.extend(listed("deniedUrls").map(|url| (url.to_owned(), path.display().to_string())));
            if projects.contains(&path) {
                invocation.args.extend(listed("deniedUrls").map(|url| format!("--deny-url={url}")));
                let servers = listed("disabledMcpServers").filter(|name| *name != super::SERVER);
                invocation.args.extend(servers.map(|name| format!("--disable-mcp-server={name}")));
            }
        }
        // These serve only to name the rule, so nothing is lost if the file cannot be read.
        let managed = settings::read_json(Path::new(MANAGED_FILE)).unwrap_or_default();
        let ask = managed["permissions"]["ask"].list().iter().map(|rule| rule.text().to_owned()).collect();
        Ok(Self { has_sandbox, denied_urls, ask })
    }

    /// Says why a denied URL forbids the action, if one does. Copilot CLI's URL rules are meant for commands too, but
    /// over ACP it finds no address in a command.
    pub fn refusal(&self, action: &Action) -> Option<String> {
        let (Action::Command { command: text, .. } | Action::Fetch { url: text }) = action else {
            return None;
        };
        let found = urls::find(text);
        let (rule, place) =
            self.denied_urls.iter().find(|(rule, _)| found.iter().any(|url| urls::is_covered(url, rule)))?;
        Some(format!("Copilot CLI's denied URL `{rule}` in {place} forbids this."))
    }

    /// Why a person must decide, from the CLI's own description of its request.
    pub fn ask_rule(&self, request: &Value, action: &Action) -> Option<String> {
        if request["requestSandboxBypass"] == true {
            return Some("Copilot CLI's sandbox asks before anything runs outside it.".to_owned());
        }
        (request["managedApprovalRequired"] == true).then(|| {
            match self.ask.iter().find(|it| names(it, action)) {
                Some(rule) => format!("Copilot CLI's rule `{rule}` in {MANAGED_FILE} asks before this."),
                None => "Your organisation's permission rules for Copilot CLI want a person to approve this."
                    .to_owned(),
            }
        })
    }
}

/// Whether a rule such as `Shell(git push *)` is about this action.
fn names(rule: &str, action: &Action) -> bool {
    let (kind, pattern) = rule.trim_end_matches(')').split_once('(').unwrap_or((rule, "*"));
    let fits = |pattern: &str, text: &str| WildMatch::new(pattern).matches(text);
    match (kind, action) {
        ("Shell" | "Bash", Action::Command { command, .. }) => {
            Script::parse(command).commands.iter().any(|it| fits(&pattern.replace(" *", "*"), &it.text))
        }
        ("Read", Action::Read { paths, .. }) | ("Edit" | "Write", Action::Edit { paths, .. }) => {
            let pattern = format!("*{}", pattern.trim_start_matches(['.', '~', '/']));
            paths.iter().any(|path| fits(&pattern, &path.to_string_lossy()))
        }
        ("Domain", Action::Fetch { url }) => urls::is_covered(url, pattern),
        _ => false,
    }
}
