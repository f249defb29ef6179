//! Checks the runtimes and the sandbox while no engine is alive. Starting one just to look would also resume its work.

use std::sync::Arc;

use drover_agents::discovery;
use drover_engine::{Effect, Engine, Input, Reader};
use drover_protocol::{
    AddRuntime, EditRuntime, EngineStatus, GetSandbox, ListRuntimes, ProbeRuntimes, Problem, Runtime,
    RuntimeKind, SandboxStatus,
};
use tokio::task::JoinSet;

use crate::{
    Client, Result,
    clock::{self, Clock},
    machine::Machine,
};

pub struct Survey {
    pub runtimes: Vec<Runtime>,
    pub sandbox: SandboxStatus,
}

/// A throw-away engine is given the user's runtimes and nothing else, so the answer follows the same
/// rules as a real one's and the data folder is not written to.
pub fn machine(client: &Client) -> Result<Survey> {
    let folder = tempfile::tempdir().map_err(Problem::internal)?;
    let database = folder.path().join("survey.db");
    let machine = Machine { home: client.home().clone(), env: Arc::new(discovery::environment()) };
    let (mut engine, mut clock) = (Engine::open(&database)?, Clock::start());
    let mut step = |input| engine.step(&machine, clock.now(), input);

    step(Input::Started)?;
    let stored = client.ask(ListRuntimes {})?;
    for Runtime { name, kind, proof, enabled, path_override: path, args, .. } in stored.clone() {
        if kind == RuntimeKind::Acp && proof.is_none() {
            let command = path.iter().cloned().chain(args).collect();
            step(Input::Command(AddRuntime { name: name.clone(), command }.into()))?;
        }
        step(Input::Command(EditRuntime { runtime: name, enabled: Some(enabled), path }.into()))?;
    }
    let effects = step(Input::Command(ProbeRuntimes {}.into()))?.effects;

    let tasks =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Problem::internal)?;
    let mut probes = JoinSet::new();
    for effect in effects {
        if let Effect::Probe { runtime, kind, known, program, .. } = effect {
            let env = machine.env.clone();
            let probe = async move {
                let health = discovery::probe(kind, known, &program, &env).await;
                Input::Probed { runtime, program, health }
            };
            probes.spawn_on(probe, tasks.handle());
        }
    }
    tasks.block_on(probes.join_all()).into_iter().try_for_each(|probed| step(probed).map(drop))?;

    let status = EngineStatus { alive: false, pid: None, data_folder: String::new() };
    let reader = Reader::open(&database)?;
    let runtimes = reader.answer(ListRuntimes {}.into(), clock::wall(), status.clone())?;
    let probed = reader.answer(GetSandbox {}.into(), clock::wall(), status)?;
    let SandboxStatus { problem, .. } = serde_json::from_value(probed).map_err(Problem::internal)?;
    let mut runtimes: Vec<Runtime> = serde_json::from_value(runtimes).map_err(Problem::internal)?;
    // Only the real data folder has the trials.
    for runtime in &mut runtimes {
        runtime.proof = stored.iter().find(|it| it.name == runtime.name).map_or(runtime.proof, |it| it.proof);
    }
    Ok(Survey { runtimes, sandbox: SandboxStatus { problem, ..client.ask(GetSandbox {})? } })
}
