//! The user's commands on automations.

use std::collections::BTreeMap;

use drover_model::{AssignedTo, AutomationId, ProjectId};
use drover_protocol::{
    AddAutomation, Assignee, Automation, AutomationFields, EditAutomation, FiringSource, FolderKind,
    PausedBy, Problem, ProblemCode, RemoveAutomation, SettingKey, SettingSource,
};
use drover_rules::{
    automation::{self, Glob},
    calendar::{self, Calendar},
    settings, text,
};
use drover_store::{AttachedTo, AutomationRow, Json, Owner, ProjectRow, VariablesOf};

use crate::{
    Result,
    context::Context,
    find,
    handlers::{assignee, project},
    records::{automations, folders, variables},
};

/// Its id, and its webhook's secret if that is new.
type Saved = (AutomationId, Option<String>);

fn set_name(cx: &Context, row: &mut AutomationRow, typed: &str) -> Result<()> {
    row.name = text::name(typed)?;
    row.key = text::key(&row.name);
    match cx.db.automations()?.into_iter().find(|other| other.key == row.key && other.id != row.id) {
        Some(other) => Err(Problem::new(
            ProblemCode::AlreadyExists,
            format!("There is already an automation called {}.", other.name),
            "Choose another name, or edit that one.",
        )),
        None => Ok(()),
    }
}

pub fn add(cx: &mut Context, AddAutomation { name, mut fields }: AddAutomation) -> Result<Saved> {
    let mut row = AutomationRow::default();
    set_name(cx, &mut row, &name)?;
    fields.prompt.get_or_insert_default();
    fields.assignee.get_or_insert(Assignee::Default);
    let row = cx.db.insert(row)?;
    variables::keep(cx, VariablesOf::Automation(row.id))?;
    set_fields(cx, row, fields)
}

pub fn edit(
    cx: &mut Context,
    EditAutomation { automation, name, paused, fields }: EditAutomation,
) -> Result<Saved> {
    let mut row = find::automation(cx.db, &automation)?;
    variables::refresh(cx, VariablesOf::Automation(row.id), row.project)?;
    if let Some(name) = name {
        set_name(cx, &mut row, &name)?;
    }
    if let Some(paused) = paused {
        automations::set_paused(cx, &mut row, paused.then_some(PausedBy::User))?;
    }
    set_fields(cx, row, fields)
}

fn set_fields(cx: &mut Context, mut row: AutomationRow, fields: AutomationFields) -> Result<Saved> {
    let AutomationFields {
        prompt,
        assignee,
        place,
        mode,
        model,
        effort,
        priority,
        settings,
        attachments,
        cron,
        zone,
        webhook,
        watch,
        label,
    } = fields;
    let before: AutomationRow = cx.db.get(row.id)?;
    if let Some(prompt) = prompt {
        match text::prose("prompt", &prompt)?.as_str() {
            "" => {
                return Err(Problem::invalid(
                    "The prompt is empty.",
                    "Say what the agent should do each time.",
                ));
            }
            prompt => cx.db.set_prompt(row.id, prompt)?,
        }
    }
    if attachments.is_some() {
        cx.db.set_attachments(
            AttachedTo::Automation(row.id),
            drover_rules::message::check_attachments(attachments)?,
        )?;
    }
    if let Some(place) = place {
        row.project = project::for_place(cx, place)?;
    }
    if row.paused.is_none() {
        project::check_present(cx, row.project, &row.name)?;
    }
    if let Some(assignee) = assignee {
        row.assignee =
            Json(assignee::resolve(cx, assignee, Owner { project: row.project, ..Owner::default() })?);
        if *row.assignee == AssignedTo::Nobody {
            return Err(Problem::invalid("An automation needs an agent or a team.", "Assign one."));
        }
    }
    if let Some(effort) = effort {
        row.effort = text::effort(&effort)?;
    }
    if let Some(model) = model {
        row.model = text::model(&model)?;
    }
    row.mode = mode.unwrap_or(row.mode);
    row.priority = priority.unwrap_or(row.priority);
    if settings.is_some() || row.project != before.project {
        row.settings = Json(checked_settings(cx, row.project, settings.unwrap_or(row.settings.0))?);
    }
    set_schedule(&mut row, cron, zone)?;
    row.watch = checked_glob(cx, row.project, watch.or(row.watch))?;
    super::label::set(cx, &mut row, &before, label)?;
    let secret = (webhook == Some(true)).then(|| cx.host.new_id().replace('-', ""));
    if let Some(on) = webhook {
        row.hook = on.then(|| row.hook.unwrap_or_else(|| cx.host.new_id()));
        row.secret = secret.as_deref().map(automation::digest);
    }
    let same_files = (&row.watch, row.project, row.paused) == (&before.watch, before.project, before.paused);
    row.listening.retain(|source, _| match source {
        FiringSource::Files => same_files,
        FiringSource::Label => row.label.is_some() && row.paused.is_none(),
        FiringSource::Webhook | FiringSource::Schedule | FiringSource::Manual => row.hook.is_some(),
    });
    // A slot that is due at this very moment must not be planned away by an edit of something else.
    if (&row.cron, &row.zone, row.paused) == (&before.cron, &before.zone, before.paused) {
        automations::save(cx, &row)?;
    } else {
        automations::plan(cx, &mut row)?;
    }
    Ok((row.id, secret))
}

