//! The first page of help, with the commands in groups.

use anstyle::Style;
use clap::{Command, CommandFactory};

use crate::args::Cli;

/// Each heading, and the command that it stands above.
const GROUPS: [(&str, &str); 7] = [
    ("Give work", "run"),
    ("See how it goes", "status"),
    ("Answer it", "inbox"),
    ("Steer it", "stop"),
    ("Review its work", "diff"),
    ("Set up", "project"),
    ("The engine", "start"),
];

pub fn command() -> Command {
    let command = Cli::command();
    let (heading, name) = (Style::new().bold().underline(), Style::new().bold());
    let mut list = String::new();
    for sub in command.get_subcommands() {
        if let Some((title, _)) = GROUPS.iter().find(|(_, first)| *first == sub.get_name()) {
            list += &format!("\n{heading}{title}:{heading:#}\n");
        }
        list += &format!("  {name}{:13}{name:#}{}\n", sub.get_name(), sub.get_about().unwrap_or_default());
    }
    let usage = "{about-with-newline}\n{usage-heading} {usage}";
    command.help_template(format!("{usage}\n{list}\n{heading}Options:{heading:#}\n{{options}}{{after-help}}"))
}

#[test]
fn help_lists_every_command_under_a_heading_within_80_columns() {
    let help = command().render_help().to_string();
    assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
    for (title, first) in GROUPS {
        assert!(help.contains(&format!("\n\n{title}:\n  {first} ")), "{help}");
    }
}
