//! Whether a CLI is signed in, and who will be billed. Nothing here asks a provider, so a key that has
//! been revoked still shows as signed in.

use std::path::PathBuf;

use drover_protocol::{
    Billing::{self, ApiKey, Subscription},
    Health, Problem, RuntimeKind, SignIn,
};
use serde_json::Value;

use super::{Cli, home, retired};
use crate::{
    adapter::{CODEX_KEY_VARIABLE, Env},
    json::Loose,
    settings,
};

pub async fn read(cli: &Cli<'_>) -> Result<Health, Problem> {
    let env = cli.env;
    Ok(match cli.known.kind {
        RuntimeKind::Claude => claude(&cli.ask(&["auth", "status"]).await?.stdout, env),
        RuntimeKind::Codex => match set(env, &[CODEX_KEY_VARIABLE]) {
            Some(variable) => billed(ApiKey, variable),
            None => codex(&cli.ask(&["login", "status"]).await?.stderr),
        },
        RuntimeKind::Gemini => gemini(env).await,
        RuntimeKind::Opencode => opencode(env).await,
        RuntimeKind::Copilot => copilot(env),
        RuntimeKind::Acp | RuntimeKind::Practice => Health::default(),
    })
}

fn billed(billing: Billing, source: &str) -> Health {
    Health {
        sign_in: SignIn::SignedIn,
        billing,
        billing_source: Some(source.to_owned()),
        ..Health::default()
    }
}

fn signed_out() -> Health {
    Health { sign_in: SignIn::SignedOut, ..Health::default() }
}

/// The first of these variables that has a value.
pub(super) fn set<'a>(env: &Env, names: &[&'a str]) -> Option<&'a str> {
    names.iter().copied().find(|name| env.get(*name).is_some_and(|value| !value.is_empty()))
}

/// Null if the file is there but cannot be read.
pub(super) async fn json_file(path: PathBuf) -> Option<Value> {
    match tokio::task::spawn_blocking(move || settings::read_json(&path)).await {
        Ok(Ok(Value::Null)) => None,
        Ok(Ok(json)) => Some(json),
        _ => Some(Value::Null),
    }
}

/// A key wins over a subscription, even one that is signed in.
fn claude(printed: &str, env: &Env) -> Health {
    let status: Value = serde_json::from_str(printed).unwrap_or_default();
    let cloud = status["apiProvider"].filled().filter(|provider| *provider != "firstParty");
    let key = cloud.or(set(env, &["ANTHROPIC_AUTH_TOKEN"])).or(status["apiKeySource"].filled());
    match (status["loggedIn"].as_bool(), key, status["authMethod"].text()) {
        (None, ..) => Health::default(),
        (Some(false), ..) => signed_out(),
        (_, Some(source), _) => billed(ApiKey, source),
        (_, None, "claude.ai" | "oauth_token") => {
            billed(Subscription, set(env, &["CLAUDE_CODE_OAUTH_TOKEN"]).unwrap_or("Claude account"))
        }
        (_, None, method) => billed(Billing::Unknown, method),
    }
}

fn codex(printed: &str) -> Health {
    match printed {
        _ if printed.contains("Not logged in") => signed_out(),
        _ if printed.contains("using ChatGPT") => billed(Subscription, "ChatGPT account"),
        _ if printed.contains("API key") => billed(ApiKey, "codex login"),
        _ => Health::default(),
    }
}

/// Gemini CLI has no command for this. Its chosen method wins over any variable.
async fn gemini(env: &Env) -> Health {
    let Some(home) = env.get("GEMINI_CLI_HOME").map(PathBuf::from).or_else(|| home(env)) else {
        return Health::default();
    };
    let folder = home.join(".gemini");
    let settings = json_file(folder.join("settings.json")).await;
    if settings == Some(Value::Null) {
        return Health::default();
    }
    match (
        settings.unwrap_or_default()["security"]["auth"]["selectedType"].text(),
        set(env, &["GEMINI_API_KEY"]),
    ) {
        ("oauth-personal", _) => match retired::gemini_for_individuals(&home, env).await {
            Some(problem) => Health { problem: Some(problem), ..signed_out() },
            None => billed(Subscription, "Google account"),
        },
        ("vertex-ai", _) => billed(ApiKey, "Vertex AI"),
        ("gemini-api-key" | "", Some(variable)) => billed(ApiKey, variable),
        // The key may be in the system's keychain.
        ("gemini-api-key", None) => Health { billing: ApiKey, ..Health::default() },
        ("", None) if !folder.join(".env").exists() && !home.join(".env").exists() => signed_out(),
        _ => Health::default(),
    }
}

/// OpenCode bills whichever provider the model belongs to, and some of its models need no account.
async fn opencode(env: &Env) -> Health {
    let data = env.get("XDG_DATA_HOME").map(PathBuf::from).or_else(|| Some(home(env)?.join(".local/share")));
    let Some(data) = data else { return Health::default() };
    let saved = json_file(data.join("opencode/auth.json")).await.unwrap_or_default();
    let retired = retired::claude_subscription_in_opencode(&saved, env).await;
    let saved = saved.fields();
    let mut sources: Vec<_> = saved
        .filter(|(provider, _)| retired.is_none() || *provider != "anthropic")
        .map(|(provider, login)| {
            (if login["type"] == "oauth" { Subscription } else { ApiKey }, provider.as_str())
        })
        .collect();
    let keys =
        ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY", "OPENCODE_API_KEY"];
    sources.extend(keys.into_iter().filter_map(|name| Some((ApiKey, set(env, &[name])?))));
    let Some(&(first, _)) = sources.first() else { return Health { problem: retired, ..Health::default() } };
    let (kinds, names): (Vec<_>, Vec<_>) = sources.into_iter().unzip();
    billed(if kinds.iter().all(|kind| *kind == first) { first } else { Billing::Unknown }, &names.join(", "))
}

/// A sign-in made with `copilot login` is in the system's keychain, where Drover does not look.
fn copilot(env: &Env) -> Health {
    if let Some(provider) = set(env, &["COPILOT_PROVIDER_BASE_URL"]) {
        return billed(ApiKey, set(env, &["COPILOT_PROVIDER_API_KEY"]).unwrap_or(provider));
    }
    let mut variables = vec!["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"];
    variables.retain(|name| !retired::holds_classic_token(env, name));
    match set(env, &variables) {
        Some(variable) => billed(Subscription, variable),
        None => Health {
            billing: Subscription,
            problem: retired::classic_token_in_copilot(env),
            ..Health::default()
        },
    }
}
