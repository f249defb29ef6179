//! Gemini CLI: its command line, and what Drover makes of its requests.

mod chat;
mod commands;
mod files;
mod guards;
mod ignore;
mod policy;

use std::path::PathBuf;

use chat::Chat;
use drover_protocol::session::{Action, Launch};
use files::{Files, SETTINGS};
use ignore::Ignore;
use policy::Policy;
use serde_json::{Value, json};

use super::{
    cli::{Cli, Effect, Question, Record, Review},
    profile::Configured,
};
use crate::{
    adapter::{Invocation, LaunchContext, launch_context::SERVER, message, repository, urls},
    json::Loose,
};

const POLICY_FILE: &str = "ask.toml";
const SHELL: &str = "run_shell_command";
const NO_TOOLS: &str = "Drover's tools, such as `post` and `ask_user`, are not available in this run. Do without \
    them, and put whatever you would have posted or asked into your final answer.";
/// The tools whose calls the engine judges.
const JUDGED: &[&str] = &[
    "run_shell_command",
    "write_file",
    "replace",
    "read_file",
    "read_many_files",
    "list_directory",
    "glob",
    "grep_search",
    "web_fetch",
    "google_web_search",
    "read_mcp_resource",
];
/// The tools whose work stays inside the session.
const HOUSEKEEPING: &[&str] = &[
    "activate_skill",
    "get_internal_docs",
    "list_background_processes",
    "list_mcp_resources",
    "read_background_output",
    "tracker_add_dependency",
    "tracker_create_task",
    "tracker_get_task",
    "tracker_list_tasks",
    "tracker_update_task",
    "tracker_visualize",
    "update_topic",
    "write_todos",
];

struct Gemini {
    folder: PathBuf,
    policy: Policy,
    ignore: Option<Ignore>,
    chat: Chat,
    /// The user's limit on calls in one turn.
    calls_max: Option<u64>,
    has_sandbox: bool,
    /// A request that cannot be allowed for good is one to widen the sandbox.
    can_tell_sandbox_requests: bool,
}

pub fn configure(invocation: &mut Invocation, launch: &mut Launch, context: &LaunchContext) -> Configured {
    let files = Files::read(launch, context)?;
    guards::check(&files, launch, context)?;
    let policy = Policy::read(&files, launch, context)?;
    invocation.add_file(POLICY_FILE, policy.for_the_cli());
    // It ignores `--admin-policy` if the system has policies. Either flag replaces the user's own list.
    let (flag, theirs) = match files.has_system_policies() {
        true => ("--policy", files.user_policy_paths(launch, context)),
        false => ("--admin-policy", files.admin_policy_paths(launch, context)),
    };
    let paths = [context.private.join(POLICY_FILE)].into_iter().chain(theirs);
    invocation.args.extend(paths.map(|path| format!("{flag}={}", path.display())));
    // A command's terminal closes when its shell exits, which would kill what it has put in the background.
    invocation.set("GEMINI_PTY_INFO", "child_process");
    if guards::wants_container(&files, launch, context) {
        invocation.set("GEMINI_SANDBOX", false);
    }

    // In a folder that it does not trust, it starts no MCP server at all, not even Drover's. `--skip-trust`
    // leaves the repository's settings out, but only if the session opens within ten seconds.
    let settings = files.of_folder().filter(|_| !launch.trust_repo_config);
    let trusted = !settings.is_some_and(guards::may_run_commands);
    invocation.set("GEMINI_CLI_TRUST_WORKSPACE", launch.trust_repo_config);
    if trusted {
        invocation.args.push("--skip-trust".to_owned());
    }
    if !trusted {
        invocation.notices.push(format!(
            "{SETTINGS} may start commands and the project is not trusted, so Gemini CLI runs with no MCP \
             servers, and so without Drover's tools. Trusting the project (trust_repo_config) brings them back."
        ));
    } else if settings.is_some() {
        invocation.args.push(format!("--allowed-mcp-server-names={SERVER}"));
    }
    commands::expand(launch, &files)?;
    if !trusted {
        *message::for_this_run(launch) += &format!("\n\n{NO_TOOLS}");
    }
    repository::add_instructions(&mut launch.brief, &launch.folder, &["GEMINI.md"], trusted);
    // It finds skills only in the user's home and the repository, and reads only the folders that it is given.
    if let Some(skills) = context.skills {
        skills.list_in(launch);
        invocation.args.push(format!("--include-directories={}", skills.root().display()));
    }
    let attached = launch.attachments.iter().filter_map(|file| std::path::Path::new(&file.path).parent());
    invocation.args.extend(attached.map(|folder| format!("--include-directories={}", folder.display())));
    Ok(Box::new(Gemini {
        folder: launch.folder.clone(),
        policy,
        ignore: Ignore::of_checkout(&files)?,
        chat: Chat::new(files.home.as_deref()),
        calls_max: files.setting("/model/maxSessionTurns").as_u64(),
        has_sandbox: files.setting("/security/toolSandboxing") == true,
        can_tell_sandbox_requests: files.setting("/security/toolSandboxing") == true
            && files.setting("/security/disableAlwaysAllow") != true,
    }))
}

