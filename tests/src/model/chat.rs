//! The Gemini API and OpenAI chat completions, which the ACP CLIs use.

use drover_protocol::Tokens;
use serde_json::{Value, json};

use super::{
    Finish, Request, Step,
    answer::{Answer, new_id},
    step::Call,
};

pub(super) fn gemini_answer(step: &Step, request: &Request) -> Answer {
    // With its model on `auto`, Gemini CLI first asks how hard the task is, and retries until it is told.
    let is_routing = request.body["generationConfig"].to_string().contains("complexity_score");
    let score = json!({"complexity_reasoning": "It is hard.", "complexity_score": 100}).to_string();
    let text = step.text.iter().map(|text| json!({"text": if is_routing { &score } else { text }}));
    let calls = step.calls.iter().map(|call| {
        let (name, args) = function_call(call, request);
        json!({"functionCall": {"name": name, "args": args}})
    });
    let content = json!({"role": "model", "parts": text.chain(calls).collect::<Vec<_>>()});
    let finish = match step.finish {
        Finish::Stop => "STOP",
        Finish::Length => "MAX_TOKENS",
        Finish::Filter => "SAFETY",
    };
    let usage = without_cache_writes(step.usage);
    let ending = |content: &Value| {
        json!({
            "candidates": [{"content": content, "finishReason": finish}],
            "modelVersion": request.model(),
            "usageMetadata": {
                "promptTokenCount": usage.input + usage.cache_read,
                "cachedContentTokenCount": usage.cache_read,
                "candidatesTokenCount": usage.output,
                "totalTokenCount": usage.total(),
            },
        })
    };
    Answer {
        content: vec![json!({"candidates": [{"content": content}], "modelVersion": request.model()})],
        ending: vec![ending(&json!({"role": "model", "parts": [{"text": ""}]}))],
        whole: ending(&content),
        usage,
    }
}

pub(super) fn openai_answer(step: &Step, request: &Request) -> Answer {
    let mut message = json!({"role": "assistant", "content": step.text.as_deref().unwrap_or_default()});
    if !step.calls.is_empty() {
        let calls = step.calls.iter().enumerate().map(|(index, call)| {
            let (name, arguments) = function_call(call, request);
            let function = json!({"name": name, "arguments": arguments.to_string()});
            json!({"index": index, "id": new_id("call"), "type": "function", "function": function})
        });
        message["tool_calls"] = calls.collect();
    }
    let finish = match step.finish {
        Finish::Stop if step.calls.is_empty() => "stop",
        Finish::Stop => "tool_calls",
        Finish::Length => "length",
        Finish::Filter => "content_filter",
    };
    let usage = without_cache_writes(step.usage);
    let counts = json!({
        "prompt_tokens": usage.input + usage.cache_read,
        "prompt_tokens_details": {"cached_tokens": usage.cache_read},
        "completion_tokens": usage.output,
        "total_tokens": usage.total(),
    });
    let id = new_id("chatcmpl");
    let completion = |object: &str, choice: Value, counts: &Value| {
        json!({
            "id": id, "object": object, "created": 0, "model": request.model(),
            "choices": [choice], "usage": counts,
        })
    };
    let chunk = "chat.completion.chunk";
    let first = json!({"index": 0, "delta": message, "finish_reason": null});
    let last = json!({"index": 0, "delta": {}, "finish_reason": finish});
    let whole = json!({"index": 0, "message": message, "finish_reason": finish});
    Answer {
        content: vec![completion(chunk, first, &Value::Null)],
        ending: vec![completion(chunk, last, &counts), "[DONE]".into()],
        whole: completion("chat.completion", whole, &counts),
        usage,
    }
}

/// Neither API has a count for them, so they are plain input.
fn without_cache_writes(usage: Tokens) -> Tokens {
    Tokens { input: usage.input + usage.cache_write, cache_write: 0, ..usage }
}

/// Each CLI has its own names for its tools and their arguments.
fn function_call(call: &Call, request: &Request) -> (String, Value) {
    let tools = request.tools();
    let (name, arguments) = match call {
        Call::Shell(command) => {
            let name = if tools.contains(&"bash") { "bash" } else { "run_shell_command" };
            (name, json!({"command": command, "description": "A scripted command"}))
        }
        Call::Write { path, content } if tools.contains(&"write") => {
            ("write", json!({"filePath": path, "content": content}))
        }
        Call::Write { path, content } if tools.contains(&"create") => {
            ("create", json!({"path": path, "file_text": content}))
        }
        Call::Write { path, content } => ("write_file", json!({"file_path": path, "content": content})),
        Call::Mcp { server, tool, arguments } => {
            let offered = tools.iter().find(|name| name.contains(server) && name.ends_with(tool));
            (offered.copied().unwrap_or(tool), arguments.clone())
        }
        Call::Tool { name, input } => (name.as_str(), input.clone()),
    };
    (name.to_owned(), arguments)
}
