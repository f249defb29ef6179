//! The manual's links lead somewhere, and the commands that a newcomer meets first work as they are written.

use std::{fs, mem, path::Path};

use drover_protocol::RuntimeKind;
use drover_tests::{Request, Sandbox, Step, workspace_root};
use serde_json::json;

use crate::doctor::{GATED, SUM};

fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let headings = text
        .lines()
        .filter_map(|line| line.strip_prefix('#'))
        .map(|line| line.trim_start_matches(['#', ' ']));
    headings
        .map(|heading| {
            heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "")
        })
        .collect()
}

#[test]
fn every_link_has_its_target_and_the_readme_lists_every_page() {
    let readme = workspace_root().join("README.md");
    let files = fs::read_dir(workspace_root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = Vec::from_iter(files.filter(|file| file.is_file()));
    for page in pages.iter().chain([&readme]) {
        let text = fs::read_to_string(page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            assert!(
                anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor),
                "{}: {link}",
                page.display()
            );
        }
    }
    let listed = fs::read_to_string(readme).unwrap();
    for name in pages.iter().map(|page| page.file_name().unwrap().to_string_lossy()) {
        assert!(listed.contains(&format!("(docs/{name})")), "the README does not list {name}");
    }
}

/// Returns the code blocks of a page, each with the language that its fence names.
fn code_blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// Returns the `drover` commands of a page's code blocks, in order. In a `console` block they follow a `$`.
fn commands(page: &str) -> Vec<String> {
    let mut commands = Vec::new();
    for (language, block) in code_blocks(page) {
        let prompt = if language == "console" { "$ " } else { "" };
        let block = block.replace("\\\n", "");
        let typed = block.lines().filter_map(|line| line.strip_prefix(prompt));
        commands.extend(typed.filter(|line| line.starts_with("drover ")).map(str::to_owned));
    }
    commands
}

/// Returns the `drover` commands that a page names within its sentences.
fn inline_commands(page: &str) -> impl Iterator<Item = &str> {
    let spans = page.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2));
    spans.filter(|span| span.starts_with("drover "))
}

/// Plays a model that adds one file for each task, passes each audit, and does what `doctor --try` asks.
fn willing_model() -> impl FnMut(&Request) -> Step {
    let mut files = 0;
    let mut has_begun_trial = false;
    move |request| {
        let offers = |tool: &str| request.tools().iter().any(|name| name.ends_with(tool));
        if request.ends_with_tool_result() {
            return Step::text("Done.");
        }
        if offers("verdict") {
            return Step::mcp("drover", "verdict", json!({"passed": true}));
        }
        if request.contains(GATED) {
            if mem::replace(&mut has_begun_trial, true) {
                return Step::text("OK");
            }
            let post = Step::mcp("drover", "post", json!({"text": "Hello"}));
            return Step::shell(SUM).and(Step::shell(GATED)).and(post);
        }
        files += 1;
        let work = Step::shell(format!("echo work > file-{files}"));
        let claim = Step::mcp("drover", "claim_done", json!({"summary": "It is there."}));
        if offers("claim_done") { work.and(claim) } else { work }
    }
}

/// Does what a page says, as a reader would who has only Claude Code and a repository. Each command has to
/// succeed, and each item of the page's backlog has to end up on `main`.
fn follow(path: &str) {
    let page = fs::read_to_string(workspace_root().join(path)).unwrap();
    let (_, backlog) = code_blocks(&page).find(|(language, _)| *language == "markdown").unwrap();
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    sandbox.link_tool("npm");
    sandbox.model.answer_with(willing_model());
    sandbox.write("home/shop/package.json", r#"{"scripts": {"test": "test -e package.json"}}"#);
    let repo = sandbox.repo("home/shop");
    sandbox.write(repo.join("BACKLOG.md"), backlog);
    let shell = |line: &str| sandbox.command("sh").args(["-c", line]).cwd(&repo).output();

    for command in commands(&page) {
        let mut output = shell(&command);
        // Where the reader would answer "y", a command with no terminal does nothing and asks for the flag.
        if output.stderr.contains("Add --yes") {
            output = shell(&format!(r#"drover() {{ command drover "$@" --yes; }}; {command}"#));
        }
        println!("{output}");
        output.exited(0);
    }
    // These are no steps of the walk, so only their words and flags are checked.
    for command in inline_commands(&page) {
        shell(&format!("{command} --help")).exited(0);
    }

    let merged = sandbox.git(&repo, ["log", "--format=%s", "main"]);
    let items = Vec::from_iter(backlog.lines().filter_map(|line| line.strip_prefix("- ")));
    assert!(!items.is_empty(), "{path} shows no backlog");
    for title in items.iter().filter_map(|item| item.split(" (after").next()) {
        assert!(merged.lines().any(|subject| subject == title), "{title:?} is not on main:\n{merged}");
    }
}

#[test]
fn the_commands_of_the_readme_and_of_getting_started_lead_to_a_merged_batch() {
    follow("README.md");
    follow("docs/getting-started.md");
}
