//! Finds out whether Seatbelt holds on this machine, with a profile that is made as a run's is and has each kind of rule.

use std::{
    fs, io,
    path::Path,
    process::{Command, Output, Stdio},
};

use drover_protocol::display::excerpt;

use crate::{Access, Plan, back_end::Fault};

/// Prints the first thing that is not as the plan has it, and otherwise `HOLDS`. `$1` is a process outside.
const TRIAL: &str = r#"
can() { (eval "$1") >/dev/null 2>&1; }
must() { can "$1" || { echo "keeps a program from $2"; exit; }; }
must_not() { ! can "$1" || { echo "does not keep a program from $2"; exit; }; }
cd "$0" || exit
must 'read line <notes' 'reading'
must 'echo >data/work/made' 'writing in its own folder'
must 'echo >notes.lock' 'making its lock files'
must_not 'echo >>notes' 'writing'
must_not 'echo >>data/work/git/config' 'changing settings in its own folder'
must_not '/bin/mv data/work/git data/work/moved' 'moving settings in its own folder'
must_not 'read line <data/secret' 'reading what is hidden'
must_not "kill -CONT $1" 'signalling other processes'
echo holds
"#;
const HOLDS: &str = "holds";
const CURE: &str =
    "If Drover itself was started in a sandbox, start it outside. Otherwise go on without the sandbox.";

pub(crate) fn probe(folder: &Path) -> Result<(), Fault> {
    probe_with(Path::new(super::PROGRAM), folder)
}

fn probe_with(program: &Path, folder: &Path) -> Result<(), Fault> {
    let text = |bytes: &[u8]| excerpt(String::from_utf8_lossy(bytes).trim(), 200);
    let cause = match run_trial(program, folder) {
        Ok(output) if output.status.success() && text(&output.stdout) == HOLDS => return Ok(()),
        Ok(output) if !output.stdout.is_empty() => format!("Seatbelt {}", text(&output.stdout)),
        Ok(output) => format!("Seatbelt does not run Drover's profile ({})", text(&output.stderr)),
        Err(error) => format!("{} cannot be tried ({error})", program.display()),
    };
    Err(Fault::new(cause, CURE))
}

fn run_trial(program: &Path, folder: &Path) -> io::Result<Output> {
    let trial = tempfile::Builder::new().prefix("sandbox-trial-").tempdir_in(folder)?;
    let root = trial.path();
    fs::create_dir_all(root.join("data/work/git"))?;
    for file in ["notes", "data/secret", "data/work/git/config"] {
        fs::write(root.join(file), "text\n")?;
    }
    let mut plan = Plan::default();
    plan.set(root, Access::Shadowed { copies: vec!["notes".to_owned()] });
    plan.set(root.join("data"), Access::Hidden);
    plan.set(root.join("data/work"), Access::Write);
    plan.set(root.join("data/work/git/config"), Access::Read);
    let words = super::command_with(program, &plan);
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).args(["/bin/sh", "-c", TRIAL]).arg(root).arg(std::process::id().to_string());
    command.env_clear().stdin(Stdio::null()).output()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_sandbox_that_enforces_nothing_or_runs_nothing_is_not_trusted() {
        let folder = tempfile::tempdir().unwrap();
        let cause = |program: &Path| probe_with(program, folder.path()).unwrap_err().cause;
        let lax = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/seatbelt/enforce-nothing.sh");
        assert_eq!(cause(&lax), "Seatbelt does not keep a program from writing");
        assert!(cause(Path::new("/usr/bin/true")).contains("does not run Drover's profile"));
        assert!(cause(&folder.path().join("missing")).contains("cannot be tried"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[cfg(target_os = "macos")]
    #[test]
    fn seatbelt_holds() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(probe(folder.path()).map_err(|fault| fault.cause), Ok(()));
    }
}
