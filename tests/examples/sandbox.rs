//! Runs a shell or a command in a sandbox, in a small repository, with all five CLIs on the stand-in.
//!
//! Usage: `sandbox [SCRIPT.json] [-- COMMAND...]`. The script is a list of steps, as in `script.json`
//! beside this file. In it, `$REPO` stands for the repository's path.

use std::{env, fs, process::ExitCode};

use drover_protocol::BUILT_IN;
use drover_tests::{Sandbox, Step};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let args: Vec<String> = env::args().skip(1).collect();
    let mut parts = args.splitn(2, |arg| arg == "--");
    let script = match parts.next() {
        Some([path]) => fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))?,
        Some([]) => include_str!("script.json").to_owned(),
        _ => return Err("usage: sandbox [SCRIPT.json] [-- COMMAND...]".into()),
    };

    let sandbox = Sandbox::with(&BUILT_IN.map(|cli| cli.kind));
    let repo = sandbox.repo("home/project");
    BUILT_IN.iter().for_each(|cli| sandbox.skip_first_launch(cli.kind, &repo));
    let steps: Vec<Step> = serde_json::from_str(&script.replace("$REPO", &repo.to_string_lossy()))?;
    sandbox.model.push(steps);
    sandbox.model.push([Step::text("The script has ended.").forever()]);
    sandbox.set_env("TERM", env::var("TERM").unwrap_or_else(|_| "dumb".to_owned()));

    let command = match parts.next() {
        Some([program, args @ ..]) => sandbox.command(program).args(args),
        _ => sandbox.command("bash").arg("--norc").env("PS1", "sandbox \\W $ "),
    };
    let status = command.cwd(&repo).into_std().status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
