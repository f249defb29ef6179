use std::collections::BTreeMap;

use drover_protocol::{AddAgent, Agent, AgentFields, Dependency, EditAgent, ListAgents, display};

use crate::{
    Result,
    app::{App, Exit},
    input::{self, text},
    output::{Line, Table, bold, dim, format},
};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Add an agent
    Add {
        /// What to call it
        name: String,
        /// The CLI that it runs on, as in `drover runtime list`
        #[arg(long)]
        runtime: String,
        #[command(flatten)]
        fields: Fields,
    },
    /// List the agents; the values of their variables are never shown
    #[command(alias = "ls")]
    List {
        /// The archived agents in place of the others
        #[arg(long)]
        archived: bool,
    },
    /// Change an agent
    Edit {
        /// Its name
        agent: String,
        /// A new name
        #[arg(long)]
        name: Option<String>,
        /// Another CLI to run on
        #[arg(long)]
        runtime: Option<String>,
        #[command(flatten)]
        fields: Fields,
        /// Remove an environment variable; may be repeated
        #[arg(long, value_name = "KEY")]
        unset_env: Vec<String>,
        /// Detach these skills
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        no_skill: Vec<String>,
        /// Remove its extra arguments
        #[arg(long, conflicts_with = "args")]
        no_args: bool,
    },
    /// Put an agent away, and cancel its runs
    Archive {
        /// Its name
        agent: String,
        /// Give its open tasks, and whatever else uses it, to this one instead
        #[arg(long, value_name = "NAME")]
        replace_with: Option<String>,
    },
    /// Bring an agent back from the archive
    Restore {
        /// Its name
        agent: String,
    },
}

#[derive(clap::Args)]
pub struct Fields {
    /// The model; "" for the CLI's default
    #[arg(long, short)]
    model: Option<String>,
    /// How hard the model reasons, as in `drover models`; "" for the CLI's default
    #[arg(long)]
    effort: Option<String>,
    /// Standing instructions for every run, or - to read them from stdin
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instructions: Option<String>,
    /// An environment variable for its CLI; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = input::pair::<String>)]
    env: Vec<(String, String)>,
    /// An extra argument for its CLI; may be repeated, and replaces those it had
    #[arg(long = "arg", value_name = "ARG", allow_hyphen_values = true)]
    args: Option<Vec<String>>,
    /// How many of its runs may work at once; 0 for no limit of its own
    #[arg(long, value_name = "N")]
    max_concurrent_runs: Option<u32>,
    /// The agent that takes its work while its provider is held; "" for none
    #[arg(long, value_name = "AGENT")]
    fallback: Option<String>,
    /// Attach these skills, as named in `drover skill list`
    #[arg(long = "skill", value_name = "A,B", value_delimiter = ',')]
    skills: Vec<String>,
}

impl Fields {
    fn read(self, unset_env: Vec<String>, no_skill: Vec<String>) -> Result<AgentFields> {
        let Self { model, effort, instructions, env, args, max_concurrent_runs, fallback, skills } = self;
        let detached = no_skill.into_iter().map(|name| (name, false));
        let skills: BTreeMap<_, _> = detached.chain(skills.into_iter().map(|name| (name, true))).collect();
        let unset = unset_env.into_iter().map(|name| (name, None));
        let env: BTreeMap<_, _> =
            unset.chain(env.into_iter().map(|(name, value)| (name, Some(value)))).collect();
        let instructions = instructions.map(text::or_stdin).transpose()?;
        Ok(AgentFields {
            model,
            effort,
            instructions,
            env: (!env.is_empty()).then_some(env),
            args,
            max_concurrent_runs,
            fallback,
            skills: (!skills.is_empty()).then_some(skills),
        })
    }
}

pub fn run(app: &App, command: Command) -> Result<Exit> {
    let set_archived = |agent, archived, replacement| {
        app.change(EditAgent { agent, archived: Some(archived), replacement, ..EditAgent::default() })
    };
    let mut note = None;
    let (did, agent) = match command {
        Command::List { archived } => return list(app, archived),
        Command::Add { name, runtime, fields } => {
            ("Added", app.change(AddAgent { name, runtime, fields: fields.read(Vec::new(), Vec::new())? })?)
        }
        Command::Edit { agent, name, runtime, mut fields, unset_env, no_skill, no_args } => {
            fields.args = fields.args.or(no_args.then(Vec::new));
            let fields = fields.read(unset_env, no_skill)?;
            if name.is_none() && runtime.is_none() && fields == AgentFields::default() {
                return Ok(super::nothing_to_change("agent edit"));
            }
            (
                "Changed",
                app.change(EditAgent { agent, name, runtime, archived: None, replacement: None, fields })?,
            )
        }
        Command::Archive { agent, replace_with } => {
            note = super::dependents::note(
                app,
                Dependency::Agent { name: agent.clone() },
                replace_with.as_deref(),
            )?;
            ("Archived", set_archived(agent, true, replace_with)?)
        }
        Command::Restore { agent } => ("Restored", set_archived(agent, false, None)?),
    };
    app.show(&agent, |out| {
        out.line(format::done(format!("{did} the agent {}, on {}.", agent.name, agent.runtime)));
        if let Some(note) = &note {
            out.line(note.clone());
        }
    })
}

fn list(app: &App, archived: bool) -> Result<Exit> {
    let mut agents = app.read(ListAgents {})?;
    agents.retain(|agent| agent.archived == archived);
    let row = |agent: &Agent| {
        let filled = |text: String| format::or_dash(Some(text).filter(|text| !text.is_empty()));
        [
            bold(&agent.name) + dim(if agent.is_default { " (default)" } else { "" }),
            Line::from(&agent.runtime),
            format::or_dash(agent.model.as_ref())
                + dim(agent.effort.as_ref().map(|effort| format!(" ({effort})")).unwrap_or_default()),
            format::or_dash(agent.fallback.as_ref()),
            format::or_dash(agent.max_concurrent_runs.map(|slots| slots.to_string())),
            filled(agent.env.join(", ")),
            filled(display::excerpt(&agent.instructions, 60)),
        ]
    };
    let table =
        Table::new(["agent", "runtime", "model", "fallback", ">at once", "variables", "instructions"]);
    let empty = match archived {
        true => "No agent is archived.",
        false => {
            "No agents yet. `drover run` makes one, or add one with `drover agent add NAME --runtime claude`."
        }
    };
    app.show(&agents, |out| table.rows(agents.iter().map(row)).print_or(out, empty))
}
