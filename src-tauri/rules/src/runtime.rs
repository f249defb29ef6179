//! Why a runtime cannot take work.

use drover_protocol::{KnownAgent, Problem, ProblemCode, RuntimeKind};

pub fn title(name: &str, kind: RuntimeKind) -> &str {
    kind.built_in().map_or(name, |cli| cli.title)
}

/// `program` is the executable that was looked for: a path, or a name on the PATH.
pub fn offline(name: &str, kind: RuntimeKind, enabled: bool, program: &str) -> Problem {
    let title = title(name, kind);
    let (message, advice) = match kind.built_in() {
        _ if !enabled => (format!("{title} is turned off."), "Turn it on.".to_owned()),
        Some(cli) if program == kind.code() => {
            return not_installed(name, title, program, &cli.install_command());
        }
        _ => (
            format!("{title} cannot start: there is no executable at `{program}`."),
            "Put it back, or tell Drover where it is.".to_owned(),
        ),
    };
    let command = if enabled { command_to_locate(name) } else { format!("drover runtime enable {name}") };
    Problem::new(ProblemCode::RuntimeOffline, message, advice).with_command(command)
}

pub fn not_installed(name: &str, title: &str, program: &str, install_command: &str) -> Problem {
    Problem::new(
        ProblemCode::RuntimeOffline,
        format!("{title} is not installed: no `{program}` is on the PATH."),
        format!("Install it with `{install_command}`, or tell Drover where it is."),
    )
    .with_command(command_to_locate(name))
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

/// The only agent CLI on this machine is one that Drover does not choose by itself.
pub fn not_named(KnownAgent { name, title, .. }: &KnownAgent) -> Problem {
    Problem::new(
        ProblemCode::RuntimeOffline,
        format!("Drover has found {title}, but starts it only once you have chosen it."),
        format!("Name {name} as the task's agent, or add an agent that runs on it."),
    )
    .with_command(format!("drover agent add {name} --runtime {name}"))
}

pub fn removed(name: &str) -> Problem {
    Problem::new(
        ProblemCode::RuntimeOffline,
        format!("The runtime {name} has been removed."),
        "Add it again, or give the agent another.",
    )
    .with_command("drover agent edit AGENT --runtime RUNTIME")
}
