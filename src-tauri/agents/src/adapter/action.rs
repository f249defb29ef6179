//! What every adapter needs to describe a tool call.

use std::{path::Path, time::Duration};

use drover_protocol::{Entry, ToolKind};
use serde_json::Value;
use similar::TextDiff;

use crate::json::Loose;

/// Past this, a diff is still correct but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_millis(200);

pub fn diff(path: &str, old: &str, new: &str) -> String {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
    diff.unified_diff().missing_newline_hint(false).header(path, path).to_string()
}

/// The script inside `/bin/bash -lc '…'`. Anything else is returned whole.
pub fn unwrap_shell(command: &str) -> String {
    let is_shell = |program: &str| {
        let path = Path::new(program);
        let is_system = ["", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"]
            .iter()
            .any(|folder| path.parent() == Some(Path::new(folder)));
        is_system && ["bash", "zsh", "sh"].iter().any(|shell| path.ends_with(shell))
    };
    match shlex::split(command).as_deref() {
        Some([shell, flag, script]) if is_shell(shell) && matches!(flag.as_str(), "-c" | "-lc") => {
            script.clone()
        }
        _ => command.to_owned(),
    }
}

pub fn call(id: &str, tool: ToolKind, name: &str, summary: &str, input: String) -> Entry {
    Entry::ToolCall { id: id.to_owned(), tool, name: name.to_owned(), summary: summary.to_owned(), input }
}

pub fn pretty(input: &Value) -> String {
    if input.is_null() { String::new() } else { format!("{input:#}") }
}

/// The text of a string or of a list of content blocks. An image or the like shows as its type.
pub fn content_text(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().map(content_text).collect::<Vec<_>>().join("\n"),
        Value::Object(_) => match (content["text"].filled(), content["type"].text()) {
            (None, kind) if !matches!(kind, "" | "text") => format!("[{kind}]"),
            (text, _) => text.unwrap_or_default().to_owned(),
        },
        _ => content.text().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_shell_wrapper_is_removed() {
        for (wrapped, script) in [
            ("/bin/bash -lc ls", "ls"),
            ("/bin/zsh -c 'a && b\n# é'", "a && b\n# é"),
            (r#"/bin/bash -lc "echo 'it'"' $5 "x"'"#, r#"echo 'it' $5 "x""#),
        ] {
            assert_eq!(unwrap_shell(wrapped), script);
        }
        for whole in ["./bash -c ls", "python -c 'x'", "bash -c ls extra", "bash -c 'open"] {
            assert_eq!(unwrap_shell(whole), whole);
        }
    }
}
