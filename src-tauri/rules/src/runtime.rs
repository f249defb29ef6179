//! Why a runtime cannot take work.

use drover_protocol::{Problem, ProblemCode, RuntimeKind};

pub fn title(name: &str, kind: RuntimeKind) -> &str {
    kind.built_in().map_or(name, |cli| cli.title)
}

/// `program` is the executable that was looked for: a path, or a name on the PATH.
pub fn offline(name: &str, kind: RuntimeKind, enabled: bool, program: &str) -> Problem {
    let title = title(name, kind);
    let elsewhere = format!("`drover runtime edit {name} --path PATH`");
    let (message, advice) = match kind.built_in() {
        _ if !enabled => {
            (format!("{title} is turned off."), format!("Turn it on with `drover runtime enable {name}`."))
        }
        Some(cli) if program == kind.code() => (
            format!("{title} is not installed: no `{program}` is on the PATH."),
            format!("Install it with `{}`, or say where it is with {elsewhere}.", cli.install_command()),
        ),
        _ => (
            format!("{title} cannot start: there is no executable at `{program}`."),
            format!("Put it back, or say where it is with {elsewhere}."),
        ),
    };
    Problem::new(ProblemCode::RuntimeOffline, message, advice)
}

/// It may well be installed, where only the login shell would have found it.
pub fn not_found_without_shell(name: &str, kind: RuntimeKind, shell: &Problem) -> Problem {
    Problem::new(
        ProblemCode::LoginShell,
        format!("{} was not found. {}", title(name, kind), shell.message),
        format!("{} Or say where it is with `drover runtime edit {name} --path PATH`.", shell.advice),
    )
}

pub fn none_available() -> Problem {
    Problem::new(
        ProblemCode::RuntimeOffline,
        "No agent CLI was found: none of claude, codex, gemini, opencode and copilot is on the PATH and turned on.",
        "Install one, such as Claude Code with `npm install -g @anthropic-ai/claude-code`. `drover doctor` lists \
         them all.",
    )
}

pub fn removed(name: &str) -> Problem {
    Problem::new(
        ProblemCode::RuntimeOffline,
        format!("The runtime {name} has been removed."),
        "Add it again, or give the agent another with `drover agent edit AGENT --runtime RUNTIME`.",
    )
}
