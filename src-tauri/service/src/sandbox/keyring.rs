//! Fetches a CLI's own sign-in from the user's keyring, which the sandbox hides, so that it can go in as a variable.

use std::process::{Command, Stdio};

use drover_agents::{adapter::Env, discovery};
use drover_protocol::RuntimeKind;
use serde_json::Value;

const COPILOT_VARIABLE: &str = "COPILOT_GITHUB_TOKEN";
/// With any of these, Copilot CLI looks no further.
const COPILOT_PREFERS: [&str; 4] =
    [COPILOT_VARIABLE, "GH_TOKEN", "GITHUB_TOKEN", "COPILOT_PROVIDER_BASE_URL"];
const GEMINI_VARIABLE: &str = "GEMINI_API_KEY";

/// Returns the variable that stands in for the keyring, if the CLI would have signed in from there. It blocks.
pub fn sign_in(cli: RuntimeKind, env: &Env) -> Env {
    let lacks = |names: &[&str]| names.iter().all(|name| env.get(*name).is_none_or(String::is_empty));
    let found = match cli {
        RuntimeKind::Copilot if lacks(&COPILOT_PREFERS) => {
            secret("copilot-cli", env).or_else(|| token_of_gh(env)).map(|token| (COPILOT_VARIABLE, token))
        }
        RuntimeKind::Gemini if lacks(&[GEMINI_VARIABLE]) => {
            let saved =
                secret("gemini-cli-api-key", env).and_then(|json| serde_json::from_str::<Value>(&json).ok());
            saved
                .and_then(|saved| Some((GEMINI_VARIABLE, saved["token"]["accessToken"].as_str()?.to_owned())))
        }
        _ => None,
    };
    found.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

/// Copilot CLI falls back on the sign-in of `gh`, whose files are hidden too.
fn token_of_gh(env: &Env) -> Option<String> {
    let mut gh = Command::new(discovery::locate("gh", env)?);
    let output = gh.args(["auth", "token"]).env_clear().envs(env).stdin(Stdio::null()).output().ok()?;
    let token = String::from_utf8(output.stdout).ok()?.trim().to_owned();
    (output.status.success() && !token.is_empty()).then_some(token)
}

#[cfg(not(target_os = "linux"))]
fn secret(_service: &str, _env: &Env) -> Option<String> {
    None
}

/// Asks the desktop's Secret Service for what a program has saved under this name. It unlocks nothing, as nobody is there.
#[cfg(target_os = "linux")]
fn secret(service: &str, env: &Env) -> Option<String> {
    use std::{collections::HashMap, time::Duration};

    use zbus::{
        blocking::connection::Builder,
        zvariant::{OwnedObjectPath, OwnedValue, Value},
    };
    const NAME: Option<&str> = Some("org.freedesktop.secrets");
    const PATH: &str = "/org/freedesktop/secrets";
    const SERVICE: Option<&str> = Some("org.freedesktop.Secret.Service");
    const ITEM: Option<&str> = Some("org.freedesktop.Secret.Item");
    const ANSWER_TIME: Duration = Duration::from_secs(3);

    let ask = |address: &str| -> zbus::Result<Option<Vec<u8>>> {
        let bus = Builder::address(address)?.method_timeout(ANSWER_TIME).build()?;
        let found =
            bus.call_method(NAME, PATH, SERVICE, "SearchItems", &HashMap::from([("service", service)]))?;
        let (unlocked, _locked): (Vec<OwnedObjectPath>, Vec<OwnedObjectPath>) = found.body().deserialize()?;
        let Some(item) = unlocked.first() else { return Ok(None) };
        let opened = bus.call_method(NAME, PATH, SERVICE, "OpenSession", &("plain", Value::from("")))?;
        let (_, session): (OwnedValue, OwnedObjectPath) = opened.body().deserialize()?;
        let secret = bus.call_method(NAME, item, ITEM, "GetSecret", &session)?;
        let ((_, _, value, _),): ((OwnedObjectPath, Vec<u8>, Vec<u8>, String),) =
            secret.body().deserialize()?;
        Ok(Some(value))
    };
    let value = ask(env.get("DBUS_SESSION_BUS_ADDRESS")?);
    String::from_utf8(value.inspect_err(|error| tracing::debug!("the keyring was not read: {error}")).ok()??)
        .ok()
}
