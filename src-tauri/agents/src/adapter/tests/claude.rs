mod background;
mod commands;
mod limits;
mod rules;

use FailureReason::*;
use RuntimeKind::Claude;
use drover_protocol::{Time, session::Failure};

use super::*;

/// The model has begun to answer.
fn working() -> Talk {
    Talk::after(&launch(Claude), 2)
}

fn result(fields: Value) -> Value {
    let mut result = json!({"type": "result", "subtype": "success", "is_error": false, "result": "Done."});
    result.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    result
}

fn hook(tool: &str, input: &Value) -> Value {
    let input = json!({"cwd": "/repo", "tool_name": tool, "tool_input": input, "tool_use_id": "call"});
    json!({"type": "control_request", "request_id": "hook", "request": {"subtype": "hook_callback", "input": input}})
}

fn answer(request: &str, body: Value) -> Value {
    json!({"type": "control_response", "response": {"subtype": "success", "request_id": request, "response": body}})
}

/// The subtype of each control request that was sent.
fn controls(talk: &Talk) -> Vec<&str> {
    talk.sent.iter().filter_map(|message| message["request"]["subtype"].as_str()).collect()
}

/// The content of each message that was sent as the user's.
fn said(talk: &Talk) -> Vec<&Value> {
    talk.sent.iter().filter(|message| message["type"] == "user").map(|it| &it["message"]["content"]).collect()
}

/// A checkout, a worktree of it and a home folder, on the disk.
struct Project(tempfile::TempDir);

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for (path, text) in [("checkout/.git", ""), ("worktree/.git", "")].iter().chain(files) {
            write(project.0.path(), path, text);
        }
        project
    }

    fn path(&self, path: &str) -> String {
        self.0.path().join(path).display().to_string()
    }

    /// For a run in `folder`, which is in the checkout or in the worktree.
    fn launch(&self, folder: &str) -> Launch {
        Launch {
            folder: self.path(folder).into(),
            project: Some(self.path(&folder.replace("worktree", "checkout")).into()),
            env: Env::from([("HOME".to_owned(), self.0.path().display().to_string())]),
            ..launch(Claude)
        }
    }
}

fn file<'a>(talk: &'a Talk, name: &str) -> &'a str {
    talk.invocation.files.iter().find(|(file, _)| file == Path::new(name)).map_or("", |(_, text)| text)
}

#[test]
fn a_turn_becomes_whole_entries_and_its_own_account_of_usage() {
    let talk = Talk::whole(Claude);
    assert_eq!(talk.outline(), "text tool_call tool_result text");
    assert_eq!(talk.outcome(), success("Done."));
    assert_eq!(talk.used(), (tokens(1100, 220, 5000, 300), Some(0.0113), false));
    let diff = "--- /repo/hello.txt\n+++ /repo/hello.txt\n@@ -0,0 +1 @@\n+hi\n".to_owned();
    assert_eq!(talk.actions(), [Action::Edit { paths: vec!["/repo/hello.txt".into()], diff }]);
}

#[test]
fn usage_repeated_on_each_block_counts_once() {
    let talk = Talk::after(&launch(Claude), fixture(Claude).lines().count() - 1);
    assert_eq!(talk.used(), (tokens(1100, 220, 5000, 300), None, true));
}

#[test]
fn a_guessed_price_is_no_price_and_a_broken_stream_is_partial() {
    let mut talk = working();
    let used = json!({"house": {"inputTokens": 9000, "costUSD": 0.5, "costBasis": "unknown"}});
    talk.hear(result(json!({"model_usage_since_last_result": used})));
    assert_eq!(talk.used(), (tokens(9000, 0, 0, 0), None, true));
}

#[test]
fn errors_marked_as_success_fail_with_their_reason() {
    for (error, fields, reason) in [
        ("authentication_failed", json!({"api_error": "no_credential"}), Auth),
        ("billing_error", json!({"api_error_status": 400}), Quota),
        ("unknown", json!({"api_error_status": 402}), Quota),
        ("unknown", json!({"api_error_status": 400}), ApiInvalidRequest),
        ("rate_limit", json!({"api_error_status": 429}), Overloaded),
        ("server_error", json!({"api_error_status": 529}), Overloaded),
        ("server_error", json!({"api_error": "connection_failed"}), Network),
        ("server_error", json!({"api_error": "connection_failed", "result": "(ECONNREFUSED)"}), Unreachable),
        ("server_error", json!({"api_error": "request_timeout"}), Network),
        (
            "invalid_request",
            json!({"api_error_status": 400, "terminal_reason": "prompt_too_long"}),
            ContextOverflow,
        ),
        ("model_not_found", json!({"api_error_status": 404}), Model),
        ("", json!({"subtype": "error_max_turns", "terminal_reason": "max_turns"}), IterationLimit),
        ("", json!({"stop_reason": "refusal"}), ApiInvalidRequest),
        ("", json!({"is_error": true}), Unknown),
    ] {
        let mut talk = working();
        talk.hear(json!({"type": "assistant", "error": error, "message": {"model": "<synthetic>"}}));
        talk.hear(result(fields.clone()));
        assert_eq!(talk.reason(), reason, "{error} {fields}");
    }
}

