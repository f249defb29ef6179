//! What the user has set up: projects, runtimes, agents and the like.

use drover_protocol::{
    Agent, Health, Problem, ProblemCode, Project, Proof, Runtime, SandboxStatus, Skill, TrialState,
};
use drover_rules::{runtime, settings::Settings, text};
use drover_store::{AgentRow, Owner, ProjectRow, RuntimeRow, SkillRow};

use super::View;
use crate::Result;
use crate::find;
use drover_protocol::{display::bare_name, folder::Inspection};

/// Says why a runtime is offline, if it is.
pub fn offline_problem(runtime: &RuntimeRow) -> Option<Problem> {
    let RuntimeRow { name, kind, enabled, program, removed, .. } = runtime;
    (!runtime.is_online()).then(|| {
        if *removed {
            return runtime::removed(name);
        }
        let shell =
            runtime.health.problem.as_ref().filter(|it| *enabled && it.code == ProblemCode::LoginShell);
        match shell {
            Some(shell) => runtime::not_found_without_shell(name, *kind, shell),
            None => match runtime.known().filter(|known| *enabled && known.program == program) {
                Some(known) => runtime::not_installed(name, known.title, program, known.install_command),
                None => runtime::offline(name, *kind, *enabled, program),
            },
        }
    })
}

impl View<'_> {
    pub fn project(&self, row: ProjectRow) -> Result<Project> {
        let settings = self.settings(Owner { project: Some(row.id), ..Owner::default() })?;
        let trust = settings.trusts_repo();
        Ok(Project {
            workspace: settings.workspace(row.in_repository),
            unattended_workspace: settings.unattended_workspace(row.in_repository),
            open_tasks: self.db.open_task_count(row.id)?,
            name: row.name,
            path: row.path,
            in_repository: row.in_repository,
            trust_unanswered: trust.is_none() && !row.repo_config.is_empty(),
            repo_config: row.repo_config.0,
        })
    }

    pub fn runtimes(&self) -> Result<Vec<Runtime>> {
        self.db.runtimes()?.into_iter().filter(RuntimeRow::is_listed).map(|row| self.runtime(row)).collect()
    }

    /// Says why there is no runtime for work for which the user has named no agent.
    pub fn no_default_runtime(&self) -> Problem {
        let rows = match self.db.runtimes() {
            Ok(rows) => rows,
            Err(error) => return error.into(),
        };
        let found = rows.iter().filter(|row| row.is_listed() && row.is_online()).find_map(RuntimeRow::known);
        found.map_or_else(runtime::none_available, runtime::not_named)
    }

    pub fn runtime(&self, row: RuntimeRow) -> Result<Runtime> {
        let (cli, known, usual_program) = (row.kind.built_in(), row.known(), row.usual_program());
        let proof = match known {
            None => None,
            Some(known) if known.is_tested => Some(Proof::Tested),
            Some(_) => match self.db.trial_of(row.id)? {
                Some(latest) if latest.trial.state == TrialState::Passed => Some(Proof::Tried),
                _ => Some(Proof::Untested),
            },
        };
        let offline = offline_problem(&row);
        Ok(Runtime {
            title: known.map_or(runtime::title(&row.name, row.kind), |known| known.title).to_owned(),
            proof,
            online: row.is_online(),
            name: row.name,
            kind: row.kind,
            enabled: row.enabled,
            path: row.path,
            path_override: Some(row.program).filter(|program| usual_program != Some(program.as_str())),
            args: row.args.0,
            probing: row.probing,
            health: Health { problem: offline.or(row.health.0.problem), ..row.health.0 },
            install_command: cli
                .map(|cli| cli.install_command())
                .or(known.map(|known| known.install_command.to_owned())),
            sign_in_command: cli
                .map(|cli| cli.sign_in_command)
                .or(known.map(|known| known.sign_in_command))
                .map(str::to_owned),
            checked_at: row.checked_at,
        })
    }

    pub fn sandbox(&self) -> Result<SandboxStatus> {
        let enabled = self.settings(Owner::default())?.is_sandboxed();
        Ok(SandboxStatus { enabled, problem: self.db.sandbox_problem()? })
    }

    /// Returns why work with these settings cannot have the sandbox that it is to have, if it cannot.
    pub fn sandbox_problem(&self, settings: &Settings) -> Result<Option<Problem>> {
        Ok(self.db.sandbox_problem()?.filter(|_| settings.is_sandboxed()))
    }

    pub fn agents(&self) -> Result<Vec<Agent>> {
        self.db.agents()?.into_iter().map(|row| self.agent(row)).collect()
    }

    pub fn agent(&self, row: AgentRow) -> Result<Agent> {
        Ok(Agent {
            runtime: self.db.get::<RuntimeRow>(row.runtime)?.name,
            instructions: self.db.instructions(row.id)?,
            is_default: self.default_agent(Owner::default())?.is_some_and(|default| default.id == row.id),
            fallback: self.agent_name(row.fallback)?,
            skills: self.db.skills_of(row.id)?.into_iter().map(|skill| skill.name).collect(),
            name: row.name,
            model: row.model,
            effort: row.effort,
            env: row.env.0.into_keys().collect(),
            args: row.args.0,
            max_concurrent_runs: row.slots,
            archived: row.archived,
        })
    }

    pub fn skill(&self, row: SkillRow) -> Result<Skill> {
        let agents = self.agents_in_use()?.into_iter().filter(|agent| row.agents.contains(&agent.id));
        let agents = agents.map(|agent| agent.name).collect();
        Ok(Skill { name: row.name, description: row.description, source: row.source.0, agents })
    }

    /// Works out how to start the CLI of an agent or a runtime, to ask it for its models.
    pub(super) fn model_source(&self, name: Option<&str>) -> Result<Inspection> {
        let (agent, runtime) = match name.map(|name| (find::agent(self.db, bare_name(name)), name)) {
            Some((Ok(agent), _)) => (Some(agent), None),
            Some((Err(unknown), name)) => (None, Some(find::runtime(self.db, name).map_err(|_| unknown)?)),
            None => (self.default_agent(Owner::default())?, None),
        };
        let runtime = match (&agent, runtime) {
            (Some(agent), _) => self.db.get(agent.runtime)?,
            (None, Some(runtime)) => runtime,
            (None, None) => {
                let mut runtimes = self.db.runtimes()?.into_iter();
                runtimes.find(RuntimeRow::can_be_default).ok_or_else(|| self.no_default_runtime())?
            }
        };
        if let Some(problem) = offline_problem(&runtime) {
            return Err(problem);
        }
        let AgentRow { args, env, .. } = agent.unwrap_or_default();
        Ok(Inspection::Models {
            kind: runtime.kind,
            program: runtime.path.unwrap_or(runtime.program).into(),
            args: [runtime.args.0, args.0].concat(),
            env: env.0,
        })
    }

    /// Returns the agent that the settings name, else the oldest whose runtime is online, else the oldest.
    pub fn default_agent(&self, owner: Owner) -> Result<Option<AgentRow>> {
        let named = self.settings(owner)?.default_agent().map(text::key);
        let runtimes = self.db.runtimes()?;
        let online = |agent: &AgentRow| {
            runtimes.iter().any(|runtime| runtime.id == agent.runtime && runtime.is_online())
        };
        let agents = self.db.agents()?.into_iter().filter(|agent| !agent.archived);
        Ok(agents.min_by_key(|agent| (Some(&agent.key) != named.as_ref(), !online(agent))))
    }
}
