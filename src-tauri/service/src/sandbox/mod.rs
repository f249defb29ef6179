//! Puts a task's programs in a sandbox, and looks after the files that it needs.
//!
//! | In the data folder | Lasts | Holds |
//! |---|---|---|
//! | `sandboxes/T-12` | Until the task is closed | Its temp folder, its attachments, and a worktree's own git folder |
//! | `runs/sandbox-ID` | While the program has processes | The gateway, and the files that stand in for hidden ones |

mod approved_edit;
mod gateway;
mod helper;
pub mod keyring;
mod outside_command;
mod shared_temp;
pub mod task_folder;
mod upkeep;
mod way_out;

use std::{
    ffi::{OsStr, OsString},
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use drover_agents::adapter::Env;
use drover_protocol::{Containment, Problem, ProblemCode};
use drover_sandbox::{Access, CAN_MOUNT, Placeholders, Program, Request, Sandbox};
use drover_workspace::{Git, PrivateGit};
use task_folder::TaskFolder;
use upkeep::Upkeep;
pub use way_out::WayOut;

use crate::{Result, home, machine, machine::Machine};

/// Finds out whether a sandbox holds on this machine. It blocks for a moment.
pub fn probe(machine: &Machine) -> Result<()> {
    // A newcomer's first `drover doctor` comes before the data folder is made.
    let data = machine.home.folder();
    drover_sandbox::probe(&machine.env, data.ancestors().find(|folder| folder.is_dir()).unwrap_or(data))
}

/// What is to be put in a sandbox.
pub struct Occupant<'a> {
    pub containment: &'a Containment,
    pub program: Program<'a>,
    /// Its whole environment, as it would be outside.
    pub env: &'a Env,
    pub folder: &'a Path,
    pub role: Role,
    /// More that it has to read, such as the user's own checkout.
    pub reads: Vec<PathBuf>,
    /// Drover's own files that it needs.
    pub places: Vec<(PathBuf, Access)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// An Ask or an audit.
    Reads,
    /// A wake-up's command. It does not hold the folder, so it must leave a worktree's git folder to the task's runs.
    Looks,
    /// A run, its set-up or its check.
    Works,
}

/// One program's sandbox. It has to be closed once the program's last process has ended.
pub struct Contained {
    pub sandbox: Arc<Sandbox>,
    pub task_folder: TaskFolder,
    pub upkeep: Upkeep,
    git: Option<PrivateGit>,
    stage: PathBuf,
    placeholders: Placeholders,
}

impl Contained {
    /// It blocks.
    pub fn new(occupant: Occupant, machine: &Machine) -> Result<Self> {
        let Occupant { containment, program, env, folder, role, mut reads, mut places } = occupant;
        let data = machine.home.real_folder();
        let task_folder = TaskFolder::open(&machine.home, containment.task).map_err(unusable)?;
        let stage = data.join(home::RUNS).join(format!("sandbox-{}", uuid::Uuid::new_v4()));
        let git = Git::new((*machine.env).clone());
        // A folder that Drover has made is never part of a repository around the data folder.
        let made = [machine.home.worktrees(), machine.home.scratch()];
        let made = folder.ancestors().find(|around| made.iter().any(|root| around.parent() == Some(root)));
        let top =
            made.map_or_else(|| git.covered_folder(folder, env.get("HOME").map(Path::new)), Path::to_owned);

        let mut private_git = None;
        let works_in_worktree = role == Role::Works && top.starts_with(machine.home.worktrees());
        if works_in_worktree && CAN_MOUNT {
            let own = PrivateGit::of(&git, &top, &task_folder.git())?;
            own.refresh()?;
            for mount in own.mounts() {
                places.push((
                    mount.target,
                    Access::Replaced { by: mount.source, is_writable: mount.is_writable },
                ));
            }
            private_git = Some(own);
        }
        reads.push(machine::program("drover"));
        #[cfg(unix)]
        places.extend(machine.home.socket_file().ok().map(|socket| (socket, Access::Read)));
        let attachments = Access::Replaced { by: task_folder.attachments(), is_writable: false };
        places.push((machine.home.attachments(), attachments));
        if program.cli.is_some() {
            let by = gateway::folder_in(&stage);
            places
                .push((drover_sandbox::gateway::FOLDER.into(), Access::Replaced { by, is_writable: false }));
        }
        let mut plan = drover_sandbox::describe(&Request {
            program,
            containment,
            env,
            folder,
            top: &top,
            is_read_only: role == Role::Reads,
            temp: &task_folder.temp(),
            data: &data,
            reads,
            places,
        });
        if works_in_worktree && !CAN_MOUNT {
            // No private copy can take the place of the repository's git folder.
            drover_sandbox::open_repository(&mut plan, &top);
        }
        home::private_folder(&stage).map_err(unusable)?;
        let (sandbox, placeholders) = Sandbox::new(plan, &stage).map_err(unusable)?;
        let sandbox = Arc::new(sandbox);
        let upkeep = Upkeep::new(sandbox.clone());
        Ok(Self { sandbox, task_folder, upkeep, git: private_git, stage, placeholders })
    }

    pub fn command(&self, program: &Path, args: &[impl AsRef<OsStr>]) -> Vec<OsString> {
        self.sandbox.around(program, args)
    }

    /// Brings a worktree's commits into the user's repository, and removes the sandbox's files. Returns what the user
    /// should know.
    pub async fn close(self) -> Vec<String> {
        drop(self.upkeep);
        let close = move || {
            let stray =
                |path: PathBuf| format!("{} was made in the sandbox, and is not kept.", path.display());
            let mut notices: Vec<String> = self.sandbox.strays().into_iter().map(stray).collect();
            match self.git.as_ref().map(PrivateGit::publish).transpose() {
                Ok(dropped) => notices.extend(dropped.into_iter().flatten()),
                Err(problem) => {
                    notices.push(format!("The run's commits could not be brought out yet. {problem}"))
                }
            }
            drop(self.placeholders);
            // Nothing that follows needs it gone.
            tokio::task::spawn_blocking(move || {
                if let Err(error) = std::fs::remove_dir_all(&self.stage) {
                    tracing::warn!("{} stays until the next start: {error}", self.stage.display());
                }
            });
            notices
        };
        tokio::task::spawn_blocking(close).await.unwrap_or_default()
    }
}

pub fn unusable(error: impl Display) -> Problem {
    let message = format!("Drover could not set up the sandbox: {error}.");
    Problem::new(ProblemCode::NoSandbox, message, "Check the sandbox again to see what is wrong.")
        .with_command("drover doctor")
}
