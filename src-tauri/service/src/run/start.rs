//! Starts a run's CLI, which then waits for its first message.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use drover_agents::{
    adapter::{Bundle, Conversation, Env, LaunchContext},
    discovery,
    processes::MARKER,
};
use drover_protocol::{
    FailureReason, RunId,
    session::{Failure, Launch},
};

use super::supervised_process::SupervisedProcess;
use crate::{
    home,
    machine::{self, Machine},
};

pub struct Started {
    pub cli: SupervisedProcess,
    pub conversation: Conversation,
    pub notices: Vec<String>,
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

/// `waiting` is a CLI that was started early for the same launch.
pub fn start(
    launch: &Launch,
    skills: Option<&Bundle>,
    machine: &Machine,
    waiting: Option<SupervisedProcess>,
) -> Result<Started, Failure> {
    let mut env = discovery::with_folder_of(&launch.program, (*machine.env).clone());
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
    let spawn = || {
        write_files(private, &invocation.files)
            .map_err(|error| unprepared("write the run's files in its data folder", error))?;
        env.extend(invocation.env);
        let args = [&invocation.args[..], &launch.args].concat();
        SupervisedProcess::start(&launch.run, &launch.program, &args, &env, &launch.folder)
            .map_err(|error| unprepared(&format!("start a process in {}", launch.folder.display()), error))
    };
    Ok(Started { cli: waiting.map_or_else(spawn, Ok)?, conversation, notices: invocation.notices })
}
