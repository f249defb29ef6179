//! The Anthropic Messages API.

use serde_json::{Value, json};

use super::{
    Finish, Request, Step,
    answer::{Answer, halves, new_id},
    step::Call,
};

pub(super) fn answer(step: &Step, request: &Request) -> Answer {
    let text = step.text.iter().map(|text| json!({"type": "text", "text": text}));
    let blocks: Vec<_> = text.chain(step.calls.iter().map(tool_use)).collect();
    let stop_reason = match step.finish {
        Finish::Stop if step.calls.is_empty() => "end_turn",
        Finish::Stop => "tool_use",
        Finish::Length => "max_tokens",
        Finish::Filter => "refusal",
    };
    let usage = json!({
        "input_tokens": step.usage.input,
        "cache_read_input_tokens": step.usage.cache_read,
        "cache_creation_input_tokens": step.usage.cache_write,
        "output_tokens": step.usage.output,
    });
    let whole = json!({
        "id": new_id("msg"), "type": "message", "role": "assistant", "model": request.model(),
        "content": blocks, "stop_reason": stop_reason, "stop_sequence": null, "usage": usage,
    });

    // As with the real API, the true output count comes only at the end.
    let mut opening = whole.clone();
    opening["content"] = json!([]);
    opening["stop_reason"] = Value::Null;
    opening["usage"]["output_tokens"] = 1.into();
    let mut content = vec![json!({"type": "message_start", "message": opening})];
    content.extend(blocks.iter().enumerate().flat_map(block_events));
    let delta = json!({"stop_reason": stop_reason, "stop_sequence": null});
    let ending = vec![
        json!({"type": "message_delta", "delta": delta, "usage": usage}),
        json!({"type": "message_stop"}),
    ];
    Answer { content, ending, whole, usage: step.usage }
}

fn tool_use(call: &Call) -> Value {
    let (name, input) = match call {
        Call::Shell(command) => ("Bash".to_owned(), json!({"command": command})),
        Call::Write { path, content } => ("Write".to_owned(), json!({"file_path": path, "content": content})),
        Call::Mcp { server, tool, arguments } => (format!("mcp__{server}__{tool}"), arguments.clone()),
        Call::Tool { name, input } => (name.clone(), input.clone()),
    };
    json!({"type": "tool_use", "id": new_id("toolu"), "name": name, "input": input})
}

fn block_events((index, block): (usize, &Value)) -> [Value; 4] {
    let mut empty = block.clone();
    let [first, second] = if let Some(text) = block["text"].as_str() {
        empty["text"] = "".into();
        halves(text).map(|part| json!({"type": "text_delta", "text": part}))
    } else {
        empty["input"] = json!({});
        halves(&block["input"].to_string())
            .map(|part| json!({"type": "input_json_delta", "partial_json": part}))
    };
    [
        json!({"type": "content_block_start", "index": index, "content_block": empty}),
        json!({"type": "content_block_delta", "index": index, "delta": first}),
        json!({"type": "content_block_delta", "index": index, "delta": second}),
        json!({"type": "content_block_stop", "index": index}),
    ]
}
