//! OpenCode has a command that prints its models. Unlike a session, it starts no MCP server and saves nothing.

use drover_protocol::{Model, session::Failure};

use super::probe::{Probe, Target};
use crate::{adapter::acp::opencode::configured_model, settings::OrderedJson};

pub async fn list(target: &Target<'_>) -> Result<Vec<Model>, Failure> {
    // The user's other arguments are for `opencode acp`.
    let args: Vec<_> = target.args.iter().filter(|arg| *arg == "--pure").cloned().collect();
    let variables = [("OPENCODE_DISABLE_PROJECT_CONFIG", "true")];
    let probe = Probe::start(&Target { args: &args, ..*target }, &["models", "--verbose"], &variables)?;
    Ok(read(&probe.output().await?, configured_model(target.env).as_deref()))
}

/// Each model is a line with its id, and then an indented JSON object. Its variants are what a session offers as
/// efforts.
fn read(printed: &str, default: Option<&str>) -> Vec<Model> {
    let model = |block: &str| {
        let (before, fields) = block.split_once("\n{\n")?;
        let id = before.lines().last()?.trim();
        let details = OrderedJson::parse(&format!("{{{fields}}}"), id).ok()?;
        let text = |field: &str| details.get(&[field]).and_then(OrderedJson::text);
        let variants = details.get(&["variants"]).map_or(&[][..], OrderedJson::fields);
        Some(Model {
            id: id.to_owned(),
            name: text("name").unwrap_or(id).to_owned(),
            description: text("providerID").unwrap_or_default().to_owned(),
            is_default: default == Some(id),
            efforts: variants.iter().map(|(name, _)| name.to_lowercase()).collect(),
        })
    };
    printed.replace("\r\n", "\n").split("\n}").filter_map(model).collect()
}