impl Cli for Gemini {
    /// In its other modes it makes edits unasked, or refuses to make any.
    fn mode(&self) -> Option<&str> {
        Some("default")
    }

    fn has_sandbox(&self) -> bool {
        self.has_sandbox
    }

    fn opened(&mut self, session: &str) {
        self.chat.open(session);
    }

    fn refresh(&mut self) {
        self.chat.read();
    }

    fn record(&self) -> Option<&Record> {
        self.chat.is_found().then_some(&self.chat.record)
    }

    fn review(&mut self, question: &Question) -> Review {
        let (tool, args) = self.tool_of(question);
        let actions = self.actions(&tool, &args, question.action);
        let ignored = self.ignore.as_ref().and_then(|ignore| ignore.refusal(actions.first()?));
        if let Some(rule) = ignored {
            return Review::Deny(rule);
        }
        let ask_rule = match self.policy.decide(&tool, &args) {
            Some((Effect::Deny, rule)) => return Review::Deny(rule),
            Some((Effect::Ask, rule)) => Some(rule),
            _ if self.widens_sandbox(question, &args) => {
                Some("Gemini CLI's sandbox asks before a command gets more access.".to_owned())
            }
            _ if HOUSEKEEPING.contains(&tool.as_str()) => return Review::Allow,
            _ => None,
        };
        Review::Judge { actions, ask_rule }
    }

    fn found_a_loop(&self, calls: usize) -> bool {
        self.calls_max.is_none_or(|max| (calls as u64) < max)
    }
}

impl Gemini {
    /// The name and arguments of the tool. A request has neither, so they come from the saved chat if it has them.
    fn tool_of(&self, question: &Question) -> (String, Value) {
        let call = &question.request["toolCall"];
        if let Some(saved) = self.chat.tool_call(call["toolCallId"].text()) {
            return (saved["name"].text().to_owned(), saved["args"].clone());
        }
        let (by_kind, args) = match question.action {
            Action::Command { command, .. } => (SHELL, json!({"command": command})),
            Action::Edit { paths, .. } => ("write_file", json!({"file_path": paths.first()})),
            Action::Read { paths, .. } if !paths.is_empty() => {
                ("read_file", json!({"file_path": paths.first()}))
            }
            _ => ("", json!({"prompt": call["title"]})),
        };
        let in_id = call["toolCallId"].text().split_once("__").map(|(name, _)| name);
        (in_id.unwrap_or(by_kind).to_owned(), args)
    }

    /// Adds the folder or the addresses that a request leaves out.
    fn actions(&self, tool: &str, args: &Value, action: &Action) -> Vec<Action> {
        let pages = urls::find(args.first_of(&["url", "prompt"]).unwrap_or_default());
        match tool {
            "web_fetch" if !pages.is_empty() => {
                pages.into_iter().map(|url| Action::Fetch { url: url.to_owned() }).collect()
            }
            "list_directory" | "glob" | "grep_search" => {
                let folder = self.folder.join(args["dir_path"].text()).components().collect();
                vec![Action::Read { summary: action.summary(), paths: vec![folder] }]
            }
            _ => vec![action.clone()],
        }
    }

    fn widens_sandbox(&self, question: &Question, args: &Value) -> bool {
        let can_last =
            question.request["options"].list().iter().any(|option| option["kind"] == "allow_always");
        let is_command = matches!(question.action, Action::Command { .. });
        is_command
            && (args["additional_permissions"].is_object() || self.can_tell_sandbox_requests && !can_last)
    }
}

/// `auto` picks the Pro or the Flash model for each prompt, and is taken for the dearer.
pub fn real_model(name: &str) -> &str {
    match name {
        "auto" | "auto-gemini-3" | "pro" => "gemini-3.1-pro-preview",
        "auto-gemini-2.5" => "gemini-2.5-pro",
        "flash" => "gemini-3.8-flash",
        "flash-lite" => "gemini-3.5-flash-lite",
        name => name,
    }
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
