use drover_protocol::{ListSettings, Problem, Scope, SetSetting, SettingKey, SettingSource, TaskId};

use crate::{
    Result,
    app::{App, Exit},
    input::{Choice, path},
    output::{accent, bold, dim, format},
};

const KEY: Choice<SettingKey> = Choice(SettingKey::ALL, SettingKey::code);

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show every setting, its value, where that comes from, and its meaning
    #[command(alias = "ls")]
    List(Where),
    /// Print a setting's value
    Get {
        /// The setting
        #[arg(value_parser = KEY)]
        key: SettingKey,
        #[command(flatten)]
        scope: Where,
    },
    /// Set a value; a task's wins over its project's, and that over the global one
    Set {
        /// The setting
        #[arg(value_parser = KEY)]
        key: SettingKey,
        /// The value; off clears a limit
        #[arg(allow_negative_numbers = true)]
        value: String,
        #[command(flatten)]
        scope: Where,
    },
    /// Remove a value, so that the wider one or the default applies
    Unset {
        /// The setting
        #[arg(value_parser = KEY)]
        key: SettingKey,
        #[command(flatten)]
        scope: Where,
    },
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Where {
    /// For this project, by name or folder
    #[arg(long, short)]
    project: Option<String>,
    /// For this task
    #[arg(long)]
    task: Option<TaskId>,
}

impl Where {
    fn read(self) -> Result<Scope> {
        Ok(match (self.project, self.task) {
            (Some(project), _) => Scope::Project { project: path::project(project)? },
            (_, Some(task)) => Scope::Task { task },
            _ => Scope::Global,
        })
    }
}

pub fn run(app: &App, command: Command) -> Result<Exit> {
    let (key, value, scope) = match command {
        Command::List(scope) => return list(app, scope.read()?),
        Command::Get { key, scope } => {
            let setting = app
                .read(ListSettings { scope: scope.read()? })?
                .into_iter()
                .find(|setting| setting.key == key);
            let setting =
                setting.ok_or_else(|| Problem::internal(format!("the engine has no setting {key}")))?;
            return app.show(&setting, |out| out.line(&setting.value));
        }
        Command::Set { key, value, scope } => (key, Some(value), scope.read()?),
        Command::Unset { key, scope } => (key, None, scope.read()?),
    };
    let setting = app.change(SetSetting { key, value, scope })?;
    let line = format::done(format!("{key} is {}", setting.value)) + dim(format!(" ({})", setting.source));
    app.show(&setting, |out| out.line(line))
}

fn list(app: &App, scope: Scope) -> Result<Exit> {
    let settings = app.read(ListSettings { scope })?;
    app.show(&settings, |out| {
        for (index, setting) in settings.iter().enumerate() {
            if index > 0 {
                out.gap();
            }
            let source = match setting.source {
                SettingSource::Default => "  default".to_owned(),
                source => format!("  {source}; the default is {}", setting.default),
            };
            out.line(bold(setting.key.code()) + " = " + accent(&setting.value) + dim(source));
            out.line(format!("  {}", setting.meaning));
            if !setting.choices.is_empty() {
                out.line(dim(format!("  One of: {}.", setting.choices.join(", "))));
            }
        }
    })
}
