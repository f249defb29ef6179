mod print;

use drover_protocol::{
    AddAutomation, AddTask, Adopt, AutomationFields, AutomationMode, EditAutomation, FiringResult,
    GetAutomation, ListAutomations, ListFirings, ListSettings, Place, PreviewSchedule, Problem,
    RemoveAutomation, RunAutomation, Scope, SettingKey, Time,
};

use super::work;
use crate::{
    Result,
    app::{App, Exit},
    input::{Choice, text, when},
    output::{dim, format},
};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Add an automation; with no trigger, only `automation run` starts it
    ///
    /// Outside any project, each firing gets a scratch folder.
    Add(New),
    /// List the automations, with their triggers and last results
    #[command(alias = "ls")]
    List,
    /// Show an automation with its prompt
    Show(Named),
    /// Change an automation
    Edit {
        /// Its name
        automation: String,
        /// A new name
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        fields: Fields,
        /// Turn its webhook off
        #[arg(long, conflicts_with = "webhook")]
        no_webhook: bool,
        /// Inherit this setting again; may be repeated
        #[arg(long, value_name = "KEY")]
        unset: Vec<SettingKey>,
    },
    /// Fire an automation now
    Run(Named),
    /// Show an automation's firings and their results, newest first
    History {
        /// Its name
        automation: String,
        /// Only this many
        #[arg(long, value_name = "N")]
        count: Option<u32>,
    },
    /// Show when an automation's schedule fires next
    Next {
        /// Its name
        automation: String,
        /// Count from this day or time instead of now
        #[arg(long, value_name = "TIME", value_parser = when::day_or_time)]
        from: Option<Time>,
        /// How many
        #[arg(long, value_name = "N", default_value_t = 5)]
        count: u32,
    },
    /// Keep an automation from firing; work under way goes on
    Pause(Named),
    /// Let a paused automation fire again, from now on
    Resume(Named),
    /// Remove an automation and its history; its tasks stay
    Remove(Named),
}

#[derive(clap::Args)]
#[command(mut_arg("prompt", |prompt| prompt.required(true)))]
pub struct New {
    /// What to call it, and its tasks
    name: String,
    #[command(flatten)]
    fields: Fields,
}

#[derive(clap::Args)]
pub struct Named {
    /// Its name
    automation: String,
}

#[derive(clap::Args)]
pub struct Fields {
    /// What to do each time, or - to read it from stdin
    #[arg(long, allow_hyphen_values = true)]
    prompt: Option<String>,
    /// An agent's, a team's or a runtime's name, in place of the default agent
    #[arg(long, short, value_name = "AGENT", alias = "agent")]
    assign: Option<String>,
    /// Minute, hour, day, month and weekday, such as "0 9 * * mon-fri"; "" for no schedule
    #[arg(long, value_name = "EXPR")]
    cron: Option<String>,
    /// The schedule's time zone, such as Europe/Berlin, in place of yours
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
    /// Give it a URL on this machine, and print a new secret for it
    #[arg(long)]
    webhook: bool,
    /// Fire when files in the project change, such as "src/**/*.rs"; "" for none
    #[arg(long, value_name = "GLOB")]
    watch: Option<String>,
    /// Fire once for each issue on GitHub that someone with write access gives this label; "" for none
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// A task on the board each time, or only a run, which is never retried
    #[arg(long, value_parser = Choice(AutomationMode::ALL, AutomationMode::code))]
    mode: Option<AutomationMode>,
    #[command(flatten)]
    options: work::Options,
}

impl Fields {
    /// `scheduled` is whether the automation has a schedule already, and so a zone.
    fn read(self, app: &App, scheduled: bool) -> Result<AutomationFields> {
        let Self { prompt, assign, cron, tz, webhook, watch, label, mode, options } = self;
        if tz.is_some() && cron.is_none() && !scheduled {
            return Err(Problem::invalid("A time zone needs a schedule.", "Give --cron too."));
        }
        let AddTask { place, priority, model, effort, settings, attachments, .. } = options
            .into_task(if watch.is_some() || label.is_some() { Adopt::Always } else { Adopt::Never })?;
        Ok(AutomationFields {
            prompt: prompt.map(text::or_stdin).transpose()?,
            assignee: assign.map(work::assignee),
            zone: if tz.is_none() && cron.is_some() && !scheduled { Some(own_zone(app)?) } else { tz },
            webhook: webhook.then_some(true),
            settings: settings.filter(|settings| !settings.is_empty()),
            place,
            attachments,
            mode,
            model,
            effort,
            priority,
            cron,
            watch,
            label,
        })
    }
}

