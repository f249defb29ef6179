//! The settings of Gemini CLI that Drover has no way to keep, and those that it must not load.

use drover_protocol::{
    FailureReason, Guard,
    session::{Failure, Launch},
};
use serde_json::Value;

use super::files::{File, Files, Owner};
use crate::{
    adapter::{LaunchContext, guard::require_waiver},
    json::Loose,
    settings,
};

/// The settings that start no program, by the object that holds them.
const HARMLESS: [(&str, &[&str]); 3] = [
    (
        "",
        &[
            "$schema",
            "adminPolicyPaths",
            "context",
            "general",
            "mcp",
            "mcpServers",
            "model",
            "output",
            "policyPaths",
            "tools",
            "ui",
        ],
    ),
    ("/tools", &["allowed", "confirmationRequired", "core", "exclude"]),
    ("/mcp", &["allowed", "excluded"]),
];

/// Fails if the run would lose a protection, or could spend money, that the user has not agreed to.
pub fn check(files: &Files, launch: &Launch, context: &LaunchContext) -> Result<(), Failure> {
    check_sandbox(files, launch, context)?;
    check_hooks(files, launch)?;
    check_credits(files, launch)
}

/// Whether it would start itself again inside a container or the like, where it cannot speak ACP.
pub fn wants_container(files: &Files, launch: &Launch, context: &LaunchContext) -> bool {
    let is_on = |value: &Value| value == true || value["enabled"] == true || is_yes(value.text());
    match context.env.get("GEMINI_SANDBOX").filter(|value| !value.trim().is_empty()) {
        _ if context.env.contains_key("SANDBOX") => false,
        Some(value) => is_yes(value),
        None => {
            let in_project =
                |file: &File| file.owner != Owner::User && is_on(&file.settings["tools"]["sandbox"]);
            has_sandbox_flag(&launch.args)
                || is_on(files.setting("/tools/sandbox"))
                || files.all.iter().any(in_project)
        }
    }
}

/// `--sandbox` or `-s`, which may be joined with other letters as in `-ds`, or be turned off with a value.
fn has_sandbox_flag(args: &[String]) -> bool {
    args.iter().enumerate().any(|(index, arg)| {
        let next = args.get(index + 1).map_or("", String::as_str);
        let (flag, value) = arg.split_once('=').unwrap_or((arg, next));
        let letters = flag.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
        (flag == "--sandbox" || letters.is_some_and(|letters| letters.contains('s'))) && value != "false"
    })
}

fn is_yes(text: &str) -> bool {
    !["", "0", "false"].contains(&text.trim().to_lowercase().as_str())
}

fn check_sandbox(files: &Files, launch: &Launch, context: &LaunchContext) -> Result<(), Failure> {
    if wants_container(files, launch, context) {
        let words = "Gemini CLI is set to run inside a sandbox (tools.sandbox, GEMINI_SANDBOX or --sandbox), where \
                     Drover cannot talk to it. It would run without that sandbox.";
        return require_waiver(launch, Guard::GeminiSandbox, words);
    }
    let is_ignored = |file: &&File| !file.is_loaded && file.settings["security"]["toolSandboxing"] == true;
    if files.setting("/security/toolSandboxing") != true
        && let Some(file) = files.all.iter().find(is_ignored)
    {
        let words = format!(
            "{} turns on Gemini CLI's sandbox for commands, but Gemini CLI reads that file only in a trusted \
             project, and only in the folder that it works in. Commands would run without the sandbox.",
            file.path.display()
        );
        return require_waiver(launch, Guard::GeminiSandbox, words);
    }
    Ok(())
}

/// A project's hooks are no loss once the user has chosen to keep them off.
fn check_hooks(files: &Files, launch: &Launch) -> Result<(), Failure> {
    let disabled: Vec<_> =
        files.all.iter().flat_map(|file| file.settings["hooksConfig"]["disabled"].list()).collect();
    let has_hook = |settings: &Value| {
        let mut hooks = settings["hooks"]["BeforeTool"].list().iter().flat_map(|group| group["hooks"].list());
        hooks.any(|hook| !disabled.contains(&hook.get("name").unwrap_or(&hook["command"])))
    };
    let wants_project_hooks =
        launch.trust_repo_config || !launch.waived_guards.contains(&Guard::ProjectHooks);
    let mut wanted = files.all.iter().filter(|file| file.owner == Owner::User || wants_project_hooks);
    let mut place = wanted.find(|file| has_hook(&file.settings)).map(|file| file.path.clone());
    for path in files.extensions.iter().map(|extension| extension.join("hooks/hooks.json")) {
        if place.is_none() && has_hook(&settings::read_json(&path)?) {
            place = Some(path);
        }
    }
    let Some(path) = place.filter(|_| files.setting("/hooksConfig/enabled") != false) else { return Ok(()) };
    let words = format!(
        "Gemini CLI does not run BeforeTool hooks when another program drives it, so the one in {} could not \
         block anything.",
        path.display()
    );
    require_waiver(launch, Guard::GeminiHooks, words)
}

/// The setting cannot be changed for one run. It has no flag or variable, and Gemini CLI ignores a system settings
/// file that root does not own.
fn check_credits(files: &Files, launch: &Launch) -> Result<(), Failure> {
    let has_credits = files.setting("/security/auth/selectedType") == "oauth-personal";
    if has_credits && files.setting("/billing/overageStrategy") == "always" && !launch.paid_overage {
        let words = "Gemini CLI is set to go on with paid AI credits at its limit, and does not say when it does. \
                     Turn on paid_overage, or set billing.overageStrategy to \"ask\" in Gemini CLI.";
        return Err(Failure::new(FailureReason::Config, words));
    }
    Ok(())
}

/// Whether a repository's settings could start a program if Gemini CLI were to load them.
pub fn may_run_commands(settings: &Value) -> bool {
    HARMLESS.iter().any(|(pointer, harmless)| match settings.pointer(pointer) {
        None | Some(Value::Null) => false,
        Some(Value::Object(fields)) => fields.keys().any(|key| !harmless.contains(&key.as_str())),
        Some(_) => true,
    })
}
