//! The project's skills, commands and sub-agents that Claude Code would not load by itself: all of them until
//! the project is trusted, and after that the uncommitted ones that a worktree lacks.
//!
//! Each is copied with only the fields that are known to be harmless. So none can start a hook or a server,
//! allow a tool, or run a shell line as it loads.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use serde_json::{Map, Value, json};

use super::{checkouts::Checkouts, front_matter};
use crate::{adapter::repository, json::Loose};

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
            found.plugin.extend(repository::read(&path).map(|text| (copy, skill(&name, &path, &text))));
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
    for path in markdown_files(&commands, &mut HashSet::new()) {
        let inside = path.strip_prefix(&commands).unwrap_or(&path).with_extension("");
        let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
        found.push((parts.join(":"), path));
    }
    for folder in entries(&claude.join("skills")) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        found.extend(Some((name, folder.join("SKILL.md"))).filter(|(_, path)| path.is_file()));
    }
    found
}

fn agents_in(claude: &Path) -> Vec<(String, Value)> {
    let files = markdown_files(&claude.join("agents"), &mut HashSet::new());
    files.iter().filter_map(|path| agent(&repository::read(path)?)).collect()
}

/// `visited` keeps a link to a folder above from being followed for ever.
fn markdown_files(folder: &Path, visited: &mut HashSet<PathBuf>) -> Vec<PathBuf> {
    if !folder.canonicalize().is_ok_and(|real| visited.insert(real)) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for path in entries(folder) {
        if path.is_dir() {
            found.extend(markdown_files(&path, visited));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            found.push(path);
        }
    }
    found
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The text of the copy of a skill or command.
fn skill(name: &str, path: &Path, text: &str) -> String {
    let (mut fields, body) = front_matter::split(text);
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
    let (fields, body) = front_matter::split(text);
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