fn checked_settings(
    cx: &Context,
    project: Option<ProjectId>,
    typed: BTreeMap<SettingKey, String>,
) -> Result<BTreeMap<SettingKey, String>> {
    let parse =
        |(key, value): (SettingKey, String)| Ok((key, settings::parse(key, SettingSource::Task, &value)?));
    let settings: BTreeMap<_, _> = typed.into_iter().map(parse).collect::<Result<_>>()?;
    if settings.get(&SettingKey::Workspace).is_some_and(|value| value == FolderKind::Worktree.code()) {
        folders::check_worktree(cx, project)?;
    }
    Ok(settings)
}

fn set_schedule(row: &mut AutomationRow, cron: Option<String>, zone: Option<String>) -> Result<()> {
    let zone = zone.map(|zone| calendar::zone(&zone)).transpose()?.map(|zone| zone.name().to_owned());
    let zone = zone.or(row.zone.take()).unwrap_or_default();
    let cron = cron.or(row.cron.take()).filter(|cron| !cron.trim().is_empty());
    let schedule =
        cron.map(|cron| Calendar::new(&cron, &zone)).transpose()?.map(|calendar| calendar.schedule());
    (row.cron, row.zone) = schedule.map(|schedule| (schedule.cron, schedule.zone)).unzip();
    Ok(())
}

fn checked_glob(cx: &Context, project: Option<ProjectId>, typed: Option<String>) -> Result<Option<String>> {
    let Some(typed) = typed.filter(|typed| !typed.trim().is_empty()) else { return Ok(None) };
    let project: ProjectRow = cx
        .db
        .get(project.ok_or_else(|| Problem::invalid("A file trigger needs a project.", "Choose one."))?)?;
    let typed = if typed.trim().starts_with('~') {
        cx.host.expand(typed.trim()).to_string_lossy().into_owned()
    } else {
        typed
    };
    Ok(Some(Glob::new(&typed, project.path.as_ref())?.text().to_owned()))
}

/// Removes an automation, and returns it as it was.
pub fn remove(cx: &mut Context, RemoveAutomation { automation }: RemoveAutomation) -> Result<Automation> {
    let row = find::automation(cx.db, &automation)?;
    let last_seen = cx.view().automation(row.clone())?;
    cx.db.remove_firings(row.id)?;
    cx.db.set_attachments(AttachedTo::Automation(row.id), Vec::new())?;
    cx.db.set_prompt(row.id, "")?;
    cx.db.drop_variables(VariablesOf::Automation(row.id))?;
    automations::save(
        cx,
        &AutomationRow { id: row.id, name: row.name, removed: true, ..AutomationRow::default() },
    )?;
    Ok(last_seen)
}
