use drover_protocol::{Change, FolderKind, SetSetting, SettingKey, SettingSource, Time};
use drover_rules::settings;
use drover_store::Owner;

use super::agent;
use crate::{
    Result,
    context::Context,
    find,
    folder::{choose, upkeep},
};

pub fn set(cx: &mut Context, SetSetting { key, value, scope }: SetSetting) -> Result<(Owner, SettingKey)> {
    let owner = find::owner(cx.db, &scope)?;
    store(cx, owner, key, value.as_deref())?;
    Ok((owner, key))
}

pub fn store(cx: &mut Context, owner: Owner, key: SettingKey, typed: Option<&str>) -> Result<()> {
    let (source, _) = owner.source();
    let mut value = typed.map(|typed| settings::parse(key, source, typed)).transpose()?;
    if key == SettingKey::DefaultAgent {
        if let Some(name) = value.as_mut().filter(|name| *name != settings::OFF) {
            *name = agent::usable(cx, name)?.name;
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
        choose::check_worktree(cx, owner.project)?;
    }
    if key == SettingKey::MaxCheckpointGb {
        upkeep::trim_by(cx, Time(0))?;
    }
    cx.db.set_setting(owner, key, value.as_deref())?;
    if matches!(key, SettingKey::MaxWindowPercent | SettingKey::UntilDone | SettingKey::PaidOverage) {
        crate::failover::reconsider(cx)?;
    }
    cx.changes.insert(Change::Settings);
    Ok(())
}
