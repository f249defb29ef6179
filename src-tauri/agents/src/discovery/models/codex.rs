//! Codex lists its models without a thread, and so starts no hook or MCP server.

use drover_protocol::{Model, session::Failure};
use serde_json::{Value, json};

use super::probe::{Probe, Target};
use crate::{
    adapter::{
        codex::{KEY_IS_NOT_SAVED, KEY_VARIABLE, failure, models},
        rpc,
    },
    json::Loose,
};

pub async fn list(target: &Target<'_>) -> Result<Vec<Model>, Failure> {
    let key = target.env.get(KEY_VARIABLE).filter(|key| !key.is_empty());
    let flags: &[&str] =
        if key.is_some() { &["app-server", "-c", KEY_IS_NOT_SAVED] } else { &["app-server"] };
    let mut probe = Probe::start(target, flags, &[])?;
    call(&mut probe, "initialize", json!({"clientInfo": rpc::client_info()})).await?;
    probe.send(&rpc::notification("initialized", json!({}))).await;
    // A key and a subscription have different models.
    if let Some(key) = key {
        call(&mut probe, "account/login/start", json!({"type": "apiKey", "apiKey": key})).await?;
    }
    let settings = call(&mut probe, "config/read", json!({})).await?;
    let (mut listed, mut params) = (Vec::new(), Some(models::page(None)));
    while let Some(page) = params {
        let answer = call(&mut probe, models::LIST, page).await?;
        listed.extend_from_slice(answer["data"].list());
        params = answer["nextCursor"].filled().map(|cursor| models::page(Some(cursor)));
    }
    probe.close().await;
    Ok(models::read(&listed, settings["config"]["model"].filled()))
}

async fn call(probe: &mut Probe, method: &str, params: Value) -> Result<Value, Failure> {
    probe.call(method, params).await?.map_err(|error| failure::of_request(&error))
}
