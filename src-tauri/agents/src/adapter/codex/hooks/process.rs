//! What `drover command-hook FOLDER` does when Codex runs it.

use std::{
    env,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    process::{Output, Stdio},
    thread,
    time::Duration,
};

use drover_sandbox::gateway;
use regex::Regex;
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, process::Command, runtime, time::timeout};

use super::{OUTLIVE_JOBS, PLAN_FILE, PermissionHook, Plan, fence};
use crate::{
    adapter::{
        action,
        codex::{
            limits::Limits,
            rules::{self, Effect},
        },
        hook,
        shell::Script,
    },
    json::Loose,
};

/// This hook cannot refuse a request, but Codex waits for it. The adapter ends the run long before this is over.
const HOLD: Duration = Duration::from_secs(30);
const TRANSCRIPT_TAIL_BYTES: u64 = 256 << 10;

/// What to print for Codex, or else why the call is refused.
pub fn answer(call: &Value, private: &Path) -> Result<Value, String> {
    let plan = || {
        let plan =
            fs::read(private.join(PLAN_FILE)).and_then(|text| Ok(serde_json::from_slice::<Plan>(&text)?));
        plan.map_err(|error| format!("Drover could not read the run's rules: {error}."))
    };
    match call["hook_event_name"].text() {
        "PreModelRequest" => {
            if last_limits(call).is_some_and(|limits| limits.spends_credits(call["model"].text())) {
                thread::sleep(HOLD);
            }
            Ok(json!({}))
        }
        "PermissionRequest" => ask_users_hooks(call, &plan()?, private).map(|()| json!({})),
        "PostToolUse" => Ok(after_command(call)),
        _ => before_command(call, &plan()?, private),
    }
}

fn before_command(call: &Value, plan: &Plan, private: &Path) -> Result<Value, String> {
    let command = call["tool_input"]["command"].as_str().ok_or(hook::UNREADABLE)?;
    if let Some(rule) = rules::strictest(&plan.rules, command).filter(|rule| rule.effect == Effect::Forbidden)
    {
        return Err(rule.sentence());
    }
    let has_jobs = cfg!(unix) && Script::parse(command).has_background;
    let script = &if has_jobs { format!("{OUTLIVE_JOBS}{command}") } else { command.to_owned() };
    let fenced = plan.sandboxed.then(|| fence::around(script, private, call["tool_use_id"].text()));
    // "allow" only makes the change count. The approval comes after it.
    Ok(json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "allow",
        "updatedInput": {"command": hook::chained(fenced.as_deref().unwrap_or(script), command)},
    }}))
}

fn after_command(call: &Value) -> Value {
    match gateway::note(&action::content_text(&call["tool_response"])) {
        Some(note) => {
            json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": note}})
        }
        None => json!({}),
    }
}

/// The limits that came with this turn's last response.
fn last_limits(call: &Value) -> Option<Limits> {
    let mut file = File::open(call["transcript_path"].filled()?).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(TRANSCRIPT_TAIL_BYTES);
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(start)).and_then(|_| file.read_to_end(&mut tail)).ok()?;
    let mut records =
        tail.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok());
    let last =
        records.find(|record| matches!(record["payload"]["type"].text(), "token_count" | "task_started"))?;
    Some(Limits::read(&last["payload"]["rate_limits"]))
}

fn ask_users_hooks(call: &Value, plan: &Plan, private: &Path) -> Result<(), String> {
    let tool = call["tool_name"].text();
    let mut input = call.clone();
    if let Some(script) = call["tool_input"]["command"].as_str().filter(|_| tool == "Bash") {
        input["tool_input"]["command"] = fence::original(script, private).into();
    }
    let cannot_run =
        |error: io::Error| format!("Drover could not run your PermissionRequest hooks: {error}.");
    let runtime = runtime::Builder::new_current_thread().enable_all().build().map_err(cannot_run)?;
    for hook in plan.permission_hooks.iter().filter(|hook| matches(&hook.matcher, tool)) {
        let ran = runtime.block_on(run(hook, &input.to_string())).map_err(cannot_run)?;
        if let Some(words) = ran.as_ref().and_then(denial) {
            return Err(format!("Your PermissionRequest hook denied this. {words}"));
        }
    }
    Ok(())
}

/// As Codex reads a matcher: everything, names between bars, or a regular expression.
fn matches(matcher: &str, tool: &str) -> bool {
    let names = if tool == "apply_patch" { &["apply_patch", "Edit", "Write"][..] } else { &[tool][..] };
    let is_list = matcher.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '|');
    match matcher {
        "" | "*" => true,
        _ if is_list => matcher.split('|').any(|name| names.contains(&name)),
        _ => Regex::new(matcher).is_ok_and(|pattern| names.iter().any(|name| pattern.is_match(name))),
    }
}

/// `None` if it ran out of time, which Codex takes as no decision.
async fn run(hook: &PermissionHook, input: &str) -> io::Result<Option<Output>> {
    let (shell, flag) = match cfg!(windows) {
        true => ("powershell".into(), "-Command"),
        false => (env::var_os("SHELL").unwrap_or("/bin/sh".into()), "-c"),
    };
    let mut command = Command::new(shell);
    command.args([flag, &hook.command]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.kill_on_drop(true).spawn()?;
    let stdin = child.stdin.take();
    // A hook need not read its input.
    let feed = async { stdin?.write_all(input.as_bytes()).await.ok() };
    let ran = async { tokio::join!(feed, child.wait_with_output()).1 };
    timeout(Duration::from_secs(hook.timeout_s), ran).await.ok().transpose()
}

fn denial(ran: &Output) -> Option<String> {
    let answer: Value = serde_json::from_slice(&ran.stdout).unwrap_or_default();
    let decision = &answer["hookSpecificOutput"]["decision"];
    match ran.status.code()? {
        2 => Some(String::from_utf8_lossy(&ran.stderr).trim().to_owned()),
        0 if decision["behavior"] == "deny" => Some(decision["message"].text().to_owned()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_matching_hook_s_denial_counts() {
        let says = |behavior: &str| {
            let decision = json!({"behavior": behavior, "message": "No."});
            format!("echo '{}'", json!({"hookSpecificOutput": {"decision": decision}}))
        };
        for (matcher, tool, command, denies) in [
            ("", "Bash", says("deny"), true),
            ("*", "Bash", says("allow"), false),
            ("Edit|Write", "apply_patch", says("deny"), true),
            ("Bas", "Bash", says("deny"), false),
            ("^mcp__db__.*", "mcp__db__drop", "echo No. >&2; exit 2".to_owned(), true),
            ("Bash", "Bash", "exit 1".to_owned(), false),
            ("Bash", "Bash", format!("grep -q '\"command\":\"ls\"' && {}", says("deny")), true),
        ] {
            let hook = PermissionHook { matcher: matcher.to_owned(), command, timeout_s: 60 };
            let plan = Plan { permission_hooks: vec![hook], ..Plan::default() };
            let private = Path::new("/my runs/1");
            let script = hook::chained(&fence::around("ls", private, "call-1"), "ls");
            let call = json!({"tool_name": tool, "tool_input": {"command": script}});
            let refusal = ask_users_hooks(&call, &plan, private).err();
            assert_eq!(refusal.is_some_and(|words| words.ends_with("No.")), denies, "{matcher} {tool}");
        }
    }
}
