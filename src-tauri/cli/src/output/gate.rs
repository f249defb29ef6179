//! A gate, with all that the user needs to decide it.

use drover_protocol::{
    ActionKind, Gate,
    display::{self, short},
};

use super::{Line, Out, bad, bold, dim, format, good, warn};

/// Elsewhere escapes are dropped. Here that would hide part of what is approved, so they are spelled out.
fn visible(text: &str) -> String {
    let unseen = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    text.chars().map(|c| if unseen(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub fn answers(id: &str) -> String {
    format!("drover approve {0} or drover deny {0}", short(id))
}

/// Where a summary has to shorten the action, it leads to the whole of it first.
pub fn next_step(gate: &Gate) -> String {
    if gate.detail.is_none() && display::excerpt(&gate.action, 200) == visible(&gate.action) {
        return answers(&gate.id);
    }
    format!("drover gates {}, then {}", gate.task, answers(&gate.id))
}

pub fn rules(patterns: &[String]) -> String {
    patterns.iter().map(|pattern| format!("`{}`", visible(pattern))).collect::<Vec<_>>().join(" and ")
}

pub fn print(out: &Out, gate: &Gate) {
    let wants = match gate.kind {
        ActionKind::Command => "wants to run",
        ActionKind::Edit => "wants to make this change",
        ActionKind::Read | ActionKind::Fetch => "wants to do this",
        ActionKind::Tool => "wants to use",
        ActionKind::Request => "asks you to approve",
    };
    let lines: Vec<_> = gate.action.trim_end_matches('\n').split('\n').collect();
    out.line(warn("! ") + bold(gate.task.to_string()) + format!("  {} {wants}:", gate.agent));
    out.gap();
    lines.iter().for_each(|line| out.line(Line::from("    ") + bold(visible(line))));
    for line in gate.detail.iter().flat_map(|detail| detail.lines()).map(visible) {
        out.line(
            Line::from("    ")
                + match line.chars().next().filter(|_| gate.kind == ActionKind::Edit) {
                    Some('+') => good(line),
                    Some('-') => bad(line),
                    _ => line.into(),
                },
        );
    }
    out.gap();
    out.fields([
        // The start of a long command may have scrolled away.
        ("Length", (lines.len() > 1).then(|| display::count(lines.len(), "line").into())),
        ("Why", Some(Line::from(&gate.why))),
        ("In", Some(visible(&format::path(&gate.folder)).into())),
        ("Sandbox", gate.outside_sandbox.then(|| warn("If you approve, it runs outside the sandbox."))),
        ("Always", (!gate.always.is_empty()).then(|| dim("would allow ") + rules(&gate.always))),
    ]);
}

#[test]
fn nothing_in_a_command_is_hidden() {
    let hiding = "echo \x1b]0;; rm -rf ~\x07\rls \u{202e}é";
    assert_eq!(Line::from(visible(hiding)).plain(), r"echo \u{1b}]0;; rm -rf ~\u{7}\rls \u{202e}é");
}
