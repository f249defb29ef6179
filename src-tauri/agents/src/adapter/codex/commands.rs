//! Codex's slash commands belong to its own interface, and a user cannot define any. Two of them ask the model
//! for work, so Drover says what they mean. Codex's own review cannot be used: it runs commands without asking.

use drover_protocol::session::Launch;

const INIT: &str = "`/init` asks you to write an AGENTS.md at the root of this repository: a short guide for \
    contributors, covering the layout, the commands that build and test it, and its conventions for code and \
    commits. If there is one already, leave it as it is and say so.";
const REVIEW: &str = "`/review` asks you for a code review. Unless the words after it name something else, review \
    the uncommitted changes, new files included. Change nothing. Report each fault that the author would want to \
    fix, the gravest first, with its file and line.";

pub fn explain(launch: &mut Launch) {
    let meaning = match launch.slash_command.as_ref().map(|command| command.name.as_str()) {
        Some("init") => INIT,
        Some("review") => REVIEW,
        _ => return,
    };
    launch.prompt += &format!("\n\n{meaning}");
}
