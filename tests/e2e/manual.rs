//! The manual's links lead somewhere.

use std::{fs, path::Path};

use drover_tests::workspace_root;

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
