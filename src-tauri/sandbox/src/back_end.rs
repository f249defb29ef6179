//! Has this system enforce a plan: bubblewrap on Linux, Seatbelt on macOS, and nothing on Windows.

use std::{
    ffi::{OsStr, OsString},
    fs, io,
    path::{Path, PathBuf},
};

use drover_os::System;
use drover_protocol::{Problem, ProblemCode};

use crate::{Env, Plan, bubblewrap, gateway, placeholders::Placeholders, seatbelt, wall};

/// Whether a sandbox here can put one file in another's place. Seatbelt can only allow and deny.
pub const CAN_MOUNT: bool = matches!(System::CURRENT, System::Linux);

/// Why a sandbox does not hold, and what the user can do about it.
pub(crate) struct Fault {
    /// It completes "The sandbox cannot work here: …".
    pub cause: String,
    pub cure: String,
}

impl Fault {
    pub fn new(cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { cause: cause.into(), cure: cure.into() }
    }
}

/// Runs a trial in a sandbox, to find out whether one holds. `folder` is one that this process can write to.
pub fn probe(env: &Env, folder: &Path) -> Result<(), Problem> {
    probe_on(System::CURRENT, env, folder)
}

fn probe_on(system: System, env: &Env, folder: &Path) -> Result<(), Problem> {
    let tried = match system {
        System::Linux => bubblewrap::probe(env, folder),
        System::MacOs => seatbelt::probe(folder),
        System::Windows => Err(Fault::new(
            "Drover has none for Windows",
            "Run Drover in WSL 2, or go on without the sandbox.",
        )),
    };
    tried.map_err(|Fault { cause, cure }| {
        Problem::new(ProblemCode::NoSandbox, format!("The sandbox cannot work here: {cause}."), cure)
    })
}

/// A plan that is ready to be run.
pub struct Sandbox {
    pub plan: Plan,
    /// The back end's program and its options.
    command: Vec<OsString>,
    /// Each shadowed folder, and the one that takes what is added to it.
    shadows: Vec<(PathBuf, PathBuf)>,
    /// What leads to the gateway where it cannot be mounted.
    _gateway_link: Option<gateway::Link>,
}

impl Sandbox {
    /// `stage` is a folder for this sandbox's own files. The caller keeps it, and the placeholders, until the last process
    /// inside has ended.
    pub fn new(mut plan: Plan, stage: &Path) -> io::Result<(Self, Placeholders)> {
        let placeholders = Placeholders::new(&plan.placeholders);
        let (command, shadows, link) = match System::CURRENT {
            System::Linux => {
                let (command, shadows) = bubblewrap::command(&plan, stage)?;
                (command, shadows, None)
            }
            System::MacOs => {
                let link = gateway::Link::make(&mut plan)?;
                (seatbelt::command(&plan), Vec::new(), link)
            }
            System::Windows => return Err(io::ErrorKind::Unsupported.into()),
        };
        Ok((Self { plan, command, shadows, _gateway_link: link }, placeholders))
    }

    /// Returns the shell text that goes in front of a command in this sandbox. See `gateway::way_out`.
    pub fn way_out(&self, command: &str) -> String {
        gateway::way_out_through(gateway::folder_in(&self.plan.env), command)
    }

    /// Returns the command line that runs a program inside.
    pub fn around(&self, program: &Path, args: &[impl AsRef<OsStr>]) -> Vec<OsString> {
        let words = [program.into()].into_iter().chain(args.iter().map(OsString::from));
        self.command.iter().cloned().chain(words).collect()
    }

    /// Lists what has been added to the home folder and will be thrown away, apart from the CLI's own files.
    pub fn strays(&self) -> Vec<PathBuf> {
        let shadow = self.shadows.iter().filter(|(real, _)| *real == self.plan.home);
        let entries = shadow.flat_map(|(_, shadow)| fs::read_dir(shadow).into_iter().flatten().flatten());
        let added = entries
            .map(|entry| entry.file_name())
            .filter(|name| !name.to_string_lossy().starts_with(".claude"));
        added.map(|name| self.plan.home.join(name)).filter(|path| path.symlink_metadata().is_err()).collect()
    }

    /// Returns what the agent should be told after its tools have printed this, if they have met the wall.
    pub fn note(&self, output: &str) -> Option<String> {
        let stray = || Some(wall::thrown_away(self.strays().first()?));
        wall::note(output, &self.plan).or_else(stray)
    }

    /// Copies a file that an approved edit has put in a shadow to its real place.
    pub fn keep(&self, path: &Path) -> io::Result<()> {
        for (real, shadow) in &self.shadows {
            let Ok(made) = path.strip_prefix(real).map(|rest| shadow.join(rest)) else { continue };
            // An empty file there may only be where the real one is mounted.
            if made
                .symlink_metadata()
                .is_ok_and(|found| found.is_file() && (found.len() > 0 || !path.exists()))
            {
                fs::create_dir_all(path.parent().unwrap_or(real))?;
                fs::copy(made, path)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_says_that_it_has_no_sandbox_as_a_failed_trial_does() {
        let problem = probe_on(System::Windows, &Env::new(), Path::new("")).unwrap_err();
        assert_eq!(problem.code, ProblemCode::NoSandbox);
        assert_eq!(problem.message, "The sandbox cannot work here: Drover has none for Windows.");
    }
}