#[test]
fn a_usage_limit_has_its_reset_time() {
    let mut talk = working();
    talk.hear(json!({"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": 1798279190}}));
    talk.hear(result(json!({"is_error": true, "api_error": "usage_limit_reached", "result": "Spent"})));
    let failure = Failure { reset_at: Some(Time(1_798_279_190_000)), ..Failure::new(UsageLimit, "Spent") };
    assert_eq!(talk.outcome(), Some(Outcome::Failed(failure)));
}

#[test]
fn a_result_that_no_model_gave_is_no_success() {
    let mut talk = Talk::after(&launch(Claude), 1);
    talk.hear(result(json!({})));
    assert_eq!(talk.reason(), BadOutput);
}

#[test]
fn retries_go_on_unless_the_key_keeps_being_rejected() {
    let retry = |status, error| json!({"type": "system", "subtype": "api_retry", "error_status": status, "error": error});
    let mut talk = working();
    (0..5).for_each(|_| talk.hear(retry(500, "server_error")));
    (0..2).for_each(|_| talk.hear(retry(401, "authentication_failed")));
    assert_eq!((talk.outcome(), talk.outline().matches("notice").count()), (None, 7));
    talk.hear(retry(401, "authentication_failed"));
    assert_eq!(talk.reason(), Auth);
}

#[test]
fn a_call_is_asked_about_once_unless_its_input_changes() {
    let prompt = |command| {
        let request = json!({"subtype": "can_use_tool", "tool_name": "Bash", "input": {"command": command}, "tool_use_id": "call"});
        json!({"type": "control_request", "request_id": "prompt", "request": request})
    };
    let mut talk = working();
    talk.hear(hook("Bash", &json!({"command": "ls"})));
    talk.decide(Decision::Allow);
    talk.hear(prompt("ls"));
    assert_eq!(talk.last_sent()["response"]["response"]["behavior"], "allow");
    assert_eq!(talk.actions(), [Action::Command { command: "ls".into(), cwd: Some("/repo".into()) }]);
    talk.hear(prompt("rm x"));
    talk.decide(deny("Keep it."));
    assert_eq!(talk.last_sent()["response"]["response"], json!({"behavior": "deny", "message": "Keep it."}));
}

#[test]
fn reads_carry_their_place_and_housekeeping_is_no_action() {
    let read = |summary: &str, paths: &[&str]| json!({"kind": "read", "summary": summary, "paths": paths});
    let tool = |name: &str| json!({"kind": "tool", "name": name});
    for (name, input, expected) in [
        ("Read", json!({"file_path": "/etc/hosts"}), read("Read /etc/hosts", &["/etc/hosts"])),
        ("Grep", json!({"pattern": "x", "path": "src"}), read("Grep x", &["/repo/src"])),
        ("Glob", json!({"pattern": "*"}), read("Glob *", &["/repo"])),
        ("WebFetch", json!({"url": "https://a.test/b"}), json!({"kind": "fetch", "url": "https://a.test/b"})),
        ("Monitor", json!({"command": "ls"}), json!({"kind": "command", "command": "ls", "cwd": "/repo"})),
        ("Skill", json!({"skill": "tidy"}), read("Skill tidy", &[])),
        ("Agent", json!({"description": "Look"}), read("Agent Look", &[])),
        ("SendMessage", json!({"to": "critic"}), read("SendMessage", &[])),
        ("SendMessage", json!({"to": "uds:/other"}), tool("SendMessage")),
        ("Agent", json!({"isolation": "worktree"}), tool("Agent")),
        ("Agent", json!({"isolation": "remote"}), tool("RemoteAgent")),
        ("mcp__db__Read", json!({}), tool("mcp__db__Read")),
    ] {
        let mut talk = working();
        talk.hear(hook(name, &input));
        let mut action = json!(talk.actions()[0]);
        action.as_object_mut().unwrap().remove("input");
        assert_eq!(action, expected);
    }
}

#[test]
fn a_question_with_no_words_is_declined() {
    let mut talk = working();
    talk.hear(hook("AskUserQuestion", &json!({})));
    assert_eq!(talk.last_sent()["response"]["response"]["hookSpecificOutput"]["permissionDecision"], "deny");
}

#[test]
fn a_withdrawn_request_closes_its_gate_only_if_the_agent_goes_on() {
    let withdrawn = AgentEvent::PermissionWithdrawn { id: "hook".to_owned() };
    let mut talk = working();
    talk.hear(hook("Bash", &json!({"command": "git push"})));
    talk.hear(json!({"type": "control_cancel_request", "request_id": "hook"}));
    talk.hear(
        json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "call"}]}}),
    );
    assert!(!talk.events.contains(&withdrawn));
    talk.hear(json!({"type": "assistant", "message": {"content": [{"type": "text", "text": "Next."}]}}));
    assert!(talk.events.contains(&withdrawn));
}
