//! How the ACP agents differ.

use std::{collections::BTreeMap, path::Path};

use drover_protocol::session::Launch;
use serde_json::{json, value::RawValue};

use crate::adapter::{Env, Invocation, instructions};

pub struct Profile {
    pub flags: &'static str,
    /// Adds whatever makes the CLI ask before each command and edit.
    pub configure: fn(&mut Invocation, &Launch, &Env, &Path),
    /// Names the model, for a CLI that may not say which it uses.
    pub model_variable: Option<&'static str>,
    /// A command's text is the title of its tool call, and nowhere else.
    pub command_in_title: bool,
    /// The CLI passes off its own remarks as the agent's text when they start like this.
    pub notice_marks: &'static [&'static str],
    pub error_mark: Option<&'static str>,
    /// The same, for remarks passed off as the agent's thoughts.
    pub retry_marks: &'static [&'static str],
    /// A filtered or empty response ends the turn normally, so a turn must close with some text.
    pub closes_with_text: bool,
    /// The CLI answers a context overflow with a summary and another try, without end.
    pub compacts_for_ever: bool,
    pub counts: Counts,
    pub input_holds_cache: bool,
    pub output_holds_thoughts: bool,
    /// `used` in a usage update is what the last call really used, not an estimate.
    pub updates_count_calls: bool,
}

/// What the usage in the reply to a prompt covers.
#[derive(PartialEq)]
pub enum Counts {
    Turn,
    LastCall,
    Process,
}

pub const GENERIC: Profile = Profile {
    flags: "",
    configure: |_, _, _, _| {},
    model_variable: None,
    command_in_title: false,
    notice_marks: &[],
    error_mark: None,
    retry_marks: &[],
    closes_with_text: false,
    compacts_for_ever: false,
    counts: Counts::Turn,
    input_holds_cache: false,
    output_holds_thoughts: false,
    updates_count_calls: false,
};

pub const GEMINI: Profile = Profile {
    // Unlike the variable that does much the same, the flag starts none of the repository's MCP servers.
    flags: "--acp --skip-trust",
    configure: gemini,
    command_in_title: true,
    retry_marks: &["[Retry ", "_[Stream interrupted"],
    closes_with_text: true,
    input_holds_cache: true,
    updates_count_calls: true,
    ..GENERIC
};

pub const OPENCODE: Profile = Profile {
    flags: "acp",
    configure: opencode,
    closes_with_text: true,
    compacts_for_ever: true,
    counts: Counts::LastCall,
    ..GENERIC
};

pub const COPILOT: Profile = Profile {
    flags: "--acp",
    configure: copilot,
    model_variable: Some("COPILOT_MODEL"),
    notice_marks: &["Info: ", "Warning: "],
    error_mark: Some("Error: "),
    closes_with_text: true,
    counts: Counts::Process,
    input_holds_cache: true,
    output_holds_thoughts: true,
    ..GENERIC
};

fn gemini(invocation: &mut Invocation, _: &Launch, _: &Env, private: &Path) {
    const FILE: &str = "ask.toml";
    // Without `argsPattern`, commands that Gemini CLI takes for read-only still run unasked.
    let rule = |tool| {
        format!(
            "[[rule]]\ntoolName = \"{tool}\"\nargsPattern = \".*\"\ndecision = \"ask_user\"\npriority = 999\n"
        )
    };
    invocation.files.push((FILE, ["run_shell_command", "write_file", "replace"].map(rule).concat()));
    invocation.args.push(format!("--admin-policy={}", private.join(FILE).display()));
}

fn copilot(invocation: &mut Invocation, _: &Launch, _: &Env, _: &Path) {
    invocation.env.insert("COPILOT_ALLOW_ALL".to_owned(), "false".to_owned());
}

fn opencode(invocation: &mut Invocation, launch: &Launch, env: &Env, _: &Path) {
    let mut set = |name: &str, value: String| invocation.env.insert(name.to_owned(), value);
    // A sub-agent's requests never reach the client, which hangs the turn.
    let permission = amend(env.get("OPENCODE_PERMISSION"), |rules| {
        for (tool, rule) in [("*", "ask"), ("bash", "ask"), ("edit", "ask"), ("task", "deny")] {
            if rules.get(tool).is_none_or(|theirs| theirs.get() != "\"deny\"") {
                rules.extend(field(tool, json!(rule)));
            }
        }
    });
    set("OPENCODE_PERMISSION", permission);
    // The repository's own settings could allow anything. Turning them off hides its instructions too.
    set("OPENCODE_DISABLE_PROJECT_CONFIG", "1".to_owned());
    let config = amend(env.get("OPENCODE_CONFIG_CONTENT"), |config| {
        let theirs = config.get("instructions").and_then(|list| serde_json::from_str(list.get()).ok());
        let mut files: Vec<String> = theirs.unwrap_or_default();
        let found = instructions::files(&launch.folder, &["AGENTS.md", "CLAUDE.md"]);
        files.extend(found.iter().map(|path| path.display().to_string()));
        config.extend(field("instructions", json!(files)));
    });
    set("OPENCODE_CONFIG_CONTENT", config);
    // It also serves the session over HTTP, by default to anyone on this machine.
    if env.get("OPENCODE_SERVER_PASSWORD").is_none_or(String::is_empty) {
        set("OPENCODE_SERVER_PASSWORD", uuid::Uuid::new_v4().to_string());
    }
}

/// The values stay as they were written, because the order of OpenCode's rules has meaning.
type Fields = BTreeMap<String, Box<RawValue>>;

fn field(name: &str, value: serde_json::Value) -> Option<(String, Box<RawValue>)> {
    Some((name.to_owned(), serde_json::value::to_raw_value(&value).ok()?))
}

/// Changes the JSON object in one of the user's variables. Anything else there is left for the CLI to judge.
fn amend(theirs: Option<&String>, change: impl FnOnce(&mut Fields)) -> String {
    let theirs = theirs.map(|text| text.trim()).filter(|text| !text.is_empty()).unwrap_or("{}");
    let amended = serde_json::from_str(theirs).and_then(|mut fields| {
        change(&mut fields);
        serde_json::to_string(&fields)
    });
    amended.unwrap_or_else(|_| theirs.to_owned())
}
