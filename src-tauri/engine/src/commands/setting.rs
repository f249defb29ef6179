use drover_protocol::{Change, SetSetting, SettingKey};
use drover_rules::settings;
use drover_store::Owner;

use super::agent;
use crate::{Result, context::Context, find};

pub fn set(cx: &mut Context, SetSetting { key, value, scope }: SetSetting) -> Result<(Owner, SettingKey)> {
    let owner = find::owner(cx.db, &scope)?;
    store(cx, owner, key, value.as_deref())?;
    Ok((owner, key))
}

pub fn store(cx: &mut Context, owner: Owner, key: SettingKey, typed: Option<&str>) -> Result<()> {
    let mut value = typed.map(|typed| settings::parse(key, owner.source().0, typed)).transpose()?;
    if key == SettingKey::DefaultAgent {
        if let Some(name) = value.as_mut().filter(|name| *name != settings::OFF) {
            *name = agent::usable(cx, name)?.name;
        }
        cx.changes.insert(Change::Agents);
    }
    if key == SettingKey::TrustRepoConfig {
        cx.changes.insert(Change::Projects);
    }
    cx.db.set_setting(owner, key, value.as_deref())?;
    cx.changes.insert(Change::Settings);
    Ok(())
}
