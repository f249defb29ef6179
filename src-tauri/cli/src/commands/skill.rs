use drover_protocol::{AddSkill, AttachSkill, ListSkills, RemoveSkill, Skill, SkillSource, display};

use crate::{
    Result,
    app::{App, Exit},
    input::path,
    output::{Line, Table, bold, format},
};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Add a skill, under the name in its SKILL.md
    Add {
        /// A folder, a git URL, or a link to a folder on GitHub or GitLab
        source: String,
        /// The skill's folder inside the repository
        #[arg(long, value_name = "PATH")]
        subfolder: Option<String>,
        /// A branch, a tag or a commit's whole id, in place of the default branch
        #[arg(long = "ref", value_name = "REF")]
        reference: Option<String>,
        /// Attach it to these agents
        #[arg(long = "agent", value_name = "A,B", value_delimiter = ',')]
        agents: Vec<String>,
    },
    /// List the skills, and the agents that have them
    #[command(alias = "ls")]
    List,
    /// Give a skill to agents, from their next run on
    Attach(Pairing),
    /// Take a skill from agents
    Detach(Pairing),
    /// Remove a skill and its cached copy; its source is left alone
    Remove {
        /// Its name
        skill: String,
    },
}

#[derive(clap::Args)]
pub struct Pairing {
    /// The skill's name
    skill: String,
    /// The agents' names
    #[arg(required = true, value_delimiter = ',')]
    agents: Vec<String>,
}

pub fn run(app: &App, command: Command) -> Result<Exit> {
    let attach = |Pairing { skill, agents }, attached| app.change(AttachSkill { skill, agents, attached });
    let (did, skill) = match command {
        Command::List => return list(app),
        Command::Add { source, subfolder, reference, agents } => {
            let source = if SkillSource::is_url(&source) { source } else { path::absolute(&source)? };
            ("Added", app.change(AddSkill { source, reference, subfolder, agents })?)
        }
        Command::Attach(pairing) => ("Attached", attach(pairing, true)?),
        Command::Detach(pairing) => ("Detached", attach(pairing, false)?),
        Command::Remove { skill } => {
            let skill = app.change(RemoveSkill { skill })?;
            return app
                .show(&skill, |out| out.line(format::done(format!("Removed the skill {}.", skill.name))));
        }
    };
    let Skill { name, agents, .. } = &skill;
    let who = match agents.is_empty() {
        true => format!("No agent has it: `drover skill attach {name} AGENT`."),
        false => format!("It goes to {}.", agents.join(", ")),
    };
    app.show(&skill, |out| out.line(format::done(format!("{did} the skill {name}. {who}"))))
}

fn list(app: &App) -> Result<Exit> {
    let skills = app.read(ListSkills {})?;
    let row = |skill: &Skill| {
        [
            bold(&skill.name),
            format::or_dash(Some(skill.agents.join(", ")).filter(|agents| !agents.is_empty())),
            Line::from(skill.source.to_string()),
            Line::from(display::excerpt(&skill.description, 60)),
        ]
    };
    let table = Table::new(["skill", "agents", "source", "description"]).rows(skills.iter().map(row));
    app.show(&skills, |out| {
        table.print_or(out, "No skills yet. Add one with `drover skill add FOLDER_OR_URL`.")
    })
}
