//! Changing a setting.

use drover_model::TaskRow;
use drover_protocol::{Change, FolderKind, SetSetting, SettingKey, SettingSource, Time};
use drover_rules::settings;
use drover_store::Owner;

use super::{assignee, notify, planning};
use crate::{
    Result,
    context::Context,
    find,
    records::{dependencies, disk_space, folders, phase, providers, sandbox_probe, upkeep},
};

pub fn set(cx: &mut Context, SetSetting { key, value, scope }: SetSetting) -> Result<(Owner, SettingKey)> {
    let owner = find::owner(cx.db, &scope)?;
    store(cx, owner, key, value.as_deref())?;
    Ok((owner, key))
}

/// Stores a value, and tells the work that is waiting.
pub fn store(cx: &mut Context, owner: Owner, key: SettingKey, typed: Option<&str>) -> Result<()> {
    write(cx, owner, key, typed)?;
    cx.changes.insert(Change::Settings);
    if let Some(task) = owner.task {
        dependencies::touch_with_items(cx, &cx.db.get(task)?)?;
    }
    if let Some(task) = owner.task.filter(|_| matches!(key, SettingKey::PlanFirst | SettingKey::ReadOnly)) {
        let task: TaskRow = cx.db.get(task)?;
        if key == SettingKey::PlanFirst || task.planning {
            planning::follow_setting(cx, &task)?;
        }
    }
    if matches!(key, SettingKey::MaxWindowPercent | SettingKey::UntilDone | SettingKey::PaidOverage) {
        providers::requeue_held_runs(cx)?;
    }
    if matches!(key, SettingKey::ReadOnly | SettingKey::Workspace) {
        follow_folders(cx)?;
    }
    if key == SettingKey::Sandbox && cx.db.sandbox_problem()?.is_some() {
        sandbox_probe::touch_waiting_work(cx)?;
    }
    if key == SettingKey::NotifyCommand {
        notify::ended(cx, None)?;
    }
    if key == SettingKey::MinFreeGb {
        disk_space::release_all(cx)?;
    }
    Ok(())
}

/// Stores a value for a task that is just being made, which no other work depends on.
pub fn store_for_new_task(cx: &mut Context, owner: Owner, key: SettingKey, typed: &str) -> Result<()> {
    write(cx, owner, key, Some(typed))
}

fn write(cx: &mut Context, owner: Owner, key: SettingKey, typed: Option<&str>) -> Result<()> {
    let (source, _) = owner.source();
    let mut value = typed.map(|typed| settings::parse(key, source, typed)).transpose()?;
    if key == SettingKey::DefaultAgent {
        if let Some(name) = value.as_mut().filter(|name| *name != settings::OFF) {
            *name = assignee::usable(cx, name)?.name;
        }
        cx.changes.insert(Change::Agents);
    }
    if key == SettingKey::TrustRepoConfig {
        cx.changes.insert(Change::Projects);
    }
    if key == SettingKey::Workspace
        && value.as_deref() == Some(FolderKind::Worktree.code())
        && source != SettingSource::Global
    {
        folders::check_worktree(cx, owner.project)?;
    }
    if key == SettingKey::BaseBranch
        && let Some((project, base)) =
            owner.project.zip(value.as_deref().filter(|base| *base != settings::OFF))
    {
        folders::check_base(cx, project, base)?;
    }
    if key == SettingKey::MaxCheckpointGb {
        upkeep::trim_by(cx, Time(0))?;
    }
    Ok(cx.db.set_setting(owner, key, value.as_deref())?)
}

/// Takes each pending run out of the line for a folder that it no longer needs.
fn follow_folders(cx: &mut Context) -> Result<()> {
    for mut run in cx.db.unfinished_runs()? {
        cx.touch(run.task);
        if let Some(place) = run.pending().and_then(|pending| pending.place.as_ref())
            && !place.folder.starts_with(folders::choose(cx, &cx.db.get(run.task)?)?.1)
        {
            phase::update_pending(cx, &mut run, |pending| pending.leave_line())?;
        }
    }
    Ok(())
}
