use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    /// Anthropic Messages: Claude Code.
    Messages,
    /// OpenAI Responses: Codex.
    Responses,
    Gemini,
    /// OpenAI chat completions: OpenCode, Copilot CLI, Qwen Code and Kilo.
    Chat,
}

impl Api {
    pub(super) fn at(path: &str) -> Option<Self> {
        let endings = [
            ("/messages", Self::Messages),
            ("/responses", Self::Responses),
            (":streamGenerateContent", Self::Gemini),
            (":generateContent", Self::Gemini),
            ("/chat/completions", Self::Chat),
        ];
        endings.into_iter().find(|(ending, _)| path.ends_with(ending)).map(|(_, api)| api)
    }
}

/// What a CLI asked the model.
#[derive(Debug, Clone)]
pub struct Request {
    pub api: Api,
    pub path: String,
    pub body: Value,
    /// The API key or token that came with it.
    pub key: Option<String>,
}

impl Request {
    pub fn model(&self) -> &str {
        let in_path = || self.path.split_once("/models/")?.1.split(':').next();
        self.body["model"].as_str().or_else(in_path).unwrap_or_default()
    }

    pub fn effort(&self) -> Option<&str> {
        let places = ["/output_config/effort", "/reasoning/effort", "/reasoning_effort"];
        places.into_iter().find_map(|place| self.body.pointer(place)?.as_str())
    }

    /// Whether any string in the request holds `text`: instructions, history and tool results included.
    pub fn contains(&self, text: &str) -> bool {
        strings(&self.body).iter().any(|string| string.contains(text))
    }

    /// Every string in the user's turns, oldest first, one per line.
    pub fn user_text(&self) -> String {
        let turns = ["messages", "input", "contents"].into_iter().flat_map(|key| list(&self.body[key]));
        turns.filter(|turn| turn["role"] == "user").flat_map(strings).collect::<Vec<_>>().join("\n")
    }

    /// Says whether it hands in the result of a tool call. It knows the APIs of Claude Code and Codex.
    pub fn ends_with_tool_result(&self) -> bool {
        let mut turns = ["messages", "input"].into_iter().flat_map(|key| list(&self.body[key]));
        let is_result = |part: &Value| {
            part["type"].as_str().is_some_and(|it| it == "tool_result" || it.ends_with("_output"))
        };
        let last = turns.rfind(|turn| turn["role"] != "system" && turn["role"] != "developer");
        last.is_some_and(|turn| is_result(turn) || list(&turn["content"]).iter().any(is_result))
    }

    /// How many images the request holds as image input.
    pub fn images(&self) -> usize {
        images(&self.body)
    }

    /// The names of the tools on offer. Codex lists some inside its input.
    pub fn tools(&self) -> Vec<&str> {
        std::iter::once(&self.body).chain(list(&self.body["input"])).flat_map(tools_in).collect()
    }

    /// A request for a title or a summary, which takes no step of the script.
    pub(super) fn is_side(&self) -> bool {
        self.api != Api::Responses && self.tools().is_empty()
    }

    pub(super) fn wants_stream(&self) -> bool {
        self.body["stream"] == true || self.path.ends_with(":streamGenerateContent")
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn tools_in(holder: &Value) -> Vec<&str> {
    let mut names = Vec::new();
    for tool in list(&holder["tools"]).iter().chain(list(&holder["functionDeclarations"])) {
        names.extend(tool["name"].as_str().or(tool["function"]["name"].as_str()));
        names.extend(tools_in(tool));
    }
    names
}

fn images(value: &Value) -> usize {
    let kind = value["type"].as_str().unwrap_or_default();
    match value {
        _ if matches!(kind, "image" | "input_image" | "image_url") || value["inlineData"].is_object() => 1,
        Value::Array(items) => items.iter().map(images).sum(),
        Value::Object(fields) => fields.values().map(images).sum(),
        _ => 0,
    }
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
