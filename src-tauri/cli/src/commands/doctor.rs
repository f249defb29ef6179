use drover_protocol::{
    Change, GetSandbox, ListRuntimes, ProbeRuntimes, ProblemCode, Proof, Runtime, SandboxStatus,
    TestNotifyCommand,
};
use drover_service::survey::{self, Survey};

use super::{runtime, trial};
use crate::{
    Result,
    app::{App, Exit},
    follow::Follower,
    output::{Line, Out, bold, dim, format, warn},
};

#[derive(clap::Args)]
pub struct Args {
    /// Run one tiny real task through this runtime, or through each that is found. It costs a few cents
    #[arg(long = "try", value_name = "RUNTIME", num_args = 0..=1)]
    trial: Option<Option<String>>,
    /// Do not ask before a trial
    #[arg(long, short, requires = "trial")]
    yes: bool,
    /// Run your notify_command with a test notification
    #[arg(long, conflicts_with = "trial")]
    notify: bool,
}

/// Scripts expect a list of runtimes, so each one carries the state of the sandbox that it would run in.
#[derive(serde::Serialize)]
struct Checked<'a> {
    #[serde(flatten)]
    runtime: &'a Runtime,
    sandbox: &'a SandboxStatus,
}

fn check(app: &App) -> Result<Survey> {
    if app.client.engine_pid()?.is_none() {
        return survey::machine(&app.client);
    }
    app.change(ProbeRuntimes {})?;
    let probed =
        || Ok(Some(app.read(ListRuntimes {})?).filter(|all| all.iter().all(|runtime| !runtime.probing)));
    let runtimes = Follower::new(app, None).until(|change| *change == Change::Runtimes, probed)?;
    Ok(Survey { runtimes, sandbox: app.read(GetSandbox {})? })
}

pub fn run(app: &App, Args { trial, yes, notify }: Args) -> Result<Exit> {
    if notify {
        let reply = app.change(TestNotifyCommand {});
        return app.show(&reply?, |out| {
            out.line(format::done("Your notify command has run, and reported no fault."))
        });
    }
    if let Some(named) = trial {
        let names = match named {
            Some(name) => vec![name],
            None => check(app)?.runtimes.into_iter().filter(|it| it.online).map(|it| it.name).collect(),
        };
        return trial::run(app, names, yes);
    }
    let Survey { runtimes, sandbox } = check(app)?;
    let checked = Vec::from_iter(runtimes.iter().map(|runtime| Checked { runtime, sandbox: &sandbox }));
    app.show(&checked, |out| {
        runtime::table(&runtimes).print_or(out, "No runtime was found.");
        out.gap();
        print_sandbox(out, &sandbox);
        advise(out, &runtimes);
        out.gap();
        let shown = |folder: &std::path::Path| Some(Line::from(format::path(&folder.to_string_lossy())));
        out.fields([("Data folder", shown(app.home.folder())), ("Logs", shown(&app.home.logs()))]);
    })
}

fn print_sandbox(out: &Out, SandboxStatus { enabled, problem }: &SandboxStatus) {
    out.line(match (enabled, problem) {
        (true, None) => format::done("The sandbox is on, and works."),
        (true, Some(_)) => warn("! ") + "The sandbox cannot work, so tasks wait.",
        (false, _) => warn("! ") + "The sandbox is off, so agents can do whatever you can.",
    });
    if let Some(problem) = problem {
        out.block("  ", &problem.message);
        out.advice("  ", problem);
    }
    match (enabled, problem) {
        (true, Some(_)) => out.line(dim("  To go on without it: drover config set sandbox off")),
        (false, None) => out.line(dim("  It works here. To turn it on: drover config set sandbox on")),
        _ => {}
    }
}

fn advise(out: &Out, runtimes: &[Runtime]) {
    let (absent, wanted): (Vec<_>, Vec<_>) = runtimes
        .iter()
        .filter(|runtime| runtime.enabled)
        .partition(|runtime| !runtime.online && runtime.path_override.is_none());
    let mut ready = Vec::new();
    let mut has_untested = false;
    for runtime in wanted {
        match &runtime.health.problem {
            None if runtime.proof == Some(Proof::Untested) => {
                out.line(
                    warn("? ")
                        + bold(&runtime.name)
                        + format!(": {} is untested with Drover.", runtime.title),
                );
                out.line(format!("  To see whether it works: drover doctor --try {}", runtime.name));
                has_untested = true;
            }
            None => ready.push(runtime.title.as_str()),
            Some(problem) => {
                out.line(warn("! ") + bold(&runtime.name) + ": " + &problem.message);
                out.advice("  ", problem);
            }
        }
    }
    let mut problems = absent.iter().filter_map(|runtime| runtime.health.problem.as_ref());
    if let Some(shell) = problems.find(|problem| problem.code == ProblemCode::LoginShell) {
        out.line(warn("! ") + &shell.message);
        out.advice("  ", shell);
    }
    out.line(match ready.as_slice() {
        [] if has_untested => warn("! ") + "No other agent CLI is ready.",
        [] => warn("! ") + "No agent CLI is ready, and Drover needs one.",
        ready => format::done(format!("Ready: {}.", ready.join(", "))),
    });
    if !absent.is_empty() {
        out.gap();
        out.line(dim("To install:"));
        out.fields(
            absent
                .iter()
                .map(|runtime| (runtime.title.as_str(), runtime.install_command.as_ref().map(Line::from))),
        );
    }
}
