//! A repository's files can be of any size and shape. None may crash the engine, or lose a rule in silence.

use RuntimeKind::*;

use super::*;

fn refusal(kind: RuntimeKind, file: &str, content: impl AsRef<[u8]>) -> Option<String> {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), file, content);
    let talk = Talk::new(&Launch { folder: root.path().to_owned(), ..launch(kind) });
    talk.invocation.refusal.map(|failure| failure.words)
}

#[test]
fn settings_that_are_too_deep_or_too_large_stop_the_run() {
    for (kind, file, start) in [
        (Claude, ".claude/settings.json", ""),
        (Codex, ".codex/config.toml", "a = "),
        (Codex, ".codex/hooks.json", ""),
        (Gemini, ".gemini/settings.json", ""),
        (Opencode, "opencode.json", ""),
        (Copilot, ".github/copilot/settings.json", ""),
    ] {
        for content in [start.to_owned() + &"[".repeat(200_000), " ".repeat(17 << 20)] {
            assert!(refusal(kind, file, content).is_some_and(|words| words.contains(file)), "{file}");
        }
    }
}

#[test]
fn front_matter_that_is_deep_or_multiplies_itself_is_not_expanded() {
    let doubling: String = (1..60).map(|n| format!("\n  a{n}: &a{n} [*a{0}, *a{0}]", n - 1)).collect();
    for value in [format!("\n  a0: &a0 x{doubling}"), format!("\n  {}x", "- ".repeat(20_000))] {
        let text = format!("---\npermission:{value}\n---\nText.");
        assert_eq!(refusal(Claude, ".claude/agents/a.md", &text), None);
        assert!(
            refusal(Opencode, ".opencode/agents/a.md", &text).is_some_and(|words| words.contains("a.md"))
        );
    }
}

#[cfg(unix)]
#[test]
fn a_folder_that_links_to_itself_is_searched_once_and_one_that_cannot_be_listed_stops_the_run() {
    let root = tempfile::tempdir().unwrap();
    let link = |target: &str, path: &str| std::os::unix::fs::symlink(target, root.path().join(path)).unwrap();
    let refusal =
        |kind| Talk::new(&Launch { folder: root.path().to_owned(), ..launch(kind) }).invocation.refusal;
    write(root.path(), ".opencode/agents/a.md", "Text.");
    (0..50).for_each(|number| link(".", &format!(".opencode/agents/{number}")));
    assert_eq!(refusal(Opencode), None);

    write(root.path(), ".codex/config.toml", "");
    link("rules", ".codex/rules");
    assert!(refusal(Codex).is_some_and(|failure| failure.words.contains(".codex/rules")));
}
