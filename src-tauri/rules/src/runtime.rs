//! Why a runtime cannot take work.

use drover_protocol::{Problem, ProblemCode, RuntimeKind};

pub fn title(name: &str, kind: RuntimeKind) -> &str {
    kind.built_in().map_or(name, |cli| cli.title)
}

/// `program` is the executable that was looked for: a path, or a name on the PATH.
pub fn offline(name: &str, kind: RuntimeKind, enabled: bool, program: &str) -> Problem {
    let title = title(name, kind);
    let (message, advice) = match kind.built_in() {
        _ if !enabled => (format!("{title} is turned off."), "Turn it on.".to_owned()),
        Some(cli) if program == kind.code() => (
            format!("{title} is not installed: no `{program}` is on the PATH."),
            format!("Install it with `{}`, or tell Drover where it is.", cli.install_command()),
        ),
        _ => (
            format!("{title} cannot start: there is no executable at `{program}`."),
            "Put it back, or tell Drover where it is.".to_owned(),
        ),
    };
    let command = if enabled { command_to_locate(name) } else { format!("drover runtime enable {name}") };
    Problem::new(ProblemCode::RuntimeOffline, message, advice).with_command(command)
}

fn command_to_locate(name: &str) -> String {
    format!("drover runtime edit {name} --path PATH")
}

/// It may well be installed, where only the login shell would have found it.
pub fn not_found_without_shell(name: &str, kind: RuntimeKind, shell: &Problem) -> Problem {
    Problem::new(
        ProblemCode::LoginShell,
        format!("{} was not found. {}", title(name, kind), shell.message),
        format!("{} Or tell Drover where it is.", shell.advice),
    )
    .with_command(command_to_locate(name))
}

pub fn none_available() -> Problem {
    Problem::new(
        ProblemCode::RuntimeOffline,
        "No agent CLI was found: none of claude, codex, gemini, opencode and copilot is on the PATH and turned on.",
        "Install one, such as Claude Code with `npm install -g @anthropic-ai/claude-code`.",
    ).with_command("drover doctor")
}

pub fn removed(name: &str) -> Problem {
    Problem::new(
        ProblemCode::RuntimeOffline,
        format!("The runtime {name} has been removed."),
        "Add it again, or give the agent another.",
    )
    .with_command("drover agent edit AGENT --runtime RUNTIME")
}
