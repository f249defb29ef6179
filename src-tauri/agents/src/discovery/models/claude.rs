//! Claude Code lists its models in its answer to `initialize`.

use drover_protocol::{FailureReason, Model, session::Failure};
use serde_json::{Value, json};

use super::probe::{Probe, Target};
use crate::{
    adapter::claude::{models, wire::control},
    json::Loose,
};

const FLAGS: &[&str] = &[
    "-p",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--no-session-persistence",
    "--setting-sources=user",
    "--strict-mcp-config",
    r#"--settings={"disableAllHooks":true}"#,
];

pub async fn list(target: &Target<'_>) -> Result<Vec<Model>, Failure> {
    // Safe mode, in the versions that have it, also holds where the user's arguments replace those flags.
    let mut probe = Probe::start(target, FLAGS, &[("CLAUDE_CODE_SAFE_MODE", "1")])?;
    let listed = ask(&mut probe, "initialize").await?;
    if listed["subtype"] == "error" {
        return Err(Failure::new(FailureReason::Process, listed["error"].text()));
    }
    let settings = ask(&mut probe, "get_settings").await?;
    probe.close().await;
    Ok(models::read(listed["response"]["models"].list(), &settings["response"]["applied"]))
}

async fn ask(probe: &mut Probe, subtype: &str) -> Result<Value, Failure> {
    probe.send(&control(subtype, json!({}))).await;
    loop {
        let message = probe.receive().await?;
        if message["type"] == "control_response" && message["response"]["request_id"] == subtype {
            return Ok(message["response"].clone());
        }
    }
}
