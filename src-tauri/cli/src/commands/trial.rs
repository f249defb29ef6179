//! `drover doctor --try`: one tiny real task through each runtime.

use drover_protocol::{Change, ListTrials, Problem, Trial, TrialState, TryRuntime, display};

use crate::{
    Result,
    app::{App, Exit},
    follow::Follower,
    input::keyboard::{self, Typed},
    output::{Line, Out, bad, bold, dim, format, good},
};

pub fn run(app: &App, runtimes: Vec<String>, yes: bool) -> Result<Exit> {
    if runtimes.is_empty() {
        return Err(Problem::refused(
            "There is no agent CLI to try.",
            "`drover doctor` says how to install one.",
        ));
    }
    if !yes && !confirm(&runtimes)? {
        Out::stderr().line("Nothing was tried.");
        return Ok(Exit::Failed);
    }
    let mut follower = Follower::new(app, None);
    let mut started = Vec::new();
    for runtime in runtimes {
        started.push(app.change(TryRuntime { runtime })?.runtime);
    }
    if !app.json {
        Out::stderr().line(dim(format!("Trying {}. It can take a minute.", started.join(", "))));
    }
    let ended = || {
        let mut trials = app.read(ListTrials {})?;
        trials.retain(|trial| started.contains(&trial.runtime));
        Ok(trials.iter().all(|trial| trial.state != TrialState::Running).then_some(trials))
    };
    let trials = follower.until(|change| *change == Change::Runtimes, ended)?;
    app.show(&trials, |out| trials.iter().for_each(|trial| print(out, trial)))?;
    Ok(if trials.iter().all(|trial| trial.state == TrialState::Passed) { Exit::Done } else { Exit::Failed })
}

fn confirm(runtimes: &[String]) -> Result<bool> {
    if !keyboard::is_attended() {
        return Err(Problem::refused(
            "Nothing was tried, as a trial costs a few cents and nobody is there to confirm.",
            "Add --yes.",
        ));
    }
    let question = bold(format!("Try {}?", runtimes.join(", "))) + " Each trial costs a few cents. [y/N] ";
    let answer = keyboard::ask(question, || Ok(true))?;
    Ok(matches!(answer, Typed::Line(line) if ["y", "yes"].contains(&line.to_lowercase().as_str())))
}

fn print(out: &Out, trial: &Trial) {
    let verdict = if trial.state == TrialState::Passed { good("✓ passed") } else { bad("✗ failed") };
    let facts = format!("  {} · {}", format::sandbox(trial.sandbox), display::spend(trial.spend));
    out.gap();
    out.line(verdict + "  " + bold(&trial.runtime) + dim(facts));
    for finding in &trial.findings {
        let mark = if finding.worked { good("✓ ") } else { bad("✗ ") };
        let cause = finding.cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
        out.line(Line::from("  ") + mark + &finding.label + cause);
    }
    if let Some(problem) = &trial.problem {
        out.block("  ", &problem.message);
        out.advice("  ", problem);
    }
}
