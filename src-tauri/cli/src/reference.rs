//! Writes the reference half of docs/cli.md from the arguments' own definitions.

use std::{env, fs};

use clap::{Arg, Command, CommandFactory};

use crate::args::Cli;

const MARK: &str = "<!-- The rest is generated from src-tauri/cli by `make types`. -->\n";

fn describe(command: &Command, page: &mut String) {
    for command in command.get_subcommands().filter(|command| command.get_name() != "help") {
        if command.has_subcommands() {
            describe(command, page);
            continue;
        }
        let name = command.get_bin_name().unwrap();
        let about =
            command.get_long_about().or(command.get_about()).expect("every command has help").to_string();
        let about: Vec<_> = about.split("\n\n").map(|part| part.trim_end_matches('.')).collect();
        let usage = command.clone().render_usage().to_string();
        *page +=
            &format!("\n### {name}\n\n`{}`\n\n{}.\n", usage.trim_start_matches("Usage: "), about.join(". "));
        let own = |arg: &&Arg| !arg.is_hide_set() && !arg.is_global_set() && arg.get_id() != "help";
        let rows: String = command.get_arguments().filter(own).map(row).collect();
        if !rows.is_empty() {
            *page += &format!("\n| Argument | Meaning |\n|---|---|\n{rows}");
        }
    }
}

fn row(arg: &Arg) -> String {
    let short = arg.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let help = arg.get_help().expect("every argument has help");
    let choices: Vec<_> =
        arg.get_possible_values().iter().map(|value| format!("`{}`", value.get_name())).collect();
    let choices = if choices.is_empty() { String::new() } else { format!(". One of {}", choices.join(", ")) };
    format!("| `{short}{arg}` | {help}{choices} |\n")
}

#[test]
fn the_generated_reference_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/cli.md");
    let stored = fs::read_to_string(path).unwrap();
    let mut page = stored.split_once(MARK).unwrap().0.to_owned() + MARK;
    let mut command = Cli::command();
    command.build();
    describe(&command, &mut page);
    if env::var_os("DROVER_UPDATE").is_some() {
        return fs::write(path, page).unwrap();
    }
    assert!(stored == page, "run `make types`");
}
