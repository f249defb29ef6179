//! Starts a run's CLI, which is then held until it is released.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use drover_agents::{
    adapter::{Bundle, Conversation, Env, Invocation, LaunchContext},
    discovery,
    processes::MARKER,
    redact::Redactor,
    scripted,
};
use drover_protocol::{
    Containment, FailureReason, RunId,
    session::{Failure, Launch},
};
use drover_sandbox::{Access, Program, gateway};

use super::{hold, supervised_process::SupervisedProcess, worktree_variables};
use crate::{
    home,
    machine::{self, Machine},
    sandbox::{Contained, Occupant, Role, WayOut, keyring},
};

pub struct Started {
    pub cli: Cli,
    pub conversation: Conversation,
    pub notices: Vec<String>,
}

/// A CLI's process, and its sandbox unless the user has turned that off.
pub struct Cli {
    pub process: SupervisedProcess,
    pub sandbox: Option<(Contained, WayOut)>,
    /// What it was given from the keyring, which no variable of the engine's holds.
    pub secrets: Redactor,
}

impl Cli {
    /// Ends a CLI that has not been given its first message.
    pub async fn call_off(self, run: &RunId) {
        self.process.end(run).await;
        if let Some((contained, way_out)) = self.sandbox {
            drop(way_out);
            contained.close().await;
        }
    }
}

/// Holds the run's own files for as long as it has processes.
pub fn private_folder(machine: &Machine, run: &RunId) -> PathBuf {
    machine.home.runs().join(&run.0)
}

fn unprepared(step: &str, error: io::Error) -> Failure {
    Failure::new(FailureReason::EnvironmentPrepareFailed, format!("Drover could not {step}: {error}."))
}

fn write_files(private: &Path, files: &[(PathBuf, String)]) -> io::Result<()> {
    home::private_folder(private)?;
    for (path, content) in files {
        let path = private.join(path);
        fs::create_dir_all(path.parent().unwrap_or(private))?;
        fs::write(path, content)?;
    }
    Ok(())
}

/// `early` is a CLI that is held for the same launch already. It blocks, and needs a runtime around it.
pub fn start(
    launch: &Launch,
    skills: Option<&Bundle>,
    machine: &Machine,
    early: Option<Cli>,
) -> Result<Started, Failure> {
    let mut env = discovery::with_folder_of(&launch.program, (*machine.env).clone());
    worktree_variables::apply(&mut env, &machine.home, &launch.folder, launch.project.as_deref(), false);
    env.extend(launch.env.clone());
    if discovery::locate(&launch.program.to_string_lossy(), &env).is_none() {
        let words = format!("There is no executable at {}.", launch.program.display());
        return Err(Failure::new(FailureReason::MissingExecutable, words));
    }
    let mut conversation = Conversation::new(launch);
    let bridge_env = Env::from([
        (MARKER.to_owned(), launch.run.0.clone()),
        (home::VARIABLE.to_owned(), machine.home.folder().display().to_string()),
    ]);
    let (drover, private) = (&machine::program("drover"), &private_folder(machine, &launch.run));
    let invocation = conversation.invocation(&LaunchContext {
        env: &env,
        private,
        drover,
        bridge_env: &bridge_env,
        skills,
    });
    if let Some(failure) = invocation.refusal {
        return Err(failure);
    }
    let cli = match early {
        Some(cli) => cli,
        None => spawn(launch, skills, machine, &invocation, env)?,
    };
    if let Some((contained, _)) = &cli.sandbox {
        contained.task_folder.show(&launch.attachments);
        conversation.runs_in(contained.sandbox.clone());
    }
    Ok(Started { cli, conversation, notices: invocation.notices })
}

fn spawn(
    launch: &Launch,
    skills: Option<&Bundle>,
    machine: &Machine,
    invocation: &Invocation,
    mut env: Env,
) -> Result<Cli, Failure> {
    let Launch { run, folder, .. } = launch;
    let write_files = || {
        write_files(&private_folder(machine, run), &invocation.files)
            .map_err(|error| unprepared("write the run's files in its data folder", error))
    };
    let (program, args) = hold::around(&launch.program, invocation.args.iter().chain(&launch.args));
    let not_started = |error| unprepared(&format!("start a process in {}", folder.display()), error);
    let Some(containment) = &launch.sandbox else {
        write_files()?;
        env.extend(invocation.env.clone());
        let process = SupervisedProcess::start(run, &program, &args, &env, folder).map_err(not_started)?;
        return Ok(Cli { process, sandbox: None, secrets: Redactor::default() });
    };

    let (process, prepared) = SupervisedProcess::await_sandbox(run, &env, folder, || {
        write_files()?;
        let contained = contain(launch, containment, skills, machine, &env)?;
        let way_out = WayOut::open(run, &contained, env.clone());
        Ok((contained, way_out.map_err(|error| unprepared("set up the sandbox", error))?))
    });
    let (process, (contained, way_out)) = (process.map_err(not_started)?, prepared?);
    let sign_in = keyring::sign_in(launch.kind, &env);
    let mut secrets = Redactor::default();
    secrets.learn(&sign_in, true);
    let mut env = contained.sandbox.plan.env.clone();
    env.extend(sign_in);
    env.extend(invocation.env.clone());
    if invocation.needs_stand_in_shells {
        gateway::put_shells_first(&mut env);
    }
    process.start_sandbox(run, contained.command(&program, &args), env, folder);
    Ok(Cli { process, sandbox: Some((contained, way_out)), secrets })
}

fn contain(
    launch: &Launch,
    containment: &Containment,
    skills: Option<&Bundle>,
    machine: &Machine,
    env: &Env,
) -> Result<Contained, Failure> {
    let mut places = vec![(private_folder(machine, &launch.run), Access::Write)];
    places.extend(skills.map(|skills| (skills.folder.clone(), Access::Read)));
    // The scripted agent keeps its sessions beside its script.
    if let Some(log) = scripted::log_of(&launch.args).map(|log| launch.folder.join(log))
        && home::private_file(&log).is_ok()
    {
        places.push((log, Access::Write));
    }
    let occupant = Occupant {
        containment,
        program: Program {
            path: &launch.program,
            args: &launch.args,
            cli: Some(launch.kind),
            known: launch.known,
            own_env: &launch.env,
        },
        env,
        folder: &launch.folder,
        role: if launch.read_only { Role::Reads } else { Role::Works },
        reads: Vec::from_iter(launch.project.clone()),
        places: places
            .into_iter()
            .map(|(path, access)| (dunce::canonicalize(&path).unwrap_or(path), access))
            .collect(),
    };
    Contained::new(occupant, machine)
        .map_err(|problem| Failure::new(FailureReason::EnvironmentPrepareFailed, problem.to_string()))
}
