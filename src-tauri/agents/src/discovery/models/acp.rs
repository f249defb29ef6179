//! An ACP agent lists its models when a session opens.

use drover_protocol::{Model, RuntimeKind, session::Failure};
use serde_json::{Value, json};

use super::probe::{Probe, Target};
use crate::{
    adapter::{
        acp::{copilot, ending::failure_of, opening, options},
        rpc,
    },
    json::Loose,
};

/// The list of allowed servers cannot be empty, so it names one that nobody has.
const GEMINI_FLAGS: &[&str] =
    &["--acp", "--skip-trust", "--extensions=none", "--allowed-mcp-server-names=drover-none"];

pub async fn list(target: &Target<'_>) -> Result<Vec<Model>, Failure> {
    let mut probe = start(target)?;
    let hello = json!({"protocolVersion": opening::VERSION, "clientCapabilities": {}, "clientInfo": rpc::client_info()});
    opening::check_version(&call(&mut probe, "initialize", hello).await?)?;
    let params = json!({"cwd": probe.folder().to_string_lossy(), "mcpServers": []});
    let session = call(&mut probe, "session/new", params).await?;
    let mut models = read(&session);
    // A session shows the efforts of its present model only. Another agent might save a change of model as the
    // user's default, so there those efforts stand for all.
    let option = options::option(&session, "model");
    if target.kind == RuntimeKind::Copilot && !option.is_null() {
        for model in models.iter_mut().filter(|model| !model.is_default) {
            let params = options::setting(session["sessionId"].text(), option, &model.id);
            model.efforts = options::efforts(&probe.call(options::SET, params).await?.unwrap_or_default());
        }
    }
    probe.close().await;
    Ok(models)
}

fn start(target: &Target) -> Result<Probe, Failure> {
    match target.kind {
        RuntimeKind::Gemini => Probe::start(
            target,
            GEMINI_FLAGS,
            &[("GEMINI_SANDBOX", "false"), ("GEMINI_CLI_TRUST_WORKSPACE", "false")],
        ),
        RuntimeKind::Copilot => {
            let servers = copilot::user_servers(target.env).into_iter();
            let off: Vec<_> = servers.map(|name| format!("--disable-mcp-server={name}")).collect();
            let flags = ["--acp", "--disable-builtin-mcps"].into_iter().chain(off.iter().map(String::as_str));
            Probe::start(target, &Vec::from_iter(flags), &[])
        }
        _ => Probe::start(target, &[], &[]),
    }
}

async fn call(probe: &mut Probe, method: &str, params: Value) -> Result<Value, Failure> {
    probe.call(method, params).await?.map_err(|error| failure_of(&error))
}

fn read(session: &Value) -> Vec<Model> {
    let mut rows: Vec<_> = options::choices(options::option(session, "model")).collect();
    if rows.is_empty() {
        rows.extend(session["models"]["availableModels"].list());
    }
    let model = |row: &Value| {
        let id = row.first_of(&["value", "modelId"])?;
        let name = row["name"].filled().unwrap_or(id);
        Some(Model {
            id: id.to_owned(),
            name: name.to_owned(),
            description: row["description"].filled().filter(|it| *it != name).unwrap_or_default().to_owned(),
            is_default: options::current_model(session) == Some(id),
            efforts: options::efforts(session),
        })
    };
    rows.into_iter().filter_map(model).collect()
}
