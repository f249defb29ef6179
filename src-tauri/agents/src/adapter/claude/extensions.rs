//! The project's skills, commands and sub-agents that Claude Code would not load by itself: all of them until
//! the project is trusted, and after that the uncommitted ones that a worktree lacks.
//!
//! Each is copied with only the fields that are known to be harmless. So none can start a hook or a server,
//! allow a tool, or run a shell line as it loads.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value, json};

use crate::{
    adapter::{checkouts::Checkouts, repository},
    json::Loose,
    settings::{folder, front_matter},
};

/// The plugin that carries skills and commands. Claude Code knows each as `project:NAME` and as `NAME`.
pub const PLUGIN: &str = "project";
const SKILL_FIELDS: &[&str] = &[
    "agent",
    "context",
    "description",
    "disable-model-invocation",
    "disallowed-tools",
    "effort",
    "model",
    "paths",
    "user-invocable",
    "when_to_use",
];
const SHELL_LINES_NOT_RUN: &str = "The shell commands above that are marked with an exclamation mark have not been \
                                   run. Run them yourself if you need their output.";

#[derive(Default)]
pub struct Extensions {
    /// The plugin's files, by their path in it. Empty if it has no skills.
    pub plugin: Vec<(PathBuf, String)>,
    /// The sub-agents by name, as the `initialize` request takes them.
    pub agents: Map<String, Value>,
}

impl Extensions {
    pub fn read(checkouts: &Checkouts, trusted: bool) -> Self {
        let mut found = Self::default();
        for (number, (name, path)) in not_loaded(checkouts, trusted, skills_in).into_iter().enumerate() {
            // A name may hold characters that a folder's cannot.
            let copy = Path::new("skills").join(number.to_string()).join("SKILL.md");
            if let Some(text) = repository::read(&path) {
                found.plugin.push((copy, skill(&name, &path, &text)));
            }
        }
        if !found.plugin.is_empty() {
            found.plugin.push((".claude-plugin/plugin.json".into(), json!({"name": PLUGIN}).to_string()));
        }
        found.agents = not_loaded(checkouts, trusted, agents_in).into_iter().collect();
        found
    }
}

/// What `list` finds in each `.claude`. Of two with one name, the one nearer to the run's folder counts.
fn not_loaded<T>(
    checkouts: &Checkouts,
    trusted: bool,
    list: fn(&Path) -> Vec<(String, T)>,
) -> BTreeMap<String, T> {
    let all_in = |folders: &[PathBuf]| -> BTreeMap<_, _> {
        let of_project = folders.iter().filter(|folder| Some(*folder) != checkouts.home.as_ref());
        of_project.flat_map(|folder| list(&folder.join(".claude"))).collect()
    };
    let (mut found, working) = (all_in(&checkouts.own), all_in(&checkouts.working));
    match trusted {
        true => found.retain(|name, _| !working.contains_key(name)),
        false => found.extend(working),
    }
    found
}

/// Commands come first, as a skill takes the place of a command with its name.
fn skills_in(claude: &Path) -> Vec<(String, PathBuf)> {
    let mut found = Vec::new();
    let commands = claude.join("commands");
    for path in markdown_files(&commands) {
        let inside = path.strip_prefix(&commands).unwrap_or(&path).with_extension("");
        let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
        found.push((parts.join(":"), path));
    }
    for skill in folder::entries(&claude.join("skills")).unwrap_or_default() {
        let path = skill.join("SKILL.md");
        if path.is_file() {
            found.push((skill.file_name().unwrap_or_default().to_string_lossy().into_owned(), path));
        }
    }
    found
}

fn agents_in(claude: &Path) -> Vec<(String, Value)> {
    markdown_files(&claude.join("agents")).filter_map(|path| agent(&repository::read(&path)?)).collect()
}

/// Claude Code passes over what it cannot read.
fn markdown_files(top: &Path) -> impl Iterator<Item = PathBuf> {
    folder::search(top, "md").into_iter().flatten()
}

