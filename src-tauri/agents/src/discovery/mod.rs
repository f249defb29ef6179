//! Finds agent CLIs as a terminal would, and asks each about itself.

mod capture;
mod command_line;
mod environment;
mod login_shell;
mod models;
mod retired;
mod sign_in;
mod version;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use capture::{Captured, Trouble, capture};
pub use command_line::locate_command;
use drover_protocol::{BuiltIn, Health, KnownAgent, Problem, ProblemCode, RuntimeKind, SignIn, display};
pub use environment::*;
pub use models::models;

use crate::adapter::{Env, failure};
use crate::settings::home_in as home;

/// Some CLIs unpack themselves on their first start, which takes seconds on a busy machine.
const PROBE_TIME: Duration = Duration::from_secs(20);

/// The executable that `program` names: a path, which may start with `~`, or a name on the PATH.
pub fn locate(program: &str, env: &Env) -> Option<PathBuf> {
    let home = home(env);
    let program = match Path::new(program.trim()).strip_prefix("~") {
        Ok(rest) => home.as_ref()?.join(rest),
        Err(_) => PathBuf::from(program.trim()),
    };
    // Windows spells it "Path".
    let path = env.get("PATH").or_else(|| env.get("Path"));
    let found = which::which_in_all(program, path, home.unwrap_or_default());
    found.ok()?.find(|found| found.is_absolute())
}

pub async fn probe(kind: RuntimeKind, agent: Option<&KnownAgent>, program: &Path, env: &Env) -> Health {
    if let Some(agent) = agent {
        return identify(agent, program, env).await;
    }
    let Some(known) = kind.built_in() else { return Health::default() };
    let cli = Cli { known, program, env };
    let version = match cli.version().await {
        Ok(version) => version,
        Err(problem) => return Health { problem: Some(problem), ..Health::default() },
    };
    let mut health = sign_in::read(&cli)
        .await
        .unwrap_or_else(|problem| Health { problem: Some(problem), ..Health::default() });
    if health.sign_in == SignIn::SignedOut && health.problem.is_none() {
        health.problem = Some(Problem::new(
            ProblemCode::SignedOut,
            format!("{} is not signed in.", known.title),
            format!("Run `{}` in a terminal and sign in.", known.sign_in_command),
        ));
    }
    // An update comes first, as an old CLI may not even be able to say whether it is signed in.
    health.problem = version::too_old(known, &version).or(health.problem);
    Health { version: Some(version), ..health }
}

/// Asks a program for its version and nothing else, as it may be other software of the same name.
async fn identify(agent: &KnownAgent, program: &Path, env: &Env) -> Health {
    let fault = match capture(program, &["--version"], env, PROBE_TIME).await {
        Ok(Captured { succeeded, stdout, stderr }) => match agent.version_in(&stdout).filter(|_| succeeded) {
            Some(version) => return Health { version: Some(version.to_owned()), ..Health::default() },
            None => format!("printed “{}”", display::excerpt(format!("{stdout}\n{stderr}").trim(), 200)),
        },
        Err(Trouble::CannotStart(error)) => format!("cannot be started: {error}"),
        Err(Trouble::Hung) => format!("did not finish within {} s", PROBE_TIME.as_secs()),
    };
    let KnownAgent { title, install_command, .. } = agent;
    let problem = Problem::new(
        ProblemCode::RuntimeBroken,
        format!("{} does not seem to be the agent {title}: with --version it {fault}.", program.display()),
        format!("Install the agent with `{install_command}`, or tell Drover where it is."),
    );
    let problem = problem.with_command(format!("drover runtime edit {} --path PATH", agent.name));
    Health { problem: Some(problem), ..Health::default() }
}

struct Cli<'a> {
    known: &'static BuiltIn,
    program: &'a Path,
    env: &'a Env,
}

impl Cli<'_> {
    async fn ask(&self, args: &[&str]) -> Result<Captured, Problem> {
        capture(self.program, args, self.env, PROBE_TIME).await.map_err(|trouble| match trouble {
            Trouble::CannotStart(error) => self.broken(&format!("cannot be started: {error}")),
            Trouble::Hung => {
                let command = format!("{} {}", self.program.display(), args.join(" "));
                let message = format!("`{command}` did not finish within {} s.", PROBE_TIME.as_secs());
                Problem::new(
                    ProblemCode::RuntimeBroken,
                    message,
                    "Run it in a terminal to see what it waits for.",
                )
            }
        })
    }

    async fn version(&self) -> Result<String, Problem> {
        let Captured { succeeded, stdout, stderr } = self.ask(&["--version"]).await?;
        let printed = format!("{stdout}\n{stderr}");
        if !succeeded && failure::lacks_node(&stderr) {
            return Err(Problem::new(
                ProblemCode::RuntimeBroken,
                format!("{} needs Node.js, and `node` is not on the PATH.", self.known.title),
                "Install Node.js, or add it to the PATH in your shell's start-up file, then restart Drover.",
            ));
        }
        version_in(&printed).filter(|_| succeeded).ok_or_else(|| match display::excerpt(&printed, 300) {
            words if words.is_empty() => self.broken("gave no version"),
            words => self.broken(&format!("gave no version. It said: {words}")),
        })
    }

    fn broken(&self, what: &str) -> Problem {
        Problem::new(
            ProblemCode::RuntimeBroken,
            format!("{} at {} {}.", self.known.title, self.program.display(), what.trim_end_matches('.')),
            format!("Install it again with `{}`.", self.known.install_command()),
        )
    }
}

fn version_in(printed: &str) -> Option<String> {
    let mut words = printed.split_whitespace().map(|word| word.trim_start_matches('v').trim_end_matches('.'));
    words.find(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.')).map(str::to_owned)
}
