//! What uses an agent, a team or a runtime.

use drover_model::AssignedTo;
use drover_protocol::{Dependency, DependentTask, Dependents, display::bare_name};

use super::View;
use crate::{Result, find};

impl View<'_> {
    pub fn dependents(&self, of: Dependency) -> Result<Dependents> {
        let agents = self.agents_in_use()?;
        let mut found = Dependents::default();
        let assignees = match of {
            Dependency::Agent { name } => {
                let id = find::agent(self.db, bare_name(&name))?.id;
                for other in agents.iter().filter(|other| other.id != id) {
                    found.replacements.push(other.name.clone());
                    if other.fallback == Some(id) {
                        found.agents.push(other.name.clone());
                    }
                }
                vec![AssignedTo::Agent(id)]
            }
            Dependency::Team { name } => {
                let id = find::team(self.db, &name)?.id;
                found
                    .replacements
                    .extend(self.db.teams()?.into_iter().filter(|team| team.id != id).map(|team| team.name));
                found.replacements.extend(agents.iter().map(|agent| agent.name.clone()));
                vec![AssignedTo::Team(id)]
            }
            Dependency::Runtime { name } => {
                let id = find::runtime(self.db, &name)?.id;
                let others = self
                    .db
                    .runtimes()?
                    .into_iter()
                    .filter(|row| row.id != id && row.is_listed() && row.is_online());
                found.replacements.extend(others.map(|runtime| runtime.name));
                let on_it = agents.iter().filter(|agent| agent.runtime == id);
                found.agents.extend(on_it.clone().map(|agent| agent.name.clone()));
                on_it.map(|agent| AssignedTo::Agent(agent.id)).collect()
            }
        };
        for assignee in &assignees {
            let open = self.db.open_tasks_of(*assignee)?.into_iter();
            found.tasks.extend(open.map(|(id, title)| DependentTask { id, title }));
        }
        let automations = self.db.automations()?.into_iter().filter(|row| assignees.contains(&row.assignee));
        found.automations.extend(automations.map(|row| row.name));
        for team in self.db.teams()? {
            if team.seats.iter().any(|seat| assignees.contains(&AssignedTo::Agent(seat.agent))) {
                found.teams.push(team.name);
            }
        }
        Ok(found)
    }
}
