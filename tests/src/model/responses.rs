//! The OpenAI Responses API.

use serde_json::{Value, json};

use super::{
    Finish, Request, Step,
    answer::{Answer, halves, new_id},
    step::Call,
};

pub(super) fn answer(step: &Step, request: &Request) -> Answer {
    let message = step.text.iter().map(|text| {
        let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
        json!({"type": "message", "id": new_id("msg"), "role": "assistant", "content": content})
    });
    let items: Vec<_> = message.chain(step.calls.iter().map(|call| call_item(call, request))).collect();
    let mut response = json!({"id": new_id("resp"), "object": "response", "model": request.model(), "status": "in_progress"});
    let mut content = vec![json!({"type": "response.created", "response": response})];
    content.extend(items.iter().enumerate().flat_map(item_events));

    let usage = step.usage;
    response["output"] = items.into();
    response["usage"] = json!({
        "input_tokens": usage.input + usage.cache_read + usage.cache_write,
        "input_tokens_details": {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.total(),
    });
    let (status, details) = match step.finish {
        Finish::Stop => ("completed", Value::Null),
        Finish::Length => ("incomplete", json!({"reason": "max_output_tokens"})),
        Finish::Filter => ("incomplete", json!({"reason": "content_filter"})),
    };
    response["status"] = status.into();
    response["incomplete_details"] = details;
    let ending = vec![json!({"type": format!("response.{status}"), "response": response})];
    Answer { content, ending, whole: response, usage }
}

fn call_item(call: &Call, request: &Request) -> Value {
    let (namespace, name, payload) = match call {
        Call::Shell(command) => (None, "exec_command", json!({"cmd": command})),
        Call::Write { path, content } => {
            let lines: String = content.lines().flat_map(|line| ["+", line, "\n"]).collect();
            let patch = format!("*** Begin Patch\n*** Add File: {}\n{lines}*** End Patch\n", path.display());
            (None, "apply_patch", patch.into())
        }
        Call::Mcp { server, tool, arguments } => (Some(format!("mcp__{server}")), &**tool, arguments.clone()),
        Call::Tool { name, input } => return item(None, name, input),
    };
    // Some models are offered one tool, which runs JavaScript that calls the others.
    let tools = request.tools();
    if tools.contains(&"exec") && !tools.contains(&name) {
        let prefix = namespace.map(|namespace| format!("{namespace}__")).unwrap_or_default();
        return item(None, "exec", &format!("text(await tools.{prefix}{name}({payload}));").into());
    }
    item(namespace, name, &payload)
}

/// A free-form call for a string, else a function call.
fn item(namespace: Option<String>, name: &str, payload: &Value) -> Value {
    let mut item = match payload {
        Value::String(input) => json!({"type": "custom_tool_call", "id": new_id("ctc"), "input": input}),
        _ => json!({"type": "function_call", "id": new_id("fc"), "arguments": payload.to_string()}),
    };
    item["call_id"] = new_id("call").into();
    item["name"] = name.into();
    item["status"] = "completed".into();
    if let Some(namespace) = namespace {
        item["namespace"] = namespace.into();
    }
    item
}

fn item_events((index, item): (usize, &Value)) -> Vec<Value> {
    let mut events = vec![json!({"type": "response.output_item.added", "output_index": index, "item": item})];
    if let Some(text) = item["content"][0]["text"].as_str() {
        events[0]["item"]["content"] = json!([]);
        events.extend(halves(text).map(|part| {
            json!({
                "type": "response.output_text.delta", "delta": part,
                "item_id": item["id"], "output_index": index, "content_index": 0,
            })
        }));
    }
    events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
    events
}
