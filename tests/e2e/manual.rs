//! The manual's links lead somewhere, and the commands that a newcomer meets first work as they are written.

use std::{fs, mem, path::Path};

use drover_protocol::RuntimeKind;
use drover_tests::{ManualPage, Request, Sandbox, Step, willing_model, workspace_root};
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

/// Plays a model that also does what `doctor --try` asks.
fn model() -> impl FnMut(&Request) -> Step {
    let mut worker = willing_model();
    let mut has_begun_trial = false;
    move |request| {
        if request.ends_with_tool_result() || !request.contains(GATED) {
            return worker(request);
        }
        if mem::replace(&mut has_begun_trial, true) {
            return Step::text("OK");
        }
        let post = Step::mcp("drover", "post", json!({"text": "Hello"}));
        Step::shell(SUM).and(Step::shell(GATED)).and(post)
    }
}

/// Does what a page says, as a reader would who has only Claude Code and a repository.
fn follow(path: &str) {
    let page = ManualPage::read(path);
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    sandbox.link_tool("npm");
    sandbox.model.answer_with(model());
    sandbox.write("home/shop/package.json", r#"{"scripts": {"test": "test -e package.json"}}"#);
    let repo = sandbox.repo("home/shop");
    let shell = |line: &str| sandbox.command("sh").args(["-c", line]).cwd(&repo);

    page.follow_to_a_merged_batch(shell);
    // These are no steps of the walk, so only their words and flags are checked.
    for command in page.inline_commands() {
        shell(&format!("{command} --help")).ok();
    }
}

#[test]
fn the_commands_of_the_readme_and_of_getting_started_lead_to_a_merged_batch() {
    follow("README.md");
    follow("docs/getting-started.md");
}
