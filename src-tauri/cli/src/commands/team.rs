use drover_protocol::display::bare_name;
use drover_protocol::{
    AddTeam, Dependency, EditTeam, ListTeams, Member, Problem, ProblemCode, RemoveTeam, Team,
};

use crate::{
    Result,
    app::{App, Exit},
    input,
    output::{Line, Table, bold, dim, format},
};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Add a team; a task that is assigned to it runs until it is done
    Add {
        /// What to call it
        name: String,
        /// Agents' or runtimes' names, the leader first
        #[arg(long, value_name = "A,B", value_delimiter = ',', required = true)]
        members: Vec<String>,
        /// What a member is there for, which all are told; may be repeated
        #[arg(long, value_name = "AGENT=NOTE", value_parser = input::pair::<String>)]
        role: Vec<(String, String)>,
    },
    /// List the teams, with their members and roles
    #[command(alias = "ls")]
    List,
    /// Change a team
    Edit {
        /// Its name
        team: String,
        /// A new name
        #[arg(long)]
        name: Option<String>,
        /// Its members from now on, the leader first; those who stay keep their roles
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        members: Option<Vec<String>>,
        /// What a member is there for, or nothing after the = to clear it; may be repeated
        #[arg(long, value_name = "AGENT=NOTE", value_parser = input::pair::<String>)]
        role: Vec<(String, String)>,
    },
    /// Remove a team, which leaves its open tasks with no assignee
    Remove {
        /// Its name
        team: String,
        /// Give its open tasks, and whatever else uses it, to this one instead
        #[arg(long, value_name = "NAME")]
        replace_with: Option<String>,
    },
}

pub fn run(app: &App, command: Command) -> Result<Exit> {
    let mut note = None;
    let (did, team) = match command {
        Command::List => return list(app),
        Command::Add { name, members, role } => {
            ("Added", app.change(AddTeam { name, members: seats(Some(members), Vec::new(), role)? })?)
        }
        Command::Edit { team, name, members: None, role } if role.is_empty() => {
            if name.is_none() {
                return Ok(super::nothing_to_change("team edit"));
            }
            ("Changed", app.change(EditTeam { team, name, members: None })?)
        }
        Command::Edit { team, name, members, role } => {
            let members = Some(seats(members, find(app, &team)?.members, role)?);
            ("Changed", app.change(EditTeam { team, name, members })?)
        }
        Command::Remove { team, replace_with } => {
            note = super::dependents::note(
                app,
                Dependency::Team { name: team.clone() },
                replace_with.as_deref(),
            )?;
            ("Removed", app.change(RemoveTeam { team, replacement: replace_with })?)
        }
    };
    let names: Vec<_> = team.members.iter().map(|member| member.agent.as_str()).collect();
    let names = if names.is_empty() { "no members".to_owned() } else { names.join(", ") };
    app.show(&team, |out| {
        out.line(format::done(format!("{did} the team {}: {names}.", team.name)));
        if let Some(note) = &note {
            out.line(note.clone());
        }
    })
}

fn bare(name: &str) -> &str {
    bare_name(name)
}

fn is_same(name: &str, other: &str) -> bool {
    bare(name).to_lowercase() == bare(other).to_lowercase()
}

fn find(app: &App, name: &str) -> Result<Team> {
    app.read(ListTeams {})?.into_iter().find(|team| is_same(&team.name, name)).ok_or_else(|| {
        let message = format!("There is no team called {}.", name.trim());
        Problem::new(ProblemCode::NotFound, message, "`drover team list` shows the teams.")
    })
}

/// The members that are named, or else those from `before`, each with its role.
fn seats(
    names: Option<Vec<String>>,
    before: Vec<Member>,
    roles: Vec<(String, String)>,
) -> Result<Vec<Member>> {
    let seat = |name: &str| {
        let kept = before.iter().find(|member| is_same(&member.agent, name)).cloned();
        kept.unwrap_or_else(|| Member { agent: name.to_owned(), role: String::new() })
    };
    let mut members = match names {
        Some(names) => {
            names.iter().map(|name| bare(name)).filter(|name| !name.is_empty()).map(seat).collect()
        }
        None => before,
    };
    for (agent, role) in roles {
        let Some(member) = members.iter_mut().find(|member| is_same(&member.agent, &agent)) else {
            let message = format!("{} is given a role, but is not in the team.", agent.trim());
            return Err(Problem::invalid(message, "Name it in --members too."));
        };
        member.role = role;
    }
    Ok(members)
}

fn list(app: &App) -> Result<Exit> {
    let teams = app.read(ListTeams {})?;
    let mut rows = Vec::new();
    for Team { name, members } in &teams {
        if members.is_empty() {
            rows.push([bold(name), dim("nobody"), Line::default()]);
        }
        rows.extend(members.iter().enumerate().map(|(seat, Member { agent, role })| match seat {
            0 => [bold(name), Line::from(agent) + dim(" (leader)"), role.into()],
            _ => [Line::default(), agent.into(), role.into()],
        }));
    }
    let empty = "No teams yet. Add one with `drover team add pair --members claude,codex`.";
    app.show(&teams, |out| Table::new(["team", "member", "role"]).rows(rows).print_or(out, empty))
}
