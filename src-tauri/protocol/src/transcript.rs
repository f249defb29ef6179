use crate::Time;

codes! {
    pub enum ToolKind {
        Command = "command",
        Edit = "edit",
        Read = "read",
        Search = "search",
        Fetch = "fetch",
        Other = "other",
    }
}

plain! {
    /// One thing that happened in a run.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Entry {
        /// What Drover sent to the agent.
        Prompt { text: String },
        /// With `continues`, it carries on the text before it, in mid-word if need be.
        Text { text: String, continues: bool },
        Thinking { text: String, continues: bool },
        /// `summary` is the command, path or query; `input` is the whole of what the tool was given.
        ToolCall { id: String, tool: ToolKind, name: String, summary: String, input: String },
        ToolResult { id: String, output: String, is_error: bool },
        /// Drover's answer to the CLI's request to use a tool. `id` is the tool call's.
        Permission { id: String, summary: String, allowed: bool },
        /// A remark by the CLI or by Drover, such as a retry.
        Notice { text: String },
        Error { text: String },
        Stderr { text: String },
        /// Output that Drover does not understand, kept as it came.
        Raw { text: String },
    }

    pub struct Event {
        /// Counts from 1 without gaps.
        pub seq: u32,
        pub at: Time,
        #[serde(flatten)]
        pub entry: Entry,
        /// Its text was shortened for this reply. Ask without `clip` for the whole.
        pub clipped: bool,
    }
}

impl Entry {
    /// Every piece of text that came from the agent or the user.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Prompt { text }
            | Self::Text { text, .. }
            | Self::Thinking { text, .. }
            | Self::Notice { text }
            | Self::Error { text }
            | Self::Stderr { text }
            | Self::Raw { text } => vec![text],
            Self::ToolCall { name, summary, input, .. } => vec![name, summary, input],
            Self::ToolResult { output, .. } => vec![output],
            Self::Permission { summary, .. } => vec![summary],
        }
    }
}
