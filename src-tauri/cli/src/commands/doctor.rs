use drover_protocol::{Change, ListRuntimes, ProbeRuntimes, ProblemCode, Runtime};
use drover_service::survey;

use super::runtime;
use crate::{
    Result,
    app::{App, Exit},
    follow::Follower,
    output::{Line, Out, bold, dim, format, warn},
};

fn check(app: &App) -> Result<Vec<Runtime>> {
    if app.client.engine_pid()?.is_none() {
        return survey::runtimes(&app.client);
    }
    app.change(ProbeRuntimes {})?;
    let probed =
        || Ok(Some(app.read(ListRuntimes {})?).filter(|all| all.iter().all(|runtime| !runtime.probing)));
    Follower::new(app, None).until(|change| *change == Change::Runtimes, probed)
}

pub fn run(app: &App) -> Result<Exit> {
    let runtimes = check(app)?;
    app.show(&runtimes, |out| {
        runtime::table(&runtimes).print_or(out, "No runtime was found.");
        out.gap();
        advise(out, &runtimes);
        out.gap();
        let shown = |folder: &std::path::Path| Some(Line::from(format::path(&folder.to_string_lossy())));
        out.fields([("Data folder", shown(app.home.folder())), ("Logs", shown(&app.home.logs()))]);
    })
}

fn advise(out: &Out, runtimes: &[Runtime]) {
    let (absent, wanted): (Vec<_>, Vec<_>) = runtimes
        .iter()
        .filter(|runtime| runtime.enabled)
        .partition(|runtime| !runtime.online && runtime.path_override.is_none());
    let mut ready = Vec::new();
    for runtime in wanted {
        match &runtime.health.problem {
            None => ready.push(runtime.title.as_str()),
            Some(problem) => {
                out.line(warn("! ") + bold(&runtime.name) + ": " + &problem.message);
                out.line(format!("  {}", problem.advice));
            }
        }
    }
    let mut problems = absent.iter().filter_map(|runtime| runtime.health.problem.as_ref());
    if let Some(shell) = problems.find(|problem| problem.code == ProblemCode::LoginShell) {
        out.line(warn("! ") + &shell.message);
        out.line(format!("  {}", shell.advice));
    }
    out.line(match ready.as_slice() {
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
