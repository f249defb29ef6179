//! What the scenarios expect of each CLI, which is what the manual promises.

use std::fs;

use drover_protocol::{BUILT_IN, NoticeKind};
use drover_tests::{Cli, workspace_root};

pub struct Support {
    /// It reports every token, so nothing is marked "at least".
    pub exact_tokens: bool,
    pub gives_cost: bool,
    /// With the harness's settings, Drover never hears of a stream that was cut once.
    pub hides_a_cut: bool,
    /// What a call of its own question tool becomes. With none, the model is offered no such tool.
    pub own_question: Option<NoticeKind>,
    /// The CLI tells the model of skills itself, so Drover does not.
    pub native_skills: bool,
    /// A message reaches it in mid-run.
    pub steers: bool,
}

pub fn of(kind: Cli) -> Support {
    use Cli::*;
    Support {
        exact_tokens: !matches!(kind, Opencode | Kilo),
        gives_cost: matches!(kind, Claude | Opencode | Kilo),
        hides_a_cut: matches!(kind, Claude | Opencode | Copilot),
        native_skills: matches!(kind, Claude | Opencode | Copilot),
        steers: matches!(kind, Claude | Codex),
        own_question: match kind {
            Claude => Some(NoticeKind::Question),
            Codex => Some(NoticeKind::Notice),
            _ => None,
        },
    }
}

#[test]
fn the_manual_s_table_says_the_same() {
    let row = |name: &str, cell: &dyn Fn(Support) -> &'static str| {
        format!("| {name} | {} |", BUILT_IN.map(|cli| cell(of(cli.kind.into()))).join(" | "))
    };
    let table = [
        format!("| | {} |", BUILT_IN.map(|cli| cli.title).join(" | ")),
        "|---|---|---|---|---|---|".to_owned(),
        row("Writes files and runs commands", &|_| "yes"),
        row("Asks first, apart from the gaps below", &|_| "yes"),
        row("Takes a denial's note", &|_| "yes"),
        row("Runs an approved command once, also after a restart", &|_| "yes"),
        row("Works in the sandbox, and is told when it meets the wall", &|_| "yes"),
        row("Has Drover's tools", &|_| "yes"),
        row("Takes [skills](skills.md)", &|cli| if cli.native_skills { "natively" } else { "as a list" }),
        row("Gets [a message](steering.md) while it works", &|cli| {
            if cli.steers { "at once" } else { "after the run" }
        }),
        row("Takes images", &|_| "yes"),
        row("Changes nothing in an Ask", &|_| "yes"),
        row("Opens its session when you take over", &|_| "yes"),
        row("Its own question tool", &|cli| match cli.own_question {
            Some(NoticeKind::Notice) => "leaves a notice",
            Some(_) => "asks and waits",
            None => "is off",
        }),
        row("Runs a repository's hooks and MCP servers only if trusted", &|_| "yes"),
        row("Resumes a session, or starts afresh if it is gone", &|_| "yes"),
        row("Stops in mid-command, leaving no process", &|_| "yes"),
        row("Fails on a 401 as `auth`", &|_| "yes"),
        row("Fails on an overflow as `context_overflow`", &|_| "yes"),
        row("Fails on an answer that was filtered out", &|_| "yes"),
        row("A cut stream is retried by", &|cli| if cli.hides_a_cut { "the CLI" } else { "Drover" }),
        row("Tokens", &|cli| if cli.exact_tokens { "exact" } else { "at least" }),
        row("Cost comes from", &|cli| if cli.gives_cost { "the CLI" } else { "price table" }),
    ]
    .join("\n");
    let manual = fs::read_to_string(workspace_root().join("docs/agent-clis.md")).unwrap();
    assert!(manual.contains(&format!("\n\n{table}\n\n")), "docs/agent-clis.md should hold:\n{table}");
}
