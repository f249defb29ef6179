use drover_protocol::{
    AddRuntime, Billing, Dependency, EditRuntime, GetStatus, LiftHold, ListRuntimes, ProblemCode, Proof,
    RemoveRuntime, Runtime, SignIn,
};
use drover_service::survey;

use crate::{
    Result,
    app::{App, Exit},
    input::path,
    output::{Line, Table, accent, bad, bold, dim, format, good, progress, warn},
};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Register a command that speaks the Agent Client Protocol
    Add {
        /// What to call it
        name: String,
        /// The command speaks ACP on its stdin and stdout
        #[arg(long, required = true)]
        acp: bool,
        /// The program and its arguments, after --
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// List the runtimes, with their version and sign-in
    #[command(alias = "ls")]
    List,
    /// Turn a runtime on
    Enable {
        /// Its name
        runtime: String,
    },
    /// Turn a runtime off, which cuts off its working runs
    Disable {
        /// Its name
        runtime: String,
    },
    /// Let runs try a provider that is held at its usage limit or as unreachable
    Lift {
        /// An agent's name, for its account, or else a runtime's, for all its accounts
        name: String,
    },
    /// Say where a runtime's executable is
    Edit {
        /// Its name
        runtime: String,
        /// The executable; "" for the one on the PATH
        #[arg(long)]
        path: String,
    },
    /// Remove a registered runtime
    Remove {
        /// Its name
        runtime: String,
        /// Move its agents to this runtime
        #[arg(long, value_name = "NAME")]
        replace_with: Option<String>,
    },
}

pub fn run(app: &App, command: Command) -> Result<Exit> {
    let edit = |runtime, enabled, path| app.change(EditRuntime { runtime, enabled, path });
    let mut note = None;
    let (did, should_work, runtime) = match command {
        Command::List => return list(app),
        Command::Lift { name } => return lift(app, name),
        Command::Add { name, mut command, .. } => {
            if let Some(program) = command.first_mut() {
                *program = path::program(program)?;
            }
            ("Added", true, app.change(AddRuntime { name, command })?)
        }
        Command::Enable { runtime } => ("Turned on", true, edit(runtime, Some(true), None)?),
        Command::Disable { runtime } => ("Turned off", false, edit(runtime, Some(false), None)?),
        Command::Edit { runtime, path } => {
            ("Changed", true, edit(runtime, None, Some(path::program(&path)?))?)
        }
        Command::Remove { runtime, replace_with } => {
            note = super::dependents::note(
                app,
                Dependency::Runtime { name: runtime.clone() },
                replace_with.as_deref(),
            )?;
            ("Removed", false, app.change(RemoveRuntime { runtime, replacement: replace_with })?)
        }
    };
    app.show(&runtime, |out| {
        out.line(format::done(format!("{did} the runtime {}.", runtime.name)));
        if let Some(note) = &note {
            out.line(note.clone());
        }
        if let Some(problem) = runtime.health.problem.as_ref().filter(|_| should_work && !runtime.online) {
            out.line(warn("! ") + problem.to_string());
        }
    })
}

fn lift(app: &App, provider: String) -> Result<Exit> {
    let before = app.read(GetStatus {})?.providers;
    let after = app.change(LiftHold { provider: provider.clone() })?;
    app.show(&after, |out| {
        out.line(match before == after {
            true => format!("{} was not held.", provider.trim()).into(),
            false => format::done(format!("Runs may try {} again.", provider.trim())),
        });
        progress::providers(out, &after);
    })
}

fn state(runtime: &Runtime) -> Line {
    let code = runtime.health.problem.as_ref().map(|problem| problem.code);
    match runtime {
        Runtime { enabled: false, .. } => dim("○ turned off"),
        Runtime { online: false, path_override: None, .. } => dim("○ not installed"),
        Runtime { online: false, .. } => bad("✗ missing"),
        Runtime { probing: true, .. } => accent("● checking"),
        _ if code == Some(ProblemCode::RuntimeTooOld) => warn("! too old"),
        _ if code == Some(ProblemCode::SignInRetired) => warn("! sign-in retired"),
        _ if runtime.health.sign_in == SignIn::SignedOut => warn("! signed out"),
        _ if runtime.health.problem.is_some() => bad("✗ not working"),
        Runtime { proof: Some(Proof::Untested), .. } => warn("? untested"),
        _ => good("✓ ready"),
    }
}

pub fn table(runtimes: &[Runtime]) -> Table<5> {
    let rows = runtimes.iter().map(|runtime| {
        let billing = match runtime.health.billing {
            Billing::Unknown => None,
            Billing::ApiKey => Some("API key"),
            Billing::Subscription => Some("subscription"),
        };
        let source = runtime.health.billing_source.as_ref().map(|source| format!(" ({source})"));
        [
            bold(&runtime.name),
            state(runtime),
            format::or_dash(runtime.health.version.as_ref()),
            format::or_dash(billing) + dim(source.unwrap_or_default()),
            format::or_dash(runtime.path.as_deref().map(format::path)),
        ]
    });
    Table::new(["runtime", "state", "version", "bills", "path"]).rows(rows)
}

fn list(app: &App) -> Result<Exit> {
    let runtimes = match app.client.engine_pid()? {
        Some(_) => app.read(ListRuntimes {})?,
        None => survey::machine(&app.client)?.runtimes,
    };
    app.show(&runtimes, |out| {
        table(&runtimes).print_or(out, "Drover has not looked yet. Run `drover doctor`.")
    })
}