fn own_zone(app: &App) -> Result<String> {
    let settings = app.read(ListSettings { scope: Scope::Global })?;
    let chosen = settings.into_iter().find(|it| it.key == SettingKey::TimeZone && it.value != it.default);
    Ok(chosen.map_or_else(when::own_zone, |setting| setting.value))
}

pub fn run(app: &App, command: Command) -> Result<Exit> {
    let pause =
        |automation, paused| EditAutomation { automation, paused: Some(paused), ..EditAutomation::default() };
    let (did, saved) = match command {
        Command::Add(New { name, fields }) => {
            ("Added", app.change(AddAutomation { name, fields: fields.read(app, false)? })?)
        }
        Command::Pause(Named { automation }) => ("Paused", app.change(pause(automation, true))?),
        Command::Resume(Named { automation }) => ("Resumed", app.change(pause(automation, false))?),
        Command::Edit { automation, name, fields, no_webhook, unset } => {
            let before = app.read(GetAutomation { automation: automation.clone() })?;
            let mut fields = fields.read(app, before.schedule.is_some())?;
            fields.place.take_if(|place| matches!(place, Place::Around { .. }));
            fields.webhook = fields.webhook.or(no_webhook.then_some(false));
            if fields.settings.is_some() || !unset.is_empty() {
                let kept = before.settings.into_iter().filter(|(key, _)| !unset.contains(key));
                fields.settings = Some(kept.chain(fields.settings.unwrap_or_default()).collect());
            }
            if name.is_none() && fields == AutomationFields::default() {
                return Ok(super::nothing_to_change("automation edit"));
            }
            ("Changed", app.change(EditAutomation { automation, name, paused: None, fields })?)
        }
        Command::Remove(Named { automation }) => {
            let removed = app.change(RemoveAutomation { automation })?;
            return app.show(&removed, |out| {
                out.line(format::done(format!("Removed the automation {}.", removed.name)))
            });
        }
        Command::List => return print::list(app, &app.read(ListAutomations {})?),
        Command::Show(Named { automation }) => {
            return print::one(app, &app.read(GetAutomation { automation })?);
        }
        Command::History { automation, count } => {
            return print::history(app, &app.read(ListFirings { automation, limit: count })?);
        }
        Command::Run(Named { automation }) => return fire(app, automation),
        Command::Next { automation, from, count } => return next(app, automation, from, count),
    };
    print::saved(app, did, &saved)
}

fn fire(app: &App, automation: String) -> Result<Exit> {
    let firing = app.change(RunAutomation { automation })?;
    app.show(&firing, |out| match firing.task {
        Some(task) => {
            out.line(format::done(format!("Started {task}. {}", firing.message)));
            out.line(dim(format!("  Next: drover wait {task}")));
        }
        None => out.line(print::result(&firing) + "  " + &firing.message),
    })?;
    Ok(if firing.result == FiringResult::Skipped { Exit::Failed } else { Exit::Done })
}

fn next(app: &App, automation: String, from: Option<Time>, count: u32) -> Result<Exit> {
    let automation = app.read(GetAutomation { automation })?;
    let Some(schedule) = automation.schedule.clone() else {
        return app.show(&[(); 0], |out| out.line(format!("{} has no schedule.", automation.name)));
    };
    let coming = app.read(PreviewSchedule { cron: schedule.cron, zone: schedule.zone, from, count })?.coming;
    app.show(&coming, |out| {
        let paused = if automation.paused.is_some() { ", once it is resumed" } else { "" };
        out.line(dim(format!("{}. In your time{paused}:", print::triggers(&automation))));
        for time in &coming {
            out.line(time.utc().with_timezone(&chrono::Local).format("  %a %Y-%m-%d %H:%M").to_string());
        }
    })
}
