//! Expands Gemini CLI's custom commands, which it does not offer over ACP.

use drover_protocol::{
    FailureReason,
    session::{Failure, Launch, SlashCommand},
};
use serde_json::Value;

use super::files::Files;
use crate::{json::Loose, settings};

const ARGUMENTS: &str = "{{args}}";

/// If the user's words name a custom command, its text becomes the prompt.
pub fn expand(launch: &mut Launch, files: &Files) -> Result<(), Failure> {
    let Some(command) = &launch.slash_command else { return Ok(()) };
    let could_leave_folder =
        |part: &str| part.is_empty() || part.starts_with('.') || part.contains(['/', '\\']);
    if command.name.split(':').any(could_leave_folder) {
        return Ok(());
    }
    let file = format!("commands/{}.toml", command.name.replace(':', "/"));
    let projects = files.project_folders.iter().map(|folder| folder.join(".gemini"));
    let mut paths =
        projects.chain(files.home.clone()).chain(files.extensions.clone()).map(|folder| folder.join(&file));
    let Some(path) = paths.find(|path| path.is_file()) else { return Ok(()) };
    let broken = |cause: &str| {
        Failure::new(
            FailureReason::Config,
            format!("The command in {} cannot be used: {cause}", path.display()),
        )
    };
    let text = settings::read_text(&path)?.unwrap_or_default();
    let definition: Value = toml::from_str(&text).map_err(|error| broken(&error.to_string()))?;
    let template = definition["prompt"].filled().ok_or_else(|| broken("it has no prompt"))?;
    launch.prompt = format!("{}\n\n{}", fill(template, command), command.context).trim().to_owned();
    launch.slash_command = None;
    Ok(())
}

/// Gemini CLI would put in the output of each `!{command}` and the content of each `@{file}`. Here the agent is
/// asked to fetch them, so that the rules and gates for commands and reads apply.
fn fill(template: &str, command: &SlashCommand) -> String {
    let arguments = command.arguments.trim();
    let (mut text, mut rest) = (String::new(), template);
    while let Some(start) = ["!{", "@{"].iter().filter_map(|mark| rest.find(mark)).min()
        && let Some(length) = braced_length(&rest[start + 1..])
    {
        let inside = rest[start + 2..start + length].trim();
        text += &rest[..start].replace(ARGUMENTS, arguments);
        text += &match rest[start..].starts_with('!') {
            true => {
                let script = inside.replace(ARGUMENTS, &shlex::try_quote(arguments).unwrap_or_default());
                format!("[The output of this command, which you must run first: {script}]")
            }
            false => format!("[The content of {inside}, which you must read first]"),
        };
        rest = &rest[start + length + 1..];
    }
    text += &rest.replace(ARGUMENTS, arguments);
    if !template.contains(ARGUMENTS) && !arguments.is_empty() {
        text += &format!("\n\n/{} {arguments}", command.name);
    }
    text
}

/// How long the text is from its opening brace through the one that closes it.
fn braced_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let is_end = |byte: u8| {
        depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        depth == 0
    };
    text.bytes().position(is_end).map(|at| at + 1)
}
