use drover_protocol::{AddGateRule, GateRule, ListGateRules, RemoveGateRule, RuleEffect};

use crate::{
    Result,
    app::{App, Exit},
    input::Choice,
    output::{Line, Table, bold, dim, format, good, warn},
};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Always ask about something, or always allow it
    Add {
        /// What happens to an action that matches
        #[arg(value_parser = Choice(RuleEffect::ALL, RuleEffect::code))]
        effect: RuleEffect,
        /// In quotes: `git push origin *`, `write:~/notes`, `delete:data/cache` or `tool:mcp__github__*`
        pattern: String,
        /// A project's name or folder, in place of the one that contains the current folder
        #[arg(long, short)]
        project: Option<String>,
        /// In every project
        #[arg(long, short, conflicts_with = "project")]
        global: bool,
    },
    /// List the rules
    #[command(alias = "ls")]
    List,
    /// Remove a rule
    Remove {
        /// Its number in the list
        rule: i64,
    },
}

pub fn run(app: &App, command: Command) -> Result<Exit> {
    let (verb, rule) = match command {
        Command::List => return list(app),
        Command::Add { effect, pattern, project, global } => {
            let otherwise = "Name one with --project, or use --global for every project.";
            let project =
                (!global).then(|| super::project::or_current(app, project, otherwise)).transpose()?;
            ("Added", app.change(AddGateRule { effect, pattern, project })?)
        }
        Command::Remove { rule } => ("Removed", app.change(RemoveGateRule { rule })?),
    };
    let GateRule { id, effect, pattern, project } = &rule;
    let does = if *effect == RuleEffect::Ask { "ask about" } else { "allow" };
    let place = project.as_deref().unwrap_or("every project");
    let message = format!("{verb} rule {id}: always {does} `{pattern}` in {place}.");
    app.show(&rule, |out| out.line(format::done(message)))
}

fn list(app: &App) -> Result<Exit> {
    let rules = app.read(ListGateRules {})?;
    let rows = rules.iter().map(|rule| {
        [
            bold(rule.id.to_string()),
            if rule.effect == RuleEffect::Ask { warn("ask") } else { good("allow") },
            rule.project.as_ref().map_or_else(|| dim("all"), Line::from),
            Line::from(&rule.pattern),
        ]
    });
    let table = Table::new([">rule", "always", "project", "pattern"]).uncut().rows(rows);
    let empty = "No rules yet. Add one with `drover rule add ask \"make release\"`.";
    app.show(&rules, |out| table.print_or(out, empty))
}
