//! Follows a page of the manual as its reader would.

use std::fs;

use serde_json::json;

use crate::{Cmd, Request, Step, workspace_root};

/// The Markdown of the README, or of a page under `docs`.
pub struct ManualPage(String);

impl ManualPage {
    /// `path` starts at the repository's root.
    pub fn read(path: &str) -> Self {
        Self(fs::read_to_string(workspace_root().join(path)).unwrap())
    }

    /// Returns the code blocks, each with the language that its fence names.
    fn code_blocks(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
    }

    /// Returns the command lines of the code blocks that start with `start`. In a `console` block they follow a `$`.
    pub fn commands(&self, start: &str) -> Vec<String> {
        let mut commands = Vec::new();
        for (language, block) in self.code_blocks() {
            let prompt = if language == "console" { "$ " } else { "" };
            let block = block.replace("\\\n", "");
            let typed = block.lines().filter_map(|line| line.strip_prefix(prompt));
            commands.extend(typed.filter(|line| line.starts_with(start)).map(str::to_owned));
        }
        commands
    }

    /// Returns the `drover` commands that the page names within its sentences.
    pub fn inline_commands(&self) -> impl Iterator<Item = &str> {
        let spans = self.0.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2));
        spans.filter(|span| span.starts_with("drover "))
    }

    /// Saves the page's backlog and runs its `drover` commands, through a `shell` that starts in a repository. Each
    /// command has to succeed, and each item of the backlog has to end up on `main`.
    pub fn follow_to_a_merged_batch(&self, shell: impl Fn(&str) -> Cmd) {
        let (_, backlog) = self.code_blocks().find(|(language, _)| *language == "markdown").unwrap();
        shell("cat > BACKLOG.md").stdin(backlog).ok();
        for command in self.commands("drover ") {
            let mut output = shell(&command).output();
            // Where the reader would answer "y", a command with no terminal does nothing and asks for the flag.
            if output.stderr.contains("Add --yes") {
                output = shell(&format!(r#"drover() {{ command drover "$@" --yes; }}; {command}"#)).output();
            }
            println!("{output}");
            output.exited(0);
        }

        let merged = shell("git log --format=%s main").ok();
        let items = Vec::from_iter(backlog.lines().filter_map(|line| line.strip_prefix("- ")));
        assert!(!items.is_empty(), "the page shows no backlog");
        for title in items.iter().filter_map(|item| item.split(" (after").next()) {
            assert!(merged.lines().any(|subject| subject == title), "{title:?} is not on main:\n{merged}");
        }
    }
}

/// Plays a model that adds one file for each task, and passes each audit.
pub fn willing_model() -> impl FnMut(&Request) -> Step {
    let mut files = 0;
    move |request| {
        let offers = |tool: &str| request.tools().iter().any(|name| name.ends_with(tool));
        if request.ends_with_tool_result() {
            return Step::text("Done.");
        }
        if offers("verdict") {
            return Step::mcp("drover", "verdict", json!({"passed": true}));
        }
        files += 1;
        let work = Step::shell(format!("echo work > file-{files}"));
        let claim = Step::mcp("drover", "claim_done", json!({"summary": "It is there."}));
        if offers("claim_done") { work.and(claim) } else { work }
    }
}
