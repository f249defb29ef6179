//! The engine's description of a tool, in MCP's terms.

use drover_protocol::tool::{Parameter, Shape, ToolSpec};
use rmcp::model::{Tool, object};
use serde_json::{Map, Value, json};

pub fn translate(name: &str, ToolSpec { description, parameters, .. }: ToolSpec) -> Tool {
    let required: Vec<_> = parameters.iter().filter(|it| it.required).map(|it| &it.name).collect();
    let properties: Map<_, _> = parameters.iter().map(|it| (it.name.clone(), schema(it))).collect();
    let schema = json!({"type": "object", "properties": properties, "required": required});
    Tool::new(name.to_owned(), description, object(schema))
}

fn schema(parameter: &Parameter) -> Value {
    let mut schema = match &parameter.shape {
        Shape::Text => json!({"type": "string"}),
        Shape::OneOf(choices) => json!({"type": "string", "enum": choices}),
        Shape::Texts => json!({"type": "array", "items": {"type": "string"}}),
        Shape::Number => json!({"type": "number"}),
        Shape::Integer => json!({"type": "integer"}),
        Shape::Boolean => json!({"type": "boolean"}),
        Shape::Checklist => {
            let properties = json!({"text": {"type": "string"}, "done": {"type": "boolean"}});
            let item = json!({"type": "object", "properties": properties, "required": ["text", "done"]});
            json!({"type": "array", "items": item})
        }
    };
    schema["description"] = json!(parameter.about);
    schema
}