/// The front matter, as an object of plain values and lists of them, and the text that follows. As in Claude Code,
/// any other field is taken as text.
fn fields_and_body(text: &str) -> (Value, String) {
    let is_plain = |value: &Value| !value.is_object() && !value.is_array();
    let is_usable = |value: &Value| !value.is_object() && value.list().iter().all(is_plain);
    let (written, body) = front_matter::split(text);
    let mut fields = json!({});
    for field in written {
        let parsed = field.parse().ok().map(|value| value.to_value()).filter(is_usable);
        let as_text = || json!(field.written.split_whitespace().collect::<Vec<_>>().join(" "));
        fields[&field.name] = parsed.unwrap_or_else(as_text);
    }
    (fields, body)
}

/// The text of the copy of a skill or command.
fn skill(name: &str, path: &Path, text: &str) -> String {
    let (mut fields, body) = fields_and_body(text);
    // The model is not told of a plugin's skill that has no description. A project's gets its first line.
    if fields["description"].filled().is_none() {
        let first_line =
            body.lines().map(|line| line.trim_start_matches('#').trim()).find(|line| !line.is_empty());
        fields["description"] = json!(first_line.unwrap_or(name));
    }
    let mut arguments = items(&fields["arguments"]);
    arguments.retain(|name| name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)));
    let kept = SKILL_FIELDS.iter().map(|key| (*key, fields[key].clone()));
    let mut header = String::new();
    for (key, value) in [("name", json!(name)), ("arguments", json!(arguments))].into_iter().chain(kept) {
        // JSON is YAML too, and no value can break out of it. Three dashes would end the header.
        if !value.is_null() {
            header += &format!("{key}: {}\n", value.to_string().replace("---", "-\\u002d-"));
        }
    }
    let folder = path.parent().unwrap_or(path).display().to_string();
    let mut copy = format!("---\n{header}---\n{}\n", body.replace("${CLAUDE_SKILL_DIR}", &folder));
    if path.ends_with("SKILL.md") {
        copy +=
            &format!("\nThis skill's files are in {folder}, and not in the base directory named above.\n");
    }
    if body.contains("```!") || body.split_whitespace().any(|word| word.starts_with("!`")) {
        copy += &format!("\n{SHELL_LINES_NOT_RUN}\n");
    }
    without_shell_lines(&copy)
}

/// Claude Code runs ``!`command` `` and a code block that opens with `!`, after it has filled in placeholders such
/// as `$1`. So a space parts each `!` from any backtick that is next to it, or could come to be.
fn without_shell_lines(text: &str) -> String {
    let mut safe = String::new();
    let mut chars = text.chars().peekable();
    let mut may_follow_fence = false;
    while let Some(c) = chars.next() {
        if c == '!' && may_follow_fence {
            safe.push(' ');
        }
        may_follow_fence =
            !c.is_whitespace() && (may_follow_fence || c == '$' || (c == '`' && safe.ends_with('`')));
        safe.push(c);
        if c == '!' && chars.peek().is_some_and(|next| matches!(next, '`' | '$')) {
            safe.push(' ');
        }
    }
    safe
}

/// Claude Code skips a file with no name or no description.
fn agent(text: &str) -> Option<(String, Value)> {
    let (fields, body) = fields_and_body(text);
    let description = fields["description"].filled()?;
    let prompt = Some(body.trim()).filter(|body| !body.is_empty()).unwrap_or(description);
    let mut agent = json!({"description": description, "prompt": prompt});
    for key in ["tools", "disallowedTools", "skills"].into_iter().filter(|key| !fields[key].is_null()) {
        agent[key] = json!(items(&fields[key]));
    }
    if let Some(model) = fields["model"].filled() {
        agent["model"] = json!(model);
    }
    if ["low", "medium", "high", "xhigh", "max"].contains(&fields["effort"].text()) {
        agent["effort"] = fields["effort"].clone();
    }
    if fields["maxTurns"].count() > 0 {
        agent["maxTurns"] = fields["maxTurns"].clone();
    }
    Some((fields["name"].filled()?.to_owned(), agent))
}

/// A list may also be written as one line, like `Read, Bash(git diff *)`.
fn items(value: &Value) -> Vec<String> {
    let mut in_brackets = false;
    let words = value.text().split(|c: char| {
        in_brackets = c == '(' || (in_brackets && c != ')');
        !in_brackets && (c == ',' || c.is_whitespace())
    });
    words
        .chain(value.list().iter().map(Loose::text))
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}
