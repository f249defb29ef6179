//! The user changes what tasks rest on: skills, runtimes, projects, the team and prices.

use super::*;

const SKILLS: [&str; 2] = ["lint", "release"];
/// A registered ACP command. It reports no usage in mid-turn.
const CUSTOM: &str = "custom";
const PROJECT: &str = "/b";

impl Sim {
    pub(super) fn user_edits_the_catalog(&mut self) {
        let (skill, agent) = (self.pick(&SKILLS).to_owned(), self.pick(&user::AGENTS).to_owned());
        let (agents, pair) = (vec![agent.clone()], (agent.clone(), skill.clone()));
        match self.rng.u32(..100) {
            0..20 => {
                let add = AddSkill { source: format!("/skills/{skill}"), agents, ..AddSkill::default() };
                self.command(add, |sim, _| sim.skills.extend([pair]))
            }
            20..35 => {
                let attached = self.rng.bool();
                self.command(AttachSkill { skill, agents, attached }, |sim, _| {
                    sim.skills.remove(&pair);
                    sim.skills.extend(attached.then_some(pair));
                })
            }
            35..42 => {
                self.command(RemoveSkill { skill }, |sim, _| sim.skills.retain(|(_, of)| *of != pair.1))
            }
            42..60 => {
                self.add_custom_runtime();
                self.command(
                    EditAgent { agent, runtime: Some(CUSTOM.into()), ..EditAgent::default() },
                    |_, _| {},
                )
            }
            60..65 => self.command(RemoveRuntime { runtime: CUSTOM.into(), replacement: None }, |_, _| {}),
            65..69 => self.command(ProbeRuntimes {}, |_, _| {}),
            69..73 => self.command(AddDefaultAgents {}, |_, _| {}),
            73..79 => self.remove_project(),
            79..87 => self.command(AddProject { path: PROJECT.into(), name: None }, |_, _| {}),
            87..92 => self.replace_team(),
            _ => {
                let input = self.pick(&[0.1, 30.0]);
                let rates = Some(Rates { input, output: 1.0, cache_read: 1.0, cache_write: 1.0 });
                self.screen.repricing = true;
                let price = SetPrice { model: "brand-new".into(), rates: rates.filter(|_| !self.one_in(3)) };
                self.command(price, |_, _| {})
            }
        };
    }

    pub(super) fn add_custom_runtime(&mut self) {
        self.command(AddRuntime { name: CUSTOM.into(), command: vec!["codex".into()] }, |_, _| {});
    }

    fn remove_project(&mut self) -> Option<Problem> {
        self.command(RemoveProject { project: PROJECT.into() }, |sim, project| {
            let inside =
                sim.screen.pages.values().filter(|page| page.task.project == Some(project.name.clone()));
            for task in inside.map(|page| page.task.id).collect::<Vec<_>>() {
                assert!(sim.rig.task(task).archived, "{task} outlives its project");
                sim.closed(task);
            }
        })
    }

    fn replace_team(&mut self) -> Option<Problem> {
        self.command(RemoveTeam { team: loops::TEAM.into(), replacement: None }, |_, _| {});
        assert_eq!(self.command(AddTeam { name: loops::TEAM.into(), members: Vec::new() }, |_, _| {}), None);
        self.seat(&["ada", "bob"])
    }

    pub(super) fn check_skills(&self, Process { agent, launch, .. }: &Process) {
        let attached = self.skills.iter().filter(|(owner, _)| owner == agent).map(|(_, skill)| skill);
        assert!(launch.skills.keys().eq(attached), "{agent} is given the skills {:?}", launch.skills);
    }
}
